"""Positions as rows of numbers. An object is made only for one that is asked for."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pipeline.dice.vector import Lanes
from pipeline.engine.fast_graph import table
from pipeline.engine.traces import shapes
from pipeline.engine.traces.shapes import CONSTANT, NUMBER, RECORD, Shape, Unlearnable
from pipeline.rules.identity import classes


class Rows(Sequence[Any]):
    """The positions in the order of their numbers. A row is a shape's root, and its numbers."""

    def __init__(
        self, words: Lanes, slots: Lanes, places: Lanes, shape_at: Mapping[int, tuple[Shape, int]]
    ) -> None:
        self._words, self._slots, self._places, self._shape_at = words, slots, places, shape_at
        self._roots: dict[Shape, int] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[number] for number in range(len(self))[at]]
        root, *numbers = table.row_at(self._words, int(self._places[at]))
        return shapes.joined(self._shape_at[root][0], iter(numbers), [])

    def number_of(self, position: Any) -> int | None:
        """A position's number, if it has one."""
        self._roots = self._roots or {shape: root for root, (shape, _) in self._shape_at.items()}
        numbers: list[int] = []
        try:
            row = np.array([self._roots[shapes.split(position, numbers)], *numbers], np.int64)
        except (Unlearnable, KeyError, OverflowError):
            return None
        number = table.find(self._words, self._slots, row)
        return number if number >= 0 else None


def check_distinct(shape: Shape, outlines: dict[object, object]) -> None:
    """Refuse a shape whose positions could equal those of an earlier one, as 1 equals True."""
    leaves: list[object] = []
    if outlines.setdefault(_outline(shape, leaves), leaves) != leaves:
        raise Unlearnable("a part of its position is now an int, and now a bool or a float")


def _outline(shape: Shape, leaves: list[object]) -> object:
    """What equal positions have in common. What else the shape holds goes into `leaves`."""
    if shape[0] == NUMBER:
        leaves.append(int)
        return int
    if shape[0] == CONSTANT:
        _, value, exact_classes, text = shape
        leaves.append((exact_classes, text == "-0.0"))
        is_whole = type(value) is bool or (type(value) is float and value.is_integer())
        return int if is_whole else (value, classes(value))
    if shape[0] == RECORD:
        kind, names = shape[1]
        compared = tuple(field.name for field in dataclasses.fields(kind) if field.compare)
        is_usual = names == compared and "__create_fn__" in kind.__eq__.__code__.co_qualname
    else:
        is_usual = shape[1].__eq__ is tuple.__eq__
    if not is_usual:
        raise Unlearnable("its positions have an equality of their own")
    return shape[1], *(_outline(part, leaves) for part in shape[2:])
