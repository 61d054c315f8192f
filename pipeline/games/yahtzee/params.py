"""The parameters of Yahtzee."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    """One shape of Yahtzee."""

    sides: int
    dice: int
    rolls: int
    keep: str = "most_common"
