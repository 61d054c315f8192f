"""The conditions of strategies, such as `score < 15 or score <= opponent`, in whole numbers."""

import ast
import operator
from collections.abc import Callable
from types import MappingProxyType
from typing import Any, NamedTuple

from pipeline.errors import unknown
from pipeline.support.expressions import Expression as Expression
from pipeline.support.expressions import Operation as Operation
from pipeline.support.expressions import Reader
from pipeline.support.expressions import spell as spell
from pipeline.support.expressions import variables as variables

MAX_NUMBER, MAX_RESULT = 10**6, 10**15
MAX_VARIABLE = 1250  # the highest score within the limits


class Situation(NamedTuple):
    """What a player knows when choosing to roll or to pass."""

    score: int
    opponent: int
    turn_total: int
    turn_rolls: int
    seat: int
    win_above: int

    @property
    def banked(self) -> int:
        """The score when the turn began."""
        return self.score - self.turn_total


VARIABLES = (*Situation._fields, "banked")

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne, "minus": operator.neg,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv,
    "min": min, "max": max, "abs": abs,
}  # fmt: skip


def parse(text: str) -> Expression:
    """Read a condition.

    >>> spell(parse("(Score<15)or score<=(opponent)"))
    'score < 15 or score <= opponent'
    """
    reader = _Reader(text)
    return reader.test(reader.tree)


class _Reader(Reader):
    noun, example = "condition", "score < 15"
    allowed = "use whole numbers, comparisons, and, or, not, + - * //, min, max, abs and brackets"
    hints = MappingProxyType(
        {
            r"(?<!/)/(?!/)": "write // to divide and round down; to the nearest, x / 8 is "
            "(x + 4) // 8",
            r"[^a-z0-9_ <>=!+\-*/(),.]": allowed,
        }
    )

    def atom(self, node: ast.expr) -> Expression | None:
        match node:
            case ast.Constant(int(value)):
                if value > MAX_NUMBER:
                    raise self.refusal(f"this is over the limit of {MAX_NUMBER:,}", node)
                return value
            case ast.Name(name):
                if name not in VARIABLES:
                    raise self.refusal(str(unknown("name", name, VARIABLES)), node)
                return name
        return None

    def number(self, node: ast.expr) -> Expression:
        match found := super().number(node):
            case Operation("//", (_, divisor)) if not _bound(divisor):
                raise self.refusal("this divides by zero", node)
        if _bound(found) > MAX_RESULT:
            raise self.refusal(f"this could exceed the limit of {MAX_RESULT:.0e}", node)
        return found


def _bound(number: Expression) -> int:
    """How far from 0 a number can be."""
    if not isinstance(number, Operation):
        return MAX_VARIABLE if isinstance(number, str) else int(number)
    sizes = list(map(_bound, number.operands))
    if number.symbol == "*":
        return sizes[0] * sizes[1]
    return {"//": sizes[0], "+": sum(sizes), "-": sum(sizes)}.get(number.symbol, max(sizes))


def value(expression: Expression, situation: Situation) -> Any:
    """Evaluate an expression in one situation."""
    match expression:
        case Operation("or", (a, b)):
            return value(a, situation) or value(b, situation)
        case Operation("and", (a, b)):
            return value(a, situation) and value(b, situation)
        case Operation("not", (a,)):
            return not value(a, situation)
        case Operation(symbol, operands):
            return FUNCTIONS[symbol](*(value(operand, situation) for operand in operands))
        case str(name):
            return getattr(situation, name)
    return expression
