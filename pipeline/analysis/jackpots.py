"""Finds the values that lie so far from the others that one linear scale cannot show both."""

from typing import Any, NamedTuple

import numpy as np

from pipeline.comparison.estimates import JACKPOT_SHARE
from pipeline.support.reals import Values

SHOWN_MASS = 0.9995
REACH = 10  # a value is far at so many times the width of the middle 80% of a distribution


class Far(NamedTuple):
    """The far values on one side of a distribution."""

    side: str  # left or right
    chance: float
    least: float
    greatest: float


def is_far(values: Values, shares: Any) -> Any:
    """Which of some ascending values are far from the bulk, if together they matter.

    >>> is_far(np.array([1, 2, 3, 5000]), np.array([0.3, 0.4, 0.299, 0.001])).tolist()
    [False, False, False, True]
    """
    low, high = _middle(values, shares)
    if low == high and shares[values != low].sum() > 0:  # nearly all trials have one value
        rest = _middle(values[values != low], shares[values != low])
        low, high = min(low, rest[0]), max(high, rest[1])
    reach = REACH * (high - low)
    far = (values < low - reach) | (values > high + reach)
    is_common = shares[far].sum() > (1 - SHOWN_MASS) * shares.sum()
    return far & (is_common or is_jackpot(values, shares, far))


def _middle(values: Values, shares: Any) -> tuple[float, float]:
    up_to = shares.cumsum()
    low, high = values[up_to.searchsorted([0.1 * up_to[-1], 0.9 * up_to[-1]])]
    return float(low), float(high)


def is_jackpot(values: Values, shares: Any, chosen: Any) -> bool:
    """Whether the chosen values make a good part of the variance, however rare they are."""
    if not shares[chosen].sum() > 0:
        return False
    squares = shares * (values - np.average(values, weights=shares)) ** 2
    return bool(squares[chosen].sum() >= JACKPOT_SHARE * squares.sum())


def sides(values: Values, tops: Values, shares: Any, far: Any) -> list[Far]:
    """What is `far` on the left and on the right. `tops` are the highest values of bins."""
    is_right = values > values[~far][0]
    return [
        Far(side, float(shares[there].sum()), values[there][0], tops[there][-1])
        for side, there in (("left", far & ~is_right), ("right", far & is_right))
        if shares[there].sum() > 0
    ]


def is_uneven(values: Values, shares: Any, least_range: float) -> bool:
    """Whether a linear scale would show some ascending values as only a spike or two."""
    if len(values) < 3 or np.ptp(values) <= least_range:
        return False
    edge = 0.05 * shares.sum()
    bulk = values[(shares.cumsum() > edge) & (shares[::-1].cumsum()[::-1] > edge)]
    is_narrow = len(bulk) > 0 and np.ptp(values) > 20 * np.ptp(bulk)
    return bool(is_narrow or np.diff(values).max() > 0.9 * np.ptp(values))


def dwarfs_others(means: Any) -> bool:
    """Whether the largest of some means would flatten a good part of the others against 0.

    >>> dwarfs_others([-0.5, 0.9, 13, 5000]), dwarfs_others([-2, -1, 0.001, 1, 2])
    (True, False)
    """
    sizes = np.abs(np.asarray(means, float))
    sizes = sizes[sizes > 0]
    small = sizes < sizes.max(initial=0) / 40
    return bool(small.sum() > 1 and small.mean() >= 0.3)
