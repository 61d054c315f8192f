"""What a claim is tested against: a game's exact answer, or else trials of our own."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pipeline.comparison import estimates
from pipeline.config.experiment import Experiment
from pipeline.dice.kernel import FailedTrial
from pipeline.dice.stream import TrialDice
from pipeline.errors import InputError
from pipeline.games.definition import FULL, Depth, Setup
from pipeline.records import Distribution, Exact, Tally
from pipeline.runner import schedule
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.pool import Cores
from pipeline.workflow.solver import Solved, Solver

TIMES_THE_CLAIM = 4  # then our own error widens the test by 12%
LEAST_TRIALS = 1000
# By whether the game is played in Python. They count work and not seconds, so a check repeats.
MOST_TRIALS = {True: 50_000, False: 4_000_000}
MOST_STEPS = {True: 1_000_000, False: 200_000_000}
TRIALS_SIZED, STEPS_SIZED = 10, 20_000  # from which the steps of a trial are estimated


@dataclass(frozen=True, eq=False)
class Reference:
    """A game, with what is expected of it."""

    solved: Solved
    expected: Exact  # of an unsolved game, the shares in the tally
    tally: Tally | None = None  # our own trials, if it is unsolved

    @property
    def setup(self) -> Setup:
        """The game's outcomes and statistics."""
        return self.solved.setup

    def law(self, statistic: str) -> Distribution:
        """The distribution that is expected of a statistic."""
        return self.expected.distributions[self.setup.statistics.index(statistic)]


class References:
    """Solves each game once, and plays no trial of an unsolved one twice."""

    def __init__(self) -> None:
        self._solver = Solver()
        self._tallies: dict[object, dict[int, Tally]] = {}
        self._simulated: dict[object, Reference] = {}

    def solve_ahead(self, experiments: Iterable[Experiment], depth: Depth) -> None:
        """Solve many games at once."""
        self._solver.solve_ahead((experiment, depth) for experiment in experiments)

    def setup(self, experiment: Experiment) -> Setup:
        """A game's outcomes and statistics. Unsolved, it has those that its first trials have."""
        return self.of(experiment, FULL, claimed=0).setup

    def of(self, experiment: Experiment, depth: Depth, claimed: int) -> Reference:
        """The reference for claims of up to so many trials."""
        key = experiment.game, experiment.label, experiment.seed, experiment.solving, claimed
        if key in self._simulated:
            return self._simulated[key]
        # Solved first as it is, since a game that is too long to play can still be checked.
        self.solve_ahead([experiment], depth)
        one = self._solver.solve_one(experiment, dataclasses.replace(depth, to_be_played=True))
        if one.exact is not None:
            return Reference(one, one.exact)
        self._simulated[key] = _simulated(one, self._played(one, _trials(one, claimed)))
        return self._simulated[key]

    def _played(self, one: Solved, trials: int) -> Tally:
        """On dice of its own, which a claim made with `simulate` cannot share."""
        label = f"{one.experiment.label} (check)"
        series = dataclasses.replace(one.series(), label=label, explain=None)
        job = schedule.Job(series, [trials], self._tallies.get(one.series_key, {}))
        try:
            with contextlib.closing(Cores()) as pool:
                schedule.play([job], pool, Checkpoints())
        except FailedTrial as failed:
            remedy = "`pipeline simulate` names a trial that fails"
            raise InputError(f"in our own simulation: {failed.problem}; {remedy}") from None
        self._tallies[one.series_key] = job.tallies
        return job.tallies[trials]


def _trials(one: Solved, claimed: int) -> int:
    """Several times the claim's trials, within the limits on work."""
    if (wanted := TIMES_THE_CLAIM * claimed) <= LEAST_TRIALS:
        return LEAST_TRIALS
    experiment, in_python = one.experiment, one.setup.kernel.in_python
    events = experiment.game.events(experiment.params)
    every = (events(TrialDice(0, experiment.label, trial)) for trial in range(TRIALS_SIZED))
    steps = sum(1 for trial in every for _ in itertools.islice(trial, STEPS_SIZED))
    affordable = round(MOST_STEPS[in_python] * TRIALS_SIZED // steps, -3)
    return max(LEAST_TRIALS, min(wanted, affordable, MOST_TRIALS[in_python]))


def _simulated(one: Solved, tally: Tally) -> Reference:
    statistics = list(dict.fromkeys([*one.setup.statistics, *tally.statistics]))
    setup = dataclasses.replace(one.setup, statistics=statistics)
    chances = [tally.outcomes[at] / tally.trials for at in range(len(setup.outcomes) + 1)]
    expected = Exact(chances, [_shares(tally, name) for name in statistics])
    return Reference(dataclasses.replace(one, setup=setup), expected, tally)


def _shares(tally: Tally, statistic: str) -> Distribution:
    histogram = tally.histogram(statistic)
    values, hits = np.array(sorted(histogram.items()), np.int64).T
    mean = estimates.summary(histogram, tally.bins.get(statistic)).mean
    return Distribution(hits / tally.trials, mean, values=values)
