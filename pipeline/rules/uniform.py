"""What `random.random()` gives a game: a number that is drawn only as far as it is looked at."""

import functools
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from pipeline.rules import weights
from pipeline.rules.draws import current

RARE = 1e-6  # a smaller chance is made of several in a row, since a die has at most 1e9 sides
_COMMON = 1 - RARE
_play = current.get


class Uniform:
    """A number between `low` and `high`.

    A comparison is a chance, and narrows the bounds. Any other use draws a float between them.
    """

    low: Any = 0
    high: Any = 1

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return float  # for isinstance

    def __float__(self) -> float:
        if self.low != self.high:
            self.low = self.high = self.low + (self.high - self.low) * _play().fraction()
        return float(self.low)

    def __lt__(self, bound: Any) -> Any:
        if type(bound) is float and self.low == 0 and self.high == 1 and RARE <= bound <= _COMMON:
            is_below = _play().chance(bound)
        elif type(bound) is Uniform or self.low == self.high:
            return float(self) < bound
        elif self.low < bound < self.high:
            is_below = _happens(_share(*map(float, (self.low, bound, self.high))))
        else:
            return bound >= self.high
        if is_below:
            self.high = bound
        else:
            self.low = bound
        return is_below

    def __gt__(self, bound: Any) -> Any:
        if type(bound) is Uniform or self.low == self.high or bound != bound:
            return float(self) > bound
        return not self < bound

    def __le__(self, bound: Any) -> Any:
        return float(self) <= bound if self.low == self.high else self < bound

    def __ge__(self, bound: Any) -> Any:
        return float(self) >= bound if self.low == self.high else self > bound

    def __reduce_ex__(self, protocol: Any) -> Any:
        return float, (float(self),)  # so that a copy is the same number


@functools.lru_cache(maxsize=4096)
def _share(*bounds: float) -> Fraction:
    """The chance that a number between the first bound and the last is below the second."""
    low, bound, high = (weights.fraction(abs(x), "a bound") * (-1 if x < 0 else 1) for x in bounds)
    return (bound - low) / (high - low or 1)


def _happens(chance: Fraction) -> Any:
    if chance > 0.5 and 0 < float(1 - chance) < RARE:
        return not _happens(1 - chance)
    if 0 < float(chance) < RARE:
        return _play().chance(RARE) and _happens(chance * round(1 / RARE))
    return _play().chance(chance)


def _as_float(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    if is_reflected:
        return lambda self, other: function(other, float(self))
    return lambda self, *others: function(float(self), *others)


_OF_TWO: list[Any] = [operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv]
_OF_TWO += [operator.mod, divmod, pow]
_OTHERS: list[Any] = [int, bool, abs, hash, repr, format, round, math.floor, math.ceil, math.trunc]
for _function in (*_OF_TWO, *_OTHERS, operator.neg, operator.pos, operator.eq):
    setattr(Uniform, f"__{_function.__name__}__", _as_float(_function))
for _function in _OF_TWO:
    setattr(Uniform, f"__r{_function.__name__}__", _as_float(_function, True))
for _name in ("real", "imag", "conjugate", "is_integer", "as_integer_ratio", "hex"):
    setattr(Uniform, _name, property(_as_float(operator.attrgetter(_name))))
