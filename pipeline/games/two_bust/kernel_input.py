"""A pairing in the form that the kernel reads: numbers and flat arrays."""

import functools
from typing import NamedTuple

import numpy as np
from numpy import uint8 as u8
from numpy import uint16 as u16
from numpy import uint32 as u32

from pipeline.dice.stream import LUCK_SIDES, WORD
from pipeline.dice.vector import Lanes
from pipeline.games.two_bust.policy import Choices, Pairing

NO_LIMIT = 0x7FFF


class KernelInput(NamedTuple):
    """The rules and both strategies, as numbers and arrays."""

    dice: int
    bust_faces: Lanes  # a single 0 if there are none
    win_above: u16
    bust_keeps_score: bool
    equal_turns: bool
    rolls_on: Lanes  # both seats' policies, flat, one after the other
    second_table: u32  # where the second begins
    strides: Lanes  # [axis, seat]
    last: Lanes  # [axis, seat]: the highest index
    limits: Lanes  # [seat]: the result of `_limits`; empty unless both seats have one
    luckiest: Lanes  # [seat]: the highest word with which the luck die allows another roll


@functools.lru_cache(maxsize=4)
def kernel_input(pairing: Pairing) -> KernelInput:
    """The `KernelInput` of a pairing."""
    params, grids = pairing.params, [policy.rolls_on for policy in pairing.policies]
    shapes = np.array([grid.shape for grid in grids]).T
    strides = np.array([shapes[axis + 1 :].prod(axis=0) for axis in range(len(shapes))])
    limits = [_limits(grid) for grid in grids]
    return KernelInput(
        dice=params.dice,
        bust_faces=np.array(params.bust_faces or [0], u32),
        win_above=u16(params.win_above),
        bust_keeps_score=params.bust_loses == "turn",
        equal_turns=params.equal_turns,
        rolls_on=np.concatenate([grid.ravel() for grid in grids]).view(u8),
        second_table=u32(grids[0].size),
        strides=np.ascontiguousarray(strides, u32),
        last=np.ascontiguousarray(shapes - 1, u16),
        limits=np.array(limits if all(limits) else [], u16).reshape(-1, 3),
        luckiest=np.array([max(t.odds * WORD - 1, 0) // LUCK_SIDES for t in pairing.policies], u32),
    )


def _limits(rolls_on: Choices) -> list[int]:
    """The limits below which score, turn total and turn rolls must stay, if a policy is no more."""
    if rolls_on.shape[1] > 1:
        return []
    cells = rolls_on[:, 0]
    edges = (cells[:, 0, 0], cells[0, :, 0], cells[0, 0, :])
    score, total, rolls = (NO_LIMIT if edge.all() else int(edge.sum()) for edge in edges)
    within = cells[:score, :total, :rolls]
    return [score, total, rolls] if within.all() and within.size == cells.sum() else []
