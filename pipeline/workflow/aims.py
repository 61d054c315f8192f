"""What a search aims for, and how near a variant comes to it."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.comparison import binomial, estimates
from pipeline.errors import InputError, naming, quote, unknown
from pipeline.records import Tally
from pipeline.support import notation
from pipeline.workflow.solver import Solved

EDGE = "edge"
MEAN = "mean_"  # before a statistic's name, as in a summary
_FORMS = "write 'max NAME', 'min NAME' or 'NAME near NUMBER', with the quotes"


class Estimate(NamedTuple):
    """A value and its 95% interval. That is a point if it is exact, and NaN if there is none."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Aim:
    """A chance, a mean or the edge, which should be high, low, or near a number."""

    name: str
    sign: int = 0  # 1 for high, -1 for low
    near: float | None = None

    def merit(self, value: float) -> float:
        """How good a value is: the higher the better."""
        return self.sign * value if self.near is None else -abs(value - self.near)

    def merits(self, estimate: Estimate) -> tuple[float, float]:
        """The least and the greatest merit that an interval leaves open."""
        if math.isnan(estimate.low):
            return -math.inf, math.inf
        least, greatest = sorted(map(self.merit, (estimate.low, estimate.high)))
        is_within = self.near is not None and estimate.low <= self.near <= estimate.high
        return least, 0.0 if is_within else greatest


def read(text: object) -> Aim:
    """The aim that a user has written.

    >>> read("max prize"), read("win near 50%")
    (Aim(name='prize', sign=1, near=None), Aim(name='win', sign=0, near=0.5))
    """
    words = " ".join(text.split()) if isinstance(text, str) else ""
    if found := re.fullmatch(r"(max|min) (.+)", words, re.IGNORECASE):
        return Aim(found[2], 1 if found[1].lower() == "max" else -1)
    if found := re.fullmatch(r"(.+) near (.+)", words, re.IGNORECASE):
        with naming(f"the aim {quote(words)}"):
            number, *others = notation.decimals(found[2])
            if others:
                raise InputError("give one number, such as 0.5 or 50%")
        return Aim(found[1], near=number)
    raise InputError(f"{quote(str(text))} is not an aim; {_FORMS}")


class Term(NamedTuple):
    """An outcome's chance or a statistic's mean, added or subtracted."""

    name: str
    is_chance: bool
    sign: int = 1


@dataclass(frozen=True, eq=False)
class Variant:
    """One point of a sweep, with the terms whose sum the aim is about."""

    solved: Solved
    terms: Sequence[Term]

    def value(self, tally: Tally) -> float:
        """The sum: exact if the variant is solved, and otherwise that of these trials."""
        return sum(term.sign * self._value(term, tally) for term in self.terms)

    def _value(self, term: Term, tally: Tally) -> float:
        exact, laws = self.solved.exact, self.solved.laws
        if term.is_chance:
            at = self.solved.setup.outcomes.index(term.name)
            return exact.hit_and_miss(at)[0] if exact else tally.outcomes[at] / tally.trials
        if exact:
            return laws[term.name].mean if term.name in laws else 0.0
        return _summary(term, tally).mean


def estimated(tallies: Mapping[Variant, Tally]) -> dict[Variant, Estimate]:
    """Each variant's value. Its interval runs between the far ends of its terms' own."""
    played = [(v, term) for v in tallies if v.solved.exact is None for term in v.terms]
    ends = {(v, t): _mean_interval(t, tallies[v]) for v, t in played if not t.is_chance}
    if chances := [(v, term) for v, term in played if term.is_chance]:
        hits = [tallies[v].outcomes[v.solved.setup.outcomes.index(t.name)] for v, t in chances]
        low, high = binomial.interval(hits, [tallies[v].trials for v, _ in chances])
        ends |= zip(chances, zip(low.tolist(), high.tolist(), strict=True), strict=True)
    found = {}
    for v, tally in tallies.items():
        value = v.value(tally)
        if v.solved.exact is None:
            signed = [sorted(term.sign * end for end in ends[v, term]) for term in v.terms]
            found[v] = Estimate(value, *map(sum, zip(*signed, strict=True)))
        else:
            found[v] = Estimate(value, value, value)
    return found


def _mean_interval(term: Term, tally: Tally) -> tuple[float, float]:
    return _summary(term, tally).estimate[1:]


def _summary(term: Term, tally: Tally) -> estimates.Summary:
    return estimates.summary(tally, term.name)


def variants(aim: Aim, sweep: Sequence[Solved], seen: Collection[str] = ()) -> list[Variant]:
    """A sweep as an aim sees it. `seen` are statistics that have come up in play.

    A name that is both an outcome's and a statistic's means the outcome.
    """
    outcomes = [name for one in sweep for name in one.setup.outcomes]
    statistics = [*(name for one in sweep for name in one.setup.statistics), *sorted(seen)]
    terms = {MEAN + name: Term(name, False) for name in statistics}
    terms |= {name: Term(name, False) for name in statistics}
    terms |= {name: Term(name, True) for name in outcomes}
    if aim.name == EDGE and EDGE not in terms:
        return [Variant(one, _edge(one)) for one in sweep]
    if aim.name not in terms:
        edge = [EDGE] * all(map(_has_rivals, sweep))
        raise unknown("outcome or statistic", aim.name, [*outcomes, *statistics, *edge])
    if terms[aim.name].is_chance:
        _check_chance(aim, sweep)
    return [Variant(one, [terms[aim.name]]) for one in sweep]


def may_come_up(aim: Aim, sweep: Sequence[Solved]) -> bool:
    """Whether only play can tell what the aim names: an unexplored game lists no statistics."""
    is_unlisted = any(one.exact is None and not one.setup.statistics for one in sweep)
    is_outcome = any(aim.name in one.setup.outcomes for one in sweep)
    return is_unlisted and not is_outcome


def _check_chance(aim: Aim, sweep: Sequence[Solved]) -> None:
    for one in sweep:
        if aim.name not in one.setup.outcomes:
            label = one.experiment.label
            raise InputError(f"{label} has no outcome {aim.name}; leave it out of the sweep")
    if aim.near is not None and not 0 <= aim.near <= 1:
        raise InputError(
            f"the chance of {aim.name} cannot be near {aim.near:g}; "
            "use a number from 0 to 1, or a percentage such as 50%"
        )


def _has_rivals(one: Solved) -> bool:
    return len(one.setup.goals) == len(set(one.setup.goals)) == 2


def _edge(one: Solved) -> list[Term]:
    """The worth of the first seat's goal less that of the second's."""
    if not _has_rivals(one):
        raise InputError(
            f"{one.experiment.label} has no {EDGE}, which needs two seats with different goals; "
            "aim for an outcome or a statistic"
        )
    terms = []
    for goal, sign in zip(one.setup.goals, (1, -1), strict=True):
        direction, _, name = goal.partition(" ")
        if goal in one.setup.outcomes:
            terms.append(Term(goal, True, sign))
        else:
            terms.append(Term(name, False, sign if direction == "max" else -sign))
    return list(dict.fromkeys(terms))  # a statistic that both fight over counts once
