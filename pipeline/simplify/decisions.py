"""The choices of one solved seat, a rule that makes them, and its row of the table `rule`."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.simplify.conditions import Condition, Field

Floats = NDArray[np.float64]
Row = dict[str, Any]

MAX_DECISIONS = 10  # that are listed in place of a rule
ROUNDING = 1e-9  # a cost below this share of the highest one is a rounding error


class Line(NamedTuple):
    """Takes an option if it is offered and a condition holds."""

    condition: Condition
    option: int


class Rule(NamedTuple):
    """The first line that applies decides. If none does, `otherwise`; or else the first option."""

    lines: tuple[Line, ...]
    otherwise: int

    def without(self, place: int) -> "Rule":
        """The rule without one of its lines."""
        return self._replace(lines=self.lines[:place] + self.lines[place + 1 :])


class Performance(NamedTuple):
    """How a strategy does against the rival that it expects, and against a random one."""

    worth: float  # the value of what the seat plays for, against the expected rival
    worth_vs_random: float | None  # None if there is no such rival
    visits: Floats  # the mean visits to each choice in a game, averaged over the rivals

    @classmethod
    def of(cls, games: Sequence[tuple[float, Floats]]) -> "Performance":
        """Combine the worth and the visits against each rival, the expected one first."""
        worths, visits = zip(*games, strict=True)
        return cls(worths[0], worths[1] if worths[1:] else None, np.mean(visits, axis=0))


@dataclass(frozen=True, eq=False)
class Decisions:
    """The choices of one solved seat. Arrays have a row for each, and a column for each option."""

    fields: Sequence[Field]
    costs: Floats  # each option's regret against the best; infinite where it is not offered
    first: NDArray[Any]  # the option that is offered first
    perfect: Performance
    play: Callable[[Rule, NDArray[Any]], Performance | None]  # None if a game would not end
    work: int  # the cost of one `play`, in moves of a Markov chain

    @functools.cached_property
    def offered(self) -> NDArray[np.bool_]:
        """For each option, whether each choice has it."""
        return np.isfinite(self.costs.T.copy())

    @functools.cached_property
    def worst(self) -> Floats:
        """The regret of the worst option at each choice."""
        return np.asarray(np.where(np.isfinite(self.costs), self.costs, 0).max(axis=1))

    def applies(self, line: Line) -> Any:
        """The choices at which a line decides, unless an earlier one does."""
        return line.condition.holds(self.fields) & self.offered[line.option]

    def taken(self, rule: Rule) -> NDArray[Any]:
        """The option that a rule takes at each choice."""
        taken = self.first
        for line in (Line(Condition(), rule.otherwise), *reversed(rule.lines)):
            taken = np.where(self.applies(line), line.option, taken)
        return np.asarray(taken)

    def as_written(self, rule: Rule) -> tuple[Sequence[Line], int | None]:
        """A rule's lines and its final option, which is None if that is the first one offered."""
        lines = list(dict.fromkeys([*rule.lines, Line(Condition(), rule.otherwise)]))
        if np.any([self.applies(line) for line in lines], axis=0).all():
            return rule.lines, rule.otherwise
        return lines, None

    def cost(self, rule: Rule) -> Floats:
        """The regret of a rule at each choice."""
        return np.asarray(self.costs[np.arange(len(self.costs)), self.taken(rule)])

    def tidied(self, rule: Rule) -> Rule:
        """A rule that makes the same choices, in a standard form with no needless line."""
        taken = self.taken(rule)
        for variant in self._rewritings(rule):
            if np.array_equal(self.taken(variant), taken):
                return self.tidied(variant)
        return rule

    def _rewritings(self, rule: Rule) -> Iterator[Rule]:
        """Rules that are shorter, or else end in an earlier or a more widely offered option."""
        yield from map(rule.without, range(len(rule.lines)))
        ranked = np.argsort(~self.offered.all(axis=1), kind="stable").tolist()
        preferred = ranked[: ranked.index(rule.otherwise)]
        yield from (Rule(rule.lines, option) for option in preferred)
        for condition, option in rule.lines[-1:]:
            yield Rule(rule.lines[:-1], option)
            if option in preferred and (opposite := condition.opposite(self.fields)):
                yield Rule((*rule.lines[:-1], Line(opposite, rule.otherwise)), option)

    def fields_of(self, rule: Rule) -> list[Field]:
        """The fields that a rule reads."""
        numbers = (term.field for line in rule.lines for term in line.condition.terms)
        return [self.fields[number] for number in dict.fromkeys(numbers)]

    def row(self, rule: Rule, performance: Performance, options: Sequence[str]) -> Row:
        """The row of a rule whose options have these names."""
        noise = ROUNDING * max(self.worst.max(), abs(self.perfect.worth))
        return {
            "rule": self._in_words(rule, options),
            "conditions": len(rule.lines),
            "rule_worth": performance.worth,
            "perfect_worth": self.perfect.worth,
            "rule_worth_vs_random": performance.worth_vs_random,
            "positions": len(self.costs),
            "mistakes": int(np.count_nonzero(self.cost(rule) > noise)),
        }

    def _in_words(self, rule: Rule, options: Sequence[str]) -> str:
        names = [
            name if offered.all() else f"{name} (where offered)"
            for name, offered in zip(options, self.offered, strict=True)
        ]
        parts, (lines, last) = [], self.as_written(rule)
        for option, group in itertools.groupby(lines, lambda line: line.option):
            tests = sorted(line.condition.spelled(self.fields) for line in group)
            name = names[option]
            parts.append(f"{name} if {' or '.join(tests)}" if all(tests) else name)
        parts.append("the first option" if last is None else options[last])
        return "; otherwise ".join(parts) if parts[1:] else f"always {parts[0]}"
