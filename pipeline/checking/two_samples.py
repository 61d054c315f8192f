"""The test of each kind of claim against our own trials, which allows for the error of both."""

import math
from dataclasses import replace

import numpy as np
from scipy.stats import chi2_contingency, norm

from pipeline.analysis import margins
from pipeline.checking.claims import Claim, Counted, Mean, Rate, Row, nearest, statistic_of
from pipeline.checking.references import Reference
from pipeline.comparison import binomial, estimates, fit, verdicts
from pipeline.description import NO_OUTCOME
from pipeline.records import Histogram, Tally
from pipeline.support.wording import counted, figure, percent

NEVER = math.inf  # the trials that a claim needs, if it is ours that are too few


def tested(claim: Claim, reference: Reference) -> Row:
    """A claim's test: against the exact answer if there is one, or else against our trials."""
    if (tally := reference.tally) is None:
        return claim.tested(reference.setup, reference.expected)
    if isinstance(claim, Rate):
        return _rate(claim, reference, tally)
    if isinstance(claim, Mean):
        return _mean(claim, reference, tally)
    return _histogram(claim, reference, tally)


def ours(claim: Claim, reference: Reference) -> str:
    """Our own value of what is claimed, with the margin of its 95% interval."""
    tally, setup = reference.tally, reference.setup
    if tally is None:
        return ""
    if isinstance(claim, Rate):
        hits = tally.outcomes[claim.place(setup)]
        low, high = map(float, binomial.interval(hits, tally.trials))
        return margins.worded({"simulated": hits / tally.trials, "low": low, "high": high}, percent)
    about = claim.about if isinstance(claim, Mean) else claim.statistic
    name, _ = statistic_of(about, setup, reference.expected)
    own = estimates.summary(tally.histogram(name), tally.bins.get(name))
    error = own.sd / math.sqrt(tally.trials)
    low, high = own.interval(tally.trials)
    row = {"simulated": own.mean, "low": low, "high": high, "std_error": error}
    return f"mean {margins.worded(row | {'trials': tally.trials}, figure)}"


def note(tally: Tally) -> str:
    """What a claim about an unsolved game has been tested against."""
    return (
        f"unsolved, so tested against our own simulation of {counted(tally.trials, 'trial')}, "
        "allowing for the error of both"
    )


def comparable(claim: Counted, name: str, tally: Tally) -> tuple[Counted, Histogram]:
    """A claimed histogram and ours, with only those values told apart that both tell apart."""
    own = tally.histogram(name)
    if bins := tally.bins.get(name):
        claim = replace(claim, histogram=bins.pooled(claim.histogram))
    if claim.or_more:
        top = max(claim.histogram)
        beyond = sum(hits for value, hits in own.items() if value >= top)
        own = Histogram({value: hits for value, hits in own.items() if value < top} | {top: beyond})
    return claim, own


def _rate(claim: Rate, reference: Reference, tally: Tally) -> Row:
    """Fisher's exact test, as twice the smaller tail."""
    at = claim.place(reference.setup)
    own = tally.outcomes[at]
    hits = nearest(claim.sums, claim.trials * own / tally.trials)
    trials, all_hits = claim.trials + tally.trials, hits + own
    hit, miss = all_hits / trials, (trials - all_hits) / trials
    p_value = binomial.p_value_of_two(hits, claim.trials, own, tally.trials)
    error = math.sqrt(hit * miss * (1 / claim.trials + 1 / tally.trials))
    needed = verdicts.trials_needed(min(hit, miss), verdicts.MIN_EXPECTED_HITS) if error else NEVER
    return {
        "outcome": [*reference.setup.outcomes, NO_OUTCOME][at],
        "hits": hits,
        "z": (hits / claim.trials - own / tally.trials) / error if error else 0.0,
        "p_value": float(p_value),
        "trials_needed": _of_both(float(needed), tally),
    }


def _mean(claim: Mean, reference: Reference, tally: Tally) -> Row:
    """The z-test of two means, both with the deviation that our trials have.

    A skewed statistic has heavier tails than the normal curve. So, in the manner of Bernstein's
    bound, z² is divided by 1 + 2 r |z| / (3 √n), where r is the third absolute moment in
    deviations and n the smaller number of trials. That is the first term by which the tail of a
    studentised mean differs, taken at its worst.
    """
    name, law = statistic_of(claim.about, reference.setup, reference.expected)
    own = estimates.summary(tally.histogram(name), tally.bins.get(name))
    mean = nearest(claim.sums, claim.trials * own.mean) / claim.trials
    row = {"statistic": name, "mean": mean, "std_error": own.sd / math.sqrt(claim.trials)}
    if not own.sd:  # a value that we have never seen could explain any other mean
        return row | {"p_value": 1.0, "trials_needed": 1.0 if mean == own.mean else NEVER}
    z = (mean - own.mean) / (own.sd * math.sqrt(1 / claim.trials + 1 / tally.trials))
    third = float(law.chances @ np.abs((law.listed - own.mean) / own.sd) ** 3)
    widening = 1 + 2 * third * abs(z) / (3 * math.sqrt(min(claim.trials, tally.trials)))
    p_value = float(2 * norm.sf(abs(z) / math.sqrt(widening)))
    return row | {"z": z, "p_value": p_value, "trials_needed": _of_both(own.trials_needed, tally)}


def _histogram(claim: Counted, reference: Reference, tally: Tally) -> Row:
    """The G-test of homogeneity, over cells that are large enough in the smaller sample."""
    name, _ = statistic_of(claim.statistic, reference.setup, reference.expected)
    mean, error = (None, None) if claim.or_more else estimates.mean_and_error(claim.histogram)
    theirs, own = comparable(claim, name, tally)
    values = sorted(theirs.histogram + own)
    hits = np.array([[side[value] for value in values] for side in (theirs.histogram, own)], float)
    shares = hits.sum(axis=0) / hits.sum()
    cells = np.add.reduceat(hits, fit.pooled(shares * min(claim.trials, tally.trials)), axis=1)
    test = chi2_contingency(cells, correction=False, lambda_="log-likelihood")
    needed = float(verdicts.trials_needed(fit.rarer_side(shares), fit.MIN_EXPECTED))
    row = {"statistic": name, "mean": mean, "std_error": error}
    return row | {"p_value": float(test.pvalue), "trials_needed": _of_both(needed, tally)}


def _of_both(needed: float, tally: Tally) -> float:
    return needed if tally.trials >= needed else NEVER
