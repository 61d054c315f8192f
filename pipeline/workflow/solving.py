"""From a config to exact answers. Whatever is refused is refused here, before any trial."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

from pipeline.comparison import power
from pipeline.config.experiment import Config, Experiment, Faults, Precision
from pipeline.errors import InputError, PipelineWarning
from pipeline.games.definition import Definition, Setup
from pipeline.records import Exact

SeriesKey = tuple[str, str, int]  # fingerprint, label and seed


@dataclass(frozen=True, eq=False)
class Solved:
    """An experiment that can be played, with its exact answer."""

    experiment: Experiment
    trials: int
    setup: Setup
    exact: Exact

    @property
    def series_key(self) -> SeriesKey:
        """Experiments with the same key share their trials."""
        return self.setup.fingerprint, self.experiment.label, self.experiment.seed


class Solver:
    """Solves each game once, however many experiments play it."""

    def __init__(self, faults: Faults | None = None) -> None:
        self.faults = faults or Faults()
        self._solutions: dict[tuple[Definition, str], tuple[Setup, Exact] | InputError] = {}

    def solve(self, config: Config) -> list[Solved]:
        """A config's experiments, each once. Those that are refused go into `faults`."""
        solved: dict[tuple[SeriesKey, int], Solved] = {}
        for experiment in config.experiments:
            if self.faults.enough:
                break
            try:
                new = self.solve_one(experiment)
            except InputError as error:
                self.faults.add(f"{experiment.label}: {error}", experiment.place)
                continue
            key = new.series_key, new.trials
            if (earlier := solved.setdefault(key, new).experiment) is not experiment:
                _warn_of_other_name(earlier, experiment)
                record_trials = max(earlier.record_trials, experiment.record_trials)
                solved[key] = replace(new, experiment=replace(earlier, record_trials=record_trials))
        return list(solved.values())

    def solve_one(self, experiment: Experiment) -> Solved:
        """One experiment, or its refusal."""
        key = experiment.game, experiment.label
        if key not in self._solutions:
            try:
                setup = experiment.game.prepare(experiment.params)
                self._solutions[key] = setup, setup.solve()
            except InputError as error:
                self._solutions[key] = error.with_traceback(None)
        solution = self._solutions[key]
        if isinstance(solution, InputError):
            raise solution
        setup, exact = solution
        trials = experiment.trials
        if isinstance(trials, Precision):
            trials = power.trials_for(exact, trials.half_width, trials.relative)
        return Solved(experiment, trials, setup, exact)


def solve(config: Config) -> list[Solved]:
    """A config's experiments, each once, or the refusal of all that cannot be played."""
    solver = Solver()
    solved = solver.solve(config)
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
