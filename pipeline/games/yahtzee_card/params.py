"""The parameters of the whole game of Yahtzee."""

from dataclasses import dataclass

JOKERS = ("none", "free", "forced")
STRATEGIES = {
    "optimal": "perfect play for the highest mean score",
    "greedy": "plays each turn for its most points, with no thought of later turns",
    "commonest": "keeps the commonest face until a box pays 25, then takes the box that pays most",
}
ENOUGH = 25  # points, for which `commonest` stops rolling
MARGIN = 1e-9  # options that differ by no more are worth the same


@dataclass(frozen=True)
class Params:
    """The defaults are the rules in the box, but for a joker that may go anywhere."""

    rolls: int = 3
    bonus_at: int = 63
    bonus: int = 35
    yahtzee_bonus: int = 100
    joker: str = "free"
    player1: str = "optimal"

    @property
    def head_start(self) -> int:
        """The score before the first turn: the bonus, if it takes nothing to earn."""
        return 0 if self.bonus_at else self.bonus
