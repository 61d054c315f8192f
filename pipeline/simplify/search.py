"""Finds a short rule that loses little, whether or not its rival plays well.

Let c be the regret of the rule's option at a choice, if play is perfect from there on, and v the
mean visits to that choice when the rule is played. Against a perfect rival,

    worth of perfect play − worth of the rule = Σ v c

A perfect rival leaves most positions unvisited, and a random one brings about every position that
any rival can. So the loss to minimise is Σ v c, with v averaged over those two rivals.

A rule is fitted to the visits of perfect play, solved exactly, and fitted again with its own
visits mixed in, which shows it the places that its mistakes lead to. Then each bound is moved for
as long as the loss falls. That is done for one condition, then for two, and so on. The result is
a good rule, and is not proved to be the best.
"""

import math
from collections.abc import Iterator

import numpy as np

from pipeline.simplify import conditions, fitting
from pipeline.simplify.decisions import Decisions, Performance, Rule
from pipeline.support import progress

# The rules that are solved for each length are limited by the game's size, and not by a clock.
WORK, LEAST_TRIES, MOST_TRIES = 1_500_000, 3, 12
ROUNDS = 3


def best_rule(decisions: Decisions, most: int) -> tuple[Rule, Performance] | None:
    """A rule with at most so many conditions, and how it does; None if none ends the game."""
    with progress.task() as report:
        search = _Search(decisions, report)
        for lines in range(most + 1):
            search.extend(lines)
            if search.is_lossless or (search.best and len(search.best.lines) < lines - 1):
                break
    return (decisions.tidied(search.best), search.performance) if search.best else None


class _Search:
    """The rules that have been solved, and the best of them."""

    def __init__(self, decisions: Decisions, report: progress.Report) -> None:
        self.decisions, self.report = decisions, report
        self.tries = min(max(WORK // decisions.work, LEAST_TRIES), MOST_TRIES)
        self.played: set[Rule] = set()
        self.best: Rule | None = None
        self.performance, self.loss = decisions.perfect, math.inf  # of the best rule
        at_stake = float(decisions.perfect.visits @ decisions.worst)
        self.noise = 1e-12 * max(abs(decisions.perfect.worth), at_stake)

    @property
    def is_lossless(self) -> bool:
        return self.loss <= self.noise

    def extend(self, lines: int) -> None:
        """Look among the rules of up to so many lines."""
        for rule in fitting.thresholds(self.decisions)[: self.tries] if lines == 1 else ():
            self.play(rule)
        limit = len(self.played) + self.tries
        visits = (self.decisions.perfect.visits + 3 * self.performance.visits) / 4
        for _ in range(ROUNDS):
            if played := self.play(fitting.fit(self.decisions, visits, lines, self.best)):
                visits = (visits + played.visits) / 2
            if not (played and lines) or self.is_lossless or len(self.played) >= limit:
                break
        for option in range(self.decisions.costs.shape[1]) if not (self.best or lines) else ():
            self.play(Rule((), option))
        while self.best and len(self.played) < limit and not self.is_lossless:
            untried = (rule for rule in self.neighbours(self.best) if rule not in self.played)
            if (moved := next(untried, None)) is None:
                break
            self.play(moved)

    def play(self, rule: Rule) -> Performance | None:
        """How a rule does, if it is new and ends the game. The best rule so far is kept."""
        if rule in self.played:
            return None
        self.played.add(rule)
        self.report("Looking for a simple rule", None)
        if performance := self.decisions.play(rule, self.decisions.taken(rule)):
            loss = float(performance.visits @ self.decisions.cost(rule))
            is_shorter = self.best and len(rule.lines) < len(self.best.lines)
            if loss < self.loss + (self.noise if is_shorter else -self.noise):
                self.best, self.performance, self.loss = rule, performance, loss
        return performance

    def neighbours(self, rule: Rule) -> Iterator[Rule]:
        """The rule with one bound at the next value either way, and then without one line."""
        for place, line in enumerate(rule.lines):
            terms, at_least, bound = line.condition
            values = np.unique(conditions.total(terms, self.decisions.fields))
            values = values[1:] if at_least else values[:-1]  # the last would always hold
            for other in (*values[values < bound][-1:], *values[values > bound][:1]):
                moved = line._replace(condition=line.condition._replace(bound=other.item()))
                yield rule._replace(lines=(*rule.lines[:place], moved, *rule.lines[place + 1 :]))
        for place in range(len(rule.lines)):
            yield rule.without(place)
