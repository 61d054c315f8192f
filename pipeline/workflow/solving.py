"""From a config to exact answers. Whatever is refused is refused here, before any trial."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

from pipeline.comparison import power
from pipeline.comparison.tables import Answered, Tables, exact_tables
from pipeline.config.experiment import Config, Experiment, Faults, Precision
from pipeline.errors import InputError, PipelineWarning
from pipeline.games.protocol import Setup
from pipeline.records import Exact
from pipeline.store import schema

SeriesKey = tuple[str, int]  # label and seed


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
        return self.experiment.label, self.experiment.seed


class Solver:
    """Solves each game once, however many experiments play it."""

    def __init__(self, faults: Faults | None = None) -> None:
        self.faults = faults or Faults()
        self._solutions: dict[str, tuple[Setup, Exact] | InputError] = {}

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
        if experiment.label not in self._solutions:
            try:
                setup = experiment.game.prepare(experiment.params)
                self._solutions[experiment.label] = setup, experiment.game.solve(setup)
            except InputError as error:
                self._solutions[experiment.label] = error.with_traceback(None)
        solution = self._solutions[experiment.label]
        if isinstance(solution, InputError):
            raise solution
        setup, exact = solution
        size = experiment.trials
        trials = power.trials_for(size, exact) if isinstance(size, Precision) else size
        return Solved(experiment, trials, setup, exact)


def solve(config: Config) -> list[Solved]:
    """A config's experiments, each once, or the refusal of all that cannot be played."""
    solver = Solver()
    solved = solver.solve(config)
    solver.faults.check()
    return solved


def _warn_of_other_name(kept: Experiment, dropped: Experiment) -> None:
    for name, other in zip(
        game_columns(kept).values(), game_columns(dropped).values(), strict=True
    ):
        if name != other:
            message = (
                f"{other} has the same rule as {name}, so they run once, under the name {name}"
            )
            warnings.warn(message, PipelineWarning, stacklevel=2)


def game_columns(experiment: Experiment) -> dict[str, Any]:
    """The columns that say which game is played."""
    game = experiment.game
    cells = {p.name: p.cell(getattr(experiment.params, p.name)) for p in game.parameters}
    return {"experiment": experiment.label, "game": game.name} | cells


def key_columns(config: Config, solved: Solved) -> dict[str, Any]:
    """The columns that start every row of an experiment."""
    key = {"config": config.name, "seed": solved.experiment.seed, "trials": solved.trials}
    return key | game_columns(solved.experiment)


def conformed(tables: Tables) -> Tables:
    """The tables as they are stored."""
    return {name: schema.conform(frame, name) for name, frame in tables.items()}


def exact(config: Config) -> Tables:
    """The exact answers alone."""
    games = {s.experiment.label: s for s in solve(config)}.values()
    answers = [Answered(game_columns(s.experiment), s.experiment.game, s.exact) for s in games]
    return conformed(exact_tables(answers))
