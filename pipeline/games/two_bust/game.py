"""2-bust and Pig as the rest of the program sees them."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pipeline.dice.die import Die
from pipeline.dice.stream import Key, TrialDice
from pipeline.errors import InputError
from pipeline.games.parameters import Choice, Faces, Flag, Whole
from pipeline.games.protocol import Game
from pipeline.games.two_bust import console, rules, strategies
from pipeline.games.two_bust.params import Params, Rules

if TYPE_CHECKING:
    from pipeline.dice.vector import Lanes
    from pipeline.games.two_bust.policy import Columns
    from pipeline.games.two_bust.tables import Match, Table
    from pipeline.records import Exact

SEATS = ("player1", "player2")
BUST_LOSES = ("score", "turn")


def _prepare(params: Params) -> Match:
    from pipeline.games.two_bust.tables import Match

    return Match(params, (_table(params, 0), _table(params, 1)))


def _table(params: Params, seat: int) -> Table:
    from pipeline.games.two_bust.tables import tabulate

    strategy = params.players[seat]
    if strategy.condition is not None:
        return tabulate(strategy, params.rules, seat + 1)

    from pipeline.games.two_bust.optimal import perfect_play

    given = None if strategy.rule == "optimal" else (1 - seat, _table(params, 1 - seat))
    return perfect_play(params.rules, given)[seat]


def _player(match: Match, seat: int) -> rules.Player:
    """A scripted strategy is asked directly, so that the rules do not lean on its table."""
    from pipeline.games.two_bust.tables import look_up

    strategy = match.params.players[seat]
    solved = functools.partial(look_up, match.tables[seat])
    choose = solved if strategy.condition is None else strategy.rolls_again
    return rules.Player(f"Player {seat + 1}", seat + 1, choose)


def _events(match: Match, trial: TrialDice) -> Iterator[object]:
    dice = trial.dice(match.params.dice, match.params.sides)
    return rules.game(match.params, dice, trial.luck(), [_player(match, 0), _player(match, 1)])


def _kernel(match: Match, key: Key, first: int, count: int) -> Sequence[Lanes]:
    from pipeline.games.two_bust import kernel

    return kernel.play(match, key, first, count)


def _solve(match: Match) -> Exact:
    from pipeline.games.two_bust import chain

    return chain.solve(match)


def _policy(match: Match) -> Columns:
    from pipeline.games.two_bust import policy

    return policy.columns(match)


def _play(params: Params, people: Sequence[str], seed: int | None) -> None:
    table = console.Table(params, die=Die(params.sides))
    if len(people) < len(SEATS):
        if people and "best_response" in (strategy.rule for strategy in params.players):
            raise InputError("best_response cannot know how a person will play; use optimal")
        match = _prepare(params)
        if not people:
            _solve(match)  # refuses a game that nobody would see the end of
        table.computers = [None if n in people else _player(match, i) for i, n in enumerate(SEATS)]
    if seed is not None:
        dice = TrialDice(seed, "play", 0)
        table.die, table.luck = dice.dice(1, params.sides)[0], dice.luck()
    console.play(table)


def _neighbours(params: Params) -> list[dict[str, Any]]:
    other_loss = [{"bust_loses": loss} for loss in BUST_LOSES if loss != params.bust_loses]
    lower_mark = [{"win_above": params.win_above - 1}] if params.win_above > 1 else []
    return [*other_loss, {"equal_turns": not params.equal_turns}, *lower_mark]


def _game(name: str, summary: str, usual: Rules, player: str, aliases: Sequence[str] = ()) -> Game:
    (strategy,) = strategies.read(player)
    return Game(
        name=name,
        aliases=aliases,
        summary=summary,
        parameters=(
            Whole("sides", usual.sides, "sides of each die", 2, 100, prefix="d"),
            Whole("dice", usual.dice, "number of dice", 1, 10),
            Faces("bust_faces", usual.bust_faces, "the faces that bust", 100),
            Whole("win_above", usual.win_above, "a score above this ends the game", 1, 250),
            Choice("bust_loses", usual.bust_loses, "which points a bust loses", BUST_LOSES),
            Flag("equal_turns", usual.equal_turns, "whether the last round is played to its end"),
            strategies.Seat("player1", strategy, "the first player's strategy", main=True),
            strategies.Seat("player2", strategy, "the second player's strategy", main=True),
        ),
        outcomes=("player1_wins", "player2_wins", "tie"),
        statistics={
            "rounds": "rounds begun",
            "player1_score": "the first player's final score",
            "player2_score": "the second player's final score",
        },
        make=Params,
        prepare=_prepare,
        events=_events,
        kernel=_kernel,
        solve=_solve,
        seats=SEATS,
        strategies=strategies.DESCRIPTIONS,
        define=strategies.define,
        policy=_policy,
        play=_play,
        neighbours=_neighbours,
    )


TWO_BUST = _game(
    "two-bust",
    "Two players race past 18 with three dice; any 2 wipes out the roller's score.",
    Rules(),
    "always_roll",
    aliases=("2-bust",),
)
PIG = _game(
    "pig",
    "Two players race to 100 with one die; a 1 loses the points of that turn.",
    Rules(dice=1, bust_faces=(1,), win_above=99, bust_loses="turn", equal_turns=False),
    "hold_turn_20",
)
