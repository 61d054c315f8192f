"""The built-in functions of numbers, and those of `math`."""

from typing import Any

from pipeline.engine.native.library.lists import counting, index_of
from pipeline.engine.native.primitives import (
    for_each_kind,
    for_words,
    is_float,
    is_whole,
    of_floats,
    truncated,
)

OF_MATH = "ceil", "cos", "exp", "floor", "log", "sin", "sqrt"
MOST_PLACES = 15


def size_of(number: Any, /) -> Any:
    return -number if number < 0 else +number


def divided(a: Any, b: Any, /) -> Any:
    return +a // +b, a % b


@for_each_kind
def whole_of(value: Any = 0, /) -> Any:
    return for_words(int)[value] if isinstance(value, str) else truncated(value)


@for_each_kind
def float_of(value: Any = 0.0, /) -> Any:
    return for_words(float)[value] if isinstance(value, str) else value * 1.0


def raised(base: Any, exponent: Any, /) -> Any:
    return base**exponent


def power(base: Any, exponent: Any, is_negative: bool) -> Any:
    """The operator. Whether the result is whole must be known when it is translated."""
    if is_float(base) or is_float(exponent) or is_negative:
        return of_floats("pow", base, exponent)
    if not (is_whole(base) or isinstance(base, bool)):  # it is whole only in some trials
        near = of_floats("pow", base, index_of(exponent))
        if base != int(base):
            return near
        if (exact := power(int(base), exponent, False)) != near:
            raise NotImplementedError
        return exact
    result, square, left = 1, index_of(base), index_of(exponent)
    if left < 0:
        raise NotImplementedError
    while left:
        result *= square if left & 1 else 1
        left >>= 1
        square *= square if left else 1
    return result


@for_each_kind
def rounded(number: Any, ndigits: Any = None) -> Any:
    """Python rounds a float's exact value, so the error of scaling it decides a seeming tie."""
    if ndigits is None:
        return truncated(of_floats("llvm.rint.f64", number))
    if not 0 <= index_of(ndigits) <= MOST_PLACES:
        raise NotImplementedError
    if is_whole(number) or isinstance(number, bool):
        return +number
    scale = 1.0
    for _ in counting(0, ndigits):
        scale *= 10.0
    scaled = number * scale
    nearest = of_floats("llvm.rint.f64", scaled)
    if abs(scaled) >= 2.0**51:
        raise NotImplementedError
    if abs(scaled - nearest) == 0.5 and (
        error := of_floats("llvm.fma.f64", number, scale, -scaled)
    ):
        nearest = scaled + (0.5 if error > 0.0 else -0.5)
    return nearest / scale if is_float(number) or nearest / scale != number else number


def floor(number: Any, /) -> Any:
    return (near := truncated(number)) - (near > number)


def ceil(number: Any, /) -> Any:
    return (near := truncated(number)) + (near < number)


def sqrt(number: Any, /) -> Any:
    return of_floats("llvm.sqrt.f64", number)


def exp(number: Any, /) -> Any:
    return of_floats("exp", number)


def log(number: Any, /) -> Any:
    return of_floats("log", number)


def sin(number: Any, /) -> Any:
    return of_floats("sin", number)


def cos(number: Any, /) -> Any:
    return of_floats("cos", number)
