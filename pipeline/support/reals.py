"""The values of statistics: an `int` if one is whole, and otherwise a float of 12 digits."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError

DIGITS = 12
FLOAT_ERROR = 1e-14  # what a few operations on floats may lose, as a share of their size
LEAST_SIZE = 1e-30  # of a statistic's largest value, so that a float holds its higher moments
MOST_PARTS = 1000  # into which `spacing` tries to cut the least gap between values
MOST_LINED_UP = 4  # decimal places, up to which a column's values all get equally many
FINEST = 1e-9  # the spacing of values that have none, as a share of their range

Values = NDArray[Any]  # of 64-bit integers if all are whole, and otherwise of floats


def plain(number: float) -> float:
    """A number as an `int` if it is whole, so that equal values are also written alike."""
    return int(number) if number % 1 == 0 else number


def rounded(number: Any) -> float:
    """The value that a finite number counts as. A whole number keeps all its digits.

    >>> rounded(0.1 + 0.2), rounded(Fraction(2, 3)), rounded(sum([0.1] * 30))
    (0.3, 0.666666666667, 3)
    """
    if isinstance(number, Inexact):
        number = number.value
    whole = int(number)
    return whole if whole == number else plain(float(f"{float(number):.{DIGITS}g}"))


def array(values: Iterable[Any]) -> Values:
    """Some values as an array, which has floats only if it must.

    >>> array([1, 2.0]), array([1, 2.5])
    (array([1, 2]), array([1. , 2.5]))
    """
    found = np.asarray(values if isinstance(values, np.ndarray) else list(values))
    if found.dtype.kind not in "iub":
        found = found.astype(float, copy=False)
        if (found % 1).any():
            return found
    return found.astype(np.int64, copy=False)


def all_rounded(numbers: NDArray[np.float64]) -> Values:
    """The values that some numbers within ±2^53 count as.

    >>> all_rounded(np.array([0.1 + 0.2, 2])).tolist(), all_rounded(np.array([3 - 4e-16])).tolist()
    ([0.3, 2.0], [3])
    """
    if ((wholes := numbers.astype(np.int64)) == numbers).all():
        return wholes
    distinct = np.unique(numbers)
    values = array(map(rounded, distinct.tolist()))
    return numbers + 0 if (values == distinct).all() else values[distinct.searchsorted(numbers)]


def are_whole(values: Values) -> bool:
    """Whether an array is one for whole numbers."""
    return values.dtype.kind != "f"


def refuse_tiny(statistic: str, size: float) -> None:
    """Refuse a statistic whose value furthest from 0 has this size, if that is too small."""
    if 0 < size < LEAST_SIZE:
        raise InputError(
            f"the statistic {statistic} is never further from 0 than {size:.3g}, and its spread "
            f"cannot be worked out below {LEAST_SIZE:g}; scale it up, or take its logarithm"
        )


def written(value: float, grouping: str = "") -> str:
    """A value with all its digits.

    >>> written(3.0), written(0.1 + 0.2), written(1234.5, ",")
    ('3', '0.3', '1,234.5')
    """
    return format(int(value), grouping) if value % 1 == 0 else f"{value:{grouping}.{DIGITS}g}"


def written_alike(values: Iterable[float]) -> list[str]:
    """The values of a column. Thousands are grouped, and amounts such as cents are lined up.

    >>> written_alike([-22, 4.9, 4992.55]), written_alike([1, 2 / 3])
    (['-22.00', '4.90', '4,992.55'], ['1', '0.666666666667'])
    """
    texts = [written(value, ",") for value in values]
    parts = [text.partition(".") for text in texts]
    places = max((len(decimals) for _, _, decimals in parts), default=0)
    if not 0 < places <= MOST_LINED_UP or any("e" in text for text in texts):
        return texts
    return [f"{whole}.{decimals:0<{places}}" for whole, _, decimals in parts]


def fraction(value: float) -> Fraction | None:
    """The short decimal or the simple fraction that a value is; None if it is neither.

    >>> fraction(0.15), fraction(0.666666666667), fraction(1.41421356237)
    (Fraction(3, 20), Fraction(2, 3), None)
    """
    if value % 1 == 0:
        return Fraction(int(value))
    value = rounded(value)
    if float(short := f"{value:.{DIGITS - 3}g}") == value:
        return Fraction(short)
    # Fractions with such denominators lie so far apart that few other numbers round as one does.
    above, below = value.as_integer_ratio()
    largest = math.isqrt(10 ** (DIGITS - 4) * below // abs(above)) + 1
    simple = Fraction(value).limit_denominator(largest)
    return simple if rounded(float(simple)) == value else None


def without_residue(total: Any, size: float) -> Any:
    """A sum of terms of some size, as the short decimal that it is to 12 digits of that size.

    Any other sum is left as it is, so that its digits do not depend on the size of its terms.

    >>> float(without_residue(0.1 + 0.2 - 0.3, 0.3)), without_residue(1 / 3, 1000)
    (0.0, 0.3333333333333333)
    """
    places = DIGITS - 1 - int(f"{size:e}".partition("e")[2])
    short = round(total, places - 3)
    return short if size and short == round(total, places) else total


@dataclass(frozen=True, slots=True)
class Inexact:
    """A sum that has floats among its terms, of which only the first digits are right."""

    total: Fraction
    size: float  # of the largest such term

    @property
    def value(self) -> Any:
        """The total, without what is left of terms that cancel."""
        return without_residue(self.total, self.size)

    def __add__(self, other: "Inexact | Fraction | int") -> "Inexact":
        if isinstance(other, Inexact):
            return Inexact(self.total + other.total, max(self.size, other.size))
        return Inexact(self.total + other, self.size)

    __radd__ = __add__

    def __float__(self) -> float:
        return float(self.value)


@functools.lru_cache(maxsize=1024)
def term(number: float) -> Fraction | Inexact:
    """A float in a form whose sums do not depend on their order, and in which thirds cancel.

    >>> term(1 - 1 / 3), float(term(2**0.5) + term(-(2**0.5) / 3) + term(-(2**0.5) * 2 / 3))
    (Fraction(2, 3), 0.0)
    """
    simple = fraction(number)
    if simple is not None and math.isclose(simple, number, rel_tol=FLOAT_ERROR):
        return simple
    return Inexact(Fraction(f"{number:.15g}"), abs(number))


def spacing(values: Values) -> float:
    """The largest step on which some ascending values all lie; 0 if there is only one.

    >>> spacing(np.array([2, 8, 12])), spacing(np.array([-1, 0.5, 1.5]))
    (2, 0.5)
    """
    gaps = np.diff(values)
    if are_whole(values) or not len(gaps):
        return int(np.gcd.reduce(gaps.astype(np.int64)))
    length = float(values[-1] - values[0])
    if gaps.min() > FINEST * length:
        ratios = np.unique(gaps) / gaps.min()
        for parts in range(1, MOST_PARTS + 1):
            if np.abs(ratios * parts - np.round(ratios * parts)).max() < 1e-5:
                return length / float(np.round(gaps / gaps.min() * parts).sum())
    return FINEST * length
