"""The table `trials`, in which single trials get a row each."""

import math
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.dice.kernel import Played, Retracted
from pipeline.errors import PipelineWarning
from pipeline.runner.chunks import Series
from pipeline.runner.schedule import Job
from pipeline.store.writer import TrialRows
from pipeline.workflow.solver import SeriesKey, Solved

ROW_GROUP = 2**20


def to_record(solved: Iterable[Solved]) -> list[tuple[Solved, int]]:
    """How many trials of each series get a row. Experiments that share trials share rows."""
    counts: dict[SeriesKey, tuple[Solved, int]] = {}
    for one in solved:
        count = min(one.experiment.record_trials, one.trials)
        if count > counts.get(one.series_key, (one, 0))[1]:
            counts[one.series_key] = one, count
    return list(counts.values())


def trial_rows(
    config: str, solved: Iterable[Solved], jobs: Mapping[SeriesKey, Job]
) -> Iterator[TrialRows]:
    """Play the recorded trials once more, which costs far less than writing them."""
    for one, count in to_record(solved):
        series, setup = jobs[one.series_key].series, one.setup
        for first in range(0, count, ROW_GROUP):
            trials = range(first, min(first + ROW_GROUP, count))
            outcomes, statistics = played(series, trials, setup.statistics)
            where = config, series.label, series.seed, first
            yield TrialRows(*where, setup.outcomes, outcomes, statistics)


def played(
    series: Series, trials: range, names: Sequence[str]
) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    """The outcomes of some trials, and these statistics; or, given none, those that come up."""
    with series.explaining():
        try:
            batches = list(series.results(trials))
        except Retracted:
            batches = list(series.plainer().results(trials))
    names = names or sorted({name for batch in batches for name in batch.statistics})
    outcomes = np.concatenate([batch.outcomes for batch in batches])
    return outcomes, {name: _column(batches, name) for name in names}


def _column(batches: Sequence[Played], name: str) -> NDArray[Any]:
    parts = (own.get(name, np.zeros(len(outcomes), np.uint8)) for outcomes, own, _ in batches)
    return np.concatenate(list(parts))


def warn_if_too_large(configs: Iterable[Sequence[Solved]], out: Path) -> None:
    """Warn if the recorded trials look too many for the disk."""
    size = 0.0
    for one, count in (recorded for solved in configs for recorded in to_record(solved)):
        # Parquet packs a column into as many bits as its distinct values need.
        sizes = [len(law.chances) for law in one.laws.values()] if one.exact else [2**16]
        values = [len(one.setup.outcomes) + 1, *sizes]
        size += count * sum(math.log2(max(n, 1)) for n in values) / 8
    existing = next(
        folder for folder in (out.absolute(), *out.absolute().parents) if folder.exists()
    )
    if size > (free := shutil.disk_usage(existing).free):
        warnings.warn(
            f"the trials table may not fit on the disk: it needs up to {size / 1e9:,.1f} GB, and "
            f"{out} has {free / 1e9:,.1f} GB free; lower record_trials, or use another folder",
            PipelineWarning,
            stacklevel=2,
        )
