"""Makes a `Rules` class of a plain function, and gives a game in memory our `random`."""

import contextlib
import dataclasses
import functools
import inspect
import random
import re
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, cast

from pipeline.errors import InputError
from pipeline.games import names
from pipeline.games.from_rules import declaration, scripts
from pipeline.games.parameters import Parameter
from pipeline.rules import diagnostics, draws, our_random
from pipeline.rules.interface import Rules
from pipeline.store import columns
from pipeline.support import parcels
from pipeline.support.dependencies import Dependencies
from pipeline.support.notation import word

_OURS = {*columns.RESERVED, *names.CONFIG_KEYS, *names.COMMAND_KEYS}


class FunctionRules(Rules):
    """The base of a function's class. An instance has the `function` and its `arguments`."""

    __wrapped__: Callable[..., Any]  # the function, by which messages find its line
    declared: ClassVar[Sequence[Parameter]]
    constants: ClassVar[Mapping[str, Any]]  # those of its file that are parameters
    source: ClassVar[tuple[str, str]]  # that file, and the function's name in it

    def __init__(self) -> None:
        self.arguments = arguments = dict(vars(self))
        for name in arguments:  # which may be called `start` or `step`
            if arguments[name] is None:
                raise InputError(f"the argument {name} has no default; give it, as in {name}=1")
            if name != "arguments":
                delattr(self, name)
        values = {name: arguments.pop(name.lower()) for name in self.constants}
        is_usual = values == self.constants
        self.function = self.__wrapped__ = (
            self.__wrapped__
            if is_usual
            else _with_constants(cast(Any, type(self)), *values.values())
        )

    def game(self, play: Any) -> Any:
        return self.function(**self.arguments)


def is_function(value: object) -> bool:
    """Whether a value is a function written in Python, decorated or not."""
    return (
        callable(value)
        and not isinstance(value, type)
        and inspect.isfunction(inspect.unwrap(value))
    )


def from_file(path: Path, name: str) -> type[Rules]:
    """The class for a function of a file."""
    function = _silenced(scripts.function(path, name, {}))
    return _class_for(function, path, name, scripts.constants(path))


def from_memory(function: Any) -> type[Rules]:
    """The class for a function as it is in memory. Its file runs again if a constant is changed."""
    scripts.stop_a_driver()
    home = inspect.unwrap(function).__globals__
    path = Path(home["__file__"]) if home.get("__file__") else None
    written = scripts.constants(path) if path and home.get(function.__name__) is function else {}
    constants = {name: v for name, v in written.items() if repr(home.get(name)) == repr(v)}
    copy = with_our_random(function, [function.__module__])
    return _class_for(copy, path, function.__name__, constants)


def with_our_random(game: Any, modules: Sequence[str]) -> Any:
    """A copy of a function or a class, and of the user's code behind it, that has our `random`."""
    ours = {id(getattr(random, name)): getattr(our_random, name) for name in random.__all__}
    try:
        copy = parcels.copy(game, modules, ours | {id(random): our_random})
    except Exception as error:
        problem = f"the game holds a value that cannot be copied ({error}); make it in the game"
        raise diagnostics.refusal(game, problem) from None
    return _silenced(copy)


def _silenced(game: Any) -> Any:
    for function in Dependencies(game, modules=[game.__module__]).functions:
        function.__globals__.setdefault("print", draws.silent_print)
        function.__globals__.setdefault("input", draws.refused_input)
    return game


@functools.lru_cache(maxsize=64, typed=True)
def _with_constants(kind: Any, *values: Any) -> Any:
    file, name = kind.source
    constants = dict(zip(kind.constants, values, strict=True))
    return _silenced(scripts.function(Path(file), name, constants))


def _class_for(
    function: Any, path: Path | None, name: str, given: Mapping[str, Any]
) -> type[Rules]:
    declared = list(_arguments(function))
    taken = _OURS | set(map(word, inspect.signature(function).parameters))
    constants = {name: value for name, value in given.items() if word(name) not in taken}
    for constant, value in constants.items():
        declared.append(declaration.parameter(function, constant.lower(), type(value), value))
    members = {
        "__module__": function.__module__,
        "__doc__": function.__doc__,
        "__wrapped__": staticmethod(function),
        "declared": declared,
        "constants": constants,
        "source": (str(path.absolute()) if path else "", name),
    }
    full_name = re.sub(r"\W", "_", f"{path.stem if path else ''}_{name}")
    return type(full_name, (FunctionRules,), members)


def _arguments(function: Any) -> Iterator[Parameter]:
    """A parameter for each argument that is, or is annotated as, a number, a flag or a word."""
    hints = {}
    with contextlib.suppress(Exception):
        hints = typing.get_type_hints(function, localns=vars(typing))
    for name, argument in inspect.signature(function).parameters.items():
        hint, default, found = hints.get(name), argument.default, None
        is_needed = default is argument.empty
        if is_needed:
            choices = typing.get_args(hint)
            default = choices[0] if choices else hint() if hint in scripts.SIMPLE else None
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            continue
        if argument.kind is not argument.POSITIONAL_ONLY and (name != "seed" or is_needed):
            for kind in (type(default), hint):  # the annotation decides, if the default fits it
                with contextlib.suppress(InputError):
                    found = declaration.parameter(function, name, kind, default)
        if found:
            yield dataclasses.replace(found, default=None) if is_needed else found
        elif is_needed:
            raise diagnostics.refusal(
                function,
                f"the argument {name} has no default; give it one, as in {name}=1, or annotate it "
                "as an int, a float, a bool or a str",
            )
