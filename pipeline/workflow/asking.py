"""Puts each experiment's question to its solution, and takes the answer out of its tally."""

import contextlib
import functools
import itertools
import logging
import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from pipeline.config.experiment import Precision
from pipeline.description import NO_OUTCOME
from pipeline.dice.kernel import FailedTrial
from pipeline.errors import InputError, unknown, warn
from pipeline.games.definition import Definition
from pipeline.questions.solving import DEPTHS, Solution
from pipeline.records import Tally
from pipeline.runner import Engine
from pipeline.support.expressions import variables
from pipeline.support.notation import word
from pipeline.support.wording import counted, listing, percent
from pipeline.workflow import series
from pipeline.workflow.solved import Solved

# A game that is not explored is played so long, at most, to see which statistics it has.
FIRST_TRIALS, FIRST_SECONDS = 2000, 2

log = logging.getLogger(__name__)


def posed(solved: Solved, listed_to: int = 0) -> Solved:
    """An experiment whose `exact` is the answer to its question, and which has its measures."""
    setup, question = solved.setup, solved.experiment.question
    if not question:
        return solved
    asked = replace(solved, unasked=solved)
    if setup.solve:  # otherwise its statistics are known only as they come up
        statistics = [*setup.statistics, *dict(question.measures)]
        asked = replace(asked, setup=replace(setup, statistics=statistics))
    if not solved.exact:
        return asked
    solution = Solution(setup.outcomes, solved.laws, solved.exact, setup.joints, listed_to)
    exact, chance, pairs = solution.answer(question)
    return replace(asked, exact=exact, chance_given=chance, exact_pairs=pairs)


def check_names(experiments: Iterable[Solved]) -> None:
    """Refuse a name that no variant of the game has, and a measure with a name that one has.

    Where the statistics are known only as they come up, any name passes until they have.
    """
    for variants in _asked_games(experiments):
        own = [solved.unasked or solved for solved in variants]
        faults = _unknown_names(variants, {name for s in own for name in s.tally.statistics})
        if faults and all(solved.setup.solve or solved.tally.trials for solved in own):
            raise InputError(faults[0])


def check_names_ahead(experiments: Sequence[Solved]) -> None:
    """Check the names before a run, by the first trials of each game that is not explored.

    A statistic that those lack may only be rare, so it gets a warning and the run goes on.
    """
    check_names(experiments)
    for variants in _asked_games(experiments):
        unexplored = [solved for solved in variants if not solved.setup.solve]
        seen, faults, played = set[str](), list[str](), 0
        for tally in _first_tallies(unexplored):
            seen.update(tally.statistics)
            played += tally.trials
            if not (faults := _unknown_names(variants, seen)):
                break
        wanted = (solved.experiment.trials for solved in unexplored)
        to_play = sum(math.inf if isinstance(n, Precision) else n for n in wanted)
        for fault in faults if to_play > 5 * played else ():  # a short run soon tells for sure
            warn(
                f"{fault}\n  That is after {counted(played, 'trial')}. The run goes on, since it "
                "may be a rare statistic, but will end without results if no trial has it."
            )


def _first_tallies(variants: Sequence[Solved]) -> Iterator[Tally]:
    """A trial of each variant in turn, in plain Python, for a short while."""
    series_of = functools.cache(lambda s: series.of(s.experiment, s.setup, False, Engine.DIE))
    due = None
    with contextlib.suppress(FailedTrial):  # the run reports it, if it plays that trial
        for turn, solved in zip(range(FIRST_TRIALS), itertools.cycle(variants)):
            trial = turn // len(variants)
            yield series_of(solved).tally(range(trial, trial + 1))
            due = due or time.monotonic() + FIRST_SECONDS  # the first may have had to compile
            if time.monotonic() > due:
                return


def _asked_games(experiments: Iterable[Solved]) -> list[list[Solved]]:
    """The variants of each game that is asked a question."""
    by_game: dict[Definition, list[Solved]] = defaultdict(list)
    for solved in experiments:
        by_game[solved.experiment.game].append(solved)
    return [group for group in by_game.values() if any(s.experiment.question for s in group)]


def _unknown_names(variants: Sequence[Solved], seen: Collection[str]) -> list[str]:
    """A message for each name that is neither declared nor `seen`. A measure may not have one."""
    game, own = variants[0].experiment.game, [(s.unasked or s).setup for s in variants]
    names = [name for setup in own for name in (*setup.outcomes, *setup.statistics)]
    names += [*sorted(seen), *game.extras.counters]
    words = {word(name) for name in [*names, NO_OUTCOME]}
    faults: dict[str, str] = {}
    for question, place in {s.experiment.question: s.experiment.place for s in variants}.items():
        where = f"{place}: " if place else ""
        for name in (name for name, _ in question.measures if word(name) in words):
            raise InputError(f"{where}measure: {game.name} has a {name} already; rename yours")
        for name, key in question.names_read().items():
            if name not in words:
                fault = unknown("outcome or statistic", name, dict.fromkeys(names))
                faults.setdefault(name, f"{where}{key}: {game.name}: {fault}")
    return list(faults.values())


def possible(experiments: Sequence[Solved]) -> list[Solved]:
    """The experiments whose conditions can hold."""
    reasons = {s: _why_impossible(s) for s in experiments if s.chance_given == 0}
    return without(experiments, reasons)


def _why_impossible(solved: Solved) -> str:
    counters = solved.setup.joints.counters if solved.setup.joints else ()
    is_listed = not variables(solved.experiment.question.given).isdisjoint(map(word, counters))
    beyond = f", or has a chance below {DEPTHS[-1]:g}" if is_listed else ""
    return f"{solved.experiment.label}: the condition cannot hold{beyond}"


def met(experiments: Sequence[Solved]) -> list[Solved]:
    """The experiments in which some trial has met the condition."""
    return without(experiments, {s: why_unmet(s) for s in experiments if not s.tally.trials})


def why_unmet(solved: Solved) -> str:
    """A message for a condition that no trial has met."""
    problem = f"{solved.experiment.label}: no trial of {solved.trials:,} met the condition"
    if solved.exact is None:
        return f"{problem}; it may be impossible, or need more trials"
    remedy = "play more trials, or ask `pipeline exact`"
    return f"{problem}, whose chance is {percent(solved.chance_given)}; {remedy}"


def without(experiments: Sequence[Solved], reasons: dict[Solved, str]) -> list[Solved]:
    """Leave out the experiments that have a reason, unless that would leave none."""
    if reasons:
        first = next(iter(reasons.values()))
        if len(reasons) == len(experiments):
            raise InputError(first)
        others = f", nor have {counted(len(reasons) - 1, 'other')}" if len(reasons) > 1 else ""
        warn(f"{first}. That experiment has no rows{others}.")
    return [solved for solved in experiments if solved not in reasons]


def say_what_is_unsolved(experiments: Sequence[Solved], to_be_played: bool) -> None:
    """Say what a solved game's question leaves to the trials. Without any, that may be refused."""
    told = set()
    for solved in experiments:
        if not (solved.unasked and solved.unasked.exact):
            continue
        label, question = solved.experiment.label, solved.experiment.question
        lacking = [name for name in solved.setup.statistics if name not in solved.laws]
        lacks_pairs = bool(question.pair) and solved.exact_pairs is None
        lacking += ["the table joint"] if lacks_pairs else []
        if solved.exact and not lacking:
            continue
        what = listing(lacking) if solved.exact else "this question"
        reason = (
            "that needs two counters together, or more values of one than can be listed"
            if solved.setup.joints
            else "that needs results together which are solved apart, or values beyond the listing"
        )
        message = f"{label}: there is no exact answer for {what}, since {reason}"
        if not to_be_played and (lacks_pairs or not solved.exact):
            raise InputError(f"{message}.\n  `pipeline simulate` answers from trials.")
        if solved.experiment.game not in told:
            told.add(solved.experiment.game)
            remedy = "That is simulated" if to_be_played else "`pipeline simulate` gives that"
            log.info("%s. %s.", message, remedy)
