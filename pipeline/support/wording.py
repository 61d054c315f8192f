"""Numbers and users' text, as they are shown to a person."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    r"""The text with control characters spelled out, so that a terminal cannot obey them.

    >>> print(printable("\x1b[31mred"))
    \x1b[31mred
    """
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def percent(chance: float, digits: int = 5) -> str:
    """A chance as a percentage. It has an exponent only if it is below one in a billion.

    >>> [percent(p) for p in (0.046028642, 5e-7, 0, 1, 2.34e-16, 1e-305, 1 - 1e-9)]
    ['4.6029%', '0.000050000%', '0%', '100%', '2.34e-14%', '< 1e-300%', '> 99.999%']
    """
    if chance in (0, 1):
        return f"{chance:.0%}"
    if chance < 1e-302:
        return "< 1e-300%"
    if chance < 1e-9:
        return f"{100 * chance:.{digits}g}%"
    text = significant(100 * chance, digits)
    return f"> 99.{'9' * (digits - 2)}%" if chance > 1 or float(text) >= 100 else f"{text}%"


def figure(number: float) -> str:
    """A mean, to six significant digits.

    >>> figure(3.3757575), figure(-1234567.8)
    ('3.37576', '-1,234,568')
    """
    return significant(number, 6)


def figure_within(number: float, spread: float) -> str:
    """A `figure`, with more digits if a spread around it would not show its first three.

    >>> figure_within(3.5, 1.71), figure_within(1e9 + 0.035, 0.0171)
    ('3.50000', '1,000,000,000.0350')
    """
    if not (0 < spread < math.inf and math.isfinite(number)):
        return figure(number)
    digits = 6 + _decimals(spread, 3) - _decimals(number, 6)
    return significant(number, min(max(digits, 6), 15))


def significant(number: float, digits: int = 3) -> str:
    """A number to so many significant digits, or to its units if it has more before the point.

    >>> significant(59.6111), significant(34512.3), significant(0.00002), significant(2e-12)
    ('59.6', '34,512', '0.0000200', '2e-12')
    """
    if not 1e-9 <= abs(number) < 1e15:
        return f"{number:z.{digits}g}"
    return f"{number:,.{max(_decimals(number, digits), 0)}f}"


def rounded(value: float, margin: float, show: Callable[[float], str]) -> str:
    """A simulated value, rounded to the second digit of its margin of error.

    `show` is how an exact value of its kind is written, such as `percent` or `figure`.

    >>> rounded(23.09, 1.23, figure), rounded(0.046022, 0.0013, percent), rounded(5678, 340, figure)
    ('23.1', '4.60%', '5,680')
    """
    scale, unit = (100, "%") if show(1).endswith("%") else (1, "")
    if unit and value in (0, 1):
        return percent(value)
    if not 1e-12 < margin < math.inf:
        return significant(scale * value) + unit
    decimals = _decimals(scale * margin, 2)
    return f"{round(scale * value, decimals):z,.{max(decimals, 0)}f}{unit}"


def _decimals(number: float, digits: int) -> int:
    """How many decimal places give a number so many significant digits."""
    exponent = int(f"{number:.{digits - 1}e}".partition("e")[2])
    return digits - 1 - exponent


def one_in(chance: float) -> str:
    """A chance as odds.

    >>> [one_in(p) for p in (0.046028642, 1 / 1296, 2.34e-16, 0)]
    ['1 in 21.73', '1 in 1,296', '1 in 4.27e+15', 'never']
    """
    if chance == 0:
        return "never"
    if chance < 1e-300:
        return "1 in over 1e+300"
    return f"1 in {1 / chance:.4g}" if chance > 1e-3 else f"1 in {amount(1 / chance)}"


def amount(number: float) -> str:
    """A count, in full while that is readable."""
    if number > 1e300:
        return "over 1e+300"
    return f"{number:,.0f}" if number < 1e15 else f"{number:.3g}"


def counted(number: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "trial"), counted(2000, "trial")
    ('1 trial', '2,000 trials')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def in_words(number: int) -> str:
    """A small number as a word.

    >>> in_words(7), in_words(21)
    ('seven', '21')
    """
    words = "no one two three four five six seven eight nine ten eleven twelve"
    return words.split()[number] if 0 <= number <= 12 else f"{number:,}"


def listing(items: Sequence[object], last: str = "and") -> str:
    """Items joined as in a sentence.

    >>> listing([6]), listing([6, 1]), listing([6, 1, 3])
    ('6', '6 and 1', '6, 1, and 3')
    """
    *rest, final = map(str, items)
    if len(rest) < 2:
        return f" {last} ".join([*rest, final])
    return f"{', '.join(rest)}, {last} {final}"


def as_read(readings: Mapping[str, str]) -> list[str]:
    """A sentence for each formula, from its reading in words.

    >>> as_read({"2d6": "the sum of two d6"})
    ['Read as: the sum of two d6.']
    """
    if len(readings) == 1:
        return [f"Read as: {reading}." for reading in readings.values()]
    return [f"{formula} is read as: {reading}." for formula, reading in readings.items()]


def duration(seconds: float) -> str:
    """A length of time, roughly.

    >>> duration(0.2), duration(75), duration(9000)
    ('1 second', '75 seconds', '2.5 hours')
    """
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return counted(math.ceil(seconds), "second")
