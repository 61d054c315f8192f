"""What a tally says by itself: rates and means, with their errors. It needs no exact answer."""

import math

import numpy as np
import pandas as pd

from pipeline.comparison import binomial
from pipeline.records import Histogram


def with_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the rate, its error and its interval to rows that have `hits` and `trials`."""
    k, n = (rows[name].to_numpy(float) for name in ("hits", "trials"))
    low, high = binomial.interval(k, n)
    error = np.sqrt(k / n * ((n - k) / n) / n)
    return rows.assign(rate=k / n, std_error=error, ci_low=low, ci_high=high)


def mean_and_error(histogram: Histogram) -> tuple[float, float]:
    """The mean of what was counted, and its standard error."""
    values, counts = (np.fromiter(part, float) for part in (histogram, histogram.values()))
    trials = max(float(counts.sum()), 1.0)
    mean = math.fsum(counts * values) / trials  # fsum, so that no digit depends on the machine
    variance = math.fsum(counts * (values - mean) ** 2) / max(trials - 1, 1)
    return mean, math.sqrt(variance / trials)
