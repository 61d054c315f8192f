"""The table of worths: for each card, the mean of the points still to come in perfect play."""

import dataclasses
import functools
import threading
from collections.abc import Iterator

import numpy as np

from pipeline.dice.vector import Lanes
from pipeline.games.definition import FULL, Depth
from pipeline.games.yahtzee_card import moves, policy
from pipeline.games.yahtzee_card.moves import EARNS, OPEN_SHIFT, TURNS, UPPER_BITS
from pipeline.games.yahtzee_card.params import Params
from pipeline.games.yahtzee_card.policy import WIDTH
from pipeline.support import solution_cache

UNUSED = np.zeros((1, 1))

_solving = threading.Lock()


def for_player(params: Params, depth: Depth = FULL) -> Lanes:
    """The table of worths if the player needs it, and otherwise `UNUSED`."""
    return table(params, depth) if params.player1 == "optimal" else UNUSED


def table(params: Params, depth: Depth = FULL) -> Lanes:
    """The worths by `[card >> 7, upper subtotal]`; NaN for a card that no game can have."""
    with _solving:
        perfect = dataclasses.replace(params, player1="optimal")
        return _kept(perfect, depth.is_fresh)


@functools.lru_cache(maxsize=4)
def _kept(params: Params, is_fresh: bool) -> Lanes:
    def find() -> solution_cache.Arrays:
        return {"worths": solve(params)}

    return np.asarray(solution_cache.lasting(("worths", params), find, is_fresh)["worths"])


def solve(params: Params) -> Lanes:
    """The table, by backward induction from the full cards."""
    terms = moves.terms_of(params)
    worths = np.full((2 << TURNS, params.bonus_at + 1), np.nan)
    worths[:2] = 0
    plan = policy.new_plan(terms, to_play=False)
    for cards in _layers(params):
        for start in range(0, len(cards), WIDTH):
            policy.work_out(terms, worths, some := cards[start : start + WIDTH], plan)
            worths[some >> 7, some & UPPER_BITS] = plan.mean[0, : len(some)]
    return worths


def _layers(params: Params) -> Iterator[Lanes]:
    """The cards that can occur with one open box, with two, and so on."""
    subtotals = np.zeros((1, UPPER_BITS + 1), bool)  # [the open upper boxes, subtotal]
    subtotals[0, 0] = True
    for face in range(1, moves.UPPER_BOXES + 1):
        rows, before = subtotals.nonzero()
        filled = np.zeros_like(subtotals)
        filled[rows[:, None], (before[:, None] + face * np.arange(6)).clip(0, params.bonus_at)] = 1
        subtotals = np.vstack([filled, subtotals])
    boxes = np.arange(2**TURNS)
    may_earn = (boxes >> moves.YAHTZEE_BOX & 1 == 0) & (params.yahtzee_bonus > 0)
    for count in range(1, TURNS + 1):
        in_layer = np.bitwise_count(boxes) == count
        heads = np.append(
            boxes[in_layer] << OPEN_SHIFT, boxes[in_layer & may_earn] << OPEN_SHIFT | EARNS
        )
        heads.sort()
        rows, upper = subtotals[(heads >> OPEN_SHIFT) % len(subtotals)].nonzero()
        yield heads[rows] | upper
