"""Yahtzee as the rest of the program sees it."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from pipeline.description import NO_OUTCOME, Description
from pipeline.dice.die import Die
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import Key, TrialDice
from pipeline.errors import InputError
from pipeline.games.definition import (
    Definition,
    Depth,
    Ending,
    Events,
    Extras,
    Notes,
    Setup,
    Suspect,
)
from pipeline.games.parameters import Choice, Whole
from pipeline.games.yahtzee import rules
from pipeline.games.yahtzee.params import Params
from pipeline.support import fingerprint
from pipeline.support.wording import counted, in_words

if TYPE_CHECKING:
    from pipeline.dice.vector import Lanes
    from pipeline.records import Exact

KEEP = ("most_common", "first_choice", "named_face")
MAX_ROLLS = 1000
MAX_DICE_ON_THE_BOARD = 20

PARAMETERS = (
    Whole("sides", rules.SIDES, "sides of each die", 1, 10_000, prefix="d", main=True),
    Whole("dice", rules.DICE, "number of dice", 1, 200, main=True),
    Whole("rolls", rules.ROLLS, "most rolls in an attempt", 1, MAX_ROLLS, main=True),
    Choice("keep", "most_common", "which face is set aside after each roll", KEEP),
)
OUTCOMES = ("yahtzee",)
STATISTICS = {
    "largest_group": "dice set aside at the end",
    "rolls_used": "rolls made in the attempt",
}


def _attempt(params: Params, dice_list: list[Die]) -> Iterator[object]:
    for roll in rules.attempt(dice_list, params.rolls, params.keep):
        yield roll
    rolls, statistics = counted(roll.number, "roll"), (roll.set_aside, roll.number)
    if roll.is_yahtzee:
        yield Ending("yahtzee", statistics, f"Yahtzee! All dice match after {rolls}.")
    else:
        kept = f"{roll.set_aside} of {params.dice} dice set aside"
        yield Ending(NO_OUTCOME, statistics, f"No Yahtzee: {kept} after {rolls}.")


def _prepare(params: Params, depth: Depth) -> Setup:
    code = fingerprint.of_source("dice/*.py", "games/yahtzee/*.py")
    solve = functools.partial(_solve, params)
    return Setup(OUTCOMES, list(STATISTICS), code, Kernel(params, _kernel), solve)


def _events(params: Params) -> Events:
    return functools.partial(_trial, params)


def _trial(params: Params, trial: TrialDice) -> Iterator[object]:
    return _attempt(params, trial.dice(params.dice, params.sides))


def _kernel(params: Params, key: Key, first: int, count: int) -> Sequence[Lanes]:
    from pipeline.games.yahtzee import kernel

    return kernel.play(params, key, first, count)


def _solve(params: Params, depth: Depth) -> Exact:
    from pipeline.games.yahtzee import chain

    return chain.solve(params)


def _play(params: Params, people: Sequence[str], seed: int | None) -> None:
    if seed is None:
        events = _attempt(params, [Die(params.sides) for _ in range(params.dice)])
    else:
        events = _trial(params, TrialDice(seed, YAHTZEE.label(params), 0))
    print("Dice in [brackets] are set aside.", *events, sep="\n")


def _suspects(params: Params) -> list[Suspect]:
    sides, dice, rolls = params.sides, params.dice, params.rolls
    return [
        Suspect("went for one face, named beforehand", {"keep": "named_face"}),
        Suspect("never rerolled", {"rolls": 1}),
        Suspect("never set dice aside", {"rolls": 1}, functools.partial(_all_again, rolls)),
        Suspect("one roll too many", {"rolls": rolls + 1}),
        Suspect("one roll too few", {"rolls": rolls - 1}),
        Suspect("no limit on the rolls", {"rolls": MAX_ROLLS}),
        Suspect("went on rolling after a Yahtzee", {}, functools.partial(_never_stopping, rolls)),
        *(Suspect(f"used {in_words(n)} dice", {"dice": n}) for n in (dice - 1, dice + 1)),
        *(Suspect(f"a die with {in_words(n)} faces", {"sides": n}) for n in (sides - 1, sides + 1)),
    ]


def _never_stopping(rolls: int, exact: Exact) -> Exact:
    from pipeline.records import Distribution, Exact

    return Exact(exact.chances, (exact.distributions[0], Distribution.of([0.0] * rolls + [1.0])))


def _all_again(rolls: int, once: Exact) -> Exact:
    """The game in which all dice are rolled every time, from that of a single roll."""
    from pipeline.records import Distribution, Exact

    hit, miss = once.hit_and_miss(0)
    ends_at = [0.0, *(hit * miss**n for n in range(rolls - 1)), miss ** (rolls - 1)]
    groups = once.distributions[0].chances * miss ** (rolls - 1)
    groups[-1] = hit * sum(miss**n for n in range(rolls))
    return Exact((groups[-1], miss**rolls), (Distribution.of(groups), Distribution.of(ends_at)))


def _notes(params: Params, with_chain: bool) -> Notes:
    from pipeline.games.yahtzee import chain

    mean = chain.mean_rolls(params)
    short = isinstance(mean, Fraction) and mean.denominator > 1 and len(str(mean)) <= 40
    fraction = f" ({mean})" if short else ""
    said = f"With no limit, the mean number of rolls to a Yahtzee is {float(mean):,.6g}{fraction}."
    return Notes([said], _matrix(params) if with_chain else ())


def _matrix(params: Params) -> list[list[str]]:
    from pipeline.games.yahtzee import chain

    if params.dice > MAX_DICE_ON_THE_BOARD:
        raise InputError(
            f"the matrix of {params.dice} dice is too large to print; "
            f"use at most {MAX_DICE_ON_THE_BOARD} dice"
        )
    first, matrix = chain.in_fractions(params)
    states = range(params.keep != "named_face", params.dice + 1)
    rows = [(f"from {held}", matrix[held]) for held in states]
    if params.keep == "first_choice":  # otherwise the first roll is the first row
        rows.insert(0, ("first roll", first))
    heading = ["dice set aside", *(f"to {held}" for held in states)]
    return [heading, *([name, *map(str, row[states.start :])] for name, row in rows)]


YAHTZEE = Definition(
    Description(
        "yahtzee",
        "Set aside the most common face and roll the rest, until all dice match.",
        [parameter.column for parameter in PARAMETERS],
        OUTCOMES,
        STATISTICS,
    ),
    PARAMETERS,
    Params,
    _prepare,
    _events,
    Extras(play=_play, suspects=_suspects, notes=_notes),
)
