"""The language in which users write strategies: `score < 15 or score <= opponent`.

Python's parser reads the text, and only a short list of forms is copied out of its tree into one of
our own. Nothing is ever executed.
"""

import ast
import operator
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from pipeline.errors import InputError, pointing, unknown

MAX_LENGTH, MAX_PARTS = 2000, 200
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


@dataclass(frozen=True)
class Operation:
    """An operator or a function, with its operands."""

    symbol: str
    operands: tuple["Expression", ...]


Expression = int | str | Operation  # a number, a variable, or an operation

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne, "minus": operator.neg,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv,
    "min": min, "max": max, "abs": abs,
}  # fmt: skip
_SYMBOLS: dict[type, str] = {
    ast.Or: "or", ast.And: "and", ast.Not: "not",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.USub: "minus",
}  # fmt: skip
_PRECEDENCE = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "//": 6, "minus": 7}
_COMPARISON = 4
_CALLED = ("min", "max", "abs")
_ALLOWED = "use whole numbers, comparisons, and, or, not, + - * //, min, max, abs and brackets"
_HINTS = {
    r"(?<![<>=!])=(?!=)": "write ==, <= or >= to compare",
    r"(?<!/)/(?!/)": "write // to divide and round down; to the nearest, x / 8 is (x + 4) // 8",
    r"[^a-z0-9_ <>=!+\-*/(),.]": _ALLOWED,
}


def parse(text: str) -> Expression:
    """Read a condition.

    >>> spell(parse("(Score<15)or score<=(opponent)"))
    'score < 15 or score <= opponent'
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"the condition is over the limit of {MAX_LENGTH:,} characters")
    text = re.sub(r"\b0+(?=\d)", "", " ".join(text.lower().split()))
    for pattern, hint in _HINTS.items():
        if found := re.search(pattern, text):
            raise pointing(f"{found[0]!r} is not allowed; {hint}", text, *found.span())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval").body
    except SyntaxError as error:
        at = (error.offset or len(text) + 1) - 1
        raise pointing(f"cannot read the condition here; {_ALLOWED}", text, at) from None
    except (RecursionError, MemoryError):
        tree = None
    if tree is None or sum(map(_parts, ast.walk(tree))) > MAX_PARTS:
        raise InputError(f"the condition is over the limit of {MAX_PARTS} parts; shorten it")
    return _test(tree, text)


def _parts(node: ast.AST) -> int:
    if isinstance(node, ast.Compare):  # as many as it has once `a < b < c` is written out
        inner = sum(_parts(part) for middle in node.comparators[:-1] for part in ast.walk(middle))
        return 2 * len(node.ops) - 1 + inner
    return len(node.values) - 1 if isinstance(node, ast.BoolOp) else isinstance(node, ast.expr)


def _test(node: ast.expr, text: str) -> Expression:
    """Copy a part that must be true or false."""
    match node:
        case ast.BoolOp(op, values):
            return _joined(_SYMBOLS[type(op)], [_test(value, text) for value in values])
        case ast.UnaryOp(ast.Not(), operand):
            return Operation("not", (_test(operand, text),))
        case ast.Compare(left, ops, others) if all(type(op) in _SYMBOLS for op in ops):
            numbers = [_number(part, text)[0] for part in (left, *others)]
            pairs = zip(ops, numbers, numbers[1:], strict=False)
            return _joined("and", [Operation(_SYMBOLS[type(op)], (a, b)) for op, a, b in pairs])
    _number(node, text)
    raise _refusal("this is a number; compare it with something, as in score < 15", node, text)


def _number(node: ast.expr, text: str) -> tuple[Expression, int]:
    """Copy a part that must be a number, and bound its size."""
    match node:
        case ast.Constant(int(value)):
            if value > MAX_NUMBER:
                raise _refusal(f"this is over the limit of {MAX_NUMBER:,}", node, text)
            return value, value
        case ast.Name(name):
            if name not in VARIABLES:
                raise _refusal(str(unknown("name", name, VARIABLES)), node, text)
            return name, MAX_VARIABLE
        case ast.UnaryOp(ast.USub(), operand):
            inner, size = _number(operand, text)
            return Operation("minus", (inner,)), size
        case ast.BinOp(left, op, right) if symbol := _SYMBOLS.get(type(op)):
            (a, size_a), (b, size_b) = _number(left, text), _number(right, text)
            size = {"*": size_a * size_b, "//": size_a}.get(symbol, size_a + size_b)
            if symbol == "//" and size_b == 0:
                raise _refusal("this divides by zero", node, text)
            if size > MAX_RESULT:
                raise _refusal(f"this could exceed the limit of {MAX_RESULT:.0e}", node, text)
            return Operation(symbol, (a, b)), size
        case ast.Call(ast.Name(name), arguments, []) if name in _CALLED:
            if (len(arguments) == 1) != (name == "abs") or not arguments:
                wanted = "one number" if name == "abs" else "two numbers or more"
                raise _refusal(f"{name} takes {wanted}", node, text)
            operands, sizes = zip(*(_number(part, text) for part in arguments), strict=True)
            return Operation(name, operands), max(sizes)
        case ast.Call():
            raise _refusal("a condition cannot call this, only min, max and abs", node, text)
    raise _refusal(f"this is not allowed here; {_ALLOWED}", node, text)


def _refusal(message: str, node: ast.expr, text: str) -> InputError:
    return pointing(message, text, node.col_offset, node.end_col_offset or 0)


def _joined(symbol: str, tests: list[Expression]) -> Expression:
    whole = tests[0]
    for test in tests[1:]:
        whole = Operation(symbol, (whole, test))
    return whole


def spell(expression: Expression, outer_level: int = 0) -> str:
    """The canonical spelling. It goes into labels and must never change, unlike `ast.unparse`."""
    if not isinstance(expression, Operation):
        return str(expression)
    symbol, level = expression.symbol, _PRECEDENCE.get(expression.symbol, _COMPARISON)
    if symbol in _CALLED:
        return f"{symbol}({', '.join(map(spell, expression.operands))})"
    first, *second = expression.operands
    if second:
        text = f"{spell(first, level)} {symbol} {spell(second[0], level + 1)}"
    else:
        text = ("-" if symbol == "minus" else "not ") + spell(first, level)
    return f"({text})" if level < outer_level else text


def variables(expression: Expression) -> set[str]:
    """The variables that an expression reads."""
    if isinstance(expression, Operation):
        return set().union(*map(variables, expression.operands))
    return {expression} if isinstance(expression, str) else set()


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
