"""An aim, as a search or a config's chief measure has it. Nothing here needs any results."""

import math
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.description import Goal
from pipeline.errors import InputError, naming, quote
from pipeline.support import notation

EDGE, SEAT_GAP = "edge", "seat_gap"
_FORMS = "write 'max NAME', 'min NAME' or 'NAME near NUMBER', with the quotes"


@dataclass(frozen=True)
class Aim:
    """A measure, which should be high, low, or near a number."""

    name: str
    sign: int = 0  # 1 for high, -1 for low
    near: float | None = None

    def merit(self, value: float) -> float:
        """How good a value is: the higher the better."""
        return self.sign * value if self.near is None else -abs(value - self.near)

    def merits(self, estimate: tuple[float, float, float]) -> tuple[float, float]:
        """The least and the greatest merit that a value's interval leaves open."""
        _, low, high = estimate
        if math.isnan(low):
            return -math.inf, math.inf
        least, greatest = sorted(map(self.merit, (low, high)))
        is_within = self.near is not None and low <= self.near <= high
        return least, 0.0 if is_within else greatest


def read(text: object) -> Aim:
    """The aim that a user has written.

    >>> read("max prize"), read("win near 50%")
    (Aim(name='prize', sign=1, near=None), Aim(name='win', sign=0, near=0.5))
    """
    words = " ".join(text.split()) if isinstance(text, str) else ""
    if aim := _with_direction(words):
        return aim
    raise InputError(f"{quote(str(text))} is not an aim; {_FORMS}")


def _with_direction(words: str) -> Aim | None:
    if not (goal := Goal.parse(words)).is_outcome:
        return Aim(goal.name, goal.sign)
    if found := re.fullmatch(r"(.+) near (.+)", words, re.IGNORECASE):
        with naming(f"the aim {quote(words)}"):
            number, *others = notation.decimals(found[2])
            if others:
                raise InputError("give one number, such as 0.5 or 50%")
        return Aim(found[1], near=number)
    return None


def read_chief(text: str) -> tuple[Aim, Sequence[str]]:
    """A config's key `chief`: a name or an aim, and the conditions that pick its variants.

    >>> read_chief("max gain with decks=1,2 bet=10")
    (Aim(name='gain', sign=1, near=None), ['decks=1,2', 'bet=10'])
    """
    words, *rest = re.split(r" with (?=\S+=)", " ".join(text.split()), maxsplit=1)
    try:
        conditions = shlex.split("".join(rest))
    except ValueError:
        raise InputError(f"a quote is not closed in {quote(text)}") from None
    if "=" in words or not all("=" in condition for condition in conditions):
        raise InputError(
            f"{quote(text)} is not a measure; write NAME, max NAME, min NAME or NAME near NUMBER, "
            "and then, to pick some variants, with KEY=VALUE"
        )
    return _with_direction(words) or Aim(words), conditions
