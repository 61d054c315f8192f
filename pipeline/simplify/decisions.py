"""The choices of one solved seat, and a rule that makes them."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.simplify.conditions import Condition, Field

Floats = NDArray[np.float64]


class Line(NamedTuple):
    """Takes an option if it is offered and a condition holds."""

    condition: Condition
    option: int


class Rule(NamedTuple):
    """The first line that applies decides. If none does, `otherwise`; or else the first option."""

    lines: tuple[Line, ...]
    otherwise: int


class Play(NamedTuple):
    """How a game goes."""

    worth: float  # what the seat plays for
    visits: Floats  # how often a game comes to each choice, on average


@dataclass(frozen=True, eq=False)
class Decisions:
    """A choice is a row of the arrays, and an option a column."""

    fields: Sequence[Field]
    costs: Floats  # what an option gives up against the best; infinite where it is not offered
    first: NDArray[Any]  # the option that is offered first
    perfect: Play
    # Takes a rule, and the option that it takes at each choice. Gives None if games would not end.
    play: Callable[[Rule, NDArray[Any]], Play | None]
    work: int  # of one `play`, in moves of a chain

    @functools.cached_property
    def offered(self) -> NDArray[np.bool_]:
        """For each option, whether each choice has it."""
        return np.isfinite(self.costs.T.copy())

    @functools.cached_property
    def worst(self) -> Floats:
        """What the worst option gives up, at each choice."""
        return np.asarray(np.where(np.isfinite(self.costs), self.costs, 0).max(axis=1))

    def taken(self, rule: Rule) -> NDArray[Any]:
        """The option that a rule takes at each choice."""
        taken = self.first
        for line in (Line(Condition(), rule.otherwise), *reversed(rule.lines)):
            taken = np.where(self.applies(line), line.option, taken)
        return np.asarray(taken)

    def is_always_offered(self, option: int) -> bool:
        """Whether every choice has it."""
        return bool(self.offered[option].all())

    def applies(self, line: Line) -> Any:
        """Where a line would decide."""
        return line.condition.holds(self.fields) & self.offered[line.option]
