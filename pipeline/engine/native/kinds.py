"""What the translator knows of a value before the game runs.

A variable or a field is a `Cell`, which lists the kinds that it may hold. Cells only widen, and a
function is translated again and again until nothing that is known has changed.
"""

from __future__ import annotations

import enum
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.engine.native.code import NotCompiled

MAX_KINDS = 64  # in one cell


class Scalar(enum.Enum):
    """A kind that takes no memory. Each member's value holds examples of it."""

    TRUTH = (True,)
    WHOLE = (-1,)
    FLOAT = (float("inf"),)
    # Whole in some trials and a float in others. It is kept as a float, so it must stay below 2^53.
    NUMBER = (-1, float("inf"))
    WORD = ("",)  # a text that stands in the source or in a table; it is kept as its rank
    TEXT = ("", "")  # one that a trial makes. It can be printed, so its letters are not needed
    OPAQUE = ()  # can only be passed around


TRUTH, WHOLE, FLOAT, NUMBER, WORD, TEXT, OPAQUE = Scalar
NUMBERS = (WHOLE, FLOAT, NUMBER)


@dataclass(frozen=True, eq=False)
class Fixed:
    """One particular object, such as `None`, a function, a module or a member of an enum."""

    thing: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and other.thing is self.thing


class Shape:
    """Objects of one class that may meet in a cell. That of a tuple has its length as the class."""

    def __init__(self, of: Any) -> None:
        self.of = of
        self.fields: dict[str, Cell] = defaultdict(list)
        self.outlives_trial = False  # whether one of them was there before the trial
        self.merged_into: Shape | None = None

    @property
    def root(self) -> Shape:
        """The shape that stands for all that have been merged with this one."""
        return self.merged_into.root if self.merged_into else self


class Virtual:
    """A kind that only the translator holds, and that no cell can."""


Kind = Scalar | Fixed | Shape | Virtual
Cell = list[Kind]


def place_in(kinds: Sequence[Kind], kind: Kind) -> int | None:
    """Which of a cell's kinds has room for this one, or can be widened to that."""
    for place, other in enumerate(kinds):
        are_alike = isinstance(kind, Shape) and isinstance(other, Shape) and kind.of == other.of
        if are_alike or kind == other or (kind in NUMBERS and other in NUMBERS):
            return place
    return None


class Knowledge:
    """All that lasts from one translation of a function to the next."""

    def __init__(self) -> None:
        self.has_changed = False
        self.cells: dict[Hashable, Cell] = defaultdict(list)
        self.words = {""}
        self.draws_floats = False
        self._shapes: dict[Hashable, Shape] = {}
        self._fields: dict[Any, list[str]] = defaultdict(list)
        self._sites: dict[Hashable, int] = {}

    def site(self, *path: Hashable) -> int:
        """A short name for a place in the code, as it is reached by some calls."""
        return self._sites.setdefault(path, len(self._sites))

    def shape(self, site: Hashable, of: Any) -> Shape:
        """That of the objects that are made at a site."""
        return self._shapes.setdefault((site, of), Shape(of)).root

    def fields_of(self, of: Any) -> Sequence[str]:
        """The fields of a class, in the order in which they lie in memory."""
        return self._fields[of]

    def add_word(self, word: str) -> None:
        """Note a word."""
        self.has_changed |= word not in self.words
        self.words.add(word)

    def add_to_field(self, shape: Shape, name: str, kind: Kind) -> None:
        """Make room for a kind in a field."""
        if name not in self._fields[shape.of]:
            self._fields[shape.of].append(name)
            self.has_changed = True
        self.add(shape.root.fields[name], kind)

    def add(self, cell: Cell, kind: Kind) -> None:
        """Make room for a kind in a cell that lasts."""
        self.has_changed = self.widen(cell, kind) or self.has_changed

    def widen(self, cell: Cell, kind: Kind) -> bool:
        """Make room for a kind in any cell, and say whether that has changed it."""
        if (place := place_in(cell, kind)) is None:
            if len(cell) == MAX_KINDS:
                raise NotCompiled(f"a variable holds over {MAX_KINDS} kinds of value")
            cell.append(kind)
            return True
        if isinstance(held := cell[place], Shape) and isinstance(kind, Shape):
            self._merge(held.root, kind.root)
        elif held not in (kind, NUMBER):
            cell[place] = NUMBER
            return True
        return False

    def _merge(self, kept: Shape, other: Shape) -> None:
        if kept is not other:
            other.merged_into, self.has_changed = kept, True
            kept.outlives_trial |= other.outlives_trial
            for name, cell in list(other.fields.items()):
                for kind in cell:
                    self.add(kept.root.fields[name], kind)
