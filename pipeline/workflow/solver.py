"""From a config to exact answers. Whatever is refused is refused here, before any trial."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pipeline.comparison import power
from pipeline.config.experiment import MAX_FAULTS_SHOWN, Config, Experiment, Faults, Precision
from pipeline.errors import InputError, PipelineWarning
from pipeline.games.definition import FULL, Columns, Definition, Depth, Setup
from pipeline.records import Distribution, Exact
from pipeline.workflow import helpers
from pipeline.workflow.solutions import Solution

SeriesKey = tuple[str, str, int]  # fingerprint, label and seed


@dataclass(frozen=True, eq=False)
class Solved:
    """An experiment that can be played, with its exact answer."""

    experiment: Experiment
    trials: int
    setup: Setup
    exact: Exact
    policies: Mapping[str, Columns]

    @property
    def laws(self) -> dict[str, Distribution]:
        """The exact distribution of each statistic."""
        return dict(zip(self.setup.statistics, self.exact.distributions, strict=True))

    @property
    def series_key(self) -> SeriesKey:
        """Experiments with the same key share their trials."""
        return self.setup.fingerprint, self.experiment.label, self.experiment.seed


class Solver:
    """Solves each game once, however many experiments play it."""

    def __init__(self, faults: Faults | None = None, workers: int | None = None) -> None:
        self.faults, self._workers = faults or Faults(), workers
        self._solutions: dict[tuple[Definition, str], Solution | InputError] = {}

    def solve_ahead(self, wanted: Iterable[tuple[Experiment, Depth]]) -> None:
        """Solve many games at once, which can use all cores."""
        tasks: dict[tuple[Definition, str], helpers.Task] = {}
        for one, depth in wanted:
            if (one.game, one.label) not in self._solutions:
                tasks.setdefault((one.game, one.label), (one.game, one.params, depth))
        keys = list(tasks)
        answers = helpers.solve_all(list(tasks.values()), self._workers, MAX_FAULTS_SHOWN)
        self._solutions |= {keys[number]: answer for number, answer in answers.items()}

    def solve(self, config: Config, depth: Depth) -> list[Solved]:
        """A config's experiments, each once. Those that are refused go into `faults`."""
        self.solve_ahead((experiment, depth) for experiment in config.experiments)
        solved: dict[tuple[SeriesKey, int], Solved] = {}
        causes = set()
        for experiment in config.experiments:
            if (experiment.game, experiment.label) not in self._solutions:  # too many are refused
                continue
            try:
                new = self.solve_one(experiment)
            except InputError as error:
                # A fault in a game's code is told once, and not for each point of a sweep.
                if (cause := str(error).partition("\n")[0]) not in causes or "\n" not in str(error):
                    self.faults.add(f"{experiment.label}: {error}", experiment.place)
                causes.add(cause)
                continue
            key = new.series_key, new.trials
            if (earlier := solved.setdefault(key, new).experiment) is not experiment:
                _warn_of_other_name(earlier, experiment)
                record_trials = max(earlier.record_trials, experiment.record_trials)
                solved[key] = replace(new, experiment=replace(earlier, record_trials=record_trials))
        return list(solved.values())

    def solve_one(self, experiment: Experiment, depth: Depth = FULL) -> Solved:
        """One experiment, or its refusal."""
        if (key := (experiment.game, experiment.label)) not in self._solutions:
            self.solve_ahead([(experiment, depth)])
        if isinstance(solution := self._solutions[key], InputError):
            raise InputError(str(solution))
        trials = experiment.trials
        if isinstance(trials, Precision):
            trials = power.trials_for(solution.exact, trials.half_width, trials.relative)
        return Solved(experiment, trials, solution.setup, solution.exact, solution.policies)


def solve(config: Config, depth: Depth = FULL) -> list[Solved]:
    """A config's experiments, each once, or the refusal of all that cannot be played."""
    solver = Solver()
    solved = solver.solve(config, depth)
    solver.faults.check()
    return solved


def _warn_of_other_name(kept: Experiment, dropped: Experiment) -> None:
    names: Any = (one.game.cells(one.params).values() for one in (kept, dropped))
    for name, other in zip(*names, strict=True):
        if name != other:
            message = (
                f"{other} has the same rule as {name}, so they run once, under the name {name}"
            )
            warnings.warn(message, PipelineWarning, stacklevel=2)
