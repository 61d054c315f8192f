"""From p-values to verdicts."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.comparison.binomial import Floats

CONSISTENT, UNINFORMATIVE, INCONSISTENT = "consistent", "uninformative", "inconsistent"

UNSOLVED = "unsolved"  # there is no exact answer to test against
WORST_FIRST = [INCONSISTENT, UNSOLVED, UNINFORMATIVE, CONSISTENT]
MIN_EXPECTED_HITS = 10


def holm(p_values: Floats) -> Floats:
    """Adjust p-values so that the chance of any false alarm among them is at most alpha.

    A NaN is no test, and stays NaN.

    >>> holm(np.array([0.04, 0.01, np.nan, 0.03]))
    array([0.06, 0.03,  nan, 0.06])
    """
    order = np.argsort(p_values, kind="stable")[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full_like(p_values, np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def trials_needed(rarer_side: ArrayLike, expected: int = MIN_EXPECTED_HITS) -> Floats:
    """The trials in which the rarer side is expected so many times; 1 for a certainty."""
    needed = np.ceil(expected / np.maximum(rarer_side, 1e-305) * (1 - 1e-12))
    return np.where(np.equal(rarer_side, 0), 1.0, needed)


def verdict(
    p_adjusted: Floats, alpha: float, trials: ArrayLike, needed: Floats
) -> NDArray[np.str_]:
    """The verdict of each test."""
    cases = [np.isnan(p_adjusted), p_adjusted < alpha, np.less(trials, needed)]
    return np.select(cases, [UNSOLVED, INCONSISTENT, UNINFORMATIVE], CONSISTENT)
