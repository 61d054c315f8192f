"""The tables that only some configs have: `trials` and `policy`."""

from __future__ import annotations

import math
import shutil
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pipeline.errors import PipelineWarning
from pipeline.store import schema
from pipeline.store.writing import TrialRows
from pipeline.workflow.solving import SeriesKey, Solved

if TYPE_CHECKING:
    from pipeline.runner.chunks import Series

ROW_GROUP = 2**20


def policy_table(solved: Iterable[Solved], config: str | None) -> pd.DataFrame | None:
    """The policies of all solved strategies, if there are any."""
    frames = []
    for label, one in {one.experiment.label: one for one in solved}.items():
        if (policy := one.experiment.game.policy) and (columns := policy(one.setup)):
            frames.append(pd.DataFrame(columns).assign(config=config, experiment=label))
    return schema.conform(pd.concat(frames, ignore_index=True), "policy") if frames else None


def to_record(solved: Iterable[Solved]) -> dict[SeriesKey, int]:
    """How many trials get a row, by label and seed. Experiments that share trials share rows."""
    counts: dict[SeriesKey, int] = {}
    for one in solved:
        if count := min(one.experiment.record_trials, one.trials):
            counts[one.series_key] = max(counts.get(one.series_key, 0), count)
    return counts


def trial_rows(recorded: Iterable[tuple[Series, int]]) -> Iterator[TrialRows]:
    """Play the recorded trials once more, which costs far less than writing them."""
    for series, count in recorded:
        for first in range(0, count, ROW_GROUP):
            batches = series.results(range(first, min(first + ROW_GROUP, count)))
            results = [np.concatenate(column) for column in zip(*batches, strict=True)]
            yield TrialRows(series.game, series.label, series.seed, first, results)


def warn_if_too_large(configs: Iterable[Sequence[Solved]], out: Path) -> None:
    """Warn if the recorded trials look too many for the disk."""
    size = 0.0
    for solved in configs:
        exact = {one.experiment.label: one.exact for one in solved}
        for (label, _), count in to_record(solved).items():
            # Parquet packs a column into as many bits as its distinct values need.
            values = [
                len(exact[label].chances),
                *(len(d.chances) for d in exact[label].distributions),
            ]
            size += count * sum(math.log2(n) for n in values) / 8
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
