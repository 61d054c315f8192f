"""Words, numbers and ranges, as people write them. Whatever could mean two things is refused."""

import re
import unicodedata
from decimal import Decimal

from pipeline.errors import InputError, quote

MAX_EXPERIMENTS = 100_000

_SCALES = {"": 0, "k": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "g": 9, "billion": 9, "t": 12}
_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([a-z]*)")
_GROUPED = re.compile(r"\d{1,3}([\s'\u2019]\d{3})+|\d+(_\d+)+")
_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(,\d{3})+(?!,?\d)")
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
        raise _number_or_list(text, text.split())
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
    if first > last:
        raise InputError(f"the range {quote(text)} runs backwards; write {last}..{first}")
    if (last - first) // step >= MAX_EXPERIMENTS:
        raise InputError(
            f"the range {quote(text)} is over the limit of {MAX_EXPERIMENTS:,} experiments; "
            "shorten it, or give it a step as in 10..100:10"
        )
    return range(first, last + 1, step)


def has_thousands(text: str) -> bool:
    """Whether a text is digits with a comma before every three."""
    return bool(_THOUSANDS.fullmatch(text))


def join_thousands(text: str, high: int, prefer_list: bool = False) -> str:
    """Take out the commas that separate thousands, and leave those that separate values.

    >>> join_thousands("1,000, 20,000", high=10**6), join_thousands("100,200", high=250)
    ('1000, 20000', '100,200')
    """

    def join(found: re.Match[str]) -> str:
        digits = found[0].replace(",", "")
        if ",0" in found[0]:  # nobody writes a value in a list as 000 or 050
            return digits
        if prefer_list or len(digits) > _LONGEST or int(digits) > high:
            return found[0]
        raise _number_or_list(found[0], found[0].split(","))

    if re.fullmatch(r"\d,\d+ ?([a-z]+|e\d+)", text, re.IGNORECASE):
        raise _number_or_list(text, text.split(","), joint=".")
    joined = _THOUSANDS.sub(join, text)
    if re.search(r"\d,0\d\d", joined):
        raise InputError(f"{quote(text)} has a comma in an odd place; write a million as 1e6")
    return joined


def _number_or_list(text: str, parts: list[str], joint: str = "") -> InputError:
    return InputError(
        f"{quote(text)} could be one number or a list; "
        f"write {joint.join(parts)} or [{', '.join(parts)}]"
    )


def split_list(text: str) -> list[str]:
    """The values between commas. A comma inside brackets stays where it is."""
    values, depth, start = [], 0, 0
    for found in re.finditer(r"[(),]", text):
        depth += {"(": 1, ")": -1, ",": 0}[found[0]]
        if found[0] == "," and depth <= 0:
            values.append(text[start : found.start()].strip())
            start = found.end()
    last = text[start:].strip()
    return values if values and not last else [*values, last]  # a comma may end the list
