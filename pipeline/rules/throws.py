"""The dice of one `play.roll`: their sides, given weights or a chance, and how they can fall."""

import functools
import itertools
import math
import numbers
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from pipeline.dice.stream import MAX_SIDES
from pipeline.rules.diagnostics import Misuse, shown

MAX_DICE, MAX_PLAIN_SIDES = 1000, 1_000_000
MAX_THROWS, MAX_FACES_LISTED = 1_000_000, 20_000_000  # of one roll
ROUNDING = Fraction(1, 2**50)  # what a few operations on floats lose
MAX_ERROR = 0.001  # of a face's own chance, where a die has to be rounded


@dataclass(frozen=True)
class Dice:
    """So many dice that are alike. Their distinct faces are numbered from 0.

    A die has as many sides as its weights add up to, and the first sides show the first face.
    """

    count: int
    weights: tuple[int, ...]

    @functools.cached_property
    def bounds(self) -> list[int]:
        """The highest side, counting from 1, that shows each face."""
        return list(itertools.accumulate(self.weights))

    @property
    def sides(self) -> int:
        """How many equally likely sides a die has."""
        return self.bounds[-1]

    @property
    def throws(self) -> int:
        """In how many ways the dice can fall, if their order does not matter.

        >>> Dice(5, (1,) * 6).throws
        252
        """
        return math.comb(self.count + len(self.weights) - 1, self.count)

    def each_throw(self, faces: Sequence[object]) -> list[tuple[object, ...]]:
        """Every throw of dice with these faces. A throw's place in this list is its rank."""
        return list(itertools.combinations_with_replacement(faces, self.count))

    @functools.cached_property
    def ways(self) -> list[int]:
        """For each throw, how many of the sides ** count ordered ones give it.

        >>> Dice(2, (1, 3)).ways
        [1, 6, 9]
        """
        if self.count == 1:
            return list(self.weights)
        factorials = [math.factorial(n) for n in range(self.count + 1)]
        found = []
        for throw in itertools.combinations_with_replacement(range(len(self.weights)), self.count):
            ways = factorials[-1]
            for face, times in Counter(throw).items():
                ways = ways // factorials[times] * self.weights[face] ** times
            found.append(ways)
        return found


def fraction(value: Any, what: str) -> Fraction:
    """A number that is 0 or more. A float stands for the simplest fraction within its rounding.

    >>> [str(fraction(p, "")) for p in (0.17, 1 - 0.83, 1 / 3, 1e-9, 2.0)]
    ['17/100', '17/100', '1/3', '1/1000000000', '2']
    """
    number: Any = value.item() if getattr(value, "shape", None) == () else value  # NumPy's own
    if not isinstance(number, numbers.Real | Decimal) or not 0 <= float(number) < math.inf:
        raise Misuse(f"{what} must be a number, 0 or more, and not {shown(value)}")
    given: Any = float(str(value)) if isinstance(number, float) else number  # a float32 as printed
    exact = Fraction(given)
    if not isinstance(number, float) or exact.denominator == 1:
        return exact
    margin = ROUNDING * (max(exact, Fraction(1, 2)) if exact > 1e-6 else exact)
    return _simplest(exact - margin, exact + margin)


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    if (whole := math.ceil(low)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / _simplest(1 / (high - whole + 1), 1 / (low - whole + 1))


def sides_for(weights: Sequence[Fraction]) -> list[int]:
    """How many sides each weight gets: in exact proportion, if a die can have so many.

    >>> sides_for([Fraction(1, 2), Fraction(1, 3)])
    [3, 2]
    """
    scale, total = math.lcm(*(weight.denominator for weight in weights)), sum(weights)
    if total * scale <= MAX_SIDES or scale == 1:
        return [int(weight * scale) for weight in weights]
    shares = [weight / total for weight in weights]
    size = shares[0].limit_denominator(MAX_SIDES).denominator if len(shares) == 2 else MAX_SIDES
    ends = [0, *(round(size * part) for part in itertools.accumulate(shares))]
    found = [high - low for low, high in itertools.pairwise(ends)]
    for count, share in zip(found, shares, strict=True):
        if abs(Fraction(count, size) - share) > MAX_ERROR * share:
            raise Misuse(
                f"a chance of {float(share):.3g} is too small for a die, which has at most "
                f"{MAX_SIDES:,} sides; make it of two in a row, as in play.chance(1e-6) and "
                "play.chance(1e-6)"
            )
    return found


def coin(chance: Any) -> dict[bool, int]:
    """The faces of the die behind `play.chance`."""
    size = float(chance) if isinstance(chance, float | numbers.Real | Decimal) else math.nan
    if not 0 <= size <= 1 + 1e-15:
        remedy = f"; for {size:g}% write {size / 100:g}" if 1 < size <= 100 else ""
        raise Misuse(f"play.chance takes a number from 0 to 1, and not {shown(chance)}{remedy}")
    return _coin(chance)


@functools.lru_cache(maxsize=4096, typed=True)
def _coin(chance: Any) -> dict[bool, int]:
    hit = min(fraction(chance, "a chance"), Fraction(1))
    return dict(zip((True, False), sides_for([hit, 1 - hit]), strict=True))
