"""Yahtzee in vector lanes. A block of attempts rolls in lockstep, until all of them are over."""

from typing import NamedTuple

import numpy as np
from numpy import uint8 as u8
from numpy import uint16 as u16
from numpy import uint32 as u32

from pipeline.dice.stream import PAIR_SHIFT, Key
from pipeline.dice.vector import (
    LANES,
    Lanes,
    Source,
    deal,
    draw_all,
    fill,
    part_rows,
    rows,
    source,
    word_rows,
)
from pipeline.games.yahtzee.params import KEEP, Params
from pipeline.support.jit import jit, step

MOST_COMMON, _, NAMED_FACE = range(3)


class Block(NamedTuple):
    """The trials in play, one in each lane."""

    trial: Lanes
    used: Lanes  # rolls so far
    held: Lanes  # how many dice are set aside
    kept: Lanes  # the face that they show, 0 before the first roll
    rolling: Lanes  # 1 until the attempt is over
    table: Lanes  # a row of faces for each die
    # The other fields are scratch space.
    face: Lanes
    matches: Lanes
    pair: Lanes
    words: Lanes
    parts: Lanes


def play(params: Params, key: Key, first: int, count: int) -> tuple[Lanes, ...]:
    """The outcome, the largest group and the rolls used in each of `count` trials."""
    face_type = u8 if params.sides < 256 else u16
    table, (kept, face) = rows(params.dice, face_type), rows(2, face_type)
    table[:] = 1
    (trial, pair), (used,) = rows(2, u32), rows(1, u16)
    (held, rolling, matches), words = rows(3, u8), word_rows(params.dice, params.sides)
    dice = source(key, params.sides)
    scratch = face, matches, pair, words, part_rows(dice)
    block = Block(trial, used, held, kept, rolling, table, *scratch)
    groups, rolls_used = np.empty(count + LANES, u8), np.empty(count + LANES, u16)
    play_all(groups, rolls_used, first, count, params.rolls, KEEP.index(params.keep), dice, block)
    return (groups[:count] != params.dice).view(u8), groups[:count], rolls_used[:count]


@jit
def play_all(
    groups: Lanes,
    used: Lanes,
    first: int,
    count: int,
    rolls: int,
    keep: int,
    dice: Source,
    block: Block,
) -> None:
    """Play `count` trials. Lanes with no trial left write past `count`, where there is room."""
    for done in range(0, count, LANES):
        for i in range(LANES):
            block.trial[i] = u32(first + done + i)
        for i in range(LANES):
            block.used[i], block.held[i], block.kept[i], block.rolling[i] = 0, 0, 0, 1
        for roll in range(rolls):
            if roll % 2 == 0:
                fill(block.pair, u32(roll // 2 << PAIR_SHIFT), LANES)
                draw_all(block.words, block.trial, block.pair, dice, LANES)
            roll_dice(block, block.words[roll % 2], dice)
            set_aside(block, dice.sides, keep, roll == 0)
            if not count_roll(block):
                break
        record(groups[done:], used[done:], block)


@step
def roll_dice(block: Block, words: Lanes, dice: Source) -> None:
    for die in range(len(block.table)):
        deal(block.face, words, die, block.parts, dice, LANES)
        lay_down(block.table[die], block.face, block.kept, block.rolling)


@step
def lay_down(showing: Lanes, fresh: Lanes, kept: Lanes, rolling: Lanes) -> None:
    for i in range(LANES):
        old, new = showing[i], fresh[i]
        showing[i] = new if (old != kept[i]) & (rolling[i] != 0) else old


@step
def count_roll(block: Block) -> u8:
    """Count the roll, and say whether any attempt goes on."""
    every_die, goes_on = u8(len(block.table)), u8(0)
    for i in range(LANES):
        block.used[i] = u16(block.used[i] + block.rolling[i])
        block.rolling[i] = u8(block.held[i] != every_die)
        goes_on = u8(goes_on | block.rolling[i])
    return goes_on


@step
def set_aside(block: Block, sides: u32, keep: int, is_first: bool) -> None:
    """Update `kept` and `held`. Count by face or by die, whichever takes fewer comparisons."""
    table = block.table
    if keep == NAMED_FACE:
        fill(block.kept, sides, LANES)
    elif keep == MOST_COMMON or is_first:
        by_face = 2 * sides < len(table)
        for candidate in range(sides if by_face else len(table)):
            if by_face:
                fill(block.face, candidate + 1, LANES)
            face = block.face if by_face else table[candidate]
            count_matches(block.matches, face, table if by_face else table[candidate:])
            keep_better(block.kept, block.held, face, block.matches)
    if keep != MOST_COMMON:
        count_matches(block.held, block.kept, table)


@step
def count_matches(count: Lanes, face: Lanes, table: Lanes) -> None:
    """How many dice show `face`. Taking two dice at a time halves the stores."""
    odd = len(table) % 2
    for i in range(LANES):
        count[i] = u8(odd) & u8(table[0, i] == face[i])
    for die in range(odd, len(table), 2):
        a, b = table[die], table[die + 1]
        for i in range(LANES):
            count[i] = u8(u8(count[i] + u8(a[i] == face[i])) + u8(b[i] == face[i]))


@step
def keep_better(kept: Lanes, held: Lanes, face: Lanes, count: Lanes) -> None:
    for i in range(LANES):
        k, h, f, c = kept[i], held[i], face[i], count[i]
        better = (c > h) | ((c == h) & (f < k))
        kept[i], held[i] = f if better else k, c if better else h


@step
def record(groups: Lanes, used: Lanes, block: Block) -> None:
    for i in range(LANES):
        groups[i], used[i] = block.held[i], block.used[i]
