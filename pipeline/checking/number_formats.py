"""What a cell's number format says of its figure: how many decimals, and whether a percentage."""

import math
import operator
import re
from decimal import Decimal

# Quoted text, an escaped character, padding, a colour, locale or condition, or one character.
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_FIXED_POINT = re.compile(r"(?:[#?0,]*[#?0])?\.(0*)[#?]*")


def shown(value: float, code: str, as_fraction: bool = False) -> str:
    r"""A number with its format's zeros and percent sign. No digit that is stored is dropped.

    A bare % multiplies by 100; one that is quoted or escaped is only text. `as_fraction` undoes
    the former, and keeps the digits.

    >>> shown(0.04, "0.00%"), shown(4.6, r"0.00\%"), shown(0.04, "0.00%", as_fraction=True)
    ('4.00%', '4.60%', '0.0400')
    """
    tokens = _section(value, code)
    fixed = _FIXED_POINT.fullmatch("".join(t for t in tokens if t in set("0#?.,Ee/")))
    decimals = len(fixed[1]) if fixed else 0
    number, sign = Decimal(f"{value:.15g}"), ""
    if "%" in tokens and as_fraction:
        decimals += 2
    elif "%" in tokens:
        number, sign = number.scaleb(2), "%"
    elif any("%" in token and token.startswith(('"', "\\", "[$")) for token in tokens):
        sign = "%"
    return f"{number:.{max(decimals, -int(number.as_tuple().exponent))}f}{sign}"


def code_of(text: str, value: float, is_percentage: bool) -> str:
    """A format with the zeros and the percent sign of a text, in which a value is displayed.

    >>> code_of("4,00 %", 0.04, False), code_of("1,234", 1234, False)
    ('0.00%', '0.')
    """
    whole, _, decimals = re.sub(r"[^\d.]", "", text.replace(",", ".")).partition(".")
    number, size = float(f"0{whole}.{decimals.replace('.', '')}"), abs(value)
    if "%" in text and abs(number - 100 * size) <= abs(number - size):
        is_percentage = True
    sign = "%" if is_percentage else r"\%" if "%" in text else ""
    has_every_digit = math.isclose(number, 100 * size if is_percentage else size, rel_tol=1e-14)
    return f"0.{'0' * len(decimals) if has_every_digit else ''}{sign}"


def _section(value: float, code: str) -> list[str]:
    """The tokens of the part that applies: by default positive;negative;zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    conditions = [
        next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections
    ]
    if any(conditions):
        for tokens, found in zip(sections, conditions, strict=True):
            if not found or _COMPARISONS[found[1]](value, float(found[2])):
                return tokens
        return []
    at = 0 if value > 0 else 1 if value < 0 else 2
    return sections[at if at < len(sections) else 0]
