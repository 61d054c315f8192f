"""How many trials a precision takes, where there is no exact chance to go by."""

import contextlib
import dataclasses
import warnings
from collections.abc import Sequence

from pipeline.comparison import binomial, power
from pipeline.config.experiment import Precision
from pipeline.dice.kernel import FailedTrial
from pipeline.errors import InputError, PipelineWarning
from pipeline.runner import schedule
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.chunks import Series
from pipeline.runner.pool import Cores
from pipeline.support.wording import listing

SIZES = [1000 * 4**n for n in range(7)]
ENOUGH_HITS = 100  # of the rarest outcome, for a precision that is a share of its chance


def trials_for(
    series: Series, outcomes: Sequence[str], wanted: Precision, workers: int | None
) -> int:
    """The trials, from a pilot run. That has dice of its own, so it cannot bias the estimate."""
    pilot = dataclasses.replace(series, label=f"{series.label} (pilot)", explain=None)
    job = schedule.Job(pilot, [], {})
    with contextlib.closing(Cores(workers)) as pool:
        for size in SIZES if outcomes else ():
            job = schedule.Job(pilot, [size], job.tallies)
            try:
                schedule.play([job], pool, Checkpoints())
            except FailedTrial as failed:
                remedy = "give trials in place of precision, to see the trial"
                raise InputError(f"in the pilot run: {failed.problem}; {remedy}") from None
            hits = [job.tallies[size].outcomes[at] for at in range(len(outcomes))]
            rarest = min(filter(None, hits), default=0)
            if not wanted.relative or (rarest >= ENOUGH_HITS and (all(hits) or size > SIZES[1])):
                break
    if not outcomes:
        return power.trials_for([], wanted.half_width, wanted.relative)
    if wanted.relative and (unseen := [n for n, k in zip(outcomes, hits, strict=True) if not k]):
        problem = f"{listing(unseen)} never came in a pilot run of {size:,} trials"
        if len(unseen) == len(outcomes):
            raise InputError(f"{problem}; give trials, or a precision that is no percentage")
        message = f"{series.label}: {problem}, so the precision does not hold for that"
        warnings.warn(message, PipelineWarning, stacklevel=2)
    # Of the chances that the pilot leaves open, the one that takes the most trials.
    low, high = binomial.interval(hits, size)
    chances = low if wanted.relative else low.clip(min=0.5).clip(max=high)
    return power.trials_for([(p, 1 - p) for p in chances], wanted.half_width, wanted.relative)
