"""Turns objects that can change into a position, which is made of tuples, and back.

Whole numbers stay as they are, so that they can be traced. Aliases are kept. A value that the game
has had from the start, such as a constant of its module, is only named.
"""

import copy
import enum
import functools
import pkgutil
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import Any, cast

from pipeline.engine.traces.shapes import has_one_order
from pipeline.engine.traces.symbolic import SymbolicInt
from pipeline.rules.diagnostics import Misuse
from pipeline.rules.uniform import Uniform

_UNCHANGING = (type(None), str, bytes, range, type, enum.Enum, Fraction)
_ITERATORS = [iter([]), iter(()), iter(""), iter("é"), iter({}), reversed([]), reversed(())]
_REDUCIBLE = {*map(type, _ITERATORS), enumerate, zip, Uniform, Counter, defaultdict, deque}


class Unpausable(Misuse):
    """A game's state at a pause cannot be a position."""


class Counting:
    """Goes through a range, with numbers that can be traced."""

    def __init__(self, numbers: range) -> None:
        self.next, self.left, self.step = numbers.start, len(numbers), numbers.step

    def __next__(self) -> int:
        if self.left <= 0:
            raise StopIteration
        self.next, self.left = self.next + self.step, self.left - 1
        return self.next - self.step


class Named(str):
    """A value that was there from the start, or came earlier: its kind, its number and its text."""

    def __repr__(self) -> str:
        return self.split(" ", 2)[2]


class FrozenList(tuple[Any, ...]):
    """The items of a list."""

    def __repr__(self) -> str:
        return repr(list(self))


class FrozenDict(tuple[Any, ...]):
    """The keys and values of a dict, by turns."""

    def __repr__(self) -> str:
        return f"{{{', '.join(map('{!r}: {!r}'.format, self[::2], self[1::2]))}}}"


class FrozenObject(tuple[Any, ...]):
    """Any other object, taken apart as for pickling: a maker's name, its arguments and so on."""

    def __repr__(self) -> str:
        maker, arguments, state, *items = self
        kind = arguments[0].__name__ if "__newobj__" in maker else maker.partition(":")[2]
        return f"{kind}({', '.join(repr(part) for part in (state or arguments, *items) if part)})"


class Freezer:
    """Freezes the values of one position."""

    def __init__(self, shared: dict[int, int], classes: Collection[type], rules: object) -> None:
        """`shared` numbers what was there from the start, by `id`. `classes` are the user's."""
        self._classes = classes
        self._shared, self._seen = shared, {id(rules): (0, rules)}
        self.size = 0
        self.odd_numbers: list[str] = []  # which tell True and 1.0 from 1

    def frozen(self, value: Any) -> Any:
        """A value as a part of the position."""
        kind, self.size = type(value), self.size + 1
        if kind is bool or kind is float:
            self.odd_numbers.append(f"{self.size} {kind.__name__}")
        if kind in (int, SymbolicInt, bool, float) or issubclass(kind, _UNCHANGING):
            return value
        if id(value) in self._shared:
            return Named(f"shared {self._shared[id(value)]} {getattr(value, '__name__', '...')}")
        if kind is tuple or (issubclass(kind, tuple) and hasattr(kind, "_fields")):
            return tuple.__new__(kind, self._all(value))
        if id(value) in self._seen:
            return Named(f"again {self._seen[id(value)][0]} ...")
        self._seen[id(value)] = len(self._seen), value
        if kind is list:
            return FrozenList(self._all(value))
        if kind is dict:
            return FrozenDict(self._all(part for item in value.items() for part in item))
        if not (
            kind in _REDUCIBLE or kind is Counting or kind in self._classes or has_one_order(value)
        ):
            what = "set whose order can vary" if kind in (set, frozenset) else kind.__name__
            raise Unpausable(f"a {what} is kept over the pause")
        # A `Uniform` that is pickled is drawn.
        reduced: Any = (Uniform, (), vars(value)) if kind is Uniform else value.__reduce_ex__(4)
        maker, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        parts = self._all([arguments, state, tuple(items or ()), tuple(pairs or ())])
        return FrozenObject((f"{maker.__module__}:{maker.__qualname__}", *parts))

    def _all(self, values: Iterable[Any]) -> list[Any]:
        return [self.frozen(value) for value in values]


def thawed(frozen: Any, shared: Sequence[object], made: list[Any]) -> Any:
    """The value that was frozen. `made` gathers the new objects, for their aliases."""
    kind = type(frozen)
    if kind is Named:
        where, number, _ = frozen.split(" ", 2)
        return (shared if where == "shared" else made)[int(number)]
    if not issubclass(kind, tuple):
        return frozen
    parts = (thawed(part, shared, made) for part in frozen)
    if kind not in (FrozenList, FrozenDict, FrozenObject):
        return tuple.__new__(kind, parts)
    made.append(value := cast(Any, [] if kind is FrozenList else {}))
    if kind is FrozenList:
        value += parts
    elif kind is FrozenDict:
        value.update(zip(parts, parts, strict=True))
    else:
        place = len(made) - 1
        value = made[place] = _maker(next(parts))(*next(parts))
        state, items, pairs = parts
        state = int(state) if isinstance(state, int) else state  # an iterator's place
        copy._reconstruct(None, None, lambda: value, (), state, items, pairs)  # type: ignore[attr-defined]
    return value


_maker = functools.cache(pkgutil.resolve_name)
