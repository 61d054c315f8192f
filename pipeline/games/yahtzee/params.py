"""The parameters of Yahtzee."""

from dataclasses import dataclass

KEEP = ("most_common", "first_choice", "named_face")


@dataclass(frozen=True)
class Params:
    """The dice, the most rolls in an attempt, and which face is set aside."""

    sides: int
    dice: int
    rolls: int
    keep: str = "most_common"
