"""2-bust and Pig as the rest of the program sees them."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pipeline.description import Description
from pipeline.dice.die import Die
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import Key, TrialDice
from pipeline.errors import InputError
from pipeline.games.definition import Columns, Definition, Depth, Events, Extras, Row, Setup
from pipeline.games.parameters import Choice, Faces, Flag, Parameter, Whole
from pipeline.games.two_bust import console, mistakes, rules, strategies
from pipeline.games.two_bust.params import BaseParams, Params
from pipeline.support import fingerprint

if TYPE_CHECKING:
    from pipeline.dice.vector import Lanes
    from pipeline.games.two_bust.policy import Pairing, Policy
    from pipeline.records import Exact

SEATS = ("player1", "player2")
BUST_LOSES = ("score", "turn")
GOALS = ("player1_wins", "player2_wins")
OUTCOMES = (*GOALS, "tie")
STATISTICS = {
    "rounds": "rounds begun",
    "player1_score": "the first player's final score",
    "player2_score": "the second player's final score",
}
# For the table `policy`: its columns, whose order readers rely on, and the words that describe it.
POLICY_WORDS = {
    "columns": {
        "opponent": "the other player's score",
        "banked": "the player's score when the turn began",
        "turn_total_from": "the lowest turn total that the row is about",
        "turn_total_to": "the highest turn total that the row is about",
        "action": "roll or pass",
    },
    "go": "roll",
    "stop": "pass",
    "other": "opponent's score",
    "own": "own score before the turn",
    "total": "the turn's total",
    "total_and_own": "the score",
}


def _prepare(params: Params, depth: Depth) -> Setup:
    pairing = _pairing(params)
    code = fingerprint.of_source("dice/*.py", "games/two_bust/*.py")
    return Setup(
        OUTCOMES,
        list(STATISTICS),
        fingerprint.of(code, pairing),
        Kernel(pairing, _kernel),
        functools.partial(_solve, pairing),
        GOALS,
        functools.partial(_solve, pairing, Depth(distributions=False)),
    )


def _pairing(params: Params) -> Pairing:
    from pipeline.games.two_bust.policy import Pairing

    return Pairing(params, (_policy(params, 0), _policy(params, 1)))


def _policy(params: Params, seat: int) -> Policy:
    from pipeline.games.two_bust.policy import tabulate

    strategy = params.players[seat]
    if strategy.condition is not None:
        return tabulate(strategy, params.base, seat + 1)

    from pipeline.games.two_bust.optimal import perfect_play

    return perfect_play(params.base, _given(params, seat))[seat]


def _given(params: Params, seat: int) -> tuple[int, Policy] | None:
    """The rival that a solved seat plays against, unless it expects a perfect one."""
    return None if params.players[seat].rule == "optimal" else (1 - seat, _policy(params, 1 - seat))


def _player(pairing: Pairing, seat: int) -> rules.Contestant:
    """The player in a seat. A script is asked directly, so that its table is checked too."""
    from pipeline.games.two_bust.policy import look_up

    strategy = pairing.params.players[seat]
    solved = functools.partial(look_up, pairing.policies[seat])
    choose = solved if strategy.condition is None else strategy.rolls_again
    return rules.Contestant(f"Player {seat + 1}", seat + 1, choose)


def _events(params: Params) -> Events:
    pairing = _pairing(params)
    return functools.partial(_trial, params, [_player(pairing, seat) for seat in (0, 1)])


def _trial(params: Params, players: list[rules.Contestant], trial: TrialDice) -> Iterator[object]:
    return rules.game(params, trial.dice(params.dice, params.sides), trial.luck(), players)


def _kernel(pairing: Pairing, key: Key, first: int, count: int) -> Sequence[Lanes]:
    from pipeline.games.two_bust import kernel

    return kernel.play(pairing, key, first, count)


def _solve(pairing: Pairing, depth: Depth) -> Exact:
    from pipeline.games.two_bust import chain

    return chain.solve(pairing, depth.distributions)


def _policies(params: Params, setup: Setup, most: int | None) -> dict[str, Columns]:
    from pipeline.games.two_bust import thresholds

    return {"policy": thresholds.columns(setup.kernel.data)}


def _simplify(params: Params, seat: int, depth: Depth) -> Sequence[Row]:
    from pipeline.games.two_bust import simple_play

    return simple_play.rows_of(
        params.base, _given(params, seat - 1), seat - 1, depth.conditions or 0
    )


def _play(params: Params, people: Sequence[str], seed: int | None) -> None:
    match = console.Match(params, die=Die(params.sides))
    if len(people) < len(SEATS):
        if people and "best_response" in (strategy.rule for strategy in params.players):
            raise InputError("best_response cannot know how a person will play; use optimal")
        pairing = _pairing(params)
        if not people:
            _solve(pairing, Depth(distributions=False))  # refuses a game that is too long
        match.computers = [
            None if name in people else _player(pairing, seat) for seat, name in enumerate(SEATS)
        ]
    if seed is not None:
        dice = TrialDice(seed, "play", 0)
        match.die, match.luck = dice.dice(1, params.sides)[0], dice.luck()
    console.play(match)


def _parameters(usual: BaseParams, player: str) -> list[Parameter]:
    (strategy,) = strategies.read(player)
    return [
        Whole("sides", usual.sides, "sides of each die", 2, 100, prefix="d"),
        Whole("dice", usual.dice, "number of dice", 1, 10),
        Faces("bust_faces", usual.bust_faces, "the faces that bust", 100),
        Whole("win_above", usual.win_above, "a score above this ends the game", 1, 250),
        Choice("bust_loses", usual.bust_loses, "which points a bust loses", BUST_LOSES),
        Flag("equal_turns", usual.equal_turns, "whether the last round is played to its end"),
        strategies.Seat("player1", strategy, "the first player's strategy", main=True),
        strategies.Seat("player2", strategy, "the second player's strategy", main=True),
    ]


def _game(
    name: str, summary: str, parameters: list[Parameter], aliases: Sequence[str] = ()
) -> Definition:
    description = Description(
        name,
        summary,
        [parameter.column for parameter in parameters],
        OUTCOMES,
        STATISTICS,
        seats=SEATS,
        strategies=strategies.DESCRIPTIONS,
        goals=GOALS,
        policy_words=POLICY_WORDS,
    )
    extras = Extras(play=_play, policies=_policies, simplify=_simplify, suspects=mistakes.suspects)
    return Definition(
        description, parameters, Params, _prepare, _events, extras, aliases, mistakes.KEY_ADVICE
    )


TWO_BUST = _game(
    "two-bust",
    "Two players race past 18 with three dice; any 2 wipes out the roller's score.",
    _parameters(BaseParams(), "always_roll"),
    aliases=("2-bust",),
)
_PIG = BaseParams(dice=1, bust_faces=(1,), win_above=99, bust_loses="turn", equal_turns=False)
PIG = _game(
    "pig",
    "Two players race to 100 with one die; a 1 loses the points of that turn.",
    _parameters(_PIG, "hold_turn_20"),
)
