"""Finds, reads and removes stored results. An error names the file that is at fault."""

import contextlib
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from pipeline.comparison import estimates
from pipeline.description import Description, Origin, ParameterColumn
from pipeline.errors import InputError, unknown, warn
from pipeline.records import MAX_TAIL
from pipeline.store import columns, edits, frames, ownership, parquet, zeros
from pipeline.store.columns import KEY, Layout
from pipeline.store.frames import TESTED, Results
from pipeline.store.parquet import Footer
from pipeline.support import files
from pipeline.support.fingerprint import PYTHON, of_syntax

_KINDS = {dtype: kind for kind, dtype in columns.STORED_AS.items()}
_MADE_BY = {
    "trials": "record_trials",
    "policy": "a solved player in a built-in game; for other games, see the table choices",
    "choices": "a solved player in a Rules game",
    "rule": "a solved player",
}


def read(
    folder: Path, tables: Sequence[str], only: Collection[str] = (), slim: bool = False
) -> list[Results]:
    """These tables, for each config that has any of them, or for `only` some.

    With `slim`, the large table `distributions` comes without the parameters, and in less memory.
    """
    found = stored_files(folder, only)
    configs = [_read_config(folder, name, found[name], tables, slim) for name in sorted(found)]
    return [results for results in configs if results.tables]


def stored_files(folder: Path, only: Collection[str] = ()) -> dict[str, dict[str, Path]]:
    """The file of each table, for each config or for `only` some: by name, or by file."""
    found: dict[str, dict[str, Path]] = {}
    for table in columns.TABLES:
        for path in parquet.files_of(folder, table):
            found.setdefault(path.stem, {})[table] = path
    if not found and (folder.is_file() or folder.name in columns.TABLES):
        raise InputError(
            f"{folder} is not a results folder; give the one that holds all the tables, such as "
            "results, and choose a table with the option table"
        )
    if not found:
        out = "" if folder == Path("results") else f" --out {folder}"
        raise InputError(f"there are no results in {folder}; make some with `pipeline run{out}`")
    names = [name if name in found else Path(name).stem for name in only]
    for name in set(names) - set(found):
        raise InputError(f"{folder}: {unknown('config', name, found)}")
    return {name: found[name] for name in names or found}


def load(folder: Path, table: str, registered: Sequence[Description]) -> pd.DataFrame:
    """One table, with the rows of every config, and also the columns of the `registered` games."""
    configs = read(folder, [table])
    if not configs:
        remedy = f" on a config with {_MADE_BY[table]}" if table in _MADE_BY else ""
        raise InputError(f"there is no {table} table in {folder}; use `pipeline run`{remedy}")
    frame = joined(configs, table, registered)
    if table == "choices":
        return frames.with_fields_unpacked(frame)
    if "seed" in frame:
        _warn_of_shared_trials(frame)
    return completed(frame, folder) if table == "statistics" else frame


def _warn_of_shared_trials(frame: pd.DataFrame) -> None:
    """Warn if some rows count the same games."""
    runs = frame[[name for name in columns.KEY if name in frame]].drop_duplicates()
    shared = runs[runs.duplicated(["experiment", "seed"])]
    if len(shared):
        label, seed = shared.iloc[0][["experiment", "seed"]]
        warn(
            f"some rows share their trials, such as those of {label} with seed {seed}: a "
            "shorter run is the start of a longer one, so adding them up counts games twice",
            stacklevel=4,
        )


def joined(
    configs: Sequence[Results], table: str, registered: Sequence[Description] = ()
) -> pd.DataFrame:
    """The rows of several configs as one frame, with every column that any of them has."""
    parts = [results.tables[table] for results in configs]
    by_width = sorted(map(frames.layout_of, parts), key=len, reverse=True)
    existing = columns.merged(table, *by_width, columns.layout(table, registered), *by_width)
    games = [game for results in configs for game in results.games.values()]
    layout = columns.layout(table, games, existing)
    for name in {*columns.FIXED[table], columns.PLAYED}.difference(
        *parts
    ):  # as in exact answers alone
        layout.pop(name, None)
    return pd.concat([frames.fit(part, layout) for part in parts], ignore_index=True)


def stored_experiments(folder: Path, name: str) -> pd.DataFrame:
    """The label, seed and trials of what is stored of a config, as far as that can be read."""
    parts = [pd.DataFrame(columns=columns.RUN)]
    for table in ("rates", "statistics"):
        path = folder / table / f"{name}.parquet"
        with contextlib.suppress(InputError), parquet.opening(path) as file:
            parts.append(file.read(columns.RUN).to_pandas()[columns.RUN].astype(object))
    return pd.concat(parts).drop_duplicates()


def _read_config(
    folder: Path, name: str, paths: dict[str, Path], wanted: Sequence[str], slim: bool
) -> Results:
    footers = {}
    for table, path in paths.items():
        # A fault in a table that is not wanted does not stand in the way of the others.
        with contextlib.nullcontext() if table in wanted else contextlib.suppress(InputError):
            footers[table] = parquet.footer(path)
    ours = [footer for footer in footers.values() if footer.note]
    games = dict(ours[0].games) if ours else {}
    tables = {
        table: _frame(footers[table], table, games, slim) for table in wanted if table in paths
    }
    config = ours[0].note["config"] if ours else {}
    remedy = f"run `pipeline run {config.get('source', 'CONFIG')}` again, or remove its files"
    if len({footer.note.get("run") for footer in ours}) > 1:
        names = ", ".join(str(footer.path) for footer in ours)
        raise InputError(f"the tables of {name} come from different runs ({names}); {remedy}")
    # The trials are often too large to keep, so only the compared tables have to be there.
    for table in set(wanted) & set(columns.COMPARED) - set(paths):
        if set(paths) & set(columns.COMPARED):
            raise InputError(f"{folder / table / name}.parquet is missing; {remedy}")
    named = {game for rows in tables.values() if "game" in rows for game in rows["game"].unique()}
    undescribed = {game: _inferred(game, tables) for game in sorted(named - set(games), key=str)}
    if "sources" in config:
        with parquet.blaming(ours[0].path):
            for game, hashes in config["sources"].items():
                games[game] = replace(games[game], edited_files=edited_files(hashes, folder))
    if edits.is_edited(config, folder):
        also = [config["source"]]
        games = {n: replace(g, edited_files=[*g.edited_files, *also]) for n, g in games.items()}
    about = {key: config[key] for key in ("title", "alpha", "source") if config}
    return _with_zeros(Results(name, tables, {**games, **undescribed}, **about), footers)


def _with_zeros(results: Results, footers: Mapping[str, Footer]) -> Results:
    """The results with 0 for each statistic that a variant never counts, if that is not stored."""
    tables, games = dict(results.tables), results.games
    if not any(game.from_rules and game.statistics for game in games.values()):
        return results
    if "trials" in tables:
        tables["trials"] = zeros.in_trials(tables["trials"], games)
    if tables.keys() & set(zeros.TABLES) and all(t in footers and footers[t].note for t in TESTED):
        # A fault in a table that is not wanted does not stand in the way.
        with contextlib.suppress(InputError):
            unread = {t: _frame(footers[t], t, games, False) for t in TESTED if t not in tables}
            missing = zeros.missing_rows(replace(results, tables=tables | unread))
            tables |= {t: zeros.joined(tables[t], missing[t]) for t in missing if t in tables}
    return replace(results, tables=tables)


def _frame(
    footer: Footer, table: str, games: Mapping[str, Description], slim: bool
) -> pd.DataFrame:
    path, required = footer.path, parquet.FORMAT1_COLUMNS.get(table, columns.FIXED[table])
    accounted_for = {*footer.schema.names, *columns.SINCE_FORMAT_5}
    if missing := [name for name in required if name not in accounted_for]:
        raise InputError(
            f"{path} is not a {table} table of dice-pipeline (it has no column {missing[0]}); "
            "move it out of the results"
        )
    described = (games or parquet.FORMAT1_GAMES).values()
    if slim and table == "distributions":
        frame = _slim(footer, [*columns.RUN, *columns.MEASURES[table]])
    else:
        with parquet.blaming(path):
            rows = parquet.read(footer).to_pandas(
                ignore_metadata=True, types_mapper=frames.NULLABLE.get
            )
            frame = frames.fit(rows, columns.layout(table, described, footer.layout))
    has_rows = (game.outcomes if table == "rates" else game.statistics for game in described)
    if frame.empty and table in columns.COMPARED and any(has_rows):
        raise InputError(f"{path} has no rows; {parquet.WRITE_AGAIN}")
    if not footer.note:
        warn(f"{path} has lost its metadata, so another program has written it")
    return frame


def _slim(footer: Footer, names: list[str]) -> pd.DataFrame:
    texts = [name for name in names if columns.COLUMNS[name].dtype == "str"]
    with parquet.blaming(footer.path):
        rows = parquet.read(footer, names, read_dictionary=texts).to_pandas(
            ignore_metadata=True, self_destruct=True, split_blocks=True
        )
        layout = columns.layout("distributions", (), footer.layout)
        return frames.fit(rows, {name: layout[name] for name in names if name not in texts})


def _inferred(name: str, tables: Mapping[str, pd.DataFrame]) -> Description:
    """Describe a game that has no metadata: as format 1 had it, or else from its rows."""
    if name in parquet.FORMAT1_GAMES:
        return parquet.FORMAT1_GAMES[name]
    of_game = {t: rows[rows["game"] == name] for t, rows in tables.items() if "game" in rows}
    filled: Layout = {}
    for rows in of_game.values():
        filled |= frames.layout_of(rows.dropna(axis="columns", how="all"))
    parameters = [
        ParameterColumn(key, _KINDS[column.dtype], None, "")
        for key, column in filled.items()
        if key not in {*columns.RESERVED, *columns.SHARED_NAMES, *columns.OF_CONDITION}
        and column.dtype in _KINDS
    ]
    outcomes = list(of_game["rates"]["outcome"].unique()) if "rates" in of_game else []
    statistics = (
        dict.fromkeys(of_game["statistics"]["statistic"], "") if "statistics" in of_game else {}
    )
    game = Description(str(name), "", parameters, outcomes, statistics, origin=Origin.REGISTERED)
    if (values := of_game.get("distributions")) is None:
        return game
    return replace(game, fractional=list(values["statistic"][values["value"] % 1 > 0].unique()))


def is_gone(folder: Path, name: str) -> bool:
    """Whether a config's file is found neither from here nor from any folder around the results."""
    with contextlib.suppress(InputError, OSError, ValueError):
        config = parquet.footer(folder / "rates" / f"{name}.parquet").note.get("config", {})
        if config and config.get("source_is_path", True):
            paths = [start / config["source"] for start in (Path(), *folder.absolute().parents)]
            paths.append(folder.resolve().parent / str(config.get("place", config["source"])))
            return not any(map(Path.exists, paths))
    return False


def remove(folder: Path, names: Collection[str]) -> list[Path]:
    """Delete the tables of some configs, and return their files. Checkpoints stay."""
    doomed = stored_files(folder, names)
    for config in (Path(name) for name in names if name not in doomed and os.path.isfile(name)):  # noqa: PTH113
        if other := ownership.other_config(folder, config.stem, config):
            raise InputError(
                f"the results {config.stem} are those of {other}, and not of {config}; "
                f"to remove them all the same, give only the name {config.stem}"
            )
    paths = [path for tables in doomed.values() for path in tables.values()]
    for path in filter(ownership.is_foreign, paths):
        raise InputError(f"another program has written {path}; move or delete that file first")
    with files.locked(folder, "run"):
        for path in paths:
            with files.writing(path):
                path.unlink(missing_ok=True)
    return paths


def completed(statistics: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """Rows of `statistics`, with the deviations and the interval that formats 1 and 2 lack."""
    is_old = statistics["sd"].isna()
    if not is_old.any():
        return statistics
    key, old = [*KEY, "statistic"], statistics[is_old]
    configs = read(folder, ["distributions"], list(old["config"].unique()))
    values = joined(configs, "distributions")[[*key, "value", "or_more", "hits", "exact"]]
    rows = old.reset_index(names="row").merge(values, on=key)
    seen, expected = rows["value"] - rows["mean"], rows["value"] - rows["exact_mean"]
    sums = pd.DataFrame(
        {
            "squares": rows["hits"] * seen**2,
            "cubes": rows["hits"] * seen**3,
            "variance": rows["exact"] * expected**2,
            "tail": rows["exact"] * rows["or_more"],
            "possible": rows["exact"] > 0,
        }
    )
    sums = sums.groupby(rows["row"]).sum().reindex(old.index)
    needed = estimates.trials_for_an_interval(old["trials"], sums["squares"], sums["cubes"])
    is_constant = (sums["possible"] == 1) & (sums["tail"] == 0)
    enough = (old["trials"] >= needed).where(old["std_error"] > 0, is_constant)
    error = old["std_error"].where(enough)
    leap = (sums["cubes"] / sums["squares"]).fillna(0)
    low, high = estimates.mean_interval(old["mean"], error, old["trials"], leap)
    found = {
        "sd": old["std_error"] * old["trials"] ** 0.5,
        "exact_sd": sums["variance"].where(sums["tail"] <= MAX_TAIL) ** 0.5,
    }
    filled = pd.DataFrame(found | {"ci_low": low, "ci_high": high}, old.index)
    return statistics.assign(**{name: statistics[name].fillna(filled[name]) for name in filled})


def stored_hashes(hashes: Mapping[Path, str], game: str, folder: Path) -> dict[str, str]:
    """The hashes by relative paths, since a whole path would tell of this machine.

    A path starts from the folder around the results. For a file elsewhere it starts as that of
    the `game` does, whose own file comes first in `hashes`.
    """
    around, home = folder.resolve().parent, next(iter(hashes)).parent
    stored = {}
    for path, code in hashes.items():
        if path.is_relative_to(around):
            stored[path.relative_to(around).as_posix()] = code
        elif path.is_relative_to(home):
            stored[(Path(game).parent / path.relative_to(home)).as_posix()] = code
    return stored


def edited_files(stored: Mapping[str, str], folder: Path) -> list[str]:
    """The files whose code has changed. One that cannot be found or compared is not among them."""
    starts = (Path(), *folder.resolve().parents)
    names = []
    for name, code in stored.items():
        found = {of_syntax(start / name) for start in starts if os.path.isfile(start / name)}  # noqa: PTH113
        if found and code.startswith(PYTHON) and code not in found:
            names.append(name)
    return names
