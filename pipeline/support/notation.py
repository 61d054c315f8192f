"""Words, numbers and ranges, as people write them. Whatever could mean two things is refused."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from pipeline.errors import InputError, quote
from pipeline.support.limits import MAX_EXPERIMENTS

_SCALES = {"": 0, "k": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "g": 9, "billion": 9, "t": 12}
_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([a-z]*)")
_GROUPED = re.compile(r"\d{1,3}([\s'\u2019]\d{3})+|\d+(_\d+)+")
_RANGE = re.compile(r"(.*?[^e\s.])\s*(?:\.\.(?!\.)|[-–]| to )\s*([^:]+)(?::(.+))?", re.IGNORECASE)
_LONGEST = 200


def word(text: str) -> str:
    """One spelling for all that differ only in case, spaces, hyphens and underscores.

    >>> word(" Win-Above "), word("Player 1")
    ('win_above', 'player1')
    """
    joined = re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).strip().casefold())
    return re.sub(r"^player_(?=\d)", "player", joined)


def number(text: str) -> Decimal:
    """Any number.

    >>> [int(number(text)) for text in ("1.5e3", "10k", "1 000", "1_000", "10^3", "08")]
    [1500, 10000, 1000, 1000, 1000, 8]
    """
    plain = re.sub(r"^10(\^|\*\*)", "1e", text.strip().lower())
    if _GROUPED.fullmatch(plain):
        plain = re.sub(r"\D", "", plain)
    found = _NUMBER.fullmatch(plain) if len(plain) < _LONGEST else None
    if not found or found[2] not in _SCALES:
        raise InputError(f"{quote(text)} is not a number")
    return Decimal(found[1]).scaleb(_SCALES[found[2]])


def whole(text: str, low: int, high: int) -> int:
    """A whole number within limits."""
    wanted = f"use a whole number from {low:,} to {high:,}"
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", text := text.strip()):
        raise InputError(
            f"{quote(text)} could be a decimal or have dots between thousands; "
            f"write {text.partition('.')[0]} or {text.replace('.', '')[:20]}"
        )
    if re.fullmatch(r"\d{1,3} [1-9]\d\d", text):
        raise number_or_list(text, text.split())
    if re.fullmatch(r"\d+( \d+)+", text) and not _GROUPED.fullmatch(text):
        raise InputError(f"{quote(text)} is not a number; put commas between the values of a list")
    try:
        value = number(text)
    except InputError as error:
        raise InputError(f"{error}; {wanted}") from None
    if not low <= value <= high:
        raise InputError(f"{quote(text)} is outside the limits; {wanted}")
    if value != int(value):
        raise InputError(f"{quote(text)} is not a whole number; {wanted}")
    return int(value)


def wholes(text: str, low: int, high: int) -> range:
    """One whole number, or a range of them with both ends included.

    >>> [list(wholes(text, 1, 100)) for text in ("7", "2-4", "10..30:10")]
    [[7], [2, 3, 4], [10, 20, 30]]
    """
    found = _RANGE.fullmatch(text.strip()) if len(text) < _LONGEST else None
    if not found:
        value = whole(text, low, high)
        return range(value, value + 1)
    first, last = whole(found[1], low, high), whole(found[2], low, high)
    step = whole(found[3], 1, high) if found[3] else 1
    _steps(text, f"{last}..{first}", (last - first) // step, "10..100:10")
    return range(first, last + 1, step)


def decimals(text: str) -> list[float]:
    """One number, which may be a fraction or a percentage; or a range of them, with no drift.

    >>> decimals("0.1..0.3:0.1"), decimals("1/4"), decimals("17%")
    ([0.1, 0.2, 0.3], [0.25], [0.17])
    """
    found = _RANGE.fullmatch(text.strip()) if len(text) < _LONGEST else None
    if not found:
        return [float(_rational(text))]
    first, last, step = _rational(found[1]), _rational(found[2]), _rational(found[3] or "1")
    if step <= 0 or (not found[3] and (first.denominator, last.denominator) != (1, 1)):
        raise InputError(f"the range {quote(text)} needs a step above 0, as in 0.1..0.9:0.1")
    steps = _steps(text, f"{found[2]}..{found[1]}", (last - first) // step, "0..1:0.1")
    return [float(first + n * step) for n in range(steps + 1)]


def _rational(text: str) -> Fraction:
    above, slash, below = text.strip().removesuffix("%").partition("/")
    value, divisor = number(above), number(below if slash else "1")
    if not divisor or any(part and not 1e-100 < abs(part) < 1e100 for part in (value, divisor)):
        raise InputError(f"{quote(text)} is outside the limits; use a number such as 0.25")
    return Fraction(value) / Fraction(divisor) / (100 if text.strip().endswith("%") else 1)


def _steps(text: str, turned: str, steps: int, example: str) -> int:
    if steps < 0:
        raise InputError(f"the range {quote(text)} runs backwards; write {turned}")
    if steps >= MAX_EXPERIMENTS:
        raise InputError(
            f"the range {quote(text)} is over the limit of {MAX_EXPERIMENTS:,} experiments; "
            f"shorten it, or give it a step as in {example}"
        )
    return steps


def number_or_list(text: str, parts: list[str], joint: str = "") -> InputError:
    """The error for a text that is either these `parts` joined into a number, or a list of them."""
    return InputError(
        f"{quote(text)} could be one number or a list; "
        f"write {joint.join(parts)} or [{', '.join(parts)}]"
    )
