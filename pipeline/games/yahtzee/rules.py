"""The rules of Yahtzee, on `Die` objects.

Roll all the dice. Set aside those that show the most common face, roll the rest, and go on until
all dice match or the rolls run out.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from pipeline.dice.die import Die
from pipeline.errors import InputError

SIDES: Final = 6
DICE: Final = 5
ROLLS: Final = 3


@dataclass(frozen=True)
class Roll:
    """The dice after a roll."""

    number: int
    faces: tuple[int, ...]
    kept: int  # the dice that show this face are set aside

    @property
    def set_aside(self) -> int:
        """How many dice are set aside."""
        return self.faces.count(self.kept)

    @property
    def is_yahtzee(self) -> bool:
        """Whether all dice match."""
        return self.set_aside == len(self.faces)

    def __str__(self) -> str:
        marked = (f"[{face}]" if face == self.kept else f" {face} " for face in self.faces)
        return f"Roll {self.number}: {' '.join(marked)}".rstrip()


def most_common(faces: Sequence[int]) -> int:
    """The face that most dice show; of several, the lowest.

    >>> most_common([5, 2, 5, 2, 6])
    2
    """
    counts = Counter(faces)
    return max(sorted(counts), key=lambda face: counts[face])


def attempt(dice_list: Sequence[Die], rolls: int, keep: str = "most_common") -> Iterator[Roll]:
    """One try for a Yahtzee, roll by roll."""
    kept = None
    for number in range(1, rolls + 1):
        for die in dice_list:
            if number == 1 or die.get_value() != kept:
                die.roll()
            elif hasattr(die, "hold"):  # a die needs no more than `roll` and `get_value`
                die.hold()
        faces = tuple(die.get_value() for die in dice_list)
        if keep == "named_face":
            kept = dice_list[0].sides
        elif kept is None or keep == "most_common":
            kept = most_common(faces)
        roll = Roll(number, faces, kept)
        yield roll
        if roll.is_yahtzee:
            return


def simulate(dice_list: Sequence[Die], rolls: int = ROLLS) -> bool:
    """Try once for a Yahtzee with these dice, and say whether it came.

    >>> simulate([Die(6, [3, 3]), Die(6, [5, 3]), Die(6, [3, 1])], rolls=2)
    True
    """
    if not dice_list or rolls < 1:
        raise InputError("an attempt needs at least one die and one roll")
    return any(roll.is_yahtzee for roll in attempt(dice_list, rolls))
