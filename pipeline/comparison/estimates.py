"""What a tally says by itself: rates and means, with their errors. It needs no exact answer."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from pipeline.comparison import binomial, verdicts
from pipeline.comparison.binomial import Floats
from pipeline.records import ENOUGH_HITS, Distribution, Tally, deviations
from pipeline.support import reals
from pipeline.support.wording import listing

# The fewest trials that give a mean an interval; and the fewest if its skew² is above SKEWED.
LEAST_TRIALS, LEAST_IF_SKEWED, SKEWED = 30, 300, 2.0
MISSED_LEAPS = 4  # a sample of a skewed statistic tends to lack some of its far values
# Values over FAR deviations from the mean are a jackpot, if they hold this share of the variance.
FAR, JACKPOT_SHARE = 3, 0.25
MAX_REASONS = 3
LEAST_SQUARES = 1e-100  # the cube of a smaller sum is beyond a float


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
    least: float | None
    greatest: float | None
    trials_needed: float  # for an interval of the mean; NaN if that is not known
    leap: float = 0.0  # μ₃ / σ²: how far its far values typically lie, and to which side

    @property
    def error(self) -> float:
        """The mean's standard error."""
        return self.sd / math.sqrt(max(self.trials, 1))

    @property
    def reach(self) -> float:
        """How far from the mean a value may lie, and hardly move it if the trials had missed it.

        What n trials miss has a chance below 3 / n, at 95%. At a distance of sd √n / 6, it then
        moves the mean by less than half a standard error.
        """
        return self.sd * math.sqrt(self.trials) / 6

    @property
    def harmless(self) -> tuple[float, float]:
        """The range of the values that are within reach, or among those that came up."""
        assert self.least is not None and self.greatest is not None
        return min(self.mean - self.reach, self.least), max(self.mean + self.reach, self.greatest)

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
    values, counts = reals.array(histogram), np.fromiter(histogram.values(), np.int64)
    mean = math.fsum(counts * values.astype(float)) / trials  # no digit depends on the machine
    apart = deviations(values, counts)
    squares, cubes = (math.fsum(counts * apart**power) for power in (2, 3))
    needed, leap = math.nan, 0.0
    if np.count_nonzero(counts) > 1 and squares > LEAST_SQUARES:
        leap, needed = cubes / squares, float(trials_for_an_interval(trials, squares, cubes))
    if lacking := [gap.trials_needed for gap in tally.unsampled if statistic in gap.statistics]:
        known = max(filter(math.isfinite, lacking), default=math.nan)
        needed = max(known, needed)  # NaN stays
    if bins:
        mean = float(bins.total / trials)
        squares = float((trials * bins.squares - bins.total**2) / trials)
    least, greatest = (bins.least, bins.greatest) if bins else (min(histogram), max(histogram))
    reals.refuse_tiny(statistic, max(-least, greatest))
    sd = math.sqrt(squares / max(trials - 1, 1))
    return Summary(trials, mean, sd, least, greatest, needed, leap)


def trials_for_an_interval(trials: Any, squares: Any, cubes: Any) -> Floats:
    """The trials that a mean's interval needs, from the sums of squared and cubed deviations."""
    skew_squared = trials * cubes**2 / squares**3
    return np.where(
        skew_squared > SKEWED, LEAST_IF_SKEWED + np.round(2 * skew_squared), LEAST_TRIALS
    )


def trials_for_a_jackpot(law: Distribution | None) -> float:
    """The trials that meet a distribution's jackpot often enough for an interval; 0 if it has none.

    The jackpot is the fewest of the farthest values that hold their share of the variance.

    >>> trials_for_a_jackpot(Distribution.of([0.999, 0.001]))
    5000.0
    >>> trials_for_a_jackpot(Distribution.of([0.25, 0.5, 0.25]))
    0.0
    """
    if law is None or not len(law.chances) or not law.sd > 0:
        return 0.0
    distance = np.abs(law.listed - law.mean) / law.sd
    farthest = np.argsort(-distance, kind="stable")[: np.count_nonzero(distance > FAR)]
    shares = law.chances * distance**2  # of the variance
    of_the_tail = 1 - math.fsum(shares) if law.tail else 0.0  # which is beyond the listed values
    held = np.cumsum([of_the_tail, *shares[farthest]]) >= JACKPOT_SHARE
    chances = np.cumsum([law.tail, *law.chances[farthest]])[held]
    return float(verdicts.trials_needed(chances[0], ENOUGH_HITS)) if len(chances) else 0.0


def why_withheld(tally: Tally) -> Iterator[str]:
    """Sentences that say which means lack an interval, and the first few things unsampled."""
    reasons = defaultdict(list)
    for gap in tally.unsampled[:MAX_REASONS]:
        reasons[gap.statistics].append(gap.words)
    for statistics, words in reasons.items():
        subject = "mean of {} has" if len(statistics) == 1 else "means of {} have"
        yield f"The {subject.format(listing(statistics))} no interval: {'; '.join(words)}."


def mean_interval(
    mean: ArrayLike, error: ArrayLike, trials: ArrayLike, leap: ArrayLike = 0
) -> tuple[Floats, Floats]:
    """Student's 95% interval, lengthened on the side to which the values are skewed."""
    middle, n = np.asarray(mean, float), np.maximum(np.asarray(trials, float), 2)
    half = stdtrit(n - 1, 0.975) * np.asarray(error, float)
    more = MISSED_LEAPS * np.asarray(leap, float) / n
    return middle - half + np.minimum(more, 0), middle + half + np.maximum(more, 0)
