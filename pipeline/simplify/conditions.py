"""The conditions that a rule may test: bounds on fields, and on their sums and differences."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# With more fields than these, there would be too many sums of three, and of two.
MAX_IN_THREES, MAX_IN_TWOS = 7, 24


class Field(NamedTuple):
    """Something that a player can see, with its value at each choice."""

    name: str  # for a person
    code: str  # as a strategy would read it
    values: NDArray[Any]  # numbers; or true and false, which are not added up

    @property
    def is_flag(self) -> bool:
        """Whether it is true or false."""
        return self.values.dtype == np.bool_


class Term(NamedTuple):
    """A field that is added or subtracted."""

    sign: int
    field: int  # its place among the fields


Sum = tuple[Term, ...]


class Condition(NamedTuple):
    """A sum is at least a bound, or at most. With no terms it always holds."""

    terms: Sum = ()
    at_least: bool = True
    bound: float = 0

    def holds(self, fields: Sequence[Field]) -> Any:
        """Whether the condition holds, at each choice."""
        values = total(self.terms, fields)
        return values >= self.bound if self.at_least else values <= self.bound

    def opposite(self, fields: Sequence[Field]) -> "Condition | None":
        """The condition that holds wherever this one does not, if it bounds a number."""
        if not self.terms or fields[self.terms[0].field].is_flag:
            return None
        others = total(self.terms, fields)[~self.holds(fields)]
        if not len(others):
            return None
        bound = others.max() if self.at_least else others.min()
        return Condition(self.terms, not self.at_least, bound.item())

    def spelled(self, fields: Sequence[Field], as_code: bool = False) -> str:
        """The condition in Python, with fields by name or as code. Empty if it always holds."""
        text = " ".join(
            f"{'+' if sign > 0 else '-'} {fields[number].code if as_code else fields[number].name}"
            for sign, number in self.terms
        ).removeprefix("+ ")
        if not text or not fields[self.terms[0].field].is_flag:
            return text and f"{text} {'>=' if self.at_least else '<='} {self.bound}"
        if self.at_least:
            return text
        return f"not ({text})" if " " in text else f"not {text}"


def total(terms: Sum, fields: Sequence[Field]) -> Any:
    """A sum's value at each choice."""
    return sum((fields[number].values * np.int64(sign) for sign, number in terms), 0)


def sums(fields: Sequence[Field]) -> Iterator[Sum]:
    """The sums that a condition may bound, shortest first. A sum's negative is left out."""
    yield from ((Term(1, number),) for number in range(len(fields)))
    numbers = [number for number, field in enumerate(fields) if not field.is_flag]
    for a, b in itertools.combinations(numbers[:MAX_IN_TWOS], 2):
        yield from ((Term(1, a), Term(sign, b)) for sign in (1, -1))
    for a, b, c in itertools.combinations(numbers[:MAX_IN_THREES], 3):
        yield Term(1, a), Term(1, b), Term(1, c)
        for x, y, less in ((a, b, c), (a, c, b), (b, c, a)):
            yield Term(1, x), Term(1, y), Term(-1, less)
