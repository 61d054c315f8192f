"""A formula as a tree of terms, with its parameters filled in and its sense checked."""

import ast
import operator
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from pipeline.dice.stream import MAX_GROUPS, faces_per_word
from pipeline.games.formulas.syntax import ATOM, mistake, parse

MAX_SIDES, MAX_VALUE = 10**6, 10**15
RARE = 10**12  # a die stops exploding where so many top faces in a row are as rare as 1 in this
ROLLS_PER_POOL = 128  # of the stream
_ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "floordiv"}
_ORDER = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"}
_OPERATORS = {kind: getattr(operator, name) for kind, name in (_ARITHMETIC | _ORDER).items()}


class Pool(NamedTuple):
    """One mention of dice, with its modifiers."""

    text: str
    first_roll: int
    dice: int
    faces: range
    barred: range  # by r
    rerolled: range  # once, by ro
    throws: int  # the most that a die adds up; 1 unless it explodes
    kept: range  # places among the dice, from the lowest up
    successes: range | None


class Term(NamedTuple):
    """Bounds on a value: that of a pool, of a function of two operands, or else the number `low`."""

    low: int
    high: int
    pool: Pool | None = None
    function: Any = None
    operands: tuple["Term", ...] = ()


def bind(text: str, node: ast.expr, values: Mapping[str, int], pools: list[Pool]) -> Term:
    """The term for a node of a parsed formula. Its dice are added to `pools`, left to right."""
    match node:
        case ast.Name(name) if (atom := ATOM.match(text, node.col_offset)) and atom["d"]:
            return _dice(atom, values, pools)
        case ast.Name(name):
            if (number := int(values.get(name, name))) > MAX_VALUE:
                raise mistake(text, node.col_offset, f"use a number up to {MAX_VALUE:,}")
            return Term(number, number)
        case ast.UnaryOp(ast.USub(), b):
            function, left, rest = operator.sub, Term(0, 0), [b]
        case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]) if type(sign) in _OPERATORS:
            function, left, rest = _OPERATORS[type(sign)], bind(text, a, values, pools), [b]
        case ast.Call(ast.Name("max" | "min" as name), [a, *rest], []) if rest:
            function, left = max if name == "max" else min, bind(text, a, values, pools)
        case _:
            raise mistake(text, node.col_offset)
    for b in rest:
        right = bind(text, b, values, pools)
        if function is operator.floordiv and right.low <= 0 <= right.high:
            raise mistake(text, b.col_offset, "this divisor's range has 0; write as in d6/max(1,n)")
        ends = [function(x, y) for x in (left.low, left.high) for y in (right.low, right.high)]
        if max(map(abs, ends)) > MAX_VALUE:
            raise mistake(text, b.col_offset, f"this can pass {MAX_VALUE:,}; use smaller numbers")
        low, high = (0, 1) if isinstance(node, ast.Compare) else (min(ends), max(ends))
        left = Term(low, high, None, function, (left, right))
    return left


def _dice(atom: re.Match[str], values: Mapping[str, int], pools: list[Pool]) -> Term:
    def number(group: str, what: str, low: int = -MAX_VALUE, high: int = MAX_VALUE) -> int:
        term = bind(text := atom[group] or "1", parse(text), values, inner := list[Pool]())
        if inner or not low <= term.low == term.high <= high:
            problem = f"{what} must be a fixed number from {low:,} to {high:,}, as in 4d6kh3"
            raise mistake(atom.string, atom.start(group), problem)
        return term.low

    def tested(group: str, among: range) -> range:
        sign, face = atom[f"{group}_sign"] or "", number(f"{group}_face", "a face")
        start = among.start if "<" in sign else face + (sign == ">")
        stop = among.stop if ">" in sign else face + (sign != "<")
        return range(max(start, among.start), min(stop, among.stop))

    faces = range(1, number("sides", "sides", 1, MAX_SIDES) + 1) if atom["sides"] else range(-1, 2)
    barred, rerolled = (tested("r", faces) if atom["r"] == r else range(0) for r in ("r", "ro"))
    if not (sides := len(faces) - len(barred)):
        raise mistake(atom.string, atom.start("r"), "this rerolls every face; write as in d6r<3")
    if sides == 1 and atom["explode"]:
        raise mistake(atom.string, atom.start("explode"), "this needs two faces, as in d2!")
    throws = next(n for n in range(1, 64) if sides**n >= RARE) if atom["explode"] else 1
    dice = number("count", "the count of these dice", 0, MAX_GROUPS * faces_per_word(sides))
    n = number("n", "the dice to keep or drop", 0, dice) if atom["keep"] else 0
    places = {"kh": (dice - n, dice), "kl": (0, n), "dh": (0, dice - n), "dl": (n, dice)}
    kept = range(*places[atom["keep"] or "dl"])
    low = barred.stop if faces[0] in barred else faces[0]
    high = barred.start - 1 if faces[-1] in barred else faces[-1] * throws
    successes = tested("cs", range(low, high + 1)) if atom["cs"] else None
    rules = dice, faces, barred, rerolled, throws, kept, successes
    pools.append(pool := Pool(atom[0], ROLLS_PER_POOL * len(pools), *rules))
    return Term(0, len(kept), pool) if atom["cs"] else Term(low * len(kept), high * len(kept), pool)
