"""Exact statistics of a count of hits, on whole arrays at once.

The obvious scipy calls go wrong at our sizes: `binomtest` overflows near a chance of 1e-300 and its
interval is wrong at 1e13 trials, and `beta.ppf` is wrong at 1,000 hits in 2e8 trials or more.
Everything here is the regularised incomplete beta function, or a root of it.
"""

import bisect
import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.optimize.elementwise import find_root
from scipy.special import betainc, betaincc

from pipeline.errors import InputError
from pipeline.support.limits import MAX_TRIALS
from pipeline.support.wording import amount

Floats = NDArray[np.float64]

MAX_HYPERGEOMETRIC = 10**9
Z_95 = 1.959963984540054
POWER = 0.9


def at_least(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> Floats:
    """The chance of k or more hits in n trials."""
    k, n = np.asarray(k, float), np.asarray(n, float)
    tail = betainc(np.maximum(k, 1), np.maximum(n - k + 1, 1), p)
    return np.select([k <= 0, k > n], [1.0, 0.0], tail)


def at_most(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> Floats:
    """The chance of k or fewer hits in n trials."""
    k, n = np.asarray(k, float), np.asarray(n, float)
    tail = betaincc(np.maximum(k + 1, 1), np.maximum(n - k, 1), p)
    return np.select([k < 0, k >= n], [0.0, 1.0], tail)


def p_value(hits: ArrayLike, trials: ArrayLike, hit: ArrayLike, miss: ArrayLike) -> Floats:
    """Twice the smaller tail. It counts the rarer side, whose chance a float holds accurately."""
    k = np.where(np.less_equal(hit, miss), hits, np.subtract(trials, hits))
    p = np.minimum(hit, miss)
    return np.asarray(np.minimum(1, 2 * np.minimum(at_least(k, trials, p), at_most(k, trials, p))))


def z_score(hits: ArrayLike, trials: ArrayLike, hit: ArrayLike, miss: ArrayLike) -> Floats:
    """How many standard deviations the hits lie above what is expected. It is always finite."""
    k, n = np.asarray(hits, float), np.asarray(trials, float)
    excess = np.where(np.less_equal(hit, miss), k - n * hit, n * miss - (n - k))
    return np.asarray(excess / np.sqrt(np.maximum(n * hit * miss, np.finfo(float).tiny)))


def interval(hits: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% Clopper–Pearson interval.

    >>> [round(float(end), 4) for end in interval(45, 1000)]
    [0.033, 0.0598]
    """
    k, n = np.broadcast_arrays(np.asarray(hits, float), np.asarray(trials, float))
    mirrored, k = 2 * k > n, np.minimum(k, n - k)  # floats are finer near 0 than near 1
    rate, reach = k / n, (3 * np.sqrt(k * (n - k) / n) + 8) / n
    low = np.where(k > 0, _root(at_least, k, n, np.maximum(rate - reach, 0), rate, 0.0), 0.0)
    high = _root(at_most, k, n, rate, np.minimum(rate + reach, 1), 1.0)
    return np.where(mirrored, 1 - high, low), np.where(mirrored, 1 - low, high)


def _root(
    tail: Callable[..., Floats], k: Floats, n: Floats, left: Floats, right: Floats, widest: float
) -> Floats:
    """The chance at which a tail is 2.5%; or if no root is found, the safe end `widest`."""
    found = find_root(
        lambda p, k, n: tail(k, n, p) - 0.025,
        (left, right),
        args=(k, n),
        tolerances={"xatol": 0, "xrtol": 1e-13},
    )
    return np.where(found.success, found.x, widest)


def central_hits(trials: int, chance: float) -> tuple[int, int]:
    """The 2.5% and the 97.5% quantile of the hits.

    >>> central_hits(100, 0.5)
    (40, 60)
    """
    counts = range(trials + 1)
    low, high = (
        bisect.bisect_left(counts, share, key=lambda k: float(at_most(k, trials, chance)))
        for share in (0.025, 0.975)
    )
    return low, high


def p_value_of_two(hits: ArrayLike, trials: ArrayLike, others: ArrayLike, of: ArrayLike) -> Floats:
    """Fisher's test of two counts: twice the smaller tail.

    Past a billion trials, a binomial of the same mean and variance takes the hypergeometric's
    place (Sandiford's approximation). It counts the rarer side, in the smaller sample.
    """
    from scipy.stats import hypergeom

    k, n, other, m = np.broadcast_arrays(*(np.array(a, float) for a in (hits, trials, others, of)))
    k, other = np.where(2 * (k + other) > n + m, (n - k, m - other), (k, other))  # the rarer side
    k, n, other, m = np.where(n > m, (other, m, k, n), (k, n, other, m))
    share, rate = n / (n + m), (k + other) / (n + m)
    draws = np.maximum(np.ceil(n * rate / (share + rate - share * rate)), np.maximum(k, 1))
    found = np.array(p_value(k, draws, n * rate / draws, 1 - n * rate / draws))
    if (small := n + m <= MAX_HYPERGEOMETRIC).any():
        law, seen = hypergeom((n + m)[small], (k + other)[small], n[small]), k[small]
        found[small] = np.minimum(1, 2 * np.minimum(law.cdf(seen), law.sf(seen - 1)))
    return found


def trials_for(half_width: float, hit: float, miss: float) -> float:
    """The trials that give the 95% interval this half-width, if the rate is as expected."""
    # The second term pays for the exact interval being wider than the normal one.
    return Z_95**2 * (hit / half_width) * (miss / half_width) + 2 / half_width


def passing(trials: int, hit: float, miss: float, alpha: float) -> range:
    """The numbers of hits that the test lets through.

    >>> passing(1000, 0.046, 0.954, alpha=0.001)
    range(26, 70)
    """
    p, counts = min(hit, miss), range(trials + 1)
    low = bisect.bisect_left(counts, alpha / 2, key=lambda k: float(at_most(k, trials, p)))
    stop = bisect.bisect(counts, -alpha / 2, key=lambda k: -float(at_least(k, trials, p)))
    return range(low, stop) if hit <= miss else range(trials - stop + 1, trials - low + 1)


def detectable(trials: int, hit: float, miss: float, alpha: float) -> float | None:
    """The smallest error in the chance that is caught 9 times in 10, whichever way it goes.

    A direction in which no error at all would be caught is left out. None if both are.
    """
    p = min(hit, miss)
    passes = passing(trials, p, max(hit, miss), alpha)

    def surplus(true: float) -> float:
        below = at_most(passes.start - 1, trials, true)
        return float(below + at_least(passes.stop, trials, true)) - POWER

    if surplus(p) >= 0:
        return 0.0
    ends = [end for end in (0.0, 1.0) if surplus(end) > 0]
    roots = (brentq(surplus, p, end, xtol=1e-300, rtol=1e-12, maxiter=500) for end in ends)
    return max((abs(float(root) - p) for root in roots), default=None)


def trials_for_precision(
    chances: Sequence[tuple[float, float]], half_width: float, relative: bool
) -> int:
    """The trials that narrow every interval to a half-width, or to that share of its chance.

    `chances` has each outcome's chance, with that of any other.
    """
    needed = 1.0
    for hit, miss in chances:
        if hit > 0 or not relative:
            width = half_width * (hit if relative else 1)
            needed = max(needed, trials_for(max(width, 1e-305), hit, miss))
    if needed > MAX_TRIALS:
        raise InputError(
            f"this precision needs {amount(needed)} trials, over the limit of {MAX_TRIALS:.0e}; "
            "ask for less, or give trials"
        )
    # Three significant digits, so that rounding on another machine cannot change the number.
    unit: int = 10 ** max(0, math.floor(math.log10(needed)) - 2)
    return math.ceil(needed / unit - 1e-9) * unit
