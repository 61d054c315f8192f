"""When two of a user's values are the same: if they are equal, and of the same classes throughout.

Python finds two NamedTuples equal whatever their classes, but a step can tell them apart.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

# These count as one class, so that 1, 1.0 and True are one position. What stands in for a
# number joins them.
PLAIN: set[type] = {int, float, bool, str, bytes, type(None)}


def classes(value: Any, alike: set[type] | frozenset[type] = PLAIN) -> Any:
    """The classes of a value and of its parts, apart from those that are `alike`.

    >>> classes((1, "a")) == classes((True, "a")), classes((1,), frozenset())
    (True, (<class 'tuple'>, <class 'int'>))
    """
    if (kind := type(value)) in alike:
        return None
    if isinstance(value, tuple | frozenset | list):
        parts: Any = value
    elif hasattr(kind, "__dataclass_fields__"):
        parts = [getattr(value, f.name) for f in dataclasses.fields(value) if f.compare]
    else:
        return kind
    if alike.issuperset(map(type, parts)):
        return kind
    if isinstance(value, frozenset):
        return kind, frozenset((part, classes(part, alike)) for part in parts)
    return kind, *[None if type(part) in alike else classes(part, alike) for part in parts]


class Numbering:
    """A number for each position."""

    def __init__(self) -> None:
        self.by_classes: dict[Hashable, dict[Any, int]] = defaultdict(dict)

    def get(self, position: Any) -> int | None:
        """A position's number, if it has one."""
        return self.by_classes[classes(position)].get(position)

    def __setitem__(self, position: Any, number: int) -> None:
        self.by_classes[classes(position)][position] = number
