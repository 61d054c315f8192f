"""A solved strategy written out as rows, for people and for the report."""

import numpy as np

from pipeline.games.definition import Columns
from pipeline.games.two_bust.params import BaseParams
from pipeline.games.two_bust.policy import Pairing, Policy


def columns(pairing: Pairing) -> Columns:
    """The policies of the solved seats. A row is a run of turn totals with the same action."""
    seats = [
        _runs(policy, pairing.params, seat, strategy.rule)
        for seat, strategy, policy in zip(
            (1, 2), pairing.params.players, pairing.policies, strict=True
        )
        if strategy.condition is None
    ]
    names = seats[0] if seats else ()
    return {name: np.concatenate([seat[name] for seat in seats]) for name in names}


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
