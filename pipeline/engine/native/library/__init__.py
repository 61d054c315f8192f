"""Python's containers, built-in functions and draws, in the Python that can be translated.

It is translated, and not run. A `raise` is an exit, so its error only says why to a reader: Python
plays that trial, and gives the true result or the true error.
"""

import collections
import itertools
import math
from typing import Any

from pipeline.engine.native.library import built_in, dicts, draws, lists, numbers, texts, trials
from pipeline.engine.native.primitives import is_a
from pipeline.engine.native.records import Block
from pipeline.rules import draws as real_draws
from pipeline.rules import our_numpy, our_random, results

__all__ = ["built_in", "dicts", "draws", "lists", "numbers", "texts", "trials"]

STATE = {"trial", "next_word", "last_word", "words_made", "form", "column"}  # its own globals
WIDEST_INDEX = 2**14  # the keys of a constant dict that lie no further apart are found at once

_REAL: dict[Any, type] = {
    lists.Row: tuple,
    lists.List: list,
    lists.Range: range,
    dicts.Dict: dict,
    dicts.Counter: collections.Counter,
    dicts.DefaultDict: collections.defaultdict,
    dicts.Set: set,
}
_OURS = {real: ours for ours, real in _REAL.items()}
_FUNCTIONS: dict[Any, Any] = {
    abs: numbers.size_of,
    all: built_in.are_all,
    any: built_in.is_any,
    bool: built_in.is_true,
    dict: dicts.called_dict,
    divmod: numbers.divided,
    enumerate: built_in.numbered,
    filter: built_in.filtered,
    float: numbers.float_of,
    int: numbers.whole_of,
    isinstance: is_a,
    len: built_in.length,
    list: lists.list_of,
    map: built_in.mapped,
    max: built_in.largest,
    min: built_in.smallest,
    pow: numbers.raised,
    range: lists.range_of,
    reversed: built_in.backwards,
    round: numbers.rounded,
    set: dicts.set_of,
    sorted: built_in.in_order,
    str: texts.text_of,
    sum: built_in.total,
    tuple: lists.row_of,
    zip: built_in.zipped,
    itertools.product: built_in.product,
    collections.Counter: dicts.counter_of,
    collections.defaultdict: dicts.default_dict_of,
    real_draws.silent_print: texts.printed,
    results.appended: trials.appended,
    our_numpy.RandomState.randint: draws.numpy_randint,
    our_numpy.RandomState.random: draws.numpy_random,
    our_numpy.RandomState.rand: draws.numpy_random,
    our_numpy.Generator.random: draws.numpy_random,
    our_numpy.Generator.shuffle: draws.numpy_shuffle,
    our_numpy.RandomState.shuffle: draws.numpy_shuffle,
}
_FUNCTIONS |= {getattr(math, name): getattr(numbers, name) for name in numbers.OF_MATH}
_FUNCTIONS |= {getattr(our_random, name): getattr(draws, name) for name in draws.OF_RANDOM}
_BY_ID = {id(real): ours for real, ours in _FUNCTIONS.items()}


def standing_for(function: object) -> Any:
    """What is translated in place of a function; itself, if there is nothing else."""
    return _BY_ID.get(id(function), function)


def classes_for(kind: type) -> tuple[type, ...]:
    """The real class that one of the library's stands for, and then the class itself."""
    return _REAL.get(kind, kind), kind


def is_mutable(kind: object) -> bool:
    """Whether a class of the library's has objects that can change."""
    return kind in _REAL and kind not in (lists.Row, lists.Range)


def in_our_terms(thing: Any, is_constant: bool) -> tuple[type, dict[str, Any]] | None:
    """The library's class for a container, and the fields that it would have."""
    kind = _OURS.get(type(thing))
    if kind in (lists.Row, lists.List):
        return kind, {"size": len(thing), "room": len(thing), "items": Block(thing)}
    if kind is lists.Range and max(map(abs, (thing.start, thing.stop, thing.step))) < 2**61:
        return kind, {"first": thing.start, "end": thing.stop, "stride": thing.step}
    fields: dict[str, Any] = {"changes": 0, "span": 0}
    if kind is dicts.Set and all(type(key) in (int, str) for key in thing):
        fields["is_jumbled"] = [*thing] != [n for n in range(dicts.IN_ORDER) if n in thing]
        thing = dict.fromkeys(sorted(thing, key=repr), 0)
    elif kind not in (dicts.Dict, dicts.Counter, dicts.DefaultDict):
        return None
    fields |= {"keys_": list(thing), "values_": list(thing.values())}
    if kind is dicts.DefaultDict:
        fields["factory"] = thing.default_factory
    is_whole = thing and all(type(key) is int and abs(key) < 2**61 for key in thing)
    if is_constant and is_whole and (span := max(thing) - (low := min(thing)) + 1) <= WIDEST_INDEX:
        places = {key: place for place, key in enumerate(thing)}
        index = Block(places.get(low + step, -1) for step in range(span))
        fields |= {"span": span, "low": low, "index": index}
    return kind, fields
