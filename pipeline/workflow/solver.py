"""From a config to exact answers. Whatever is refused is refused here, before any trial."""

import logging
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pipeline.comparison import power
from pipeline.config.experiment import (
    MAX_FAULTS_SHOWN,
    Config,
    Experiment,
    Faults,
    Precision,
    Solving,
)
from pipeline.errors import InputError, PastLimit, PipelineWarning
from pipeline.games.definition import FULL, Columns, Definition, Depth, Setup
from pipeline.records import Distribution, Exact
from pipeline.runner.chunks import Series
from pipeline.runner.engine import Engine
from pipeline.workflow import helpers, pilot, series
from pipeline.workflow.solutions import Solution, unsolved

SeriesKey = tuple[str, str, int]  # fingerprint, label and seed
_Key = tuple[Definition, str, Solving]

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Solved:
    """An experiment that can be played, with its exact answer if it is solved."""

    experiment: Experiment
    trials: int
    setup: Setup
    exact: Exact | None
    policies: Mapping[str, Columns]

    @property
    def laws(self) -> dict[str, Distribution]:
        """The exact distribution of each statistic."""
        if self.exact is None:
            return {}
        return dict(zip(self.setup.statistics, self.exact.distributions, strict=True))

    def series(self, engine: Engine = Engine.VECTOR) -> Series:
        """Its trials."""
        return series.of(self.experiment, self.setup, self.exact is not None, engine)

    @property
    def series_key(self) -> SeriesKey:
        """Experiments with the same key share their trials."""
        return self.setup.fingerprint, self.experiment.label, self.experiment.seed


class Solver:
    """Solves each game once, however many experiments play it."""

    def __init__(self, faults: Faults | None = None, workers: int | None = None) -> None:
        self.faults, self._workers = faults or Faults(), workers
        self._solutions: dict[_Key, Solution | InputError] = {}
        self._unsolved: dict[_Key, Solution | InputError] = {}
        self._told: set[Definition] = set()

    def solve_ahead(self, wanted: Iterable[tuple[Experiment, Depth]]) -> None:
        """Solve many games at once, which can use all cores."""
        tasks: dict[_Key, helpers.Task] = {}
        for one, depth in wanted:
            if one.solving is not Solving.NO and _key(one) not in self._solutions:
                is_patient = depth.is_patient or one.solving is Solving.YES
                own = replace(depth, is_patient=is_patient, workers=self._workers)
                tasks.setdefault(_key(one), (one.game, one.params, own))
        keys = list(tasks)
        answers = helpers.solve_all(list(tasks.values()), self._workers, MAX_FAULTS_SHOWN)
        self._solutions |= {keys[number]: answer for number, answer in answers.items()}

    def solve(self, config: Config, depth: Depth) -> list[Solved]:
        """A config's experiments, each once. Those that are refused go into `faults`."""
        self.solve_ahead((experiment, depth) for experiment in config.experiments)
        solved: dict[tuple[SeriesKey, int], Solved] = {}
        causes = set()
        for experiment in config.experiments:
            if experiment.solving is not Solving.NO and _key(experiment) not in self._solutions:
                continue  # too many are refused
            try:
                new = self.solve_one(experiment, depth)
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
        """One experiment, or its refusal. Only one that is to be played can come unsolved."""
        if _key(experiment) not in self._solutions:
            self.solve_ahead([(experiment, depth)])
        solution = self._solutions.get(_key(experiment))
        if solution is None or (
            isinstance(solution, PastLimit) and experiment.solving is Solving.AUTO
        ):
            solution = self._without_solving(experiment, depth, solution)
        if isinstance(solution, InputError):
            raise InputError(str(solution))
        one = Solved(experiment, 0, solution.setup, solution.exact, solution.policies)
        return replace(one, trials=self._trials(one))

    def _without_solving(
        self, experiment: Experiment, depth: Depth, limit: PastLimit | None
    ) -> Solution | InputError:
        if not depth.to_be_played:
            remedy = "`pipeline simulate` plays a game without solving it."
            return InputError(
                f"{limit}\n  {remedy}" if limit else f"exact=no leaves no answer; {remedy}"
            )
        if (key := _key(experiment)) not in self._unsolved:
            self._unsolved[key] = unsolved(experiment.game, experiment.params)
        if experiment.game.unexplored and isinstance(self._unsolved[key], Solution):
            series.check_first_trial(experiment)
        if limit and experiment.game not in self._told:
            self._told.add(experiment.game)
            log.info("%s is simulated and not solved: %s.", experiment.label, limit.reason)
        return self._unsolved[key]

    def _trials(self, one: Solved) -> int:
        wanted, outcomes = one.experiment.trials, one.setup.outcomes
        if not isinstance(wanted, Precision):
            return wanted
        if one.exact is None:
            return pilot.trials_for(one.series(), outcomes, wanted, self._workers)
        chances = list(map(one.exact.hit_and_miss, range(len(outcomes))))
        return power.trials_for(chances, wanted.half_width, wanted.relative)


def _key(experiment: Experiment) -> _Key:
    return experiment.game, experiment.label, experiment.solving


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
