"""Sequential halving: each round has an equal share of the trials, and drops the worse half.

All variants race on the same dice, so that luck which they share cancels. The leader then plays a
last round on the dice of its own label, which have had no part in choosing it.
"""

import dataclasses
import functools
import logging
from collections.abc import Callable, Sequence

from pipeline.comparison.estimates import LEAST_TRIALS
from pipeline.dice.kernel import FailedTrial
from pipeline.errors import InputError
from pipeline.records import Tally
from pipeline.runner import schedule
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.chunks import Series
from pipeline.runner.pool import Pool
from pipeline.support import progress
from pipeline.support.wording import counted
from pipeline.workflow.solver import Solved


@dataclasses.dataclass(frozen=True)
class Finish:
    """How a race has ended."""

    tallies: dict[Solved, Tally]  # of each variant, on the race's dice
    leader: Solved
    last_round: Tally  # of the leader, on its own dice


def fields(variants: int) -> list[int]:
    """How many variants play in each round, before the leader's last.

    >>> fields(40), fields(2), fields(1)
    ([40, 20, 10, 5, 3, 2], [2], [1])
    """
    return [variants, *(fields((variants + 1) // 2) if variants > 2 else ())]


def shared_label(one: Solved) -> str:
    """The label that decides a variant's dice in the race."""
    return f"{one.experiment.game.name} (race)"


def run(
    variants: Sequence[Solved],
    budget: int,
    merits: Callable[[dict[Solved, Tally]], dict[Solved, float]],
    pool: Pool,
) -> Finish:
    """Play `budget` trials in all. `merits` rates the variants that have played a round."""
    sizes = fields(len(variants))
    _check(budget, sizes)
    share, played, each = budget // (len(sizes) + 1), 0, 0
    series = {one: _on_shared_dice(one) for one in variants}
    jobs = {one: schedule.Job(series[one], [], {}) for one in variants}
    field, tallies = list(variants), dict[Solved, Tally]()
    with progress.task() as report:
        for size in sizes:
            field, each = field[:size], each + share // size
            done = f"Played {played:,} of {counted(budget, 'trial')}, with {size:,} in the race"
            report(done, played / budget)
            jobs |= {one: schedule.Job(series[one], [each], jobs[one].tallies) for one in field}
            _play_quietly([jobs[one] for one in field], pool)
            latest = {one: jobs[one].tallies[each] for one in field}
            tallies |= latest
            field.sort(key=merits(latest).__getitem__, reverse=True)
            played += share // size * size
        report(f"Played {played:,} of {counted(budget, 'trial')}, with 1 left", played / budget)
        last = schedule.Job(field[0].series(), [budget - played], {})
        schedule.play([last], pool, Checkpoints())
    return Finish(tallies, field[0], last.tallies[budget - played])


def _check(budget: int, sizes: Sequence[int]) -> None:
    least = LEAST_TRIALS * sizes[0] * (len(sizes) + 1)
    if budget < least:
        raise InputError(
            f"trials: {budget:,} in all are too few for {counted(sizes[0], 'unsolved variant')}; "
            f"give at least trials={least}, or sweep fewer"
        )


def _on_shared_dice(one: Solved) -> Series:
    explain = functools.partial(_explained, one.experiment.label)
    return dataclasses.replace(one.series(), label=shared_label(one), explain=explain)


def _explained(label: str, failed: FailedTrial) -> InputError:
    remedy = "For a trial that you can replay, give this variant to `pipeline simulate`."
    return InputError(f"{label}: {failed.problem}\n  {remedy}")


def _play_quietly(jobs: Sequence[schedule.Job], pool: Pool) -> None:
    """Notices about the engine would come in every round, and could not name the variant."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return record.levelno > logging.INFO

    schedule.log.addFilter(is_wanted)
    try:
        schedule.play(jobs, pool, Checkpoints())
    finally:
        schedule.log.removeFilter(is_wanted)
