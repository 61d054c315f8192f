"""The exact answer to a question, from the chances of the results that it is about.

Each row of the answer needs the joint distribution of the condition's names and its own. Where
that cannot be had, or leaves too much unlisted, the row has no exact value.
"""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from pipeline.description import NO_OUTCOME
from pipeline.questions import counting
from pipeline.questions.evaluation import Indices, Rows
from pipeline.questions.question import OUTCOME, Question
from pipeline.records import Chances, Distribution, Exact, Histogram, Joint, Joints, is_short
from pipeline.support import reals
from pipeline.support.expressions import Expression, variables
from pipeline.support.notation import word
from pipeline.support.reals import Values

# An unbounded counter is listed until these chances are left, one after the other, so that a rare
# condition gets as many digits as a common one. Whatever is rarer than the last counts as 0.
DEPTHS = 1e-24, 1e-70, 1e-220
WANTED, TOLERATED = 1e-18, 1e-7  # the unlisted chance, as a share of the chance that is asked for
POOLED = 1e-12  # so much of an unbounded distribution is its tail


class Answer(NamedTuple):
    """What is known exactly of a question."""

    exact: Exact | None = None  # with the game's statistics, and then the measures
    chance: float = math.nan  # of the condition
    pairs: Histogram | None = None  # the chance of each


class _Met(NamedTuple):
    """The results that meet the condition."""

    rows: Rows
    chances: Chances  # given the condition
    chance: float  # of the condition
    joint: Joint
    places: Indices  # of the rows in `joint`

    def fraction_of(self, values: Sequence[Fraction | None]) -> Fraction | None:
        """The mean of a value of each row, if it is known as a short fraction."""
        if not self.joint.fractions:
            return None
        weights = [self.joint.fractions[at] for at in self.places.tolist()]
        terms = [w * v for w, v in zip(weights, values, strict=True) if v is not None]
        return _if_short(sum(terms) / Fraction(sum(weights))) if len(terms) == len(values) else None


@dataclass(frozen=True, eq=False)
class Solution:
    """A solved variant, of which questions can be asked."""

    outcomes: Sequence[str]
    laws: Mapping[str, Distribution]
    exact: Exact
    joints: Joints | None  # without them, only one thing at a time is known
    listed_to: int = 0

    def answer(self, question: Question) -> Answer:
        """The answer. Its `exact` is None if not even the outcomes are known."""
        found = self._answer(question)
        if not found.exact or not any(law.as_played for law in self.laws.values()):
            return found
        cut_off = {name: law.as_played or law for name, law in self.laws.items()}
        if not (played := replace(self, laws=cut_off)._answer(question).exact):
            return found._replace(exact=None)
        both = zip(found.exact.distributions, played.distributions, strict=True)
        laws = [replace(law, as_played=other) if other.is_known else other for law, other in both]
        return found._replace(exact=replace(found.exact, distributions=laws))

    def _answer(self, question: Question) -> Answer:
        met = self._met(question, [])
        if met is None or not met.chance:
            return Answer(chance=met.chance if met else math.nan)
        exact, laws = self.exact, list(self.laws.values())
        if question.given is not None:
            if not (by_outcome := self._met(question, [], with_outcome=True)):
                return Answer(chance=met.chance)
            exact = self._outcomes(by_outcome)
            laws = [self._own_law(question, name, met) for name in self.laws]
        laws += [self._law(question, expression) for _, expression in question.measures]
        return Answer(replace(exact, distributions=laws), met.chance, self._pairs(question))

    def _outcomes(self, met: _Met) -> Exact:
        numbers = range(len(self.outcomes) + 1)
        chances = np.bincount(met.rows.outcomes, met.chances, len(numbers))
        endings = met.rows.outcomes.tolist() if met.joint.fractions else []
        fractions = [met.fraction_of([Fraction(e == n) for e in endings]) for n in numbers[:-1]]
        known = [fraction for fraction in fractions if fraction is not None]
        return Exact(chances.tolist(), [], known if len(known) == len(fractions) else ())

    def _own_law(self, question: Question, name: str, condition: _Met) -> Distribution:
        """A statistic of the game. It is not found by its word, which an outcome may share."""
        if not (met := self._met(question, [], statistics=[name])):
            return Distribution.unknown()
        law = self._distribution(met, met.rows.statistics[name])
        if self.joints and condition.joint.fractions and not met.joint.fractions:
            mean = _if_short(self.joints.mean_at(name, condition.places))
            return law if mean is None else replace(law, mean=float(mean), mean_fraction=mean)
        return law

    def _law(self, question: Question, expression: Expression) -> Distribution:
        met = self._met(question, [expression], rare=expression)
        if not met:
            return Distribution.unknown()
        return self._distribution(met, met.rows.values(expression))

    def _distribution(self, met: _Met, values: Values) -> Distribution:
        different, which = np.unique(reals.array(values), return_inverse=True)
        chances = np.bincount(which, met.chances).astype(float)
        chances /= chances.sum()
        mean = math.fsum(chances * different)
        if abs(mean) < reals.FLOAT_ERROR * float(chances @ np.abs(different)):
            mean = 0.0
        law = Distribution(chances, mean, values=different)
        if met.joint.fractions:
            fraction = met.fraction_of(list(map(reals.fraction, values.tolist())))
            best = mean if fraction is None else float(fraction)
            return replace(law, mean=best, mean_fraction=fraction)
        is_far = (chances[::-1].cumsum()[::-1] < POOLED) & (different > self.listed_to)
        if met.joint.unlisted and law.is_whole and is_far.sum() > 1:
            return replace(law.pooled_from(different[is_far][0]), known_sd=law.sd)
        return law

    def _pairs(self, question: Question) -> Histogram | None:
        if not question.pair:
            return None
        expressions = [question.meaning(name) for name in question.pair if name != OUTCOME]
        if not (met := self._met(question, expressions, OUTCOME in question.pair)):
            return None
        return counting.weighed_pairs(met.rows, question, met.chances)

    def _met(
        self,
        question: Question,
        expressions: Iterable[Expression],
        with_outcome: bool = False,
        statistics: Sequence[str] = (),
        rare: Expression | None = None,
    ) -> _Met | None:
        """The results that meet the condition, with all that these expressions read.

        They are listed far enough for the chance of the condition, and that `rare` is not 0.
        """
        names = set[str]().union(*map(variables, [question.given, *expressions]))
        outcomes = names & set(map(word, [*self.outcomes, NO_OUTCOME]))
        read = frozenset([*statistics, *(n for n in self.laws if word(n) in names - outcomes)])
        for depth in DEPTHS:
            if not (listed := self._joint(read, with_outcome or bool(outcomes), depth)):
                return None
            joint = listed
            every = Rows(self.outcomes, joint.outcomes, joint.statistics)
            places = every.meeting(question)
            rows, chances = every.at(places), joint.chances[places]
            asked = float(chances.sum() if rare is None else chances @ (rows.values(rare) != 0))
            if joint.unlisted <= WANTED * asked or joint.unlisted > depth:
                break
        if joint.unlisted > (TOLERATED * asked or DEPTHS[-1]):
            return None
        chance = min(math.fsum(chances), 1.0)
        return _Met(rows, chances / (chance or 1), chance, joint, places)

    def _joint(self, statistics: frozenset[str], with_outcome: bool, depth: float) -> Joint | None:
        if self.joints:
            counters = statistics.intersection(self.joints.counters)
            if len(counters) > 1:
                return None
            return self._listing(*counters, depth, self.listed_to) if counters else self._endings
        if not statistics:
            chances = np.array(self.exact.chances, float)
            (possible,) = chances.nonzero()
            return Joint(possible, {}, chances[possible])
        if len(statistics) > 1 or (with_outcome and self.outcomes):
            return None
        (name,) = statistics
        law = self.laws[name]
        (possible,) = law.chances.nonzero()
        values, unlisted = law.listed[possible], law.tail + law.head
        return Joint(np.zeros(len(values), int), {name: values}, law.chances[possible], unlisted)

    @functools.cached_property
    def _endings(self) -> Joint:
        assert self.joints
        return self.joints.endings()

    @functools.cached_property
    def _listing(self) -> "functools._lru_cache_wrapper[Joint | None]":
        assert self.joints
        return functools.cache(self.joints.with_counter)


def _if_short(fraction: Fraction | None) -> Fraction | None:
    return fraction if fraction is not None and is_short(fraction) else None
