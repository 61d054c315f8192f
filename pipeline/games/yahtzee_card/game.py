"""The whole game of Yahtzee as the rest of the program sees it."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from pipeline.description import OPTIMAL, Description
from pipeline.dice.die import Die
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import Key, TrialDice
from pipeline.games.definition import (
    Adviser,
    Definition,
    Depth,
    Events,
    Extras,
    Row,
    Setup,
    Suspect,
)
from pipeline.games.parameters import Choice, Whole
from pipeline.games.yahtzee_card import advice, console, players, rules, typed
from pipeline.games.yahtzee_card.params import JOKERS, STRATEGIES, Params
from pipeline.games.yahtzee_card.rules import DICE, SIDES
from pipeline.records import Distribution, Exact
from pipeline.support import fingerprint, solution_cache

if TYPE_CHECKING:
    from pipeline.dice.vector import Lanes
    from pipeline.games.yahtzee_card.chain import Answer

BATCH = 2**20  # games; the more there are at once, the more of them stand at the same card
OUTCOMES, GOALS = ("bonus", "no_bonus"), ("max score",)
STATISTICS = {"score": "the final score", "yahtzees": "turns that end with five alike"}
SUMMARY = (
    "The whole game of Yahtzee for one: thirteen turns, each of which fills a box of the card."
)
RULES = f"""{SUMMARY}

A turn rolls five dice, and may keep some and roll the rest again. The boxes ones to sixes score
their faces; three_of_a_kind, four_of_a_kind and chance the sum; full_house (three and two) 25;
small_straight 30; large_straight 40; and yahtzee 50.

Once the Yahtzee box and the upper box of their face are filled, five alike are a joker, and count
in full as a full house or a straight. With joker=free, any box may be chosen. With joker=forced
and the Yahtzee box filled, five alike must go in their upper box, else in a lower box, else as 0
in an upper one."""
_OF_A_POSITION = (
    "it gives a position, for `pipeline strategy` without --simplify, or the table choices"
)


class _Seat(Choice):
    def explain(self, value: str) -> str:
        return STRATEGIES[value]


PARAMETERS = (
    Whole("rolls", Params.rolls, "rolls in a turn", 1, 10),
    Whole("bonus_at", Params.bonus_at, "the upper subtotal that earns the bonus", 0, 105),
    Whole("bonus", Params.bonus, "the upper section's bonus", 0, 1000),
    Whole(
        "yahtzee_bonus", Params.yahtzee_bonus, "for each Yahtzee while its box holds 50", 0, 1000
    ),
    Choice("joker", Params.joker, "how a further Yahtzee may stand in for other throws", JOKERS),
    _Seat("player1", Params.player1, "the player's strategy", tuple(STRATEGIES), main=True),
)


def _prepare(params: Params, depth: Depth) -> Setup:
    code = fingerprint.of_source("dice/*.py", "games/yahtzee_card/*.py")
    kernel, solve = Kernel(params, _kernel, batch=BATCH), functools.partial(_solve, params)
    return Setup(OUTCOMES, list(STATISTICS), code, kernel, solve, GOALS)


def _kernel(params: Params, key: Key, first: int, count: int) -> Sequence[Lanes]:
    from pipeline.games.yahtzee_card import kernel

    return kernel.play(params, key, first, count)


@functools.lru_cache(maxsize=1)
def _answer(params: Params, depth: Depth) -> Answer:
    from pipeline.games.yahtzee_card import chain

    def find() -> solution_cache.Arrays:
        return chain.solve(params, depth)._asdict()

    identity = "chain", params, depth.distributions
    return chain.Answer(**solution_cache.lasting(identity, find, depth.is_fresh))


def _solve(params: Params, depth: Depth) -> Exact:
    found = _answer(params, depth)
    score = Distribution.unlisted(*found.moments.tolist())
    score = Distribution.of(found.scores) if len(found.scores) else score
    return Exact([*found.outcomes.tolist(), 0.0], [score, Distribution.of(found.yahtzees)])


def _worths(params: Params) -> Lanes:
    from pipeline.games.yahtzee_card import worths

    return worths.table(params)


def _player(params: Params) -> players.Computer:
    return players.Computer(params, _worths(params) if params.player1 == OPTIMAL else None)


def _events(params: Params) -> Events:
    return functools.partial(_trial, params, _player(params))


def _trial(params: Params, player: rules.Chooser, trial: TrialDice) -> Iterator[object]:
    return rules.game(params, trial.dice(DICE, SIDES), player)


def _play(params: Params, people: Sequence[str], seed: int | None) -> None:
    dice = [Die(SIDES) for _ in range(DICE)]
    if seed is not None:
        dice = TrialDice(seed, "play", 0).dice(DICE, SIDES)
    console.play(params, dice, _worths(params), None if people else _player(params))


def _advise(params: Params, texts: Mapping[str, str]) -> list[Row]:
    position = typed.position(params, texts)  # first, so that a slip is named at once
    return list(advice.options(params, _worths(params), position))


def _simplify(params: Params, seat: int, depth: Depth) -> list[Row]:
    from pipeline.games.yahtzee_card import decisions, worths

    found = _answer(params, depth)
    chances = dict(zip(found.cards.tolist(), found.visits.tolist(), strict=True))
    rows = decisions.weightiest(params, worths.table(params, depth), chances)
    return [{"measure": "mean score", "perfect_worth": found.moments[0], **row} for row in rows]


def _suspects(params: Params) -> list[Suspect]:
    """The likeliest first, since each takes seconds to solve."""
    return [
        *(Suspect("", {"player1": name}) for name in STRATEGIES),
        Suspect(
            "no bonus for further Yahtzees, and no joker", {"yahtzee_bonus": 0, "joker": "none"}
        ),
        Suspect("no upper bonus", {"bonus": 0}),
        Suspect("one roll too many", {"rolls": params.rolls + 1}),
    ]


YAHTZEE_CARD = Definition(
    Description(
        "yahtzee-card",
        SUMMARY,
        [parameter.column for parameter in PARAMETERS],
        OUTCOMES,
        STATISTICS,
        seats=["player1"],
        strategies=STRATEGIES,
        goals=GOALS,
    ),
    PARAMETERS,
    Params,
    _prepare,
    _events,
    Extras(_play, simplify=_simplify, suspects=_suspects, adviser=Adviser(typed.KEYS, _advise)),
    key_advice={
        **dict.fromkeys(typed.KEYS, _OF_A_POSITION),
        "roll": "rolls_left is what a position has left, and rolls what every turn starts with",
    },
    rules=RULES,
)
