"""Parses dice notation. Python's parser sees only the operators, and nothing is run as code."""

import ast
import functools
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.errors import InputError

ZERO = -1  # the column of an atom that is not written: -x is 0 - x
MAX_LENGTH = 200  # which limits the nesting too
HELP = "this is not dice notation; write as in 4d6kh3, 2d6ro<3, max(d8!, d6!) or d20+bonus == 9"
_WORD = r"[a-z]\w*"
_AMOUNT = rf"(?:\d+|\( {_WORD} \))"
_TEST = rf"[<>=]=? (?:-?\d+|{_AMOUNT}|{_WORD})|{_AMOUNT}"
_ATOM = (  # dice, a function, a number or a word; a space stands for any number of spaces
    rf"(?a)(?:(?P<count>{_AMOUNT}) )?d (?:(?P<sides>{_AMOUNT}|%)|f)"
    rf"(?: ro (?P<ro>{_TEST})| r (?P<r>{_TEST}))?(?P<explode> !(?!=[^=]))?"
    rf"(?: (?P<keep>[kd][hl])(?: (?P<n>{_AMOUNT}))?)?(?: cs (?P<cs>{_TEST}))?"
    rf"|(?P<function>max|min)(?= \()|(?P<plain>\d+|{_WORD})"
).replace(" ", " *")
_ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "floordiv"}
_ORDER = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"}
_OPERATORS = {kind: getattr(operator, name) for kind, name in (_ARITHMETIC | _ORDER).items()}


@dataclass(init=False, unsafe_hash=True)
class Formula:
    """Operators over atoms, each of which is known by the column at which it starts."""

    spelling: str  # the same for all ways to write it; labels use it, so it is frozen

    def __init__(self, typed: str) -> None:
        self.text = re.sub(r"\s", " ", typed.lower().strip())
        if len(self.text) > MAX_LENGTH:
            raise InputError(f"a formula has at most {MAX_LENGTH} characters; write d6+d6 as 2d6")
        masked = re.sub(_ATOM, lambda atom: "x" * len(atom[0]), self.text)
        if stray := re.search(r"[^-+*/<>=!(), x]", masked):
            raise self.mistake(stray.start())
        try:
            self.tree = ast.parse(masked, mode="eval").body
        except SyntaxError as error:
            raise self.mistake(error.offset - 1 if error.offset else len(masked)) from None
        atoms = self.atoms()
        for name in (node for node in ast.walk(self.tree) if isinstance(node, ast.Name)):
            atom = atoms.get(name.col_offset)
            name.id = spelled(atom) if atom else self.text[name.col_offset : name.end_col_offset]
            if atom and atom.end() != name.end_col_offset:
                raise self.mistake(atom.end())
        self.fold({ZERO: 0, **atoms}, lambda *_: 0)  # refuses the rest of Python's syntax
        self.spelling = ast.unparse(self.tree).replace(" ", "")
        self.is_comparison = isinstance(self.tree, ast.Compare)

    def __str__(self) -> str:
        return self.spelling

    def atoms(self) -> dict[int, re.Match[str]]:
        """The dice, numbers and words, from left to right."""
        return {
            atom.start(): atom for atom in re.finditer(_ATOM, self.text) if not atom["function"]
        }

    def mistake(self, column: int, problem: str = HELP) -> InputError:
        """An error that shows the formula, with a caret under a column."""
        return InputError(f"{problem}\n  {self.text}\n  {' ' * column}^")

    def fold(self, atoms: Mapping[int, Any], apply: Callable[..., Any], node: Any = None) -> Any:
        """Combine a value for each atom, by `apply(function, left, right)` at each operator."""
        function: Any
        match node := node or self.tree:
            case ast.Name() if node.col_offset in atoms:
                return atoms[node.col_offset]
            case ast.UnaryOp(ast.USub(), operand):
                return apply(operator.sub, atoms[ZERO], self.fold(atoms, apply, operand))
            case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]) if type(sign) in _OPERATORS:
                function, operands = _OPERATORS[type(sign)], [a, b]
            case ast.Call(ast.Name("max" | "min" as name), [_, _, *_] as operands, []):
                function = max if name == "max" else min
            case _:
                raise self.mistake(node.col_offset)
        values = [self.fold(atoms, apply, operand) for operand in operands]
        try:
            return functools.reduce(functools.partial(apply, function), values)
        except ArithmeticError as error:
            raise self.mistake(operands[-1].col_offset, str(error)) from None


def words(text: str) -> set[str]:
    """The names of the parameters in a formula, even in one that has a mistake."""
    groups = ("count", "sides", "ro", "r", "n", "cs", "plain")
    atoms = re.finditer(_ATOM, text.lower())
    return {word for atom in atoms for g in groups if isinstance(word := amount(atom, g), str)}


def amount(atom: re.Match[str], group: str) -> Any:
    """The number or the word in a group of an atom, or 1 if it is left out."""
    text = (atom[group] or "1").strip("<>=( )").replace("%", "100")
    return text if text.isidentifier() else int(text)


def sign(atom: re.Match[str], group: str) -> str:
    """The sign of a test of faces. It is empty for equality."""
    return re.findall("^[<>]=?|", atom[group])[0]  # type: ignore[no-any-return]


def spelled(atom: re.Match[str]) -> str:
    """The one spelling of an atom."""

    def written(value: int | str) -> str:
        return f"({value})" if isinstance(value, str) else str(value)

    def test(name: str) -> str:
        mark, face = sign(atom, name), amount(atom, name)
        if mark in ("<=", ">") and isinstance(face, int):
            mark, face = {"<=": "<", ">": ">="}[mark], face + 1
        return name + ("=" if not mark and str(face)[0] == "-" else mark) + written(face)

    if atom["plain"]:
        return str(amount(atom, "plain"))
    count, keep, n = amount(atom, "count"), atom["keep"], amount(atom, "n")
    if keep in ("dh", "dl") and type(count) is type(n) is int and n <= count:
        keep, n = {"dh": "kl", "dl": "kh"}[keep], count - n
    text = "" if count == 1 else written(count)
    text += f"d{written(amount(atom, 'sides'))}" if atom["sides"] else "dF"
    text += "".join(test(name) for name in ("ro", "r") if atom[name]) + (atom["explode"] or "")
    text += keep + written(n) if keep and (n != count or keep[0] == "d") else ""
    return text.replace(" ", "") + (test("cs") if atom["cs"] else "")
