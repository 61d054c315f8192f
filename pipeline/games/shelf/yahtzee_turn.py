from collections import Counter
from itertools import combinations
from typing import Literal, NamedTuple

from pipeline import End, InputError, Play, Rules

Faces = tuple[int, ...]


class Turn(NamedTuple):
    showing: Faces  # with dice missing, these are set aside and the others are about to be rolled
    rolls_left: int


class YahtzeeTurn(Rules):
    """One turn of Yahtzee for a named pattern: after each roll, keep any dice and roll the rest."""

    pattern: Literal[
        "large_straight", "small_straight", "full_house", "three_alike", "four_alike", "five_alike"
    ] = "large_straight"
    sides: int = 6
    dice: int = 5
    rolls: int = 3

    outcomes = ("made",)
    goals = ("made",)

    def start(self) -> Turn:
        if min(self.dice, self.rolls) < 1:
            raise InputError("a turn needs a die and a roll; use dice and rolls from 1 up")
        return Turn((), self.rolls)

    def step(self, turn: Turn, play: Play) -> Turn | End:
        if len(turn.showing) == self.dice:
            some = (kept for n in range(self.dice) for kept in combinations(turn.showing, n))
            return Turn(play.choose(dict.fromkeys(some)), turn.rolls_left)
        rolled = play.roll(self.dice - len(turn.showing), self.sides)
        showing = tuple(sorted(turn.showing + rolled))
        if self.is_made(showing):
            return End("made")
        return Turn(showing, turn.rolls_left - 1) if turn.rolls_left > 1 else End()

    def is_made(self, showing: Faces) -> bool:
        if self.pattern.endswith("straight"):
            length, faces = 5 if self.pattern == "large_straight" else 4, set(showing)
            return any(faces.issuperset(range(low, low + length)) for low in faces)
        most, second, *_ = sorted([0, *Counter(showing).values()], reverse=True)
        if self.pattern == "full_house":
            return most >= 3 and second >= 2
        return most >= {"three_alike": 3, "four_alike": 4, "five_alike": 5}[self.pattern]
