"""Counting values, several times faster than `numpy.bincount` and without holding the GIL."""

import numpy as np
from numpy import uint8 as u8
from numpy import uint16 as u16

from pipeline.dice.vector import Lanes
from pipeline.jit import jit
from pipeline.records import Counts

FEW_VALUES = 16
TABLES = 8


def histogram(values: Lanes) -> Counts:
    """How often each value occurs, from 0 to the highest.

    >>> histogram(np.array([2, 0, 2], np.uint8))
    array([1, 0, 2])
    """
    if values.dtype.kind != "u" or not values.flags.c_contiguous:
        return np.bincount(values)
    size = int(values.max()) + 1
    if size * values.itemsize <= FEW_VALUES:
        counts = np.empty(size, np.int64)
        count_each(counts, values.astype(u8, copy=False))
        return counts
    tables = np.zeros((size, TABLES), np.int64)
    count_in_turn(tables, values)
    return np.asarray(tables.sum(axis=1))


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
def count_in_turn(tables: Counts, values: Lanes) -> None:
    """Use several tables in turn, so that a run of equal values does not wait on one counter."""
    whole = len(values) // TABLES
    for i in range(whole):
        for table in range(TABLES):
            tables[values[TABLES * i + table], table] += 1
    for value in values[TABLES * whole :]:
        tables[value, 0] += 1
