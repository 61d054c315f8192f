from typing import Literal, NamedTuple

from pipeline import End, Play, Rules


class Attempt(NamedTuple):
    aside: int = 0  # dice set aside; their face is called 1, whichever it is
    rolls_used: int = 0


class Yahtzee(Rules):
    """Set aside the most common face and roll the rest, until all dice match."""

    sides: int = 6
    dice: int = 5
    rolls: int = 3
    keep: Literal["most_common", "first_choice", "named_face"] = "most_common"

    outcomes = ("yahtzee",)

    def start(self) -> Attempt:
        return Attempt()

    def step(self, before: Attempt, play: Play) -> Attempt | End:
        faces = play.roll(self.dice - before.aside, self.sides)
        aside, rolls_used = before.aside + faces.count(1), before.rolls_used + 1
        if self.keep == "most_common" or (self.keep == "first_choice" and rolls_used == 1):
            aside = max([aside, *map(faces.count, faces)])
        if aside == self.dice:
            return End("yahtzee", largest_group=aside, rolls_used=rolls_used)
        if rolls_used >= self.rolls:
            return End(largest_group=aside, rolls_used=rolls_used)
        return Attempt(aside, rolls_used)
