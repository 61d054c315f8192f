"""Decides whether a comma marks thousands or separates values, in configs, commands and Python.

| the text | is |
|---|---|
| the value of a key that takes only one | one number: `452,941` |
| `250,000`, with a group that starts with 0 | one number, since nobody lists a value as 000 |
| `0,100`; or `100,200`, as a number over the key's limit | a list |
| `100,200`, for a game's parameter | a list, and a notice says so |
| `0,5`, for a parameter that takes decimals | refused |
| `100,200`, for `seed` or `trials` | refused |
"""

import logging
import re

from pipeline.errors import InputError, quote
from pipeline.support.notation import number_or_list
from pipeline.support.wording import listing

_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(,\d{3})+(?!,?\d)")
_SURELY_THOUSANDS = re.compile(r"\d,0\d\d\b")
_USUALLY_LARGE = ("seed", "trials")

log = logging.getLogger(__name__)


def one_number(text: str) -> str:
    """Remove the thousands separators from a text that cannot be a list.

    >>> one_number("452,941"), one_number("4,6")
    ('452941', '4,6')
    """
    return text.replace(",", "") if _THOUSANDS.fullmatch(text) else text


def with_a_point(text: str, comma_is_decimal: bool) -> str:
    """Rewrite a number with a decimal point and without thousands separators.

    `comma_is_decimal` settles a text such as 1,234, which is refused without it.

    >>> [with_a_point(text, False) for text in ("11,1", "0,046", "1,234.5", "1.234,5", "1,234,567")]
    ['11.1', '0.046', '1234.5', '1234.5', '1234567']
    """
    if "," not in text:
        return text.replace(".", "") if re.fullmatch(r"\d{1,3}(\.\d{3}){2,}", text) else text
    if re.fullmatch(r"[+-]?\d{1,3}(\.\d{3})+,\d+", text):
        return text.replace(".", "").replace(",", ".")
    if re.fullmatch(r"[+-]?\d{1,3}((,\d{3})+\.\d*|(,\d{3}){2,})", text):
        return text.replace(",", "")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text) and not comma_is_decimal:
        raise InputError(
            f"the comma in {quote(text)} could mark decimals or thousands; "
            f"write {text.replace(',', '.')} or {text.replace(',', '')}"
        )
    return text.replace(",", ".") if text.count(",") == 1 else text


def items(text: str, name: str, high: int) -> list[str]:
    """The whole numbers and ranges that a text gives to the key `name`, whose limit is `high`.

    >>> items("1,000, 20,000", "trials", 10**6), items("100,200", "win_above", 250)
    (['1000', '20000'], ['100', '200'])
    """

    def decide(found: re.Match[str]) -> str:
        parts = found[0].split(",")
        joined = "".join(parts)
        if _SURELY_THOUSANDS.search(found[0]):
            return joined
        if joined[0] != "0" and len(joined) <= len(str(high)) and int(joined) <= high:
            if name in _USUALLY_LARGE:
                raise number_or_list(found[0], parts)
            log.info("%s takes the values %s; for one, write %s.", name, listing(parts), joined)
        return found[0]

    if re.fullmatch(r"\d,\d+ ?([a-z]+|e\d+)", text, re.IGNORECASE):
        raise number_or_list(text, text.split(","), joint=".")
    decided = _THOUSANDS.sub(decide, text)
    if _SURELY_THOUSANDS.search(decided):
        raise InputError(f"{quote(text)} has a comma in an odd place; write a million as 1e6")
    return split(decided)


def decimal_items(text: str) -> list[str]:
    """The values that a text gives to a key that takes decimals.

    >>> decimal_items("0,0.5,1"), decimal_items("0, 5")
    (['0', '0.5', '1'], ['0', '5'])
    """
    if found := re.search(r"(?<![\d/])(?<!\d\.)(?<!^\.)(\d+),(\d+)(?![\d/]|\.\d)", text):
        raise number_or_list(found[0], list(found.groups()), joint=".")
    return split(text)


def check_in_brackets(text: str, start: int) -> None:
    """Refuse the item of a [list] that begins at `start`, if it is the rest of a number."""
    if _SURELY_THOUSANDS.match(text, max(start - 2, 0)):
        raise InputError(
            "inside [ ] every comma starts a new value, so thousands cannot be marked with one; "
            "write 1_000_000 or 1e6"
        )


def split(text: str) -> list[str]:
    """Split a text at its commas, except for those inside brackets."""
    values, depth, start = [], 0, 0
    for found in re.finditer(r"[][(){},]", text):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if found[0] == "," and depth <= 0:
            values.append(text[start : found.start()].strip())
            start = found.end()
    last = text[start:].strip()
    return values if values and not last else [*values, last]  # a comma may end the list
