"""Prepares one game, and solves it if that is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass

from pipeline.description import SOLVED
from pipeline.errors import InputError, PastLimit
from pipeline.games.definition import Columns, Definition, Depth, Params, Setup
from pipeline.records import Exact
from pipeline.rules import seats
from pipeline.store import columns
from pipeline.store.columns import RULE


@dataclass(frozen=True, eq=False)
class Solution:
    """A game that can be played, with its exact answer if it has one."""

    setup: Setup
    exact: Exact | None
    policies: Mapping[str, Columns]  # by table


Answer = Solution | InputError


def solve(game: Definition, params: Params, depth: Depth) -> Answer:
    """The solution, or else the refusal."""
    try:
        setup = game.prepare(params, depth)
        policies = game.extras.policies if depth.policies else None
        rows = dict(policies(params, setup, depth.policy_rows)) if policies else {}
        assert setup.solve
        return Solution(setup, setup.solve(depth), rows | {RULE: _rules(game, params, depth)})
    except PastLimit as error:  # without the frames, and all that they hold
        return PastLimit(str(error), error.reason)
    except InputError as error:
        return InputError(str(error))


def unsolved(game: Definition, params: Params) -> Answer:
    """Prepare a game for play without solving it, or else return the refusal."""
    players = game.players(params)
    try:
        if set(players) & set(SOLVED):
            raise seats.needs_a_solution(
                players, game.description.strategies, "exact=no forbids one"
            )
        if game.unexplored:
            return Solution(game.unexplored(params), None, {})
        setup = game.prepare(params, Depth(distributions=False))
        if setup.refuse_endless:
            setup.refuse_endless()
        return Solution(setup, None, {})
    except InputError as error:
        return InputError(str(error))


def _rules(game: Definition, params: Params, depth: Depth) -> Columns:
    if depth.conditions is None or not game.extras.simplify:
        return {}
    rows = [
        {"player": seat, "strategy": strategy, **row}
        for seat, strategy in enumerate(game.players(params), 1)
        if strategy in SOLVED
        for row in game.extras.simplify(params, seat, depth)
    ]
    names = [name for name in columns.FIXED[RULE] if name not in columns.KEY]
    return {name: [row.get(name) for row in rows] for name in names if rows}
