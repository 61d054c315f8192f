"""What is asked of a game beyond its own outcomes and statistics, and how that is read."""

import ast
import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from types import MappingProxyType

from pipeline.support.expressions import (
    MAX_PARTS,
    SYMBOLS,
    TESTS,
    Expression,
    Operation,
    Reader,
    spell,
    variables,
)
from pipeline.support.notation import word

ALL = "all"  # in the place of a condition: every trial
OUTCOME = "outcome"  # as one of a pair
MAX_NUMBER = 10**15  # in an expression, and as a measure's value

Measures = Mapping[str, Expression]


@dataclass(frozen=True)
class Question:
    """A condition on the trials, further statistics, and a pair for the table `joint`.

    The expressions name only outcomes and the game's own statistics, each as a `word`.
    """

    given: Expression | None = None
    measures: tuple[tuple[str, Expression], ...] = ()
    pair: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.given is not None or bool(self.measures or self.pair)

    @property
    def condition(self) -> str:
        """The condition as a label spells it."""
        return ALL if self.given is None else spell(self.given)

    def meaning(self, name: str) -> Expression:
        """The expression that a measure stands for. Any other name stands for itself."""
        return next((e for own, e in self.measures if word(own) == word(name)), word(name))

    def names_read(self) -> dict[str, str]:
        """Each outcome or statistic that it names, with the key that names it."""
        of_pair = (self.meaning(name) for name in self.pair if name != OUTCOME)
        parts = [("given", self.given), *((f"measure {n}", e) for n, e in self.measures)]
        parts += [("of", expression) for expression in of_pair]
        return {name: key for key, part in reversed(parts) for name in sorted(variables(part))}


def is_test(expression: Expression) -> bool:
    """Whether an expression is true or false by its form."""
    return isinstance(expression, Operation) and expression.symbol in TESTS


def condition(text: str, measures: Measures) -> Expression | None:
    """Read a condition, in which `measures` are written out. It is None for every trial.

    >>> spell(condition("Win and(net>0.050)", {"net": measure("prize-1", {})}))
    'win and prize - 1 > 0.05'
    """
    if word(text) == ALL:
        return None
    reader = _Reader(text, measures)
    return reader.within_limit(reader.test(reader.tree))


def measure(text: str, measures: Measures) -> Expression:
    """Read a measure, in which the earlier `measures` are written out."""
    reader = _Reader(text, measures)
    return reader.within_limit(reader.number(reader.tree))


class _Reader(Reader):
    """Here a name alone is true unless it is 0, and a truth counts as 1 or 0."""

    noun, example = "expression", "rolls > 5"
    allowed = "use numbers, comparisons, and, or, not, + - * / // %, min, max, abs and brackets"
    hints = MappingProxyType({r"[&|~]": "write and, or, not", r"[#\\\x00-\x1f]": allowed})

    def __init__(self, text: str, measures: Measures) -> None:
        super().__init__(text)
        self._measures = {word(name): expression for name, expression in measures.items()}

    def within_limit(self, expression: Expression) -> Expression:
        if _size(expression) > MAX_PARTS:
            raise self.too_long()
        return expression

    def test(self, node: ast.expr) -> Expression:
        if not (name := _name(node)):
            return super().test(node)
        found = self._measures.get(name, name)
        return found if isinstance(found, str) or is_test(found) else Operation("!=", (found, 0))

    def atom(self, node: ast.expr) -> Expression | None:
        if name := _name(node):
            return self._measures.get(name, name)
        match node:
            case ast.Constant(int(value) | float(value)):
                if value > MAX_NUMBER or not math.isfinite(value):
                    raise self.refusal(f"this is over the limit of {MAX_NUMBER:.0e}", node)
                return int(value) if value % 1 == 0 else Decimal(repr(value))
            case ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return self.test(node)
            case ast.Compare(_, ops) if all(type(op) in SYMBOLS for op in ops):
                return self.test(node)
        return None


def _name(node: ast.expr) -> str:
    """The name that a part is, which may be in quotes; or nothing."""
    match node:
        case ast.Name(name) | ast.Constant(str(name)) if '"' not in name:
            return word(name)
    return ""


def _size(expression: Expression) -> int:
    operands = expression.operands if isinstance(expression, Operation) else ()
    return 1 + sum(map(_size, operands))
