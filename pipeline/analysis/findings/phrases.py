"""The parts that findings are worded from: numbers as a sentence has them, and lists of names."""

import math
import re
from collections.abc import Sequence

from pipeline.analysis import margins
from pipeline.analysis.findings.claims import Estimate
from pipeline.analysis.measure import Subject
from pipeline.support.wording import figure, listing, one_in, percent

MAX_NAMED = 4
RARE = 1e-5  # a smaller chance is given as odds


def chance(value: float) -> str:
    """A chance.

    >>> chance(0.25), chance(3.125e-7), chance(2.34e-16)
    ('25.000%', '1 in 3,200,000', '1 in 4.27 × 10^15')
    """
    return _spelled_out(one_in(value) if 0 < value < RARE else percent(value))


def number(value: float) -> str:
    """A mean.

    >>> number(0.0), number(-1234567.8), number(2.5e-7)
    ('0', '-1,234,568', '0.000000250000')
    """
    if value == 0:
        return "0"
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else _spelled_out(figure(value))


def points(difference: float) -> str:
    """The size of a difference of chances, with at least two digits that are not 0.

    >>> points(-0.0694), points(3.21e-8)
    ('6.940 points', '0.0000032 points')
    """
    size = 100 * abs(difference)
    return f"{size:.{max(3, 1 - math.floor(math.log10(size)))}f} points" if size else "0 points"


def rough(value: float) -> str:
    """A number to two digits."""
    return _spelled_out(margins.shown(value, in_percent=False))


def _spelled_out(text: str) -> str:
    return re.sub(r"e\+?(-?)0*(\d+)", r" × 10^\1\2", text)


def value(subject: Subject, amount: float) -> str:
    """One of a measure's values."""
    return chance(amount) if subject.kind == "chance" else number(amount)


def estimate(found: Estimate, is_chance: bool) -> str:
    """A simulated value with the longer side of its interval, or with why it has none."""
    text = _spelled_out(percent(found.value)) if is_chance else number(found.value)
    if found.why_none:
        return f"{text} ({found.why_none})"
    margin = max(found.high - found.value, found.value - found.low)
    return f"{text} ± {_spelled_out(margins.shown(margin, is_chance))}"


def some(names: Sequence[str], last: str = "and") -> str:
    """The first few names, and how many more there are."""
    more = [f"{len(names) - MAX_NAMED} more"] * (len(names) > MAX_NAMED)
    return listing([*names[:MAX_NAMED], *more], last)


def tied(others: int) -> str:
    """What follows the one variant that is named, if others have the same value."""
    return f", tied with {others:,} more" if others else ""


def every(variants: int) -> str:
    """All of two or more variants."""
    return "both variants" if variants == 2 else f"all {variants:,} variants"
