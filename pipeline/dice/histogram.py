"""Counting values, several times faster than `numpy.bincount` and without holding the GIL."""

from collections import Counter

import numpy as np
from numpy import uint8 as u8
from numpy import uint16 as u16

from pipeline.dice.vector import Lanes
from pipeline.jit import jit
from pipeline.records import Counts, Histogram

FEW_VALUES, MANY_VALUES = 16, 2**16
COPIES = 8


def histogram(values: Lanes) -> Histogram:
    """How often each value occurs.

    >>> histogram(np.array([2, 0, 2], np.uint8))
    Counter({2: 2, 0: 1})
    """
    size = int(values.max()) + 1
    if size > MANY_VALUES or (values.dtype.kind != "u" and values.min() < 0):
        distinct, counts = np.unique(values, return_counts=True)
    else:
        every = _counts(values, size)
        (distinct,) = every.nonzero()
        counts = every[distinct]
    return Counter(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))


def _counts(values: Lanes, size: int) -> Counts:
    """How often each value from 0 to `size - 1` occurs."""
    if values.dtype.kind != "u" or not values.flags.c_contiguous:
        return np.bincount(values)
    if size * values.itemsize <= FEW_VALUES:
        counts = np.empty(size, np.int64)
        count_each(counts, values.astype(u8, copy=False))
        return counts
    counters = np.zeros((size, COPIES), np.int64)
    count_in_turn(counters, values)
    return np.asarray(counters.sum(axis=1))


@jit
def count_each(counts: Counts, values: Lanes) -> None:
    """A pass for each value: with few of them, vector comparisons beat scattered additions."""
    left = len(values)
    for value in range(1, len(counts)):
        total = 0
        for start in range(0, len(values), 32768):
            part, found = values[start : start + 32768], u16(0)
            for i in range(len(part)):
                found = u16(found + u16(part[i] == u8(value)))
            total += int(found)
        counts[value] = total
        left -= total
    counts[0] = left


@jit
def count_in_turn(counters: Counts, values: Lanes) -> None:
    """Use several counters for a value in turn, so that a run of it does not wait on one."""
    whole = len(values) // COPIES
    for i in range(whole):
        for copy in range(COPIES):
            counters[values[COPIES * i + copy], copy] += 1
    for value in values[COPIES * whole :]:
        counters[value, 0] += 1
