"""The fields of a user's positions that a simple rule can test, and Python literals for options."""

import ast
import contextlib
import enum
import inspect
import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from types import NoneType
from typing import Any

import numpy as np

from pipeline.engine.graph.growth import names_of
from pipeline.simplify.conditions import Field

POSITION = "position"
MAX_ITEMS, MAX_KINDS, MAX_FIELDS, MAX_DEPTH = 12, 12, 120, 3
LARGEST = 2**60  # three such numbers still add up within 64 bits


def fields(positions: Sequence[Any]) -> list[Field]:
    """The fields that vary among these positions. Of equal fields, the first is kept."""
    found: dict[bytes, Field] = {}
    for field in _fields(POSITION, positions, MAX_DEPTH):
        if len(found) < MAX_FIELDS and (field.values != field.values[0]).any():
            found.setdefault(field.values.astype(float).tobytes(), field)
    return list(found.values())


def explained(read: Sequence[Field], example: Any, rules: Any) -> str:
    """Explain the fields that a rule reads, by an example and the comments in its class."""
    comments: dict[str, str] = {}
    with contextlib.suppress(OSError, TypeError):  # the game has no source file
        source = "".join(inspect.findsource(rules.step)[0])
        for body in re.findall(rf"class {type(example).__name__}\b.*\n((?:[ \t].*\n|\n)*)", source):
            comments |= dict(re.findall(r"(?m)^\s+(\w+):[^#\n]* # (?!noqa|type:)(.+)$", body))
    names = re.findall(rf"{POSITION}\.(\w+)", " ".join(field.code for field in read))
    meanings = (f"{n}: {comments[n].rstrip('. ')}." for n in dict.fromkeys(names) if n in comments)
    return " ".join([f"The rule reads a position such as {example!r}.", *meanings])


def _fields(code: str, cells: Sequence[Any], depth: int) -> Iterator[Field]:
    def field(code: str, values: Sequence[Any]) -> Field:
        return Field(code.replace(f"{POSITION}.", ""), code, np.array(values))

    kinds = set(map(type, cells))
    if kinds == {bool} or _are_numbers(cells):
        yield field(code, cells)
    elif kinds & {Fraction, Decimal} and kinds <= {Fraction, Decimal, int}:
        yield from _fields(f"float({code})", list(map(float, cells)), 0)
    elif NoneType in kinds and kinds - {NoneType} and kinds <= {NoneType, int, float}:
        yield from _fields(f"({code} or 0)", [cell or 0 for cell in cells], 0)
        yield field(f"{code} is None", [cell is None for cell in cells])
    elif depth and (names := _shared_names(kinds)):
        for name in names:
            yield from _fields(f"{code}.{name}", [getattr(c, name) for c in cells], depth - 1)
    elif depth and kinds <= {tuple, frozenset}:
        sizes, items = list(map(len, cells)), {item for cell in cells for item in cell}
        if is_row := kinds == {tuple} and min(sizes) == max(sizes) <= MAX_ITEMS:
            for at in range(sizes[0]):
                yield from _fields(f"{code}[{at}]", [cell[at] for cell in cells], depth - 1)
        yield field(f"len({code})", sizes)
        if not is_row or sizes[0] > 3:
            if all(type(item) is int for item in items):
                yield from _fields(f"sum({code})", list(map(sum, cells)), 0)
            for text, item in _literals(items):
                yield field(f"{text} in {code}", [item in cell for cell in cells])
    else:
        for text, value in _literals(set(cells)):
            yield field(f"{code} == {text}", [cell == value for cell in cells])


def _are_numbers(cells: Sequence[Any]) -> bool:
    return all(type(c) in (int, float) and abs(c) < LARGEST and math.isfinite(c) for c in cells)


def _shared_names(kinds: set[type]) -> list[str]:
    """The fields that all these NamedTuples or dataclasses have."""
    first, *others = sorted(map(names_of, kinds))
    return [name for name in first if all(name in names for names in others)]


def _literals(values: set[Any]) -> list[tuple[str, Any]]:
    """Sorted pairs of a literal and its value. The list is empty if there are too many values."""
    spelled = {literal(value): value for value in values} if len(values) <= MAX_KINDS else {}
    return [(text, spelled[text]) for text in sorted(filter(None, spelled))]


def literal(value: Any) -> str:
    """An expression for a value in the game's file, or an empty text if there is no simple one."""
    kind = type(value)
    if (names := names_of(kind)) or isinstance(value, enum.Enum):
        parts = {name: literal(getattr(value, name)) for name in names}
        if not all(parts.values()) or not all(map(str.isidentifier, kind.__qualname__.split("."))):
            return ""
        if not names:
            return f"{kind.__qualname__}.{value.name}" if (value.name or "").isidentifier() else ""
        with contextlib.suppress(Exception):  # its constructor may take other arguments
            if kind(**{name: getattr(value, name) for name in names}) == value:
                return f"{kind.__qualname__}({', '.join(map('='.join, parts.items()))})"
        return ""
    with contextlib.suppress(ValueError, SyntaxError, TypeError):
        if ast.literal_eval(text := repr(value)) == value:
            return f'"{value}"' if text == f"'{value}'" and '"' not in text else text
    return ""
