"""The two ways to play a trial. They give the same results."""

import enum


class Engine(enum.StrEnum):
    """The fastest engine, or the rules themselves: on `Die` objects, or a `step` in Python."""

    VECTOR = "vector"
    DIE = "die"
