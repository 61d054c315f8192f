"""Works out an expression for many results at once.

It is worked out once for each different result, in whole numbers and fractions. So nothing
overflows, three thirds are 1, and a trial and a solution agree on every comparison.
"""

import functools
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.description import NO_OUTCOME
from pipeline.errors import InputError
from pipeline.questions.question import MAX_NUMBER, Question
from pipeline.support import reals
from pipeline.support.expressions import Expression, Operation, spell, variables
from pipeline.support.notation import word
from pipeline.support.reals import Values

Mask = NDArray[np.bool_]
Indices = NDArray[Any]

NARROW = 2**18  # whole numbers in a narrower range are told apart without sorting them

_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_DIVISIONS: dict[str, Any] = {
    "/": np.frompyfunc(Fraction, 2, 1), "//": operator.floordiv, "%": operator.mod,
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "minus": operator.neg, "abs": abs,
    "min": lambda *parts: functools.reduce(np.minimum, parts),
    "max": lambda *parts: functools.reduce(np.maximum, parts),
}  # fmt: skip


@dataclass(frozen=True)
class Rows:
    """Some results of a game: those of trials, or those that a solution lists."""

    outcome_names: Sequence[str]
    outcomes: Indices  # one past the last name stands for none of them
    statistics: Mapping[str, Values]

    def __len__(self) -> int:
        return len(self.outcomes)

    def column(self, name: str) -> Values:
        """The values of a `word`. An outcome is 1 or 0, and what never comes up is 0."""
        outcomes = list(map(word, [*self.outcome_names, NO_OUTCOME]))
        if name in outcomes:
            return np.equal(self.outcomes, outcomes.index(name)).view(np.uint8)
        found = (values for own, values in self.statistics.items() if word(own) == name)
        return next(found, np.zeros(len(self), np.uint8))

    def values(self, expression: Expression) -> Values:
        """An expression's value in each row, as that of a statistic."""
        if isinstance(expression, str):
            return self.column(expression)
        columns = {name: self.column(name) for name in sorted(variables(expression))}
        examples, kinds = distinct(columns.values(), len(self))
        exact = {name: exactly(column[examples]) for name, column in columns.items()}
        found = _value(expression, exact, len(examples)).tolist()
        if max(map(abs, found), default=0) > MAX_NUMBER:
            raise InputError(
                f"{spell(expression)} can be over the limit of {MAX_NUMBER:.0e}; scale it down"
            )
        return reals.array(n if type(n) is int else reals.rounded(n) for n in found)[kinds]

    def meeting(self, question: Question) -> Indices:
        """The numbers of the rows that meet a question's condition."""
        if question.given is None:
            return np.arange(len(self))
        return np.flatnonzero(self.values(question.given) != 0)

    def at(self, places: Indices) -> "Rows":
        """Only some rows, whose numbers ascend."""
        if len(places) == len(self):
            return self
        statistics = {name: values.take(places) for name, values in self.statistics.items()}
        return Rows(self.outcome_names, self.outcomes.take(places), statistics)

    def answering(self, question: Question) -> tuple[Indices, "Rows"]:
        """The numbers of the rows that meet the condition, and those rows with the measures."""
        places = self.meeting(question)
        rows = self.at(places)
        measures = {name: rows.values(expression) for name, expression in question.measures}
        return places, Rows(rows.outcome_names, rows.outcomes, {**rows.statistics, **measures})


def distinct(columns: Iterable[Values], size: int) -> tuple[Indices, Indices]:
    """One row for each different combination of values, and which of those each row is like.

    >>> distinct([np.array([7, 5, 7]), np.array([0.5, 0.5, 0.5])], 3)
    (array([1, 2]), array([1, 0, 1]))
    """
    kinds, count = np.zeros(size, np.int64), min(size, 1)
    for column in columns if size else ():
        codes, width = _codes(column)
        kinds, count = codes if count == 1 else kinds * width + codes, count * width
        if count > NARROW:
            kinds, count = _codes(kinds)
    example = np.full(count, -1)
    example[kinds] = np.arange(size)
    occurs = example >= 0
    return example[occurs], kinds if occurs.all() else (occurs.cumsum() - 1).take(kinds)


def _codes(values: Values) -> tuple[Indices, int]:
    """A small number for each value, in their order; and a bound on those numbers."""
    if reals.are_whole(values):
        low, high = int(values.min()), int(values.max())
        if high - low < NARROW:
            return values.astype(np.int64) - low, high - low + 1
    different, codes = np.unique(values, return_inverse=True)
    return codes, len(different)


def exactly(values: Values) -> NDArray[Any]:
    """Some values as Python's whole numbers and fractions."""
    if reals.are_whole(values):
        return values.astype(np.int64).astype(object)
    return np.array(list(map(_exactly, values.tolist())), object)


@functools.lru_cache(maxsize=2**14)
def _exactly(value: float) -> Fraction:
    return reals.fraction(value) or Fraction(Decimal(repr(value)))


def _value(expression: Expression, columns: Mapping[str, Any], size: int) -> NDArray[Any]:
    """The value in each of `size` rows. `and` and `or` look no further than they must."""
    match expression:
        case str(name):
            return np.asarray(columns[name])
        case Operation("not", (operand,)):
            return _numbers(_value(operand, columns, size) == 0)
        case Operation("and" | "or" as symbol, (first, second)):
            holds = _value(first, columns, size) != 0
            is_open = holds.copy() if symbol == "and" else ~holds
            rest = {name: column[is_open] for name, column in columns.items()}
            holds[is_open] = _value(second, rest, int(is_open.sum())) != 0
            return _numbers(holds)
        case Operation(symbol, operands):
            parts = [_value(operand, columns, size) for operand in operands]
            if symbol in _COMPARISONS:
                return _numbers(_COMPARISONS[symbol](*parts))
            if symbol in _DIVISIONS and (parts[1] == 0).any():
                divisor = spell(operands[1])
                raise InputError(
                    f"{spell(expression)} divides by zero where {divisor} is 0; leave those "
                    f"trials out, as in given='{divisor} != 0'"
                )
            return np.asarray((_ARITHMETIC | _DIVISIONS)[symbol](*parts))
    return np.full(size, expression if type(expression) is int else Fraction(expression), object)


def _numbers(truths: Mask) -> NDArray[Any]:
    return truths.astype(np.int64).astype(object)
