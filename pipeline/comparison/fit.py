"""Whether a histogram fits an exact distribution: a G-test over pooled cells.

Holm's correction over thousands of tests asks for p-values that are right at 1e-7. There Pearson's
chi-square with the usual 5 expected in a cell raises tens of times too many alarms, and the G-test
with the limits below does not.
"""

import numpy as np
from scipy.special import chdtrc, kl_div

from pipeline.records import Chances, Counts

MIN_EXPECTED = 100
MAX_CELLS = 300


def p_value(hits: Counts, chances: Chances) -> float:
    """The test's p-value. It is 1 where there are too few trials to make two cells."""
    if hits[chances == 0].any():
        return 0.0
    expected = chances * hits.sum()
    starts = pooled(expected)
    if len(starts) < 2:
        return 1.0
    g = 2 * kl_div(np.add.reduceat(hits, starts), np.add.reduceat(expected, starts)).sum()
    return float(chdtrc(len(starts) - 1, max(g, 0.0)))


def pooled(expected: Chances) -> list[int]:
    """Where each cell starts, when neighbouring values are pooled until a cell is large enough.

    >>> pooled(np.array([30, 80, 500, 90, 60, 5]))
    [0, 2, 3]
    """
    totals, least = np.cumsum(expected), float(MIN_EXPECTED)
    while True:
        starts = [0]
        end = int(totals.searchsorted(least))
        while end < len(totals) and totals[-1] - totals[end] >= least and len(starts) <= MAX_CELLS:
            starts.append(end + 1)
            end = int(totals.searchsorted(totals[end] + least))
        if len(starts) <= MAX_CELLS:
            return starts
        least = min(least * 4, max(least * 1.01, totals[-1] / MAX_CELLS))


def rarer_side(chances: Chances) -> float:
    """The smaller chance in the most even cut into two cells. It is 0 for a certainty."""
    below, above = np.cumsum(chances)[:-1], np.cumsum(chances[::-1])[::-1][1:]
    return float(np.minimum(below, above).max(initial=0))
