"""Puts each experiment's question to its solution, and takes the answer out of its tally."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pipeline.description import NO_OUTCOME
from pipeline.errors import InputError, unknown, warn
from pipeline.games.definition import Definition
from pipeline.questions.solving import DEPTHS, Solution
from pipeline.support.expressions import variables
from pipeline.support.notation import word
from pipeline.support.wording import counted, listing, percent
from pipeline.workflow.solved import Solved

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
    by_game: dict[Definition, list[Solved]] = defaultdict(list)
    for solved in experiments:
        by_game[solved.experiment.game].append(solved)
    for game, variants in by_game.items():
        if not any(solved.experiment.question for solved in variants):
            continue
        own = [solved.unasked or solved for solved in variants]
        names = [n for s in own for n in (*s.setup.outcomes, *s.setup.statistics)]
        names += [*(n for s in own for n in s.tally.statistics), *game.extras.counters]
        words = {word(name) for name in [*names, NO_OUTCOME]}
        is_complete = all(solved.setup.solve or solved.tally.trials for solved in own)
        for question, place in {
            s.experiment.question: s.experiment.place for s in variants
        }.items():
            where = f"{place}: " if place else ""
            for name in (name for name, _ in question.measures if word(name) in words):
                raise InputError(f"{where}measure: {game.name} has a {name} already; rename yours")
            for name, key in question.names_read().items():
                if is_complete and name not in words:
                    fault = unknown("outcome or statistic", name, dict.fromkeys(names))
                    raise InputError(f"{where}{key}: {game.name}: {fault}")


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
