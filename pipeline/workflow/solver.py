"""From a config to exact answers. Whatever is refused is refused here, before any trial."""

import contextlib
import logging
import math
import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from pipeline.comparison import binomial
from pipeline.config.experiment import (
    MAX_FAULTS_SHOWN,
    Config,
    Experiment,
    Faults,
    Precision,
    Solving,
)
from pipeline.errors import InputError, PastLimit, TooMuchWork, warn
from pipeline.games.definition import FULL, Definition, SolveOptions
from pipeline.runner import schedule
from pipeline.runner.pool import Cores
from pipeline.support import progress, solution_cache
from pipeline.support.limits import MAX_TRIALS
from pipeline.support.wording import listing
from pipeline.workflow import asking, series, solutions
from pipeline.workflow.solutions import Answer, Finding, Solution, Task, unsolved
from pipeline.workflow.solved import SeriesKey as SeriesKey
from pipeline.workflow.solved import Solved as Solved
from pipeline.workflow.solved import is_chance as is_chance
from pipeline.workflow.solver_pool import SolverPool

_Key = tuple[Definition, str, Solving]
_CacheKeys = Mapping[_Key, str | None]  # None for a game whose solution may not be kept
PILOT_SIZES = [1000 * 4**n for n in range(7)]
ENOUGH_HITS = 100  # of the rarest outcome, for a precision that is a share of its chance
SILENT_SECONDS = 0.5  # a sweep that is solved sooner shows no progress
REPORT_SECONDS = 0.05  # between two reports of it

log = logging.getLogger(__name__)


class Solver:
    """Solves each game once, however many experiments play it."""

    def __init__(
        self, faults: Faults | None = None, workers: int | None = None, is_cached: bool = False
    ) -> None:
        """If `is_cached`, solutions are kept in the user's cache, and taken from there."""
        self.faults, self._workers, self._is_cached = faults or Faults(), workers, is_cached
        self._solutions: dict[_Key, Answer] = {}
        self._unsolved: dict[_Key, Answer] = {}
        self._told: set[Definition] = set()
        self._warned: set[object] = set()

    def solve_ahead(self, wanted: Iterable[tuple[Experiment, SolveOptions]]) -> None:
        """Solve some games, until more are refused than can be shown."""
        tasks: dict[_Key, Task] = {}
        for experiment, options in wanted:
            key = _key(experiment)
            if experiment.solving is not Solving.NO and key not in self._solutions:
                skip_size_forecast = options.skip_size_forecast or experiment.solving is Solving.YES
                asked = replace(
                    options, skip_size_forecast=skip_size_forecast, workers=self._workers
                )
                task = tasks.setdefault(key, Task(experiment.game, experiment.params, asked))
                if experiment.question and not experiment.game.description.from_rules:
                    tasks[key] = task._replace(options=replace(task.options, distributions=True))
        cached = {key: task.cache_key() for key, task in tasks.items() if self._is_cached}
        known = _from_cache(tasks, cached)
        found = self._solve_all({key: task for key, task in tasks.items() if key not in known})
        _to_cache(cached, found)
        every = known | found
        for key in filter(every.__contains__, tasks):
            self._take(key, every[key])

    def _solve_all(self, tasks: Mapping[_Key, Task]) -> dict[_Key, Finding]:
        found: dict[_Key, Finding] = {}
        if not tasks:
            return found
        refused, due = 0, time.monotonic() + SILENT_SECONDS
        pool = SolverPool(list(tasks.values()), self._workers)
        given_up: list[Task] = []
        with pool, progress.announced("Solving") as report:
            for number, (key, task) in enumerate(tasks.items()):
                if any(map(task.is_no_smaller_than, given_up)):
                    brief = replace(task.options, is_brief=True)
                    found[key] = solutions.solve(task._replace(options=brief))
                else:
                    found[key] = pool.finding(number)
                    given_up += [task] if isinstance(found[key].answer, TooMuchWork) else []
                refused += type(found[key].answer) is InputError
                if refused > MAX_FAULTS_SHOWN:
                    break
                if len(tasks) > 1 and time.monotonic() > due:
                    done = len(found) + pool.done_ahead()
                    report(f"Solved {done:,} of {len(tasks):,} games", done / len(tasks))
                    due = time.monotonic() + REPORT_SECONDS
        return found

    def _take(self, key: _Key, finding: Finding) -> None:
        self._solutions[key] = finding.answer
        for warning in finding.warned:
            if warning not in self._warned:
                self._warned.add(warning)
                warnings.warn_explicit(*warning)

    def solve(self, config: Config, options: SolveOptions) -> list[Solved]:
        """A config's experiments, each once. Those that are refused go into `faults`."""
        self.solve_ahead((experiment, options) for experiment in config.experiments)
        found, causes = [], set()
        for experiment in config.experiments:
            if experiment.solving is not Solving.NO and _key(experiment) not in self._solutions:
                continue  # too many are refused
            try:
                found.append(self._unasked(experiment, options))
            except InputError as error:
                # A fault in a game's code is told once, and not for each point of a sweep.
                if (cause := str(error).partition("\n")[0]) not in causes or "\n" not in str(error):
                    self.faults.add(f"{experiment.label}: {error}", experiment.place)
                causes.add(cause)
        with self.faults.noting():
            if len(found) == len(config.experiments):
                asking.check_names_ahead(found)
            found = self._each(found, lambda solved: asking.posed(solved, options.listed_to))
            found = asking.possible(found)
            asking.say_what_is_unsolved(found, options.to_be_played)
            return _each_once(self._each(found, self._with_trials))
        return []

    def _each(
        self, experiments: Sequence[Solved], step: Callable[[Solved], Solved]
    ) -> list[Solved]:
        """Take a step for each experiment. Those that it refuses go into `faults`."""
        found = []
        for solved in experiments:
            try:
                found.append(step(solved))
            except InputError as error:
                self.faults.add(f"{solved.experiment.label}: {error}", solved.experiment.place)
        return found

    def solve_one(self, experiment: Experiment, options: SolveOptions = FULL) -> Solved:
        """Solve one experiment, or refuse it. One that is to be played may come back unsolved."""
        solved = asking.posed(self._unasked(experiment, options), options.listed_to)
        return self._with_trials(solved)

    def _unasked(self, experiment: Experiment, options: SolveOptions) -> Solved:
        if _key(experiment) not in self._solutions:
            self.solve_ahead([(experiment, options)])
        solution = self._solutions.get(_key(experiment))
        if solution is None or (
            isinstance(solution, PastLimit) and experiment.solving is Solving.AUTO
        ):
            solution = self._without_solving(experiment, options, solution)
        if isinstance(solution, InputError):
            raise InputError(str(solution))
        return Solved(experiment, 0, solution.setup, solution.exact, solution.policies)

    def _with_trials(self, solved: Solved) -> Solved:
        return replace(solved, trials=self._trials(solved))

    def _without_solving(
        self, experiment: Experiment, options: SolveOptions, limit: PastLimit | None
    ) -> Answer:
        if not options.to_be_played:
            remedy = "`pipeline simulate` plays a game without solving it."
            return InputError(
                f"{limit}\n  {remedy}" if limit else f"exact=no leaves no answer; {remedy}"
            )
        if (key := _key(experiment)) not in self._unsolved:
            self._unsolved[key] = unsolved(experiment.game, experiment.params)
        if experiment.game.description.from_rules and isinstance(self._unsolved[key], Solution):
            series.check_first_trial(experiment)
        if limit and experiment.game not in self._told:
            self._told.add(experiment.game)
            log.info("%s is simulated and not solved: %s.", experiment.label, limit.reason)
        return self._unsolved[key]

    def _trials(self, solved: Solved) -> int:
        wanted, outcomes = solved.experiment.trials, solved.setup.outcomes
        if not isinstance(wanted, Precision):
            return wanted
        if not outcomes:
            raise InputError("precision is about outcomes, and this game has none; give trials")
        if solved.exact is None:
            return _trials_by_pilot(solved, wanted, self._workers)
        chances = list(map(solved.exact.hit_and_miss, range(len(outcomes))))
        needed = binomial.trials_for_precision(chances, wanted.half_width, wanted.relative)
        return _to_play(needed, solved.chance_given if solved.unasked else 1)


def _to_play(needed: int, share: float) -> int:
    """The trials to play, so that this share of them, which meets the condition, is enough."""
    if needed > MAX_TRIALS * share:
        raise InputError(f"the precision needs over {MAX_TRIALS:.0e} trials under this condition")
    return math.ceil(needed / share) if share < 1 else needed


def _each_once(experiments: Sequence[Solved]) -> list[Solved]:
    found: dict[object, Solved] = {}
    for new in experiments:
        key = new.series_key, new.experiment.label, new.trials
        if (earlier := found.setdefault(key, new).experiment) is not new.experiment:
            _warn_of_other_name(earlier, new.experiment)
            record_trials = max(earlier.record_trials, new.experiment.record_trials)
            found[key] = replace(new, experiment=replace(earlier, record_trials=record_trials))
    return list(found.values())


def _key(experiment: Experiment) -> _Key:
    return experiment.game, experiment.variant, experiment.solving


def _from_cache(tasks: Mapping[_Key, Task], cached: _CacheKeys) -> dict[_Key, Finding]:
    """The findings of earlier runs."""
    wanted = {key: name for key, name in cached.items() if name and not tasks[key].options.is_fresh}
    contents = solution_cache.read(wanted.values()) if wanted else {}
    found = {}
    for key, name in wanted.items():
        if name in contents and (finding := solutions.unpacked(tasks[key], contents[name])):
            found[key] = finding
    return found


def _to_cache(cached: _CacheKeys, found: Mapping[_Key, Finding]) -> None:
    """Keep the solutions for later runs. A refusal is not kept."""
    names = {key: name for key in found if (name := cached.get(key))}
    solved = [key for key in names if isinstance(found[key].answer, Solution)]
    contents = ((names[key], solutions.packed(found[key])) for key in solved)
    if solved:
        solution_cache.write((name, content) for name, content in contents if content)


def solve(config: Config, options: SolveOptions = FULL, workers: int | None = None) -> list[Solved]:
    """Solve a config's experiments, each once. All that cannot be played are refused together."""
    solver = Solver(workers=workers)
    solved = solver.solve(config, options)
    solver.faults.check()
    return solved


def _warn_of_other_name(kept: Experiment, dropped: Experiment) -> None:
    names, others = (e.game.cells(e.params).values() for e in (kept, dropped))
    for name, other in zip(names, others, strict=True):
        if name != other:
            warn(f"{other} has the same rule as {name}, so they run once, under the name {name}")


def _trials_by_pilot(solved: Solved, wanted: Precision, workers: int | None) -> int:
    """The trials for a precision, by a pilot run on other dice, which cannot bias the estimate."""
    label, outcomes = solved.experiment.label, solved.setup.outcomes
    failure = "in the pilot run: {}; give trials in place of precision, to see the trial"
    pilot = schedule.SideRun(solved.series(), f"{solved.experiment.variant} (pilot)", failure)
    with contextlib.closing(Cores(workers)) as pool:
        for size in PILOT_SIZES:
            tally = solved.answer_in(schedule.extend([pilot], size, pool)[0])
            if tally.trials < ENOUGH_HITS:  # few have met the condition
                continue
            hits = [tally.outcomes[at] for at in range(len(outcomes))]
            is_enough = min(filter(None, hits), default=0) >= ENOUGH_HITS
            if not wanted.relative or (is_enough and (all(hits) or size > PILOT_SIZES[1])):
                break
    if tally.trials < ENOUGH_HITS:
        met = f"only {tally.trials} of {size:,} trials met the condition in a pilot run"
        raise InputError(f"{met}; give trials in place of precision")
    if wanted.relative and (unseen := [n for n, k in zip(outcomes, hits, strict=True) if not k]):
        problem = f"{listing(unseen)} never came in a pilot run of {size:,} trials"
        if len(unseen) == len(outcomes):
            raise InputError(f"{problem}; give trials, or a precision that is no percentage")
        warn(f"{label}: {problem}, so the precision does not hold for that")
    # Of the chances that the pilot leaves open, take the one that needs the most trials.
    low, high = binomial.interval(hits, tally.trials)
    chances = low if wanted.relative else low.clip(min=0.5).clip(max=high)
    needed = binomial.trials_for_precision(
        [(p, 1 - p) for p in chances], wanted.half_width, wanted.relative
    )
    return _to_play(needed, tally.trials / size)
