"""The difference between two variants that have played the same dice.

Without a condition it is the mean of the differences trial by trial. With one, the variants keep
different trials, and only the correlation r of their two means is taken from those that both keep:

    r = Σ (x − mean x) (y − mean y) / √(Σ (x − mean x)² Σ (y − mean y)²)

where the sum above runs over the shared trials, and each sum below over all of that variant's.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from pipeline.comparison import binomial, estimates
from pipeline.comparison.estimates import MISSED_LEAPS, Estimate, Summary
from pipeline.description import Contrast
from pipeline.questions.counting import CONTRAST, DIFFERENCE, OURS, STATISTIC, THEIRS
from pipeline.questions.question import OUTCOME
from pipeline.records import Histogram, Tally
from pipeline.support import reals

ROUNDING = 10.0 ** (1 - reals.DIGITS)  # of a fractional value, as a share of its size


def contrasts(
    baseline: str,
    ours: Tally,
    theirs: Tally,
    our_outcomes: Sequence[str],
    their_outcomes: Sequence[str],
    has_same_trials: bool,
) -> list[Contrast]:
    """What a variant's tally says of each difference from its baseline."""
    shared, found = ours.part(CONTRAST), []
    is_conditional = not shared.trials or any(n.startswith(OURS) for n in shared.statistics)
    if is_conditional and not has_same_trials:
        return []
    statistics = {**ours.statistics, **theirs.statistics}
    for kind, names in (OUTCOME, our_outcomes), (STATISTIC, statistics):
        for name in names:
            contrast = Contrast(baseline, kind == OUTCOME, name)
            sides = [(ours, our_outcomes), (theirs, their_outcomes)]
            wholes = [_summary(*side, contrast) for side in sides]
            if is_conditional:
                found.append(contrast._replace(r=_correlation(shared, f"{kind} {name}", *wholes)))
            else:
                column = f"{DIFFERENCE} {kind} {name}"
                found.append(_of_differences(shared, column, contrast, wholes))
    return found


def _of_differences(
    shared: Tally, column: str, contrast: Contrast, wholes: Sequence[Summary]
) -> Contrast:
    """Differences that vary only by rounding are all alike, and so give no interval."""
    summary, histogram = estimates.summary(shared, column), shared.histogram(column)
    size = max(abs(end or 0) for whole in wholes for end in (whole.least, whole.greatest))
    varies = shared.is_whole(column) or summary.sd > ROUNDING * size
    return contrast._replace(
        trials=summary.trials,
        mean=summary.mean,
        sd=summary.sd,
        leap=summary.leap,
        is_enough=varies and summary.trials >= summary.trials_needed,
        higher=sum(hits for value, hits in histogram.items() if value > 0),
        lower=sum(hits for value, hits in histogram.items() if value < 0),
    )


def _summary(tally: Tally, outcomes: Sequence[str], about: Contrast) -> Summary:
    if not about.is_outcome:
        return estimates.summary(tally, about.name)
    hits = tally.outcomes[outcomes.index(about.name)] if about.name in outcomes else 0
    truths = +Histogram({1: hits, 0: tally.trials - hits})
    return estimates.summary(Tally(tally.trials, statistics={about.name: truths}), about.name)


def _correlation(shared: Tally, column: str, ours: Summary, theirs: Summary) -> float:
    """It stays below 1, since the trials may have missed a few in which the variants differ."""
    spread = math.sqrt(_squares(ours) * _squares(theirs))
    if not shared.trials or not spread > 0:
        return 0.0
    x, y, d = (estimates.summary(shared, f"{side} {column}") for side in (OURS, THEIRS, DIFFERENCE))
    products = (_squares(x) + _squares(y) - _squares(d)) / 2
    products += shared.trials * (x.mean - ours.mean) * (y.mean - theirs.mean)
    return max(min(products / spread, 1 - MISSED_LEAPS / min(ours.trials, theirs.trials)), -1.0)


def _squares(summary: Summary) -> float:
    return summary.sd**2 * (summary.trials - 1)


def joined(ours: ArrayLike, theirs: ArrayLike, r: ArrayLike) -> binomial.Floats:
    """One side of a difference's interval, from the sides of two estimates with correlation r."""
    a, b = np.asarray(ours, float), np.asarray(theirs, float)
    return np.asarray(np.sqrt((a - b) ** 2 + 2 * (1 - np.asarray(r, float)) * a * b))


def of_means(contrast: Contrast) -> tuple[Estimate, float]:
    """The difference of two means, and its p-value by the paired t-test."""
    error = contrast.sd / math.sqrt(contrast.trials)
    low, high = estimates.mean_interval(contrast.mean, error, contrast.trials, contrast.leap)
    p_value = 2 * stdtr(contrast.trials - 1, -abs(contrast.mean) / error)
    return Estimate(contrast.mean, float(low), float(high)), float(p_value)


def of_chances(contrast: Contrast) -> tuple[Estimate, float]:
    """The difference of two chances, and its p-value by McNemar's exact test.

    It is the share of trials in which only the variant hits, less that in which only the baseline
    does. Those exclude each other, which gives their correlation.
    """
    up, down = (estimates.of_rate(k, contrast.trials) for k in (contrast.higher, contrast.lower))
    both = up.value * down.value
    r = -math.sqrt(both / ((1 - up.value) * (1 - down.value))) if both else 0.0
    value = up.value - down.value
    below = float(joined(up.value - up.low, down.high - down.value, r))
    above = float(joined(up.high - up.value, down.value - down.low, r))
    differing = contrast.higher + contrast.lower
    test = (np.array([n], float) for n in (contrast.higher, differing, 0.5, 0.5))
    p_value = float(binomial.p_value(*test)[0]) if differing else 1.0
    return Estimate(value, value - below, value + above), p_value
