"""Dicts and sets. A game's are small, so keys are searched one by one, unless there is an index."""

from collections.abc import Iterator
from typing import Any

from pipeline.engine.native.library.lists import ROOM, List, counting
from pipeline.engine.native.primitives import check_changeable, for_each_kind, is_whole, picked

IN_ORDER = 8  # Python goes through a set of whole numbers from 0 to below this in their order


class Keyed:
    """What dicts and sets share. A constant may have an `index` of `span` keys from `low` on."""

    low: int
    index: Any

    def __init__(self) -> None:
        self.keys_, self.values_, self.changes, self.span = List(ROOM), List(ROOM), 0, 0

    @for_each_kind
    def find(self, key: Any) -> Any:
        if is_whole(key) and self.span:
            step = key - self.low
            return self.index[step] if 0 <= step < self.span else -1
        _check_hashable(key)
        return self.keys_.find(key)

    def enter(self, key: Any, value: Any) -> None:
        check_changeable(self)
        self.keys_.add(key)
        self.values_.add(value)
        self.changes += 1

    def take(self, place: int) -> Any:
        check_changeable(self)
        self.changes += 1
        self.keys_.pop(place)
        return self.values_.pop(place)

    def places(self) -> Iterator[int]:
        changes = self.changes
        for place in counting(0, self.keys_.size):
            yield place
            if self.changes != changes:
                raise RuntimeError

    def __len__(self) -> int:
        return self.keys_.size

    def __contains__(self, key: Any) -> Any:
        return self.find(key) >= 0

    def clear(self) -> None:
        check_changeable(self)
        self.changes += 1
        self.keys_.size = self.values_.size = 0


@for_each_kind
def _check_hashable(key: Any) -> None:
    if isinstance(key, (List, Keyed)):
        raise TypeError
    if isinstance(key, tuple):
        for part in key:
            _check_hashable(part)


class Dict(Keyed):
    """A dict."""

    def missing(self, key: Any) -> Any:
        raise KeyError

    def __getitem__(self, key: Any) -> Any:
        place = self.find(key)
        return self.values_.items[place] if place >= 0 else self.missing(key)

    def get(self, key: Any, default: Any = None, /) -> Any:
        place = self.find(key)
        if self.span:  # then there is a first value, and no branch is needed
            value = self.values_.items[place if place >= 0 else 0]
            return picked(place >= 0, value, default)
        return self.values_.items[place] if place >= 0 else default

    def __setitem__(self, key: Any, value: Any) -> None:
        check_changeable(self)
        if (place := self.find(key)) >= 0:
            self.values_.items[place] = value
        else:
            self.enter(key, value)

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        if key not in self:
            self.enter(key, default)
        return self[key]

    def pop(self, key: Any, /, *default: Any) -> Any:
        if len(default) > 1:
            raise TypeError
        return self.take(place) if (place := self.find(key)) >= 0 else default[0]

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def keys(self) -> Iterator[Any]:
        for place in self.places():
            yield self.keys_.items[place]

    __iter__ = keys

    def values(self) -> Iterator[Any]:
        for place in self.places():
            yield self.values_.items[place]

    def items(self) -> Iterator[Any]:
        for place in self.places():
            yield self.keys_.items[place], self.values_.items[place]

    def copy(self) -> Any:
        if isinstance(self, (Counter, DefaultDict)):
            raise NotImplementedError
        return dict_of(self)


class Counter(Dict):
    """A `collections.Counter`."""

    def missing(self, key: Any) -> Any:
        return 0

    def most_common(self, n: Any = None) -> Any:
        pairs = list(self.items())
        pairs.sort(key=lambda pair: pair[1], reverse=True)
        if n is not None and n < 0:
            raise NotImplementedError
        return pairs[:n]


class DefaultDict(Dict):
    """A `collections.defaultdict`."""

    factory: Any

    def missing(self, key: Any) -> Any:
        self[key] = value = self.factory()
        return value


class Set(Keyed):
    """A set. It is gone through only where the order is known, or does not matter.

    It is *jumbled* once it has held anything but a small number, or is added to after a removal.
    """

    def __init__(self) -> None:
        Keyed.__init__(self)
        self.is_jumbled = False

    @for_each_kind
    def add(self, key: Any, /) -> None:
        if key not in self:
            is_small = is_whole(key) and 0 <= key < IN_ORDER
            is_jumbled = self.is_jumbled or not is_small or self.changes != len(self)
            self.enter(key, 0)
            self.is_jumbled = is_jumbled

    def discard(self, key: Any, /) -> None:
        if (place := self.find(key)) >= 0:
            self.take(place)

    def remove(self, key: Any, /) -> None:
        if key not in self:
            raise KeyError
        self.discard(key)

    def pop(self) -> Any:
        if len(self) != 1:
            raise NotImplementedError
        self.discard(member := self.keys_[0])
        return member

    def __iter__(self) -> Iterator[Any]:
        members, changes = self.keys_.copy(), self.changes
        if self.is_jumbled and len(members) > 1:
            raise NotImplementedError
        members.sort()
        for member in members:
            yield member
            if self.changes != changes:
                raise RuntimeError

    def __sub__(self, other: Any) -> Any:
        made = set_of(self)
        for member in _a_set(other).keys_:
            made.discard(member)
        return made

    def __and__(self, other: Any) -> Any:
        for members in self.keys_, _a_set(other).keys_:
            if not all(is_whole(one) or isinstance(one, str) for one in members):
                raise NotImplementedError  # of 1 and True, either may be kept
        return self - (self - other)

    def __or__(self, other: Any) -> Any:
        made = set_of(self)
        for member in _a_set(other).keys_:
            made.add(member)
        made.is_jumbled |= other.is_jumbled
        return made

    def issubset(self, other: Any, /) -> bool:
        within = other if isinstance(other, Set) else set_of(other)
        return all(member in within for member in self.keys_)

    def __le__(self, other: Any) -> bool:
        return self.issubset(_a_set(other))

    def __ge__(self, other: Any) -> Any:
        return _a_set(other) <= self

    def __eq__(self, other: Any) -> bool:
        return self <= other and len(self) == len(other)


def _a_set(other: Any) -> Any:
    if not isinstance(other, Set):
        raise NotImplementedError
    return other


def in_any_order(items: Any) -> Any:
    """Some items whose order does not matter."""
    return items.keys_ if isinstance(items, Set) else items


@for_each_kind
def set_of(items: Any = (), /) -> Set:
    made = Set()
    for item in in_any_order(items):
        made.add(item)
    made.is_jumbled |= isinstance(items, Set) and (items.is_jumbled or items.changes != len(items))
    return made


@for_each_kind
def dict_of(pairs: Any = (), /) -> Dict:
    made = Dict()
    for key, value in pairs.items() if isinstance(pairs, Dict) else pairs:
        made[key] = value
    return made


def dict_of_these(*pairs: Any) -> Dict:
    return dict_of(pairs)


def called_dict(pairs: Any = (), /, **named: Any) -> Any:
    return _updated(dict_of(pairs), named)


def _updated(made: Any, other: Any) -> Any:
    for key, value in other.items():
        made[key] = value
    return made


@for_each_kind
def counter_of(items: Any = (), /, **named: Any) -> Any:
    if named and items != ():
        raise NotImplementedError
    made = _updated(Counter(), items if isinstance(items, Dict) else named)
    for item in () if isinstance(items, Dict) else items:
        made[item] += 1
    return made


def default_dict_of(factory: Any, /) -> DefaultDict:
    if not isinstance(factory, type):
        raise NotImplementedError
    made = DefaultDict()
    made.factory = factory
    return made
