"""The loop that plays trials, and writes down what each returns.

A result's *form* is all of it but its numbers. Python has to see each form only once.
"""

from enum import Enum
from typing import Any

from pipeline.engine.native import layout
from pipeline.engine.native.library import draws
from pipeline.engine.native.library.lists import counting
from pipeline.engine.native.primitives import (
    clear_up,
    for_each_kind,
    has_fuel,
    is_whole,
    peek,
    poke,
    rank,
    setting,
)
from pipeline.rules.validation import MAX_STATISTIC, MAX_STATISTICS

ROOT = 1
FALSE, TRUE, NUMBER, WORD, WHOLE_KEY, LIST, TUPLE, DICT, CLOSE = range(9)

form: int  # the address of its node so far
column: int


def play(game: Any) -> None:
    global form, column
    first, count, bits = (
        setting(layout.FIRST_TRIAL),
        setting(layout.COUNT),
        setting(layout.WIDTH_BITS),
    )
    turns = layout.MORE >> bits
    for start in counting(peek(layout.PLACE), count, turns):
        draws.make(layout.AHEAD, layout.MORE, first + start, 0, bits - 1)
        for place in counting(start, min(start + turns, count)):
            poke(layout.PLACE, place)
            if not has_fuel():
                return
            clear_up()
            draws.begin(first + place, place - start, 1 << bits)
            result = game()
            form, column = ROOT, 0
            _write_down(result, place)
            if not (number := peek(form + 2)):
                poke(layout.NEW_FORM, form + 2)
                raise LookupError
            poke(layout.FORMS + place, number)
    poke(layout.PLACE, count)


@for_each_kind
def _write_down(value: Any, place: int) -> None:
    global column
    if isinstance(value, bool):
        _mark(FALSE + value)
    elif isinstance(value, (int, float)):
        if not -MAX_STATISTIC <= value <= MAX_STATISTIC or column == MAX_STATISTICS:
            raise OverflowError
        _mark(NUMBER)
        poke(layout.COLUMNS + column * layout.COLUMN + place, value * 1.0)
        column += 1
    elif isinstance(value, (list, tuple)):
        _mark(LIST if isinstance(value, list) else TUPLE)
        for item in value:
            _write_down(item, place)
        _mark(CLOSE)
    elif isinstance(value, dict):
        _mark(DICT)
        for key, item in value.items():
            _mark_name(key)
            _write_down(item, place)
        _mark(CLOSE)
    else:
        _mark_name(value)


@for_each_kind
def _mark_name(name: Any) -> None:
    if isinstance(name, bool):
        _mark(FALSE + name)
    elif is_whole(name):
        _mark(WHOLE_KEY)
        _mark(name)
    elif isinstance(name, tuple):
        _mark(TUPLE)
        for part in name:
            _mark_name(part)
        _mark(CLOSE)
    elif isinstance(name, (str, Enum)):
        _mark(rank(name) << 4 | WORD)
    else:
        raise TypeError


def _mark(mark: int) -> None:
    """Go on to the node that has this parent and this mark. The nodes lie in a hash table."""
    global form
    slot = form * 40503 + (mark & 0xFFFFFF) * 9973
    while True:
        node = layout.TREE + 3 * (slot & layout.NODES - 1)
        if peek(node) == form and peek(node + 1) == mark:
            break
        if peek(node):
            slot += 1
        elif (used := peek(layout.NODES_USED)) < layout.NODES // 2:
            poke(layout.NODES_USED, used + 1)
            poke(node, form)
            poke(node + 1, mark)
        else:
            raise OverflowError
    form = node


def appended(items: Any) -> Any:
    """What `results.appended` gives."""
    found = {"count": len(items)}
    for item in items:
        _tally(found, item)
    return found


@for_each_kind
def _tally(found: Any, item: Any) -> None:
    if isinstance(item, (str, Enum)):
        found[item] = found.get(item, 0) + 1
    elif isinstance(item, (int, float)):
        found["sum"] = found.get("sum", 0) + item
