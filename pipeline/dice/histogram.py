"""Counting values, several times faster than `numpy.bincount` and without holding the GIL."""

import numpy as np
from numpy import uint8 as u8
from numpy import uint16 as u16

from pipeline.dice.vector import Lanes
from pipeline.records import Counts, Histogram
from pipeline.support.jit import jit

FEW_VALUES, MANY_VALUES = 16, 2**16
COPIES = 8


class Counting:
    """Counts the values of many arrays.

    >>> counting = Counting()
    >>> counting.add(np.array([2, 0, 2], np.uint8))
    >>> counting.histogram()
    Counter({2: 2, 0: 1})
    """

    def __init__(self) -> None:
        self._counters = np.zeros((0, COPIES), np.int64)  # [value, copy]
        self._others = Histogram()  # for arrays with negative or large values

    def add(self, values: Lanes) -> None:
        """Count the values of another array."""
        size = int(values.max()) + 1
        if size > MANY_VALUES or (values.dtype.kind != "u" and values.min() < 0):
            distinct, counts = np.unique(values, return_counts=True)
            self._others.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))
            return
        if size > len(self._counters):
            counted, self._counters = self._counters, np.zeros((size, COPIES), np.int64)
            self._counters[: len(counted)] = counted
        if values.dtype.kind != "u" or not values.flags.c_contiguous:
            self._counters[:size, 0] += np.bincount(values)
        elif size * values.itemsize <= FEW_VALUES:
            count_each(self._counters[:size], values.astype(u8, copy=False))
        else:
            count_in_turn(self._counters, values)

    def histogram(self) -> Histogram:
        """How often each value has occurred."""
        every = self._counters.sum(axis=1)
        (seen,) = every.nonzero()
        counts = Histogram(dict(zip(seen.tolist(), every[seen].tolist(), strict=True)))
        return counts + self._others if self._others else counts


def histogram(values: Lanes) -> Histogram:
    """How often each value occurs in an array."""
    counting = Counting()
    counting.add(values)
    return counting.histogram()


@jit
def count_each(counters: Counts, values: Lanes) -> None:
    """Make a pass for each value. With few values, vector comparisons beat scattered additions."""
    left = len(values)
    for value in range(1, len(counters)):
        total = 0
        for start in range(0, len(values), 32768):
            part, found = values[start : start + 32768], u16(0)
            for i in range(len(part)):
                found = u16(found + u16(part[i] == u8(value)))
            total += int(found)
        counters[value, 0] += total
        left -= total
    counters[0, 0] += left


@jit
def count_in_turn(counters: Counts, values: Lanes) -> None:
    """Give each value several counters, so that a run of equal values never waits for a store."""
    whole = len(values) // COPIES
    for i in range(whole):
        for copy in range(COPIES):
            counters[values[COPIES * i + copy], copy] += 1
    for value in values[COPIES * whole :]:
        counters[value, 0] += 1
