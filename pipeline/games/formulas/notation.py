"""Reads a formula into a tree of terms. Python's parser sees only operators, and runs nothing."""

import ast
import operator
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from pipeline.dice.stream import MAX_GROUPS, faces_per_word
from pipeline.errors import pointing

MAX_LENGTH = 200  # which limits the nesting too
HELP = "this is not dice notation; write as in 4d6kh3, 2d6ro<3, max(d8!, d6!) or d20+bonus == 9"
AMOUNTS = ("count", "sides", "r_face", "n", "cs_face")  # groups that are formulas themselves
NESTING = 8  # of the brackets in a mention of dice
_AMOUNT = r"\d+|" + r"\((?:[^()]|" * (NESTING - 1) + r"\([^()]*\)" + r")*\)" * (NESTING - 1)
_FACE = rf"{_AMOUNT}|-\d+|(?<=[<>=\s])[a-z]\w*"
ATOM = re.compile(  # dice, a function, a word or a number; a space stands for any number of them
    rf"(?a)(?:(?P<count>{_AMOUNT}) )?(?P<d>d) (?:(?P<sides>{_AMOUNT})|(?P<letter>[f%]))"
    rf"(?: (?P<r>ro?) (?:(?P<r_sign>[<>]=?)|==?)? (?P<r_face>{_FACE}))?"
    rf"(?: (?P<explode>!(?!=[^=])))?(?: (?P<keep>[kd][hl])(?: (?P<n>{_AMOUNT}))?)?"
    rf"(?: (?P<cs>cs) (?:(?P<cs_sign>[<>]=?)|==?)? (?P<cs_face>{_FACE}))?"
    r"|[a-z]\w*(?= \()|(?P<word>[a-z]\w*)|\d+".replace(" ", " *")
)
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
    """A pool, a function of two operands, or else a number; with bounds on its value."""

    low: int
    high: int
    pool: Pool | None = None
    function: Any = None
    operands: tuple["Term", ...] = ()


def parse(text: str) -> ast.expr:
    """The tree of a formula's operators. Each atom is a `Name`, whose `id` is its spelling."""
    if len(text) > MAX_LENGTH:
        raise pointing(
            f"this is over {MAX_LENGTH} characters; write d6+d6 as 2d6", text, MAX_LENGTH
        )
    masked = ATOM.sub(lambda atom: "x" * len(atom[0]), text)
    if stray := re.search(r"[^-+*/<>=!(), x]|(?<=[*/])[*/]|(?<![<>=!])=(?!=)", masked):
        raise pointing(HELP, text, stray.start())
    try:
        tree = ast.parse(masked, mode="eval").body
    except SyntaxError as error:
        raise pointing(HELP, text, error.offset - 1 if error.offset else len(text)) from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and (atom := ATOM.match(text, node.col_offset)):
            if atom.end() != node.end_col_offset:
                raise pointing(HELP, text, atom.end())
            node.id = _spelled_dice(atom) if atom["d"] else atom[0].lstrip("0") or "0"
    return tree


def spelled(typed: str) -> str:
    """The one spelling of a formula. Labels use it, so it is frozen."""
    return ast.unparse(parse(" ".join(typed.lower().split()))).replace(" ", "")


def _spelled_dice(atom: re.Match[str]) -> str:
    parts = atom.groupdict("")
    for name in filter(parts.get, AMOUNTS):
        amount = spelled(parts[name])
        parts[name] = amount if amount.isdigit() else f"({amount})"
    count, n = parts["count"] or "1", parts["n"] or "1"
    parts |= {"count": "" if count == "1" else count, "n": n if parts["keep"] else ""}
    if parts["keep"] in ("dh", "dl") and (count + n).isdigit() and int(n) <= int(count):
        parts |= {"keep": "kl" if parts["keep"] == "dh" else "kh", "n": str(int(count) - int(n))}
    return "".join(parts.values()).replace("%", "100")


def words(text: str, start: int = 0, stop: int = MAX_LENGTH) -> dict[str, int]:
    """The column of each parameter in a formula, even in one that has a mistake."""
    atoms = list(ATOM.finditer(text, start, stop))
    inner = (words(text, *atom.span(name)) for atom in atoms for name in AMOUNTS)
    found = {atom[0]: atom.start() for atom in atoms if atom["word"]}
    return {word: column for more in (found, *inner) for word, column in more.items()}


def bind(text: str, node: ast.expr, values: Mapping[str, int], pools: list[Pool]) -> Term:
    """The term for a node of a parsed formula. Its dice are added to `pools`, left to right."""
    match node:
        case ast.Name() if (atom := ATOM.match(text, node.col_offset)) and atom["d"]:
            return _dice(atom, values, pools)
        case ast.Name(name):
            if (number := int(values.get(name, name))) > MAX_VALUE:
                raise pointing(f"use a number up to {MAX_VALUE:,}", text, node.col_offset)
            return Term(number, number)
        case ast.UnaryOp(ast.USub(), b):
            function, left, rest = operator.sub, Term(0, 0), [b]
        case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]) if type(sign) in _OPERATORS:
            function, left, rest = _OPERATORS[type(sign)], bind(text, a, values, pools), [b]
        case ast.Call(ast.Name("max" | "min" as name), [a, *rest], []) if rest:
            function, left = max if name == "max" else min, bind(text, a, values, pools)
        case _:
            raise pointing(HELP, text, node.col_offset)
    for b in rest:
        right = bind(text, b, values, pools)
        if function is operator.floordiv and right.low <= 0 <= right.high:
            raise pointing("this divisor may be 0; write as in d6/max(1, d4-1)", text, b.col_offset)
        ends = [function(x, y) for x in (left.low, left.high) for y in (right.low, right.high)]
        if max(map(abs, ends)) > MAX_VALUE:
            raise pointing(f"this can pass {MAX_VALUE:,}; use smaller numbers", text, b.col_offset)
        low, high = (0, 1) if isinstance(node, ast.Compare) else (min(ends), max(ends))
        left = Term(low, high, None, function, (left, right))
    return left


def _dice(atom: re.Match[str], values: Mapping[str, int], pools: list[Pool]) -> Term:
    def number(group: str, what: str, low: int = -MAX_VALUE, high: int = MAX_VALUE) -> int:
        term = bind(text := atom[group] or "1", parse(text), values, inner := list[Pool]())
        if inner or not low <= term.low == term.high <= high:
            problem = f"{what} must be a fixed number from {low:,} to {high:,}, as in 4d6kh3"
            raise pointing(problem, atom.string, atom.start(group))
        return term.low

    def tested(group: str, among: range) -> range:
        sign, face = atom[f"{group}_sign"] or "", number(f"{group}_face", "a face")
        start = among.start if "<" in sign else face + (sign == ">")
        stop = among.stop if ">" in sign else face + (sign != "<")
        return range(max(start, among.start), min(stop, among.stop))

    faces = range(1, number("sides", "sides", 1, MAX_SIDES) + 1) if atom["sides"] else range(-1, 2)
    barred, rerolled = (tested("r", faces) if atom["r"] == r else range(0) for r in ("r", "ro"))
    if not (sides := len(faces) - len(barred)):
        raise pointing("this rerolls every face; write as in d6r<3", atom.string, atom.start("r"))
    if sides == 1 and atom["explode"]:
        raise pointing(
            "to explode, a die needs two faces, as in d2!", atom.string, atom.start("explode")
        )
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
