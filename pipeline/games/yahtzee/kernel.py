"""Yahtzee in vector lanes. A block of trials rolls in step, and sheds those that finish early."""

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
    rows,
    source,
    whole_vectors,
    word_rows,
)
from pipeline.games.yahtzee.params import Params
from pipeline.jit import jit, step


class Block(NamedTuple):
    """The trials in play, one in each lane."""

    trial: Lanes
    used: Lanes  # rolls so far
    held: Lanes  # how many dice are set aside
    kept: Lanes  # the face that they show, 0 before the first roll
    table: Lanes  # a row of faces for each die
    # The rest is working room.
    face: Lanes
    matches: Lanes
    pair: Lanes
    words: Lanes
    order: Lanes


def play(params: Params, key: Key, first: int, count: int) -> tuple[Lanes, ...]:
    """The outcome, the largest group and the rolls used in each of `count` trials."""
    face_type = u8 if params.sides < 256 else u16
    table, (kept, face) = rows(params.dice, face_type), rows(2, face_type)
    table[:] = 1
    (trial, pair), (used, order), (held, matches) = rows(2, u32), rows(2, u16), rows(2, u8)
    words = word_rows(params.dice, params.sides)
    block = Block(trial, used, held, kept, table, face, matches, pair, words, order)
    groups, rolls_used = np.empty(count, u8), np.empty(count, u16)
    choices = {"most_common": params.rolls, "first_choice": 1, "named_face": 0}[params.keep]
    play_all(groups, rolls_used, first, params.rolls, choices, source(key, params.sides), block)
    return (groups != params.dice).view(u8), groups, rolls_used


@jit
def play_all(
    groups: Lanes, used: Lanes, first: int, rolls: int, choices: int, dice: Source, block: Block
) -> None:
    """Play every trial. The face to keep is chosen afresh after the first `choices` rolls.

    With none, it is the top face.
    """
    for start in range(0, len(groups), LANES):
        n = min(LANES, len(groups) - start)
        begin(block, first + start)
        for roll in range(rolls):
            if roll % 2 == 0:
                if rolls - roll > 2 and 2 * unfinished(block, n) <= n:
                    record(groups[start:], used[start:], first + start, block, n)
                    n = shed_finished(block, n)
                    if n == 0:
                        break
                fill(block.pair, roll // 2 << PAIR_SHIFT, whole_vectors(n))
                draw_all(block.words, block.trial, block.pair, dice, whole_vectors(n))
            roll_dice(block, block.words[roll % 2], dice, whole_vectors(n))
            if roll == choices == 0:
                fill(block.kept, dice.sides, whole_vectors(n))
            set_aside(block, dice.sides, roll < choices, whole_vectors(n))
        record(groups[start:], used[start:], first + start, block, n)


@step
def begin(block: Block, first: int) -> None:
    for i in range(LANES):
        block.trial[i] = u32(first + i)
    for i in range(LANES):
        block.used[i], block.held[i], block.kept[i] = 0, 0, 0


@step
def roll_dice(block: Block, words: Lanes, dice: Source, n: int) -> None:
    every_die = u8(len(block.table))
    for i in range(n):
        block.used[i] = u16(block.used[i] + u16(block.held[i] != every_die))
    for die in range(len(block.table)):
        deal(block.face, words[die // dice.per_word], dice.sides, n)
        lay_down(block.table[die], block.face, block.kept, n)


@step
def lay_down(showing: Lanes, fresh: Lanes, kept: Lanes, n: int) -> None:
    for i in range(n):
        old, new = showing[i], fresh[i]
        showing[i] = old if old == kept[i] else new


@step
def set_aside(block: Block, sides: u32, choose: bool, n: int) -> None:
    """Update `kept` and `held`. Count by face or by die, whichever takes fewer comparisons."""
    table = block.table
    if not choose:
        count_matches(block.held, block.kept, table, n)
    elif 2 * sides < len(table):
        for face in range(1, sides + 1):
            fill(block.face, face, n)
            count_matches(block.matches, block.face, table, n)
            keep_better(block.kept, block.held, block.face, block.matches, n)
    else:
        for die in range(len(table)):
            count_matches(block.matches, table[die], table[die:], n)
            keep_better(block.kept, block.held, table[die], block.matches, n)


@step
def count_matches(count: Lanes, face: Lanes, table: Lanes, n: int) -> None:
    """How many dice show `face`. Taking two dice at a time halves the stores."""
    odd = len(table) % 2
    for i in range(n):
        count[i] = u8(odd) & u8(table[0, i] == face[i])
    for die in range(odd, len(table), 2):
        a, b = table[die], table[die + 1]
        for i in range(n):
            count[i] = u8(u8(count[i] + u8(a[i] == face[i])) + u8(b[i] == face[i]))


@step
def keep_better(kept: Lanes, held: Lanes, face: Lanes, count: Lanes, n: int) -> None:
    for i in range(n):
        k, h, f, c = kept[i], held[i], face[i], count[i]
        better = (c > h) | ((c == h) & (f < k))
        kept[i], held[i] = f if better else k, c if better else h


@step
def unfinished(block: Block, n: int) -> u16:
    every_die, total = u8(len(block.table)), u16(0)
    for i in range(n):
        total = u16(total + u16(block.held[i] != every_die))
    return total


@step
def shed_finished(block: Block, n: int) -> int:
    """Move the unfinished trials to the front, and return how many they are."""
    left = 0
    for i in range(n):
        block.order[left] = i
        left += block.held[i] != len(block.table)
    for to in range(left):
        i = block.order[to]
        block.trial[to], block.used[to] = block.trial[i], block.used[i]
        block.held[to], block.kept[to] = block.held[i], block.kept[i]
    for showing in block.table:
        for to in range(left):
            showing[to] = showing[block.order[to]]
    return left


@step
def record(groups: Lanes, used: Lanes, first: int, block: Block, n: int) -> None:
    if n == LANES:  # no lane has moved, so this is a plain copy, which vectorises
        for i in range(n):
            groups[i], used[i] = block.held[i], block.used[i]
    else:
        for i in range(n):
            at = u32(block.trial[i] - first)
            groups[at], used[at] = block.held[i], block.used[i]
