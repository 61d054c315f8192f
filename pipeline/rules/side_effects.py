"""Refuses a whole game that changes what outlives its trial, or has another source of chance."""

import dis
import random
import re
import types
from collections.abc import Iterator
from typing import Any

from pipeline.rules import diagnostics
from pipeline.support import syntax
from pipeline.support.dependencies import Dependencies

_CHANCE = re.compile(r"(numpy\.random|secrets|uuid|random)\b|(posix|nt)\.(urandom|getrandom)$")
_FRESH = "Each trial must start afresh: make it a local variable, or change a copy"


class Watch:
    """Remembers the values that a game's code can reach, as they are before any trial."""

    def __init__(self, rules: Any) -> None:
        """Raises `InputError` for what the code shows without being run."""
        self._game = getattr(rules, "__wrapped__", type(rules))
        needs = Dependencies(self._game)
        self._digest = needs.in_memory
        self._variables: dict[int, tuple[str, str, object, str]] = {}
        for function in needs.functions:
            for place, name, value in _named(function):
                if _is_chance(value):
                    raise diagnostics.refusal(
                        place,
                        f"{name} is a source of chance that cannot be replayed; use the functions "
                        "of the module random, as in random.randint(1, 6)",
                    )
                is_code = isinstance(value, types.FunctionType | types.ModuleType)
                if not is_code and id(value) not in self._variables:
                    self._variables[id(value)] = place, name, value, Dependencies(value).in_memory

    def change(self) -> tuple[Any, str] | None:
        """The place and the problem, if a trial has changed one of the values."""
        if Dependencies(self._game).in_memory == self._digest:
            return None
        classes_last = sorted(self._variables.values(), key=lambda found: callable(found[2]))
        for place, name, value, digest in classes_last:
            if Dependencies(value).in_memory != digest:
                return place, f"a trial changes the module-level variable {name}. {_FRESH}"
        return self._game, f"a trial changes a default argument or an outer variable. {_FRESH}"


def _named(function: types.FunctionType) -> Iterator[tuple[str, str, object]]:
    """The place, the name and the value of each global, or member of a module, that is read."""
    for code in syntax.codes(function.__code__):
        name, value = "", None
        for step in dis.get_instructions(code):
            if step.opname == "LOAD_GLOBAL":
                name, value = step.argval, function.__globals__.get(step.argval)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and type(value) is types.ModuleType:
                name, value = f"{name}.{step.argval}", getattr(value, step.argval, None)
            elif step.opname not in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                value = None
                continue
            place = diagnostics.place(code.co_filename, step.positions and step.positions.lineno)
            if not step.opname.startswith("LOAD"):
                problem = f"a trial changes the module-level variable {step.argval}. {_FRESH}"
                raise diagnostics.refusal(place, problem)
            yield place, name, value


def _is_chance(value: Any) -> bool:
    owner = getattr(value, "__self__", value)
    if isinstance(owner, types.ModuleType):
        return bool(_CHANCE.match(f"{owner.__name__}.{value.__name__}"))
    return isinstance(owner, random.Random) or bool(_CHANCE.match(str(_home(owner))))


def _home(value: Any) -> object:
    return (value if isinstance(value, type | types.FunctionType) else type(value)).__module__
