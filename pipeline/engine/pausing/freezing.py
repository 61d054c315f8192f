"""Turns objects that can change into a position, which is made of tuples, and back.

Whole numbers stay as they are, so that they can be traced. Aliases are kept. A value that the game
has had from the start, such as a constant of its module, is only named.
"""

import copy
import enum
import functools
import gc
import pkgutil
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, cast

from pipeline.engine.traces.shapes import has_one_order
from pipeline.engine.traces.symbolic import SymbolicInt
from pipeline.rules import our_random
from pipeline.rules.diagnostics import Misuse
from pipeline.rules.uniform import Uniform
from pipeline.support.dependencies import Dependencies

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
    """The number of a shared value; or, after "...", of one that came earlier in the position."""

    __repr__ = str.__str__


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


class Shared:
    """What a game has had from the start, and the classes that may be frozen."""

    def __init__(self, needs: Dependencies) -> None:
        self.values = [*needs.reached, our_random]
        self.numbers = {id(value): number for number, value in enumerate(self.values)}
        self.classes = _REDUCIBLE | {Counting, *filter(needs.is_users_class, needs.reached)}
        self.has_pop = "pop" in needs.names  # a set remembers where its last `pop` was
        self._changeable = [value for value in needs.reached if type(value).__hash__ is None]
        self._contents = gc.get_referents(*self._changeable)

    def is_unchanged(self) -> bool:
        """Whether its lists, dicts and sets still hold what they did."""
        return gc.get_referents(*self._changeable) == self._contents


class Freezer:
    """Freezes the values of one position."""

    def __init__(self, shared: Shared, *made: object) -> None:
        """`made` are the objects that each step makes for itself."""
        self._shared, self._seen = shared, {id(v): (number, v) for number, v in enumerate(made)}
        self.size, self.odd_numbers = 0, list[object]()  # which tell True and 1.0 from 1

    def frozen(self, value: Any) -> Any:
        """A value as a part of the position."""
        kind, self.size = type(value), self.size + 1
        if kind is bool or kind is float:
            self.odd_numbers.append((self.size, kind))
        if kind in (int, SymbolicInt, bool, float) or issubclass(kind, _UNCHANGING):
            return value
        if kind is tuple or (issubclass(kind, tuple) and hasattr(kind, "_fields")):
            return tuple.__new__(kind, self._all(value))
        if number := self._shared.numbers.get(id(value)):
            return Named(f"{getattr(value, '__name__', kind.__name__)} #{number}")
        if id(value) in self._seen:
            return Named(f"... #{self._seen[id(value)][0]}")
        self._seen[id(value)] = len(self._seen), value
        if kind is list:
            return FrozenList(self._all(value))
        if kind is dict:
            return FrozenDict(self._all(part for item in value.items() for part in item))
        if kind not in self._shared.classes and (self._shared.has_pop or not has_one_order(value)):
            is_set = kind in (set, frozenset)
            raise Unpausable(f"a {'set whose order can vary' if is_set else kind.__name__}")
        # A `Uniform` that is pickled is drawn.
        reduced: Any = (Uniform, (), vars(value)) if kind is Uniform else value.__reduce_ex__(4)
        maker, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        parts = self._all([arguments, state, tuple(items or ()), tuple(pairs or ())])
        return FrozenObject((f"{maker.__module__}:{maker.__qualname__}", *parts))

    def _all(self, values: Iterable[Any]) -> list[Any]:
        return [self.frozen(value) for value in values]


def thawed(frozen: Any, shared: Shared, made: list[Any]) -> Any:
    """The value that was frozen. `made` gathers the new objects, for their aliases."""
    kind = type(frozen)
    if kind is Named:
        return (made if frozen.startswith("...") else shared.values)[int(frozen.split("#")[-1])]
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
