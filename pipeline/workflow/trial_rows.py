"""The table `trials`, in which single trials get a row each."""

import math
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from pipeline.errors import PipelineWarning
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
            batches = series.results(range(first, min(first + ROW_GROUP, count)))
            outcomes, *values = (np.concatenate(column) for column in zip(*batches, strict=True))
            statistics = dict(zip(setup.statistics, values, strict=True))
            where = config, series.label, series.seed, first
            yield TrialRows(*where, setup.outcomes, outcomes, statistics)


def warn_if_too_large(configs: Iterable[Sequence[Solved]], out: Path) -> None:
    """Warn if the recorded trials look too many for the disk."""
    size = 0.0
    for one, count in (recorded for solved in configs for recorded in to_record(solved)):
        # Parquet packs a column into as many bits as its distinct values need.
        values = [len(one.exact.chances), *(len(d.chances) for d in one.exact.distributions)]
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
