"""Fits a rule to weighted choices: a local search for the rule with the least regret.

Lines are put in one at a time, each where it saves most, and after that each is chosen anew while
the others stay. The best line for a place is found among all sums, bounds and options at once, as
running totals of what it would save at each value of each sum.
"""

import functools
from dataclasses import replace

import numpy as np
from scipy import sparse

from pipeline.simplify import conditions
from pipeline.simplify.conditions import Condition, Term
from pipeline.simplify.decisions import Decisions, Floats, Line, Rule

MAX_CELLS, MIN_CHOICES = 200_000, 2_000  # a cell is a choice and a sum; larger games are sampled
PER_TERM = 1.03  # a further term must cut the loss by this factor
RESOLUTION = 1e-9  # of a loss, as a share of all that is at stake
MAX_PASSES, MAX_STARTS = 2, 2
MAX_FIELDS, SHARES = 3, (0.5, 0.15, 0.85)  # of `thresholds`: fields, and their quantiles


def fit(decisions: Decisions, visits: Floats, lines: int, known: Rule | None) -> Rule:
    """The best rule found with at most so many lines. It grows from no line, or from `known`."""
    sample = _Sample(decisions, visits)
    starts = sorted((Rule((), option) for option in sample.options), key=sample.loss)[:MAX_STARTS]
    found = []
    for rule in dict.fromkeys(filter(None, [known, *starts])):
        found.append(rule)
        while len(rule.lines) < lines and sample.loss(rule) and sample.sums:
            found.append(rule := sample.improved(sample.longer(rule)))
    return min(found, key=sample.penalised_loss)


def thresholds(decisions: Decisions) -> list[Rule]:
    """Rules that bound one field, near where perfect play switches from its commonest option.

    A fit can miss these, since it charges a rule for choices that the rule would never reach.
    """
    best, visits = decisions.costs.argmin(axis=1), decisions.perfect.visits
    shares = np.bincount(best, visits, decisions.costs.shape[1])
    if np.count_nonzero(shares) < 2:
        return []
    usual, other = np.argsort(-shares.round(12), kind="stable")[:2].tolist()
    found = {}
    for number, field in enumerate(decisions.fields):
        values, weights = field.values[best == other].astype(float), visits[best == other]
        mean = np.average(field.values, weights=visits)
        spread = np.average((field.values - mean) ** 2, weights=visits) ** 0.5
        shift = (np.average(values, weights=weights) - mean) / (spread or 1)
        bounds = np.quantile(values, SHARES, weights=weights, method="inverted_cdf").tolist()
        found[number] = (
            round(shift, 9),
            [b if field.values.dtype.kind == "f" else int(b) for b in bounds],
        )
    telling = sorted(found, key=lambda number: -abs(found[number][0]))[:MAX_FIELDS]
    tests = (
        Condition((Term(1, number),), bool(found[number][0] > 0), found[number][1][at])
        for at in range(len(SHARES))
        for number in telling
    )
    return [Rule((Line(test, other),), usual) for test in tests]


class _Sample:
    """The choices at which something is at stake."""

    def __init__(self, decisions: Decisions, visits: Floats) -> None:
        self.options = range(decisions.costs.shape[1])
        self.sums = list(conditions.sums(decisions.fields))
        stakes = visits * decisions.worst
        at, shares = _sampled(stakes, max(MAX_CELLS // (len(self.sums) or 1), MIN_CHOICES))
        self.costs = decisions.costs[at] * (shares * visits[at] / stakes[at])[:, None]
        fields = [field._replace(values=field.values[at]) for field in decisions.fields]
        self.decisions = replace(
            decisions, fields=fields, costs=self.costs, first=decisions.first[at]
        )
        self.loss = functools.cache(self._loss)

        # A bin is one value of one sum.
        totals = (conditions.total(terms, fields) for terms in self.sums)
        binned = [np.unique(total, return_inverse=True) for total in totals]
        self.bounds = [value for values, _ in binned for value in values.tolist()]
        sizes = np.array([len(values) for values, _ in binned], int)
        self.sum_of = np.repeat(np.arange(len(sizes)), sizes)
        self.ends = sizes.cumsum()[self.sum_of]
        self.begins = self.ends - sizes[self.sum_of]
        self.terms = np.array([len(terms) for terms in self.sums], int)[self.sum_of]
        bins = (
            np.array([places for _, places in binned], int).reshape(len(sizes), len(self.costs)).T
        )
        bins = (bins + sizes.cumsum() - sizes).ravel()
        entries = np.ones(len(bins)), bins, len(sizes) * np.arange(len(self.costs) + 1)
        self.members = sparse.csc_array(entries, (len(self.bounds), len(self.costs)))

    def _loss(self, rule: Rule) -> float:
        return float(_rounded(self.decisions.cost(rule).sum()))

    def penalised_loss(self, rule: Rule) -> tuple[float, int]:
        """The loss, with a charge for each term."""
        terms = sum(len(line.condition.terms) or 1 for line in rule.lines)
        return self.loss(rule) * PER_TERM**terms, terms

    def longer(self, rule: Rule) -> Rule:
        places = range(len(rule.lines) + 1)
        return min((self.with_line(rule, place) for place in places), key=self.penalised_loss)

    def improved(self, rule: Rule) -> Rule:
        for _ in range(MAX_PASSES):
            before = rule
            for place in range(len(rule.lines)):
                rule = min(
                    rule, self.with_line(rule.without(place), place), key=self.penalised_loss
                )
            rule = min(
                rule, *(Rule(rule.lines, other) for other in self.options), key=self.penalised_loss
            )
            if rule == before:
                break
        return rule

    def with_line(self, rule: Rule, place: int) -> Rule:
        """The rule with the best line put in at a place."""
        cost, is_open = self.decisions.cost(rule), np.ones(len(self.costs), bool)
        for line in rule.lines[:place]:
            is_open &= ~self.decisions.applies(line)
        saved = np.where(is_open[:, None] & np.isfinite(self.costs), cost[:, None] - self.costs, 0)
        before = np.vstack([np.zeros(len(self.options)), (self.members @ saved).cumsum(axis=0)])
        above, below = before[self.ends] - before[:-1], before[1:] - before[self.begins]
        losses = _rounded(cost.sum() - np.stack([above, below], axis=1))
        penalised = losses * (PER_TERM**self.terms)[:, None, None]
        bin_, side, option = map(int, np.unravel_index(penalised.argmin(), penalised.shape))
        condition = Condition(self.sums[self.sum_of[bin_]], side == 0, self.bounds[bin_])
        if bin_ == (self.begins[bin_], self.ends[bin_] - 1)[side]:
            condition = Condition()
        lines = (*rule.lines[:place], Line(condition, option), *rule.lines[place:])
        return rule._replace(lines=lines)


def _sampled(stakes: Floats, most: int) -> tuple[np.ndarray, Floats]:
    """At most so many choices, each with the share of all stakes that it stands for."""
    (at,) = stakes.nonzero()
    shares = stakes[at] / (stakes.sum() or 1)
    if len(at) <= most:
        return at, shares
    drawn = shares.cumsum().searchsorted((np.arange(most) + 0.5) / most)
    places, times = np.unique(drawn, return_counts=True)
    return at[places], times / most


def _rounded(losses: Floats | float) -> Floats:
    """Losses rounded, so that the simpler of two equally good lines wins."""
    return np.asarray(np.round(np.asarray(losses) / RESOLUTION) * RESOLUTION + 0.0)
