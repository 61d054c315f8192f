"""Finds code that could tell a stand-in from a number, or keep one. Such a game is not traced.

Checking each path against the plain step misses a difference that only other values would show.
"""

import dis
import enum
import itertools
import types
from collections.abc import Iterator
from typing import Any

from pipeline.rules.seats import Seated
from pipeline.support import fingerprint

_TELLING = {"type", "id", "TypeError", "Exception", "BaseException", "setattr", "getsizeof"}
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__")


def doubt(game: Seated) -> tuple[str, tuple[str, int]] | None:
    """What stands in the way, with its file and line."""
    for function in fingerprint.functions_behind(type(game.rules), vars(game.rules)):
        is_generated = function.__code__.co_qualname.startswith("__create_fn__")
        if not is_generated:
            for what, line in _doubts(function.__code__, function.__globals__):
                return what, (function.__code__.co_filename, line)
    return None


def _doubts(code: types.CodeType, names: dict[str, Any]) -> Iterator[tuple[str, int]]:
    every = list(dis.get_instructions(code))
    for at, (before, now) in enumerate(itertools.pairwise(every), 1):
        line = (now.positions and now.positions.lineno) or code.co_firstlineno
        if now.opname == "LOAD_GLOBAL" and now.argval in _TELLING and now.argval not in names:
            yield f"it uses {now.argval}", line
        elif now.opname == "IS_OP" and not _is_no_number(every[max(at - 2, 0) : at], names):
            yield "it compares with `is`", line
        elif now.opname in ("STORE_GLOBAL", "STORE_ATTR") and code.co_name not in _CONSTRUCTORS:
            yield f"it changes {now.argval}", line
        elif (before.opname, now.opname) == ("PUSH_EXC_INFO", "POP_TOP"):
            yield "it has a bare except", line
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _doubts(constant, names)


def _is_no_number(loading: list[dis.Instruction], names: dict[str, Any]) -> bool:
    """Whether these instructions plainly load something else, such as None or an enum's member."""
    first, last = loading[0], loading[-1]
    if last.opname == "LOAD_ATTR":
        return first.opname == "LOAD_GLOBAL" and isinstance(names.get(first.argval), enum.EnumMeta)
    if last.opname == "LOAD_GLOBAL":
        return type(names.get(last.argval, 0)) not in (int, tuple, type)
    return last.opname == "LOAD_CONST" and type(last.argval) not in (int, tuple)
