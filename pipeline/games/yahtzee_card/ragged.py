"""The distributions of a count at many cards, each stored only from its least value to its most."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from pipeline.dice.vector import Lanes
from pipeline.support.jit import jit


class Ragged(NamedTuple):
    """A card can have several rows, for what would otherwise leave wide gaps between values."""

    low: Lanes  # [card, row]: the least value
    high: Lanes  # one past the most
    begin: Lanes  # in `chances`
    chances: Lanes


class Shifts(NamedTuple):
    """Moves from the cards of one turn to those of the next, each by its place there."""

    source: Lanes
    target: Lanes
    chance: Lanes
    gain: Lanes  # what a move adds to the count
    down: Lanes  # and to the row


def certain(value: int) -> Ragged:
    """One card, with one value."""
    return Ragged(np.array([[value]]), np.array([[value + 1]]), np.array([[0]]), np.ones(1))


def moved(before: Ragged, shifts: Shifts, cards: int, threads: Executor, parts: int) -> Ragged:
    """The distributions after a turn. Each thread adds to its own cards, so the order is fixed."""
    shape = cards, before.low.shape[1] + int(shifts.down.max())
    low, high = np.full(shape, 2**31), np.zeros(shape, int)
    _find_ends(before, shifts, low, high)
    sizes = (high - low).clip(min=0)
    begin = (sizes.cumsum() - sizes.ravel()).reshape(shape)
    after = Ragged(low, high, begin, np.zeros(sizes.sum()))
    cuts = begin[:, 0].searchsorted(np.linspace(0, sizes.sum(), parts + 1))
    list(threads.map(lambda n: _add(before, shifts, after, cuts[n], cuts[n + 1]), range(parts)))
    return after


def total(last: Ragged, a_row: int) -> Lanes:
    """The chance of each value from 0 up, at any card, where each row further down adds so much."""
    cards, rows = (last.high > last.low).nonzero()
    found = np.zeros((last.high[cards, rows] + a_row * rows).max())
    for card, row in zip(cards, rows, strict=True):
        low, high, begin = (ends[card, row] for ends in last[:3])
        found[a_row * row :][low:high] += last.chances[begin : begin + high - low]
    return found


@jit
def _find_ends(before: Ragged, shifts: Shifts, low: Lanes, high: Lanes) -> None:
    for move in range(len(shifts.source)):
        source, target, gain = shifts.source[move], shifts.target[move], shifts.gain[move]
        for row in range(before.low.shape[1]):
            if before.high[source, row]:
                to = row + shifts.down[move]
                low[target, to] = min(low[target, to], before.low[source, row] + gain)
                high[target, to] = max(high[target, to], before.high[source, row] + gain)


@jit
def _add(before: Ragged, shifts: Shifts, after: Ragged, first: int, stop: int) -> None:
    for move in range(len(shifts.source)):
        source, target, chance = shifts.source[move], shifts.target[move], shifts.chance[move]
        for row in range(before.low.shape[1] if first <= target < stop else 0):
            if before.high[source, row]:
                to, low = row + shifts.down[move], before.low[source, row]
                begin = after.begin[target, to] + low + shifts.gain[move] - after.low[target, to]
                old, new = before.chances[before.begin[source, row] :], after.chances[begin:]
                for i in range(before.high[source, row] - low):
                    new[i] += chance * old[i]
