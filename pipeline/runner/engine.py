"""The two ways to play a trial. They give the same results."""

import enum


class Engine(enum.StrEnum):
    """The compiled kernel, or the rules on `Die` objects."""

    VECTOR = "vector"
    DIE = "die"
