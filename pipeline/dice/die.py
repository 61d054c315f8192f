"""A die."""

import random
from collections.abc import Iterable

from pipeline.errors import InputError


class Die:
    """A fair die with any number of sides.

    >>> die = Die(17)
    >>> die.get_value()
    0
    >>> 1 <= die.roll() <= 17
    True

    It rolls at random, unless it is given the `faces` to show, one for each roll:

    >>> die = Die(6, faces=[4, 1, 6])
    >>> die.roll()
    4
    >>> die.hold()
    >>> die.get_value(), die.roll()
    (4, 6)
    """

    def __init__(self, sides: int = 6, faces: Iterable[int] | None = None) -> None:
        if isinstance(sides, bool) or not hasattr(sides, "__index__") or sides < 1:
            raise InputError(f"a die needs a whole number of sides, 1 or more, not {sides!r}")
        self.__sides = int(sides)
        self.__faces = None if faces is None else iter(faces)
        self.__value = 0

    @property
    def sides(self) -> int:
        """How many sides the die has."""
        return self.__sides

    def roll(self) -> int:
        """Roll the die, and return the face that it shows."""
        if self.__faces is None:
            self.__value = random.randint(1, self.__sides)
        elif (face := next(self.__faces, None)) is not None:
            self.__value = face
        else:
            raise InputError("the die has shown all its faces; give it one for each roll or hold")
        return self.__value

    def hold(self) -> None:
        """Sit out a roll: keep the value, and skip the face that this roll would have shown."""
        if self.__faces is not None:
            next(self.__faces, None)

    def get_value(self) -> int:
        """The face last rolled, or 0 before any roll."""
        return self.__value

    def __repr__(self) -> str:
        return f"<d{self.__sides} showing {self.__value}>"
