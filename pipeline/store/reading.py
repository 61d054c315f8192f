"""Reads results, and says which file is at fault when they cannot be trusted."""

import contextlib
import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.config.experiment import DEFAULT_ALPHA
from pipeline.errors import InputError, PipelineWarning
from pipeline.store import schema

_AGAIN = "remove it, and write it anew with `pipeline run`"


@dataclass(frozen=True)
class Results:
    """The tables of one config."""

    name: str
    tables: dict[str, pd.DataFrame]
    title: str = ""
    alpha: float = DEFAULT_ALPHA
    source: str = ""


def read(folder: Path, tables: Sequence[str]) -> list[Results]:
    """These tables, for each config that has any of them."""
    found: dict[str, dict[str, Path]] = {}
    for table in schema.TABLES:
        for path in sorted((folder / table).glob("[!.]*.parquet")):
            found.setdefault(path.stem, {})[table] = path
    if not found and (folder.is_file() or folder.name in schema.TABLES):
        raise InputError(
            f"{folder} is not a results folder; give the one that holds all the tables, such as "
            "results, and choose a table with the option table"
        )
    if not found:
        out = "" if folder == Path("results") else f" --out {folder}"
        raise InputError(f"there are no results in {folder}; make some with `pipeline run{out}`")
    configs = [_read_config(folder, name, found[name], tables) for name in sorted(found)]
    return [results for results in configs if results.tables]


def load(folder: Path, table: str) -> pd.DataFrame:
    """One table, with the rows of every config."""
    frames = [results.tables[table] for results in read(folder, [table])]
    if not frames:
        needs = "record_trials" if table == "trials" else "an optimal or best_response player"
        remedy = "" if table in schema.COMPARED else f" on a config with {needs}"
        raise InputError(f"there is no {table} table in {folder}; use `pipeline run`{remedy}")
    frame = pd.concat(frames, ignore_index=True)
    if "seed" in frame:
        runs = frame[[name for name in schema.KEY if name in frame]].drop_duplicates()
        shared = runs[runs.duplicated(["experiment", "seed"])]
        if len(shared):
            label, seed = shared.iloc[0][["experiment", "seed"]]
            warnings.warn(
                f"some rows share their trials, such as those of {label} with seed {seed}: a "
                "shorter run is the start of a longer one, so adding them up counts games twice",
                PipelineWarning,
                stacklevel=3,
            )
    return frame


def run_of(path: Path) -> str | None:
    """The mark of the run that wrote a file, if it can be read."""
    with contextlib.suppress(InputError):
        return _metadata(path).get("run")
    return None


def _read_config(folder: Path, name: str, paths: dict[str, Path], wanted: Sequence[str]) -> Results:
    notes = {}
    for table, path in paths.items():
        # A fault in a table that is not wanted does not stand in the way of the others.
        with contextlib.nullcontext() if table in wanted else contextlib.suppress(InputError):
            notes[table] = _metadata(path)
    frames = {
        table: _frame(paths[table], table, notes[table]) for table in wanted if table in paths
    }
    marked = [note for note in notes.values() if note]
    config = marked[0]["config"] if marked else {}
    remedy = f"run `pipeline run {config.get('source', 'CONFIG')}` again, or remove its files"
    if len({note["run"] for note in marked}) > 1:
        names = ", ".join(str(paths[table]) for table, note in notes.items() if note)
        raise InputError(f"the tables of {name} come from different runs ({names}); {remedy}")
    # The trials are often too large to keep, so only the compared tables have to be there.
    for table in set(wanted) & set(schema.COMPARED) - set(paths):
        if set(paths) & set(schema.COMPARED):
            raise InputError(f"{folder / table / name}.parquet is missing; {remedy}")
    return Results(name, frames, **{k: config[k] for k in ("title", "alpha", "source") if config})


def _metadata(path: Path) -> dict[str, Any]:
    with _opening(path) as file:
        text = (pq.read_metadata(file).metadata or {}).get(schema.METADATA_KEY)
        if text is None:
            return {}
        note: dict[str, Any] = json.loads(text)
        if (version := int(note["format_version"])) <= schema.FORMAT_VERSION:
            config = {key: note["config"][key] for key in ("title", "alpha", "source")}
            return {"run": note["run"], "config": config}
    raise InputError(
        f"{path} has format version {version}, and this release reads up to "
        f"{schema.FORMAT_VERSION}; upgrade dice-pipeline"
    )


def _frame(path: Path, table: str, note: dict[str, Any]) -> pd.DataFrame:
    with _opening(path) as file:
        rows = pq.ParquetFile(file, page_checksum_verification=True).read()
        missing = [name for name in schema.fixed_columns(table) if name not in rows.column_names]
        frame = None if missing else schema.conform(rows.to_pandas(), table)
    if frame is None:
        raise InputError(
            f"{path} is not a {table} table of dice-pipeline (it has no column {missing[0]}); "
            "move it out of the results"
        )
    if frame.empty and table in schema.COMPARED:
        raise InputError(f"{path} has no rows; {_AGAIN}")
    if not note:
        message = f"{path} has lost its metadata, so another program has written it"
        warnings.warn(message, PipelineWarning, stacklevel=2)
    return frame


@contextlib.contextmanager
def _opening(path: Path) -> Iterator[Any]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    try:
        with file:
            yield file
    except (OSError, pa.ArrowException, ValueError, KeyError, TypeError):
        raise InputError(f"{path} is truncated, damaged or not Parquet; {_AGAIN}") from None
