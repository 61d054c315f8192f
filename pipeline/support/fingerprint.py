"""Hashes that change when code does, so that nothing stored outlives the code that made it."""

import contextlib
import dataclasses
import functools
import hashlib
import inspect
import numbers
import os
import sys
import sysconfig
import types
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pipeline.version import __version__

PACKAGE = Path(__file__).parent.parent

_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "pandas", "pipeline", "scipy"}


def of(*parts: object) -> str:
    """A hash of some values: of an array by its bytes, and of anything else by its repr."""
    digest = hashlib.sha256()
    for part in parts:
        if type(part) is not str and hasattr(part, "tobytes") and hasattr(part, "shape"):
            digest.update(ascii(part.shape).encode())
            digest.update(part.tobytes())
        else:
            digest.update(ascii(part).encode() + b"\0")
    return digest.hexdigest()[:32]


@functools.cache
def of_source(*patterns: str) -> str:
    """A hash of the package's files that match these patterns, whatever their line ends."""
    paths: list[Path] = []
    for pattern in patterns:
        if not (matches := sorted(PACKAGE.glob(pattern), key=Path.as_posix)):
            raise FileNotFoundError(f"no file of the package matches {pattern}")
        paths += matches
    return of(*(path.read_text(encoding="utf-8") for path in paths))


def of_what_plays() -> tuple[str, str]:
    """The package's version, and a hash of all its code that a worker may run."""
    parts = ("dice", "rules", "engine", "games", "runner")
    return __version__, of_source(*(f"{part}/**/*.py" for part in parts), "records.py")


def of_functions(*functions: object, with_containers: bool) -> str:
    """A hash of a user's functions, and of the functions, classes and constants that they name.

    Comments and line numbers do not count. Lists, dicts and sets count only `with_containers`,
    since a function may fill them as it runs.
    """
    walk = _Walk(with_containers, functions)
    return of(*(part for function in functions for part in walk.parts(function)))


def functions_behind(*things: object) -> list[types.FunctionType]:
    """The user's own functions that some things hold or name."""
    walk = _Walk(True, things)
    for thing in things:
        deque(walk.parts(thing), maxlen=0)
    found = (thing for thing in walk.seen.values() if isinstance(thing, types.FunctionType))
    return [function for function in found if not is_library(function.__module__ or "builtins")]


class _Walk:
    """Lists what some code depends on, and stops at the libraries."""

    def __init__(self, with_containers: bool, roots: Sequence[object]) -> None:
        self.with_containers = with_containers
        # The packages of the first root, and of its bases, are the user's even if installed.
        firsts = [own for root in roots[:1] for own in getattr(root, "__mro__", roots)]
        self.homes = {str(getattr(own, "__module__", "")).partition(".")[0] for own in firsts}
        self.seen: dict[int, object] = {}  # holds each object, so that its id is not used again

    def parts(self, thing: Any, names: tuple[str, ...] = ()) -> Iterator[object]:
        """`names` are those that the enclosing code spells, and so might read from a module."""
        is_array = hasattr(type(thing), "dtype")
        if is_array or isinstance(thing, numbers.Number | str | bytes | range | None):
            yield thing
        elif version := self.version_of_another_package(thing):
            yield version, getattr(thing, "__name__", type(thing).__name__)
        elif isinstance(thing, types.ModuleType):
            if not is_library(thing.__name__):
                for name in names:
                    others = tuple(other for other in names if other != name)
                    yield from self.parts(vars(thing).get(name), others)
        elif id(thing) not in self.seen:
            self.seen[id(thing)] = thing
            has_name = isinstance(thing, type | types.FunctionType | types.BuiltinFunctionType)
            yield (thing if has_name else type(thing)).__qualname__
            inner_names = _names(thing.__code__) if inspect.isfunction(thing) else ()
            for inner in self.contents(thing):
                yield from self.parts(inner, inner_names)

    def version_of_another_package(self, thing: Any) -> str:
        """The code of an installed package is known by its version, since it may be vast."""
        if not isinstance(thing, types.ModuleType | types.FunctionType | type):
            return ""
        module = thing.__name__ if isinstance(thing, types.ModuleType) else str(thing.__module__)
        if is_library(name := module.partition(".")[0]) or name in self.homes:
            return ""
        known = getattr(sys.modules.get(name), "__dict__", {})
        is_other = is_installed(known.get("__file__") or "") and not hasattr(thing, "__wrapped__")
        return f"{name} {known.get('__version__')}" if is_other else ""

    def contents(self, thing: Any) -> list[Any]:
        if isinstance(thing, list | dict | set) and not self.with_containers:
            return []
        match thing:
            case tuple() | list():
                return list(thing)
            case set() | frozenset():
                return sorted(thing, key=repr)
            case dict():
                return [*thing, *thing.values()]
            case types.CodeType():
                return [thing.co_code, *thing.co_names, *thing.co_consts]
            case functools.partial():
                return [thing.func, *thing.args, *thing.keywords.items()]
            case types.MethodType():
                return [thing.__func__, thing.__self__]
            case property():
                return [thing.fget]
            case staticmethod() | classmethod():
                return [thing.__func__]
            case functools.cached_property():
                return [thing.func]
        if wrapped := inspect.getattr_static(thing, "__wrapped__", None):  # under a decorator
            return [wrapped]
        if is_library(str(getattr(thing, "__module__", None) or "builtins")):
            return []
        if inspect.isfunction(thing):
            named = [thing.__globals__.get(name) for name in _names(thing.__code__)]
            enclosed = []
            for cell in thing.__closure__ or ():
                with contextlib.suppress(ValueError):  # it is empty
                    enclosed.append(cell.cell_contents)
            keywords = (thing.__kwdefaults__ or {}).items()
            return [thing.__code__, thing.__defaults__, *keywords, *enclosed, *named]
        if isinstance(thing, type):
            generated = ("__init__", "__repr__") if dataclasses.is_dataclass(thing) else ()
            own = vars(thing).items()
            return [*thing.__bases__, *(v for k, v in own if _is_authored(k, v, generated))]
        return [type(thing), getattr(thing, "__dict__", None)]


def _is_authored(name: str, value: object, generated: tuple[str, ...]) -> bool:
    return name not in generated and (not name.startswith("__") or inspect.isfunction(value))


def is_library(module: str) -> bool:
    """Whether a module is one of Python's, of ours, or of the libraries that we stand on."""
    return module.partition(".")[0] in _LIBRARIES and module != "__main__"


@functools.cache
def is_installed(file: str) -> bool:
    """Whether a file belongs to Python, to a library, or to us."""
    path, homes = Path(file), (PACKAGE, Path(os.__file__).parent, sysconfig.get_path("purelib"))
    in_library = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_library or any(path.is_relative_to(str(home)) for home in homes)


def _names(code: types.CodeType) -> tuple[str, ...]:
    inner = (_names(const) for const in code.co_consts if isinstance(const, types.CodeType))
    return tuple(dict.fromkeys([*code.co_names, *(name for names in inner for name in names)]))
