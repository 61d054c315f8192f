"""The built-in functions that go through items."""

import sys
from collections.abc import Iterator
from typing import Any

from pipeline.engine.native.library.dicts import Set, in_any_order
from pipeline.engine.native.library.lists import Range, counting, index_of, list_of
from pipeline.engine.native.primitives import for_each_kind, is_float, is_whole, known_length

SUM_IS_COMPENSATED = sys.version_info >= (3, 12)


@for_each_kind
def length(items: Any, /) -> Any:
    known = known_length(items)
    return items.__len__() if known is None else known


def is_true(value: Any = False, /) -> bool:
    return True if value else False  # noqa: SIM210 (this is `bool`)


def is_among(wanted: Any, items: Any) -> bool:
    return is_any(item == wanted for item in items)


def is_any(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110 (this is `any`)
        if item:
            return True
    return False


def are_all(items: Any, /) -> bool:
    return not is_any(not item for item in items)


@for_each_kind
def total(items: Any, /, start: Any = 0) -> Any:
    """From Python 3.12 on, what is lost in adding floats is kept, and added in the end.

    How that treats whole numbers among the floats differs, so nothing may be lost to one of those.
    """
    if isinstance(start, str):
        raise TypeError
    found, lost, has_float = start, 0.0, is_float(start)
    for item in in_any_order(items):
        if isinstance(items, Set) and not (is_whole(item) and is_whole(start)):
            raise NotImplementedError
        if SUM_IS_COMPENSATED and (loss := _loss(found, item)) != 0.0:
            if not (is_float(item) and has_float) or isinstance(start, bool):
                raise NotImplementedError
            lost += loss
        found, has_float = found + item, has_float or is_float(item)
    return _with_loss(found, lost) if SUM_IS_COMPENSATED else found


@for_each_kind
def _loss(a: Any, b: Any) -> Any:
    if not isinstance(a, (int, float)) or (_is_exact(a) and _is_exact(b)):
        return 0.0
    return float((a - (a + b)) + b if abs(a) >= abs(b) else (b - (a + b)) + a)


@for_each_kind
def _with_loss(found: Any, lost: float) -> Any:
    return (
        found + lost if isinstance(found, (int, float)) and not _is_exact(found) and lost else found
    )


def _is_exact(number: Any) -> Any:
    return is_whole(number) or isinstance(number, bool)


def _best(given: Any, key: Any, default: Any, is_largest: bool) -> Any:
    if len(given) > 1 and default is not _best:
        raise TypeError
    items = given[0] if len(given) == 1 else given
    best: Any
    best_worth: Any
    is_first = True
    for item in in_any_order(items) if key is None else items:
        worth = item if key is None else key(item)
        if is_first or (worth > best_worth if is_largest else worth < best_worth):  # noqa: F821
            best, best_worth, is_first = item, worth, False
    if not is_first:
        return best
    if default is _best:
        raise ValueError
    return default


def largest(*given: Any, key: Any = None, default: Any = _best) -> Any:
    return _best(given, key, default, True)


def smallest(*given: Any, key: Any = None, default: Any = _best) -> Any:
    return _best(given, key, default, False)


@for_each_kind
def in_order(items: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    made = list_of(in_any_order(items) if key is None else items)
    made.sort(key=key, reverse=reverse)
    return made


def numbered(iterable: Any, start: Any = 0) -> Iterator[Any]:
    number = index_of(start)
    for item in iterable:
        yield number, item
        number += 1


def mapped(function: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        yield function(item)


def filtered(function: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        if item if function is None else function(item):
            yield item


def zipped(first: Any, second: Any, /, *third: Any) -> Iterator[Any]:
    """All but the first must have places."""
    if len(third) > 1:
        raise NotImplementedError
    length_with_places(second), length_with_places(third[0] if third else second)
    for place, item in numbered(first):
        if place >= length_with_places(second):
            return
        if len(third) == 0:
            yield item, second[place]
        elif place < length_with_places(third[0]):
            yield item, second[place], third[0][place]
        else:
            return


@for_each_kind
def length_with_places(items: Any) -> Any:
    """The length of a sequence."""
    if not isinstance(items, (list, tuple, str, Range)):
        raise NotImplementedError
    return len(items)


def product(first: Any, second: Any, /) -> Iterator[Any]:
    these, those = list_of(first), list_of(second)
    return ((one, other) for one in these for other in those)


def backwards(items: Any, /) -> Iterator[Any]:
    return (items[place] for place in counting(length_with_places(items) - 1, -1, -1))
