"""What a tally says by itself: rates and means, with their errors. It needs no exact answer."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from pipeline.comparison import binomial
from pipeline.comparison.binomial import Floats
from pipeline.records import Bins, Histogram

# A mean gets an interval only from so many trials, and so many more for each unit of skew². That is
# Cochran's rule with a margin, since a sample tends to show less skew than its game has.
LEAST_TRIALS, TRIALS_PER_SKEW = 30, 50


def with_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the rate, its error and its interval to rows that have `hits` and `trials`."""
    k, n = (rows[name].to_numpy(float) for name in ("hits", "trials"))
    low, high = binomial.interval(k, n)
    error = np.sqrt(k / n * ((n - k) / n) / n)
    return rows.assign(rate=k / n, std_error=error, ci_low=low, ci_high=high)


class Summary(NamedTuple):
    """A statistic's values, in a few numbers."""

    mean: float
    sd: float
    least: int | None
    greatest: int | None
    trials_needed: float  # for an interval of the mean; NaN if all values are alike


def summary(histogram: Histogram, bins: Bins | None = None) -> Summary:
    """What was counted. Binning touches only the `trials_needed`.

    >>> summary(Histogram([1, 2, 3]))
    Summary(mean=2.0, sd=1.0, least=1, greatest=3, trials_needed=30.0)
    """
    if not (trials := histogram.total()):
        return Summary(math.nan, math.nan, None, None, math.nan)
    values, counts = (np.fromiter(part, float) for part in (histogram, histogram.values()))
    mean = math.fsum(counts * values) / trials  # fsum, so that no digit depends on the machine
    squares, cubes = (math.fsum(counts * (values - mean) ** power) for power in (2, 3))
    needed = math.nan
    if len(+histogram if not counts.all() else histogram) > 1:
        needed = math.ceil(LEAST_TRIALS + TRIALS_PER_SKEW * trials * cubes**2 / squares**3 - 1e-9)
    if bins:
        mean, squares = bins.total / trials, (trials * bins.squares - bins.total**2) / trials
    ends = (bins.least, bins.greatest) if bins else (min(histogram), max(histogram))
    return Summary(mean, math.sqrt(squares / max(trials - 1, 1)), *ends, float(needed))


def mean_interval(mean: ArrayLike, error: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Student's 95% interval."""
    half = stdtrit(np.maximum(np.asarray(trials, float) - 1, 1), 0.975) * np.asarray(error, float)
    return np.asarray(mean, float) - half, np.asarray(mean, float) + half


def mean_and_error(histogram: Histogram) -> tuple[float, float]:
    """The mean of what was counted, and its standard error."""
    mean, sd, *_ = summary(histogram)
    return mean, sd / math.sqrt(max(histogram.total(), 1))
