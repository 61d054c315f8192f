"""The language of strategies and questions: `score < 15 or score <= opponent`.

Python's parser reads the text, and only a short list of forms is copied out of its tree into one of
our own. Nothing is ever executed.
"""

import abc
import ast
import keyword
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

from pipeline.errors import InputError, pointing

MAX_LENGTH, MAX_PARTS = 2000, 200


@dataclass(frozen=True)
class Operation:
    """An operator or a function, with its operands."""

    symbol: str
    operands: tuple["Expression", ...]


Expression = int | Decimal | str | Operation  # a number, a variable, or an operation

SYMBOLS: dict[type, str] = {
    ast.Or: "or", ast.And: "and", ast.Not: "not",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Div: "/", ast.Mod: "%",
}  # fmt: skip
TESTS = ("or", "and", "not", "<", "<=", ">", ">=", "==", "!=")
_PRECEDENCE = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "minus": 7}
_PRECEDENCE |= dict.fromkeys(("*", "//", "/", "%"), 6)
_COMPARISON = 4
_CALLED = ("min", "max", "abs")


class Reader(abc.ABC):
    """Reads one text. A subclass says which numbers and names there are."""

    noun: ClassVar[str]  # for the text
    example: ClassVar[str]  # of a comparison
    allowed: ClassVar[str]  # the advice for a form that is not
    hints: ClassVar[Mapping[str, str]]  # patterns that are refused, each with its advice

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the {self.noun} is over the limit of {MAX_LENGTH:,} characters")
        self.text = text = re.sub(r"(?<![\w.])0+(?=\d)", "", " ".join(text.lower().split()))
        hints = {r"(?<![<>=!])=(?!=)": "write ==, <= or >= to compare", **self.hints}
        for pattern, hint in hints.items():
            if found := re.search(pattern, text):
                raise pointing(f"{found[0]!r} is not allowed; {hint}", text, *found.span())
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text, mode="eval").body
        except SyntaxError as error:
            at = (error.offset or len(text) + 1) - 1
            raise pointing(f"cannot read the {self.noun} here; {self.allowed}", text, at) from None
        except (RecursionError, MemoryError):
            raise self.too_long() from None
        if sum(map(_parts, ast.walk(tree))) > MAX_PARTS:
            raise self.too_long()
        self.tree = tree

    def too_long(self) -> InputError:
        """The error for a text of too many parts."""
        return InputError(f"the {self.noun} is over the limit of {MAX_PARTS} parts; shorten it")

    def refusal(self, message: str, node: ast.expr) -> InputError:
        """An error that points at a part of the text."""
        return pointing(message, self.text, node.col_offset, node.end_col_offset or 0)

    @abc.abstractmethod
    def atom(self, node: ast.expr) -> Expression | None:
        """Copy a part that is no arithmetic, such as a name; None if it is not allowed."""

    def test(self, node: ast.expr) -> Expression:
        """Copy a part that must be true or false."""
        match node:
            case ast.BoolOp(op, values):
                return _joined(SYMBOLS[type(op)], list(map(self.test, values)))
            case ast.UnaryOp(ast.Not(), operand):
                return Operation("not", (self.test(operand),))
            case ast.Compare(left, ops, others) if all(type(op) in SYMBOLS for op in ops):
                numbers = list(map(self.number, (left, *others)))
                pairs = zip(ops, numbers, numbers[1:], strict=False)
                return _joined("and", [Operation(SYMBOLS[type(op)], (a, b)) for op, a, b in pairs])
        self.number(node)
        advice = f"compare it with something, as in {self.example}"
        raise self.refusal(f"this is a number; {advice}", node)

    def number(self, node: ast.expr) -> Expression:
        """Copy a part that must be a number."""
        match node:
            case ast.UnaryOp(ast.USub(), operand):
                return Operation("minus", (self.number(operand),))
            case ast.BinOp(left, op, right) if symbol := SYMBOLS.get(type(op)):
                return Operation(symbol, (self.number(left), self.number(right)))
            case ast.Call(ast.Name(name), arguments, []) if name in _CALLED:
                if (len(arguments) == 1) != (name == "abs") or not arguments:
                    wanted = "one number" if name == "abs" else "two numbers or more"
                    raise self.refusal(f"{name} takes {wanted}", node)
                return Operation(name, tuple(map(self.number, arguments)))
            case ast.Call():
                raise self.refusal("a condition cannot call this, only min, max and abs", node)
        if (found := self.atom(node)) is None:
            raise self.refusal(f"this is not allowed here; {self.allowed}", node)
        return found


def _parts(node: ast.AST) -> int:
    if isinstance(node, ast.Compare):  # as many as it has once `a < b < c` is written out
        inner = sum(_parts(part) for middle in node.comparators[:-1] for part in ast.walk(middle))
        return 2 * len(node.ops) - 1 + inner
    return len(node.values) - 1 if isinstance(node, ast.BoolOp) else isinstance(node, ast.expr)


def _joined(symbol: str, tests: list[Expression]) -> Expression:
    whole = tests[0]
    for test in tests[1:]:
        whole = Operation(symbol, (whole, test))
    return whole


def spell(expression: Expression, outer_level: int = 0) -> str:
    """The canonical spelling. It goes into labels and must never change, unlike `ast.unparse`."""
    if isinstance(expression, str):
        is_plain = expression.isidentifier() and not keyword.iskeyword(expression)
        return expression if is_plain else f'"{expression}"'
    if not isinstance(expression, Operation):
        return f"{Decimal(expression):f}"
    symbol, level = expression.symbol, _PRECEDENCE.get(expression.symbol, _COMPARISON)
    if symbol in _CALLED:
        return f"{symbol}({', '.join(map(spell, expression.operands))})"
    first, *second = expression.operands
    if second:
        left_level = level + (level == _COMPARISON)  # (a < b) < c is not a < b < c
        text = f"{spell(first, left_level)} {symbol} {spell(second[0], level + 1)}"
    else:
        text = ("-" if symbol == "minus" else "not ") + spell(first, level)
    return f"({text})" if level < outer_level else text


def variables(expression: Expression | None) -> set[str]:
    """The variables that an expression reads."""
    if isinstance(expression, Operation):
        return set().union(*map(variables, expression.operands))
    return {expression} if isinstance(expression, str) else set()
