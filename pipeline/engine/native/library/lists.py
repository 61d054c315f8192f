"""Lists, ranges, and tuples whose length is not known."""

from collections.abc import Iterator
from typing import Any

from pipeline.engine.native.primitives import block, check_changeable, for_each_kind, rarely

LONG = 1000  # Python sorts or samples more items than this more quickly
ROOM = 8  # of a list to which items will be appended


def index_of(number: Any) -> Any:
    """A number that must be whole."""
    return number | 0


class Row:
    """A tuple, and the part of a list that changes nothing."""

    def __init__(self, room: int) -> None:
        self.size, self.room, self.items = 0, room, block(room)

    def like(self, room: int) -> Any:
        return Row(room)

    def put(self, item: Any) -> None:
        """Add an item for which there is room."""
        self.items[self.size] = item
        self.size += 1

    def add(self, item: Any) -> None:
        if rarely(self.size == self.room):
            self.room = 2 * self.room + ROOM
            items = block(self.room)
            for place in counting(0, self.size):
                items[place] = self.items[place]
            self.items = items
        self.put(item)

    def place_of(self, index: Any) -> Any:
        place = index_of(index)
        if rarely(not 0 <= place < self.size):
            place += self.size
            if not 0 <= place < self.size:
                raise IndexError
        return place

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        return self.items[self.place_of(index)]

    def __iter__(self) -> Iterator[Any]:
        place = 0
        while place < self.size:
            yield self.items[place]
            place += 1

    def __contains__(self, wanted: Any) -> bool:
        return self.find(wanted) >= 0

    def find(self, wanted: Any) -> int:
        for place in counting(0, self.size):
            if self.items[place] == wanted:
                return place
        return -1

    def index(self, wanted: Any, /) -> int:
        if (place := self.find(wanted)) < 0:
            raise ValueError
        return place

    def count(self, wanted: Any, /) -> int:
        found = 0
        for item in self:
            found += item == wanted
        return found

    def cut(self, start: Any, stop: Any, step: Any) -> Any:
        stride = 1 if step is None else index_of(step)
        low = 0 if stride > 0 else -1
        high = self.size + low
        first = _end_of_slice(start, low if stride > 0 else high, self.size, low)
        end = _end_of_slice(stop, high if stride > 0 else low, self.size, low)
        made = self.like(_steps(first, end, stride))
        for place in counting(first, end, stride):
            made.put(self.items[place])
        return made

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, (tuple, list)) or isinstance(other, list) != isinstance(
            self, list
        ):
            raise TypeError
        made = self.like(self.size + len(other))
        for item in self:
            made.put(item)
        for item in other:
            made.put(item)
        return made

    def __mul__(self, times: Any) -> Any:
        rounds = index_of(times) if times > 0 else index_of(times) * 0
        made = self.like(self.size * rounds)
        for _ in counting(0, rounds):
            for item in self:
                made.put(item)
        return made

    def first_difference(self, other: Any) -> int:
        if not isinstance(other, Row) or isinstance(other, list) != isinstance(self, list):
            raise NotImplementedError
        place = 0
        while place < self.size and place < other.size and self.items[place] == other.items[place]:
            place += 1
        return place

    def __eq__(self, other: Any) -> Any:
        return self.first_difference(other) == self.size == other.size

    def __lt__(self, other: Any) -> Any:
        if (place := self.first_difference(other)) == self.size or place == other.size:
            return self.size < other.size
        return self.items[place] < other.items[place]

    def __le__(self, other: Any) -> Any:
        if (place := self.first_difference(other)) == self.size or place == other.size:
            return self.size <= other.size
        return self.items[place] <= other.items[place]

    def __gt__(self, other: Any) -> Any:
        return other < self if isinstance(other, Row) else self.first_difference(other)

    def __ge__(self, other: Any) -> Any:
        return other <= self if isinstance(other, Row) else self.first_difference(other)


@for_each_kind
def _end_of_slice(given: Any, default: int, size: int, low: int) -> Any:
    if given is None:
        return default
    place = index_of(given) + (size if given < 0 else 0)
    return low if place < low else size + low if place > size + low else place


class List(Row):
    """A list."""

    def like(self, room: int) -> Any:
        return List(room)

    def __setitem__(self, index: Any, item: Any) -> None:
        check_changeable(self)
        self.items[self.place_of(index)] = item

    def __delitem__(self, index: Any) -> None:
        self.pop(index)

    def append(self, item: Any, /) -> None:
        check_changeable(self)
        self.add(item)

    def extend(self, items: Any, /) -> None:
        check_changeable(self)
        for item in items.cut(None, None, None) if isinstance(items, List) else items:
            self.add(item)

    def __iadd__(self, items: Any) -> Any:
        self.extend(items)
        return self

    def __imul__(self, times: Any) -> Any:
        check_changeable(self)
        made = self * times
        self.size, self.room, self.items = made.size, made.room, made.items
        return self

    def insert(self, index: Any, item: Any, /) -> None:
        place = _end_of_slice(index_of(index), 0, self.size, 0)
        self.append(item)
        for later in counting(self.size - 1, place, -1):
            self.items[later] = self.items[later - 1]
        self.items[place] = item

    def pop(self, index: Any = -1, /) -> Any:
        check_changeable(self)
        place = self.place_of(index)
        item = self.items[place]
        self.size -= 1
        for later in counting(place, self.size):
            self.items[later] = self.items[later + 1]
        return item

    def remove(self, item: Any, /) -> None:
        self.pop(self.index(item))

    def clear(self) -> None:
        check_changeable(self)
        self.size = 0

    def copy(self) -> Any:
        return self.cut(None, None, None)

    def swap(self, one: int, other: int) -> None:
        items = self.items
        items[one], items[other] = items[other], items[one]

    def reverse(self) -> None:
        check_changeable(self)
        for place in counting(0, self.size >> 1):
            self.swap(place, self.size - 1 - place)

    def sort(self, *, key: Any = None, reverse: Any = False) -> None:
        """By insertion, which is stable, and quick for a hand."""
        check_changeable(self)
        size, items, is_falling = self.size, self.items, index_of(reverse)
        if size > LONG:
            raise NotImplementedError
        keys = items if key is None else block(size)
        if key is not None:
            room, self.size, self.room = self.room, 0, 0  # a key sees an empty list, as in Python
            for place in counting(0, size):
                keys[place] = key(items[place])
            if self.room:
                raise ValueError
            self.size, self.room, self.items = size, room, items
        for place in counting(1, size):
            item, its_key, free = items[place], keys[place], place
            while free and (keys[free - 1] < its_key if is_falling else its_key < keys[free - 1]):
                items[free], keys[free] = items[free - 1], keys[free - 1]
                free -= 1
            items[free], keys[free] = item, its_key


class Range:
    """A range."""

    def __init__(self, start: Any, stop: Any, step: Any) -> None:
        self.first, self.end, self.stride = index_of(start), index_of(stop), index_of(step)
        if not step:
            raise ValueError

    def __len__(self) -> int:
        return _steps(self.first, self.end, self.stride)

    def __iter__(self) -> Iterator[int]:
        return counting(self.first, self.end, self.stride)

    def __getitem__(self, index: Any) -> Any:
        size = len(self)
        if not -size <= index_of(index) < size:
            raise IndexError
        return self.first + self.stride * (index + size if index < 0 else index + 0)

    def __contains__(self, number: Any) -> Any:
        beyond = index_of(number) - self.first
        return beyond % self.stride == 0 and 0 <= beyond // self.stride < len(self)


def counting(start: int, stop: int, step: int = 1) -> Iterator[int]:
    number = start
    while number < stop if step > 0 else number > stop:
        yield number
        number += step


def _steps(start: int, stop: int, step: int) -> int:
    count = -((start - stop) // step)
    return count if count > 0 else 0


def range_of(*ends: Any) -> Range:
    if len(ends) == 1:
        return Range(0, ends[0], 1)
    return Range(ends[0], ends[1], 1) if len(ends) == 2 else Range(*ends)


def _filled(kind: Any, items: Any) -> Any:
    if isinstance(items, (Row, Range)):
        made = kind(len(items))
        for item in items:
            made.put(item)
        return made
    made = kind(ROOM)
    for item in items:
        made.add(item)
    return made


@for_each_kind
def list_of(items: Any = (), /) -> Any:
    return _filled(List, items)


@for_each_kind
def row_of(items: Any = (), /) -> Any:
    return _filled(Row, items)


def _holding(made: Any, items: Any) -> Any:
    for item in items:
        made.put(item)
    return made


def list_of_these(*items: Any) -> Any:
    return _holding(List(len(items) + ROOM), items)


def row_of_these(*items: Any) -> Any:
    return _holding(Row(len(items)), items)


def exactly(count: int, items: Any) -> Any:
    """Some items that are being unpacked."""
    made = Row(count)
    for item in items:
        if made.size == count:
            raise ValueError
        made.put(item)
    if made.size < count:
        raise ValueError
    return made
