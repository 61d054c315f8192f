"""What people get wrong about 2-bust and Pig: in what they ask, and in their own simulations."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from pipeline.games.definition import Suspect
from pipeline.games.two_bust import strategies
from pipeline.games.two_bust.params import Params

if TYPE_CHECKING:
    from pipeline.records import Exact

KEY_ADVICE = dict.fromkeys(
    ("target", "goal", "win_at", "winning_score", "points", "limit", "mark"),
    "use win_above: a score must pass it, so for a race to 100 write win_above=99",
)
_THRESHOLD = re.compile(r"(hold_at|hold_turn|max_rolls)_(\d+)")


def suspects(params: Params) -> list[Suspect]:
    """The mistakes that are often made in a simulation."""
    swapped = {"player1": params.player2, "player2": params.player1}
    ends_early = f"the game ends at {params.win_above}, and not above it"
    whole_score, turn_total = "whole score for turn total", "turn total for whole score"
    return [
        Suspect(ends_early, {"win_above": params.win_above - 1}),
        *_rewritten(params, "a threshold off by one", lambda family, n: f"{family}_{n + 1}"),
        *_rewritten(params, "a threshold off by one", lambda family, n: f"{family}_{abs(n - 1)}"),
        *_rewritten(params, whole_score, lambda f, n: f"{f.replace('hold_turn', 'hold_at')}_{n}"),
        *_rewritten(params, turn_total, lambda f, n: f"{f.replace('hold_at', 'hold_turn')}_{n}"),
        *(
            Suspect(f"ties given to player {n + 1}", {}, functools.partial(_ties_to, n))
            for n in (0, 1)
        ),
        Suspect("seats swapped", swapped),
        Suspect("seats swapped, so that player 2 began", swapped, _from_the_other_side),
        Suspect("seats swapped in the counting", {}, _from_the_other_side),
    ]


def _rewritten(params: Params, cause: str, rule: Callable[[str, int], str]) -> Iterator[Suspect]:
    """A change to the strategies that have a threshold: in all such seats, and in each alone."""
    changes: dict[str, strategies.RollStrategy] = {}
    for seat, player in zip(("player1", "player2"), params.players, strict=True):
        found = _THRESHOLD.fullmatch(player.rule)
        if found and int(found[2]) <= params.win_above + 1:
            (other,) = strategies.read(rule(found[1], int(found[2])))
            changes |= {seat: other} if other != player else {}
    if len(changes) > 1:
        yield Suspect(cause, changes)
    for seat, other in changes.items():
        yield Suspect(cause, {seat: other})


def _ties_to(winner: int, exact: Exact) -> Exact:
    chances = list(exact.chances)
    chances[winner], chances[2] = chances[winner] + chances[2], 0.0
    return dataclasses.replace(exact, chances=chances)


def _from_the_other_side(exact: Exact) -> Exact:
    (first, second, *rest), (rounds, score1, score2) = exact.chances, exact.distributions
    return dataclasses.replace(
        exact, chances=(second, first, *rest), distributions=(rounds, score2, score1)
    )
