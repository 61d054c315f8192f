"""How well `tune` picks, and how often the interval of its winner covers the exact value."""

import contextlib
import dataclasses
import functools
import statistics
from collections.abc import Iterator
from unittest import mock

from benchmarks.measuring import table
from pipeline.analysis.aim import read
from pipeline.config import arguments
from pipeline.records import Tally
from pipeline.runner.pool import Cores
from pipeline.workflow import aims, race, tuning
from pipeline.workflow.solver import solve

PIG = "pig player1=hold_turn_6..45 player2=hold_turn_20"  # 40 variants, with one broad peak

COVERAGE = ["aim", "trials", "the winner's interval covers", "the true best is called beaten"]
PICKS = ["search", "trials", "picks the true best", "mean loss, in points"]


@functools.cache
def _solved(label):
    return solve(arguments.read(arguments.from_words(label, [])), tuning.DEPTH)


def _truth(label, aim):
    """The exact value of each variant, by its label."""
    every = aims.variants(aim, _solved(label))
    return {one.solved.experiment.label: one.value(Tally()) for one in every}


def _unsolved(label, seed):
    """The sweep as `exact=no` gives it."""
    return [
        dataclasses.replace(s, exact=None, experiment=dataclasses.replace(s.experiment, seed=seed))
        for s in _solved(label)
    ]


def _raced(label, aim, trials, seed):
    """The rows of a search, by label."""
    with contextlib.closing(Cores(1)) as pool:
        rows = tuning.ranked(_unsolved(label, seed), aim, trials, pool)
    return {row.variant.solved.experiment.label: row for row in rows}


def coverage(seeds: int = 200) -> Iterator[list[str]]:
    """Eight variants near the peak, where the luck of the winner would bias its estimate most."""
    label, trials = PIG.replace("6..45", "17..24"), 10_000
    for text in ("max player1_wins", "min rounds", "edge near 0"):
        aim = read(text)
        truth, covered, lost = _truth(label, aim), 0, 0
        best = max(truth, key=lambda name: aim.merit(truth[name]))
        for seed in range(seeds):
            rows = _raced(label, aim, trials, seed)
            winner, row = next(iter(rows.items()))
            covered += row.estimate.low <= truth[winner] <= row.estimate.high
            lost += rows[best].standing == tuning.BEATEN
        yield [f"`{text}`", f"{trials:,}", f"{covered / seeds:.1%}", f"{lost / seeds:.1%}"]


def _even_split(label, aim, trials, seed):
    """What `simulate` would pick, with an equal share of the trials for each variant."""
    every = aims.variants(aim, _unsolved(label, seed))
    each = range(trials // len(every))
    best = max(every, key=lambda one: aim.merit(one.value(one.solved.series().tally(each))))
    return best.solved.experiment.label


def _common_dice(label, aim, trials, seed):
    return next(iter(_raced(label, aim, trials, seed)))


def _separate_dice(label, aim, trials, seed):
    with mock.patch.object(race, "shared_label", lambda one: f"{one.experiment.label} (race)"):
        return _common_dice(label, aim, trials, seed)


def picks(seeds: int = 80, label: str = PIG, trials: int = 300_000) -> Iterator[list[str]]:
    """The loss is the chance of winning that the pick gives up, with its standard error."""
    aim = read("max player1_wins")
    truth = _truth(label, aim)
    for name, pick, budget in (
        ("an even split", _even_split, trials),
        ("`tune`", _common_dice, trials // 3),
        ("`tune` without common dice", _separate_dice, trials // 3),
    ):
        picked = (truth[pick(label, aim, budget, seed)] for seed in range(seeds))
        losses = [100 * (max(truth.values()) - value) for value in picked]
        loss = f"{statistics.mean(losses):.3f} ± {statistics.stdev(losses) / seeds**0.5:.3f}"
        yield [name, f"{budget:,}", f"{losses.count(0) / seeds:.0%}", loss]


if __name__ == "__main__":
    table(COVERAGE, coverage())
    table(PICKS, picks())
