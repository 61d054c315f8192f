"""Writes one config's tables, all or nothing."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.description import NO_OUTCOME, Description
from pipeline.dice.stream import STREAM_VERSION
from pipeline.errors import InputError
from pipeline.store import columns, parquet
from pipeline.store.columns import Layout
from pipeline.support import files


@dataclass(frozen=True)
class TrialRows:
    """Consecutive trials of one experiment."""

    config: str
    label: str
    seed: int
    first: int
    outcomes: Sequence[str]
    outcome_numbers: NDArray[Any]
    statistics: Mapping[str, NDArray[Any]]

    def to_arrow(self) -> pa.Table:
        """The rows, with text as dictionaries."""
        count, coded = len(self.outcome_numbers), pa.DictionaryArray.from_arrays
        same = np.zeros(count, np.int32)
        keys = {
            "config": coded(same, [self.config]),
            "experiment": coded(same, [self.label]),
            "seed": np.full(count, self.seed),
            "trial": np.arange(self.first, self.first + count),
            "outcome": coded(self.outcome_numbers.astype(np.int32), [*self.outcomes, NO_OUTCOME]),
        }
        return pa.table(
            keys | {name: row.astype(np.int64) for name, row in self.statistics.items()}
        )


Parts = Iterable[pd.DataFrame | TrialRows]  # a table's rows, which need not all be in memory


@dataclass(frozen=True)
class Writer:
    """Puts results in a folder, by way of a workspace on the same disk."""

    folder: Path
    workspace: Path
    layouts: Mapping[str, Layout]
    fresh: bool = False

    def write(
        self,
        config: Mapping[str, Any],
        games: Iterable[Description],
        run: str,
        tables: Mapping[str, Parts],
    ) -> None:
        """Replace a config's files. The id `run` shows that they belong together."""
        places = {t: self.folder / t / f"{config['name']}.parquet" for t in columns.TABLES}
        note = {
            "format_version": parquet.FORMAT_VERSION,
            "stream_version": STREAM_VERSION,
            "run": run,
            "config": config,
            "games": [game.to_json() for game in games],
        }
        drafts = {}
        for table, parts in tables.items():
            if table == "trials" and not self.fresh and _is_of_run(places[table], run):
                continue
            draft, rows = self.workspace / table, _one_ahead(map(_to_arrow, parts))
            with files.writing(places[table]):
                parquet.write(draft, self.layouts[table], note | {"table": table}, rows)
            drafts[draft] = places[table]
        files.publish(drafts, [places[table] for table in places if table not in tables])


def _is_of_run(path: Path, run: str) -> bool:
    """Whether a file is of that run, and every page of it is whole."""
    with contextlib.suppress(InputError):
        footer = parquet.footer(path)
        return (
            footer.run == run
            and sum(map(len, parquet.row_groups(footer))) == footer.metadata.num_rows
        )
    return False


def _to_arrow(part: pd.DataFrame | TrialRows) -> pa.Table:
    if isinstance(part, TrialRows):
        return part.to_arrow()
    return pa.Table.from_pandas(part, preserve_index=False)


def _one_ahead(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """The same tables, each made in another thread while the one before is being written."""
    with ThreadPoolExecutor(1) as maker:
        coming = maker.submit(next, tables, None)
        while (table := coming.result()) is not None:
            coming = maker.submit(next, tables, None)
            yield table
