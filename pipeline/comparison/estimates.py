"""What a tally says by itself: rates and means, with their errors. It needs no exact answer."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from pipeline.comparison import binomial
from pipeline.comparison.binomial import Floats
from pipeline.records import Tally, deviations

# The fewest trials that give a mean an interval; and the fewest if its skew² is above SKEWED.
LEAST_TRIALS, LEAST_IF_SKEWED, SKEWED = 30, 300, 2.0
MISSED_LEAPS = 4  # a sample of a skewed statistic tends to lack some of its far values


def with_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the rate, its error and its interval to rows that have `hits` and `trials`."""
    k, n = (rows[name].to_numpy(float) for name in ("hits", "trials"))
    low, high = binomial.interval(k, n)
    error = np.sqrt(k / n * ((n - k) / n) / n)
    return rows.assign(rate=k / n, std_error=error, ci_low=low, ci_high=high)


class Estimate(NamedTuple):
    """A value and its 95% interval, whose ends are the value if it is exact, and NaN if unknown."""

    value: float
    low: float
    high: float


def of_rate(hits: int, trials: int) -> Estimate:
    """The estimate of a chance."""
    return Estimate(hits / trials, *map(float, binomial.interval(hits, trials)))


class Summary(NamedTuple):
    """The sample moments and the extremes of a statistic."""

    trials: int
    mean: float
    sd: float
    least: int | None
    greatest: int | None
    trials_needed: float  # for an interval of the mean; NaN if all values are alike
    leap: float = 0.0  # μ₃ / σ²: how far its far values typically lie, and to which side

    @property
    def error(self) -> float:
        """The mean's standard error."""
        return self.sd / math.sqrt(max(self.trials, 1))

    @property
    def estimate(self) -> Estimate:
        """The mean, with an interval if the trials are enough for one."""
        error = self.error if self.trials >= self.trials_needed else math.nan
        low, high = mean_interval(self.mean, error, self.trials, self.leap)
        return Estimate(self.mean, float(low), float(high))


def summary(tally: Tally, statistic: str) -> Summary:
    """Summarise a statistic. If it is binned, only `trials_needed` and `leap` are approximate.

    >>> from collections import Counter
    >>> summary(Tally(3, statistics={"n": Counter([1, 2, 3])}), "n")
    Summary(trials=3, mean=2.0, sd=1.0, least=1, greatest=3, trials_needed=30.0, leap=0.0)
    """
    histogram, bins = tally.histogram(statistic), tally.bins.get(statistic)
    if not (trials := histogram.total()):
        return Summary(0, math.nan, math.nan, None, None, math.nan)
    values, counts = (np.fromiter(part, np.int64) for part in (histogram, histogram.values()))
    mean = math.fsum(counts * values.astype(float)) / trials  # no digit depends on the machine
    apart = deviations(values, counts)
    squares, cubes = (math.fsum(counts * apart**power) for power in (2, 3))
    needed, leap = math.nan, 0.0
    if np.count_nonzero(counts) > 1:
        leap, needed = cubes / squares, float(trials_for_an_interval(trials, squares, cubes))
    if bins:
        mean, squares = bins.total / trials, (trials * bins.squares - bins.total**2) / trials
    ends = (bins.least, bins.greatest) if bins else (min(histogram), max(histogram))
    return Summary(trials, mean, math.sqrt(squares / max(trials - 1, 1)), *ends, needed, leap)


def trials_for_an_interval(trials: Any, squares: Any, cubes: Any) -> Floats:
    """The trials that a mean's interval needs, from the sums of squared and cubed deviations."""
    skew_squared = trials * cubes**2 / squares**3
    return np.where(
        skew_squared > SKEWED, LEAST_IF_SKEWED + np.round(2 * skew_squared), LEAST_TRIALS
    )


def mean_interval(
    mean: ArrayLike, error: ArrayLike, trials: ArrayLike, leap: ArrayLike = 0
) -> tuple[Floats, Floats]:
    """Student's 95% interval, lengthened on the side to which the values are skewed."""
    middle, n = np.asarray(mean, float), np.maximum(np.asarray(trials, float), 2)
    half = stdtrit(n - 1, 0.975) * np.asarray(error, float)
    more = MISSED_LEAPS * np.asarray(leap, float) / n
    return middle - half + np.minimum(more, 0), middle + half + np.maximum(more, 0)
