"""A formula's atoms with its parameters filled in, and their sense checked."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pipeline.dice.stream import MAX_GROUPS, faces_per_word
from pipeline.games.formulas.syntax import ZERO, Formula, amount, sign, spelled

MAX_SIDES, MAX_VALUE = 10**6, 10**15
RARE = 10**12  # a die stops exploding where so many top faces in a row are as rare as 1 in this
ROLLS_PER_POOL = 128  # of the stream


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
    bounds: tuple[int, int]  # of its value


def bind(formula: Formula, values: Mapping[str, int | None]) -> dict[int, Pool | int]:
    """What each atom stands for, given the value of each word."""
    bound: dict[int, Pool | int] = {ZERO: 0}
    for column, atom in formula.atoms().items():
        first_roll = ROLLS_PER_POOL * sum(isinstance(other, Pool) for other in bound.values())
        bound[column] = _bound(formula, atom, values, first_roll)
    formula.fold({at: getattr(a, "bounds", (a, a)) for at, a in bound.items()}, bounds)
    return bound


def bounds(function: Callable[..., int], left: Any, right: Any) -> tuple[int, int]:
    """Bounds on the result of an operator, from those on its operands."""
    if function is operator.floordiv and right[0] <= 0 <= right[1]:
        raise ArithmeticError("the range of this divisor includes 0; write as in d6/max(1, d4-1)")
    ends = [function(a, b) for a in left for b in right]
    if max(map(abs, ends)) > MAX_VALUE:
        raise ArithmeticError(f"the result can pass {MAX_VALUE:,}; use smaller numbers")
    return (0, 1) if isinstance(ends[0], bool) else (min(ends), max(ends))


def _bound(
    formula: Formula, atom: re.Match[str], values: Mapping[str, int | None], first_roll: int
) -> Pool | int:
    def number(group: str, what: str, low: int = -MAX_VALUE, high: int = MAX_VALUE) -> int:
        written, column = amount(atom, group), max(atom.start(group), atom.start())
        if (value := values.get(written) if isinstance(written, str) else written) is None:
            raise formula.mistake(column, f"unknown word; to make it a parameter, add {written}=3")
        if not low <= value <= high:
            raise formula.mistake(column, f"{what} must be {low:,} to {high:,}, as in 4d6kh3")
        return value

    def tested(group: str, among: range) -> range:
        if not atom[group]:
            return range(0)
        mark, face = sign(atom, group), number(group, "a face")
        start = among.start if "<" in mark else face + (mark == ">")
        stop = among.stop if ">" in mark else face + (mark != "<")
        return range(max(start, among.start), min(stop, among.stop))

    if atom["plain"]:
        return number("plain", "a number")
    faces = range(1, number("sides", "sides", 1, MAX_SIDES) + 1) if atom["sides"] else range(-1, 2)
    barred, rerolled = tested("r", faces), tested("ro", faces)
    if not (sides := len(faces) - len(barred)):
        raise formula.mistake(atom.start("r"), "this rerolls every face; leave some, as in d6r<3")
    if sides == 1 and atom["explode"]:
        raise formula.mistake(
            atom.end("explode") - 1, "to explode, a die needs two faces, as in d2!"
        )
    throws = next(n for n in range(1, 64) if sides**n >= RARE) if atom["explode"] else 1
    dice = number("count", "the number of these dice", 0, MAX_GROUPS * faces_per_word(sides))
    n = number("n", "the number to keep or drop", 0, dice) if atom["keep"] else 0
    places = {"kh": (dice - n, dice), "kl": (0, n), "dh": (0, dice - n), "dl": (n, dice)}
    kept = range(*places[atom["keep"] or "dl"])
    low = barred.stop if faces[0] in barred else faces[0]
    high = barred.start - 1 if faces[-1] in barred else faces[-1] * throws
    successes = tested("cs", range(low, high + 1)) if atom["cs"] else None
    ends = (0, len(kept)) if atom["cs"] else (low * len(kept), high * len(kept))
    rules = faces, barred, rerolled, throws, kept, successes
    return Pool(spelled(atom), first_roll, dice, *rules, ends)
