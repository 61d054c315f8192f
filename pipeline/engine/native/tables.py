"""The values that are there before a trial: arguments, module-level values, and all they hold."""

import contextlib
import enum
import inspect
import math
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from pipeline.engine.native import layout, library
from pipeline.engine.native.code import NotCompiled
from pipeline.engine.native.kinds import (
    FLOAT,
    NUMBER,
    NUMBERS,
    OPAQUE,
    TRUTH,
    WHOLE,
    WORD,
    Fixed,
    Kind,
    Knowledge,
    Shape,
    place_in,
)
from pipeline.engine.native.primitives import Primitive
from pipeline.engine.native.records import ITEM, Block
from pipeline.engine.native.values import EXACT, bits_of
from pipeline.rules.generators import StandIn
from pipeline.support.dependencies import Dependencies

LONGEST_TUPLE = 12  # a longer one is kept as a row of like items
_SCALARS: dict[type, Kind] = {bool: TRUTH, int: WHOLE, float: FLOAT, str: WORD}
_CODE = (types.FunctionType, types.BuiltinFunctionType, Primitive)
_METHODS = (types.MethodDescriptorType, types.WrapperDescriptorType)
_TEXT_METHODS = {"__str__", "__repr__", "__format__"}
_HARMLESS = {"__init__", "__dict__", "__weakref__", "__annotate_func__", *_TEXT_METHODS}


class Rights(enum.IntEnum):
    """What a trial may do to a value. Those with more rights lie further on."""

    READ = 0
    SHUFFLE = 1
    CHANGE = 2


class _Entry(NamedTuple):
    thing: object  # is kept alive, since it is known by its `id`
    shape: Shape
    contents: list[tuple[str, object]]  # each with its field
    rights: Rights


class Tables:
    """Notes the kinds of such values, and in the end lays them out in memory."""

    def __init__(self, known: Knowledge, dependencies: Dependencies) -> None:
        self._known, self.dependencies = known, dependencies
        self._entries: dict[int, _Entry] = {}
        self._for_words: dict[object, dict[str, object]] = {}
        self._size = 0
        self.has_scratch = False
        self.has_text_methods = any(
            dependencies.is_users_class(thing) and _TEXT_METHODS & vars(thing).keys()
            for reached in dependencies.reached
            for thing in inspect.getmro(reached if isinstance(reached, type) else type(reached))
        )

    def kind_of(self, thing: Any, rights: Rights = Rights.READ) -> Kind:
        """The kind of a value. It keeps the rights with which it is first seen."""
        if kind := _SCALARS.get(type(thing)):
            if kind is WORD:
                self._known.add_word(thing)
            is_odd = abs(thing) >= 2**62 if kind is WHOLE else kind is FLOAT and math.isnan(thing)
            return OPAQUE if is_odd else kind
        if thing is None or isinstance(thing, (*_CODE, *_METHODS, type, types.ModuleType, StandIn)):
            return Fixed(thing)
        if isinstance(thing, enum.Enum):
            is_plain = type(thing).__bases__ == (enum.Enum,)
            return Fixed(thing) if is_plain and not self._operators(type(thing)) else OPAQUE
        if id(thing) not in self._entries:
            if not (found := self._contents(thing, rights)):
                return OPAQUE
            self._enter(thing, *found, rights)
        return self._entries[id(thing)].shape.root

    def is_plain_class(self, kind: type) -> bool:
        """Whether a class is the user's, and its objects behave as any object does."""
        return type(kind) is type and all(
            self.dependencies.is_users_class(base) and not self._operators(base)
            for base in kind.__mro__[:-1] or [object]
        )

    def _operators(self, kind: type) -> list[str]:
        special = ((n, v) for n, v in vars(kind).items() if n.startswith("__") or n == "_missing_")
        inherited = vars(enum.Enum).get("__new__")  # which each enum is given as its own
        inherited = getattr(inherited, "__func__", inherited)
        return [
            name
            for name, member in special
            if name == "__slots__"
            or (name not in _HARMLESS and hasattr(member, "__get__") and member is not inherited)
            or (name in ("__eq__", "__hash__", "__bool__", "__len__"))
        ]

    def _contents(self, thing: Any, rights: Rights) -> tuple[Any, Iterable[Any]] | None:
        if type(thing) is Block:
            return Block, [(ITEM, item) for item in thing]
        if type(thing) is tuple and len(thing) <= LONGEST_TUPLE:
            return len(thing), [(str(place), item) for place, item in enumerate(thing)]
        if isinstance(thing, list | tuple | dict | set | frozenset):
            self._check_size(len(thing))
        if found := library.in_our_terms(thing, is_constant=rights is Rights.READ):
            return found[0], found[1].items()
        return (type(thing), vars(thing).items()) if self.is_plain_class(type(thing)) else None

    def _check_size(self, more: int) -> None:
        if self._size + more > layout.MAX_TABLES // 2:
            raise NotCompiled("its tables are too large to compile")

    def _enter(self, thing: object, of: Any, contents: Iterable[Any], rights: Rights) -> None:
        shape = Shape(of)
        shape.outlives_trial = True
        entry = self._entries[id(thing)] = _Entry(thing, shape, list(contents), rights)
        self._check_size(len(entry.contents) + 1)
        self._size += len(entry.contents) + 1
        self.has_scratch |= rights > Rights.READ
        self._known.has_changed = True
        for name, item in entry.contents:
            self._known.add_to_field(shape, name, self.kind_of(item, rights))

    def for_words(self, function: Callable[[str], object]) -> dict[str, object]:
        """What a function gives for each word for which it does not raise."""
        if (key := (function, len(self._known.words))) not in self._for_words:
            found = self._for_words[key] = {}
            for word in sorted(self._known.words):
                with contextlib.suppress(ValueError):
                    found[word] = function(word)
        return self._for_words[key]

    def laid_out(self, roots: Iterable[object], ranks: Mapping[str, int]) -> dict[int, list[int]]:
        """Stretches of memory, by their first address."""
        entries = sorted(self._entries.values(), key=lambda entry: entry.rights)
        addresses, starts = dict[int, int](), [layout.TABLES] * (len(Rights) + 1)
        for entry in entries:
            addresses[id(entry.thing)] = starts[-1]
            size = len(entry.contents if entry.shape.of is Block else self._fields(entry)) or 1
            starts[entry.rights + 1 :] = [starts[-1] + size] * (len(Rights) - entry.rights)
        if (end := starts[-1]) > layout.TABLES + layout.MAX_TABLES:
            raise NotCompiled("its tables are too large to compile")

        def packed(thing: Any, kinds: list[Kind] | None = None) -> int:
            kind = self.kind_of(thing)
            place = place_in(kinds := kinds or [kind], kind) or 0
            if kind is WHOLE and kinds[place] is NUMBER and abs(thing) > EXACT:
                raise NotCompiled("a table has floats, and whole numbers that no float holds")
            if kind in NUMBERS:
                return int(thing) if kinds[place] is WHOLE else bits_of(thing)
            bits = ranks[thing] if kind is WORD else addresses.get(id(thing), thing is True)
            return bits | (layout.FIRST_TAG + place << layout.TAG_SHIFT) * (len(kinds) > 1)

        words = [layout.UNSET] * (end - layout.TABLES)
        for entry in entries:
            start, cells = addresses[id(entry.thing)] - layout.TABLES, entry.shape.root.fields
            for place, (name, item) in enumerate(entry.contents):
                at = place if name == ITEM else self._fields(entry).index(name)
                words[start + at] = packed(item, cells[name])
        return {
            layout.SHUFFLED: starts[Rights.SHUFFLE :],
            layout.ROOTS: list(map(packed, roots)),
            layout.TABLES: words,
            layout.BACKUP: words[starts[Rights.SHUFFLE] - layout.TABLES :],
        }

    def _fields(self, entry: _Entry) -> list[str]:
        return list(self._known.fields_of(entry.shape.of))
