"""Seats both players: makes their policies, has the rules play them, and lists the solved ones."""

import functools
from collections.abc import Iterator

import numpy as np

from pipeline.dice.stream import TrialDice
from pipeline.games.definition import Columns, Setup
from pipeline.games.two_bust import rules
from pipeline.games.two_bust.params import BaseParams, Params
from pipeline.games.two_bust.policy import Pairing, Policy, look_up, tabulate


def pairing_of(params: Params) -> Pairing:
    """The parameters with both policies, which are solved here if need be."""
    return Pairing(params, (_policy(params, 0), _policy(params, 1)))


def _policy(params: Params, seat: int) -> Policy:
    strategy = params.players[seat]
    if strategy.condition is not None:
        return tabulate(strategy, params.base, seat + 1)

    from pipeline.games.two_bust.optimal import perfect_play  # which loads the compiler

    return perfect_play(params.base, rival_of(params, seat))[seat]


def rival_of(params: Params, seat: int) -> tuple[int, Policy] | None:
    """The seat and policy that a solved seat plays against, or None if it expects perfect play."""
    return None if params.players[seat].rule == "optimal" else (1 - seat, _policy(params, 1 - seat))


def contestant(pairing: Pairing, seat: int) -> rules.Contestant:
    """The player in a seat. A condition is evaluated directly, so that its table is checked too."""
    strategy = pairing.params.players[seat]
    solved = functools.partial(look_up, pairing.policies[seat])
    choose = solved if strategy.condition is None else strategy.rolls_again
    return rules.Contestant(f"Player {seat + 1}", seat + 1, choose)


def events(pairing: Pairing, trial: TrialDice) -> Iterator[object]:
    """One game between the two players, on `Die` objects."""
    params, players = pairing.params, [contestant(pairing, seat) for seat in (0, 1)]
    return rules.game(params, trial.dice(params.dice, params.sides), trial.luck(), players)


def tables(params: Params, setup: Setup, most: int | None) -> dict[str, Columns]:
    """The table `policy` of the solved seats. A row is a run of turn totals with one action."""
    seats = [
        _runs(policy, params, seat, strategy.rule)
        for seat, strategy, policy in zip(
            (1, 2), params.players, setup.kernel.data.policies, strict=True
        )
        if strategy.condition is None
    ]
    names = seats[0] if seats else ()
    return {"policy": {name: np.concatenate([seat[name] for seat in seats]) for name in names}}


def _runs(policy: Policy, params: BaseParams, seat: int, rule: str) -> Columns:
    scores = np.array(params.attainable)
    opponent, banked, total = np.ix_(scores, scores, scores[1:])
    score = banked + total
    sizes = zip((score, opponent, total, np.array(0)), policy.shape, strict=True)
    rolls = policy.rolls_on[tuple(np.minimum(at, size - 1) for at, size in sizes)]
    action = np.where(score <= params.win_above, rolls, np.int8(-1))  # -1 where there is no choice
    changes = np.diff(action, prepend=np.int8(-1), append=np.int8(-1)) != 0
    row, column, first = np.nonzero(changes[..., :-1] & (action >= 0))
    last = np.nonzero(changes[..., 1:] & (action >= 0))[2]
    return {
        "seat": np.full(len(row), seat),
        "strategy": np.full(len(row), rule),
        "opponent": scores[row],
        "banked": scores[column],
        "turn_total_from": scores[1:][first],
        "turn_total_to": scores[1:][last],
        "action": np.where(action[row, column, first], "roll", "pass"),
    }
