"""Writes one config's tables, all or nothing."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pipeline import files
from pipeline.config.experiment import Config
from pipeline.dice.stream import STREAM_VERSION
from pipeline.games.protocol import NO_OUTCOME, Game
from pipeline.store import schema
from pipeline.store.reading import run_of

_OPTIONS = {"compression": "zstd", "write_page_checksum": True}
_ARROW = {
    "str": pa.string(),
    "int64": pa.int64(),
    "Int64": pa.int64(),
    "float64": pa.float64(),
    "bool": pa.bool_(),
    "boolean": pa.bool_(),
}


@dataclass(frozen=True)
class TrialRows:
    """Consecutive trials of one experiment: their outcomes, then each statistic."""

    game: Game
    label: str
    seed: int
    first: int
    results: Sequence[NDArray[Any]]


@dataclass(frozen=True)
class Writer:
    """Puts results in a folder, by way of a workspace on the same disk."""

    folder: Path
    workspace: Path
    fresh: bool = False

    def write(
        self,
        config: Config,
        run: str,
        frames: Mapping[str, pd.DataFrame],
        trials: Iterable[TrialRows] | None,
    ) -> None:
        """Replace a config's files. `run` marks them as belonging together."""
        tables = [*frames, *([] if trials is None else ["trials"])]
        places = {table: self.folder / table / f"{config.name}.parquet" for table in schema.TABLES}
        drafts = {}
        for table in tables:
            if table == "trials" and not self.fresh and run_of(places[table]) == run:
                continue
            layout, draft = _layout(table, config, run), self.workspace / table
            with files.writing(places[table]), draft.open("wb") as file:
                if table == "trials":
                    _write_trials(file, layout, config, trials or ())
                else:
                    rows = pa.Table.from_pandas(frames[table], layout, preserve_index=False)
                    pq.write_table(rows.replace_schema_metadata(layout.metadata), file, **_OPTIONS)
            drafts[draft] = places[table]
        files.publish(drafts)
        for table in places.keys() - tables:
            with files.writing(places[table]):
                places[table].unlink(missing_ok=True)


def _layout(table: str, config: Config, run: str) -> pa.Schema:
    columns = schema.columns(table)
    metadata = {
        "format_version": schema.FORMAT_VERSION,
        "stream_version": STREAM_VERSION,
        "table": table,
        "run": run,
        "config": {
            "name": config.name,
            "source": config.source,
            "title": config.title,
            "alpha": config.alpha,
            "experiments": config.resolved,
        },
        "columns": {name: column.description for name, column in columns.items()},
    }
    # pandas' own note is what makes it read integers with nulls as integers.
    empty = pd.DataFrame({name: pd.Series(dtype=column.dtype) for name, column in columns.items()})
    layout = pa.schema({name: _ARROW[column.dtype] for name, column in columns.items()})
    for_pandas = pa.Table.from_pandas(empty, layout, preserve_index=False).schema.metadata
    return layout.with_metadata(for_pandas | {schema.METADATA_KEY: json.dumps(metadata)})


def _write_trials(file: Any, layout: pa.Schema, config: Config, parts: Iterable[TrialRows]) -> None:
    """Text goes in as dictionaries, which is quicker, and is declared to readers as plain text."""
    coded = pa.schema(
        field.with_type(pa.dictionary(pa.int8(), pa.string()))
        if field.type == pa.string()
        else field
        for field in layout
    )
    with pq.ParquetWriter(
        file,
        coded,
        store_schema=False,
        use_dictionary=[name for name in layout.names if name != "trial"],
        column_encoding={"trial": "DELTA_BINARY_PACKED"},
        **_OPTIONS,
    ) as writer:
        writer.add_key_value_metadata(layout.metadata)
        for rows in _one_ahead(_trial_table(part, str(config.name), coded) for part in parts):
            writer.write_table(rows)


def _one_ahead(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """The same tables, each made in another thread while the one before is being written."""
    with ThreadPoolExecutor(1) as maker:
        coming = maker.submit(next, tables, None)
        while (table := coming.result()) is not None:
            coming = maker.submit(next, tables, None)
            yield table


def _trial_table(part: TrialRows, config: str, layout: pa.Schema) -> pa.Table:
    outcomes, *statistics = part.results
    count = len(outcomes)
    same = np.zeros(count, np.int8)
    columns = {
        "config": pa.DictionaryArray.from_arrays(same, [config]),
        "experiment": pa.DictionaryArray.from_arrays(same, [part.label]),
        "seed": np.full(count, part.seed),
        "trial": np.arange(part.first, part.first + count),
        "outcome": pa.DictionaryArray.from_arrays(
            outcomes.astype(np.int8), [*part.game.outcomes, NO_OUTCOME]
        ),
    }
    for name, values in zip(part.game.statistics, statistics, strict=True):
        columns[name] = values.astype(np.int64)
    absent = pa.nulls(count, pa.int64())
    return pa.table([columns.get(name, absent) for name in layout.names], schema=layout)
