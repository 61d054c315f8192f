from typing import Literal

from pipeline import End, InputError, Play, Rules


class Tenzi(Rules):
    """Set aside the dice that show your face, and roll the rest until all ten match."""

    dice: int = 10
    sides: int = 6
    # The face is named beforehand, or is the first roll's most common, or changes to a better one.
    keep: Literal["named_face", "first_choice", "most_common"] = "most_common"

    def start(self) -> int:
        if self.dice < 1:
            raise InputError("there are no dice to roll; use dice from 1 up")
        return 0  # dice set aside; their face is called 1, whichever it is

    def step(self, aside: int, play: Play) -> int | End:
        faces = play.roll(self.dice - aside, self.sides)
        play.count("rolls")
        may_switch = self.keep == "most_common" or (self.keep == "first_choice" and not aside)
        aside += faces.count(1)
        if may_switch:
            aside = max([aside, *map(faces.count, faces)])
        return End() if aside == self.dice else aside
