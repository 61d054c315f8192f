"""Sends things to another process with the user's code as it is in memory.

A worker that imported the user's files would miss what a session has changed since. So every
module that is not installed goes by value, and unpacking refuses to import one.
"""

import contextlib
import dis
import enum
import functools
import io
import marshal
import pickle
import pkgutil
import sys
import threading
import types
import uuid
from collections.abc import Callable, Collection
from typing import Any, cast

import cloudpickle
import numpy as np

from pipeline.support import imports, syntax
from pipeline.support.fingerprint import is_installed

SENT_AS = "__pipeline_sent_as__"  # in a module of ours that has the name of another: its own
_THIS_PROCESS = uuid.uuid4().hex
_NOT_SENT = ("__builtins__", "__loader__", "__spec__", "__cached__")
_CACHED_FUNCTION = type(functools.cache(len))
_registering = threading.Lock()
# Libraries hold this generator, as scipy's distributions do. Its state is no part of them.
NUMPY_GLOBAL = vars(np.random.mtrand)["_rand"]

Swap = Callable[[Any], Any]


def pack(thing: object, also: Collection[str] = (), swap: Swap | None = None) -> bytes:
    """Pickle a thing. `also` names installed modules that go by value too.

    `swap` may answer a part with what to make in its place, in the form of `__reduce__`.
    """
    modules = {
        name: module
        for name, module in sys.modules.copy().items()
        if isinstance(module, types.ModuleType)
        and getattr(module, "__name__", None) == name != "__main__"
        and (name in also or name.startswith(imports.PREFIX) or is_users(module))
    }
    file = io.BytesIO()
    pickle.dump((_THIS_PROCESS, set(modules)), file)
    with _registering:
        ours = modules.keys() - cloudpickle.list_registry_pickle_by_value()
        try:
            for name in ours:
                cloudpickle.register_pickle_by_value(modules[name])
            pickler = _Pickler(file, modules)
            pickler.swap = swap
            pickler.dump(thing)
            while pickler.later:
                pickler.dump(pickler.later.pop())
        finally:
            for name in ours:
                cloudpickle.unregister_pickle_by_value(modules[name])
    return file.getvalue()


@functools.lru_cache(maxsize=4)
def unpack(packed: bytes) -> Any:
    """What was packed: the same object each time, so that what is worked out from it is kept."""
    return load(packed)


def load(packed: bytes, is_copy: bool = False) -> Any:
    """What was packed. In a copy even the classes are new, though this process has them."""
    imports.install()
    file = io.BytesIO(packed)
    unpickler = _Unpickler(file, is_copy, *pickle.load(file))
    thing = unpickler.load()
    while file.tell() < len(packed):
        unpickler.load()
    return thing


def reduced(thing: Any) -> Any:
    """How a value that is no function, class or module is taken apart to be sent."""
    if isinstance(thing, functools.cached_property):  # which holds a lock
        return functools.cached_property, (thing.func,), {"attrname": thing.attrname}
    if thing is NUMPY_GLOBAL:
        return pkgutil.resolve_name, ("numpy.random.mtrand:_rand",)
    reducer = cloudpickle.Pickler.dispatch_table.get(type(thing))
    return reducer(thing) if reducer else thing.__reduce_ex__(4)


def is_users(module: types.ModuleType) -> bool:
    """Whether a module's source is neither installed nor ours."""
    file = vars(module).get("__file__")
    return isinstance(file, str) and file.endswith(".py") and not is_installed(file)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, modules: dict[str, types.ModuleType]) -> None:
        super().__init__(file)
        self.modules, self._homes = modules, {*modules, "__main__"}
        self.swap: Swap | None = None
        self.later: list[object] = []  # what has to be unpickled as well, for its effect

    def reducer_override(self, thing: Any) -> Any:
        if self.swap and (swapped := self.swap(thing)):
            return swapped
        if type(thing) is types.ModuleType and SENT_AS in vars(thing):
            return pkgutil.resolve_name, (vars(thing)[SENT_AS],)
        if type(thing) is types.ModuleType and self.modules.get(thing.__name__) is thing:
            names = {name: value for name, value in vars(thing).items() if name not in _NOT_SENT}
            left = [name for name, value in names.items() if not self._can_send(value)]
            return _module, (thing.__name__, left), {n: names[n] for n in names if n not in left}
        if isinstance(thing, type) and thing.__module__ in self._homes:
            with contextlib.suppress(Exception):  # cloudpickle drops those not yet worked out
                _ = thing.__annotations__ if "__annotate_func__" in vars(thing) else None
        if isinstance(thing, enum.EnumMeta) and thing.__module__ in self._homes:
            self.later += thing.__members__.values()  # whose attributes cloudpickle would drop
        if isinstance(thing, enum.Enum) and thing.__module__ in self._homes:
            return type(thing), (thing.value,), vars(thing)
        if isinstance(thing, types.CodeType):  # cloudpickle would drop the file's name
            return marshal.loads, (marshal.dumps(thing),)
        if isinstance(thing, functools.cached_property) or thing is NUMPY_GLOBAL:
            return reduced(thing)
        if isinstance(thing, _CACHED_FUNCTION) and (
            thing.__module__ in self._homes or "<locals>" in cast(Any, thing).__qualname__
        ):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if isinstance(thing, types.FunctionType) and thing.__module__ in self._homes:
            self.later += [_StaysCopy(thing)] if imports.IS_COPY in thing.__globals__ else []
            home = thing.__module__.partition(".")[0]
            for name in _imports(thing.__code__):
                top = home if not name or home.startswith(imports.PREFIX) else name
                self.later += [self.modules[top]] if top in self.modules else []
        return super().reducer_override(thing)

    def _can_send(self, value: object) -> bool:
        """A module often keeps a file or a reader that it has finished with."""
        try:
            _Probe(io.BytesIO(), self.modules).dump(value)
        except Exception:
            return False
        return True


class _Probe(_Pickler):
    """Finds out whether a value can be pickled, apart from the modules in it."""

    def reducer_override(self, thing: Any) -> Any:
        return (str, ()) if isinstance(thing, types.ModuleType) else super().reducer_override(thing)


class _StaysCopy:
    """Unpickled, it marks a function again: cloudpickle sends only the globals that code names."""

    def __init__(self, function: types.FunctionType) -> None:
        self.function = function

    def __reduce__(self) -> tuple[Any, ...]:
        return imports.mark_as_copy, (self.function,)


class Unsent(BaseException):
    """A game needs a value that could not be sent. No `except Exception` swallows this."""


def _imports(code: types.CodeType) -> list[str]:
    steps = (step for inner in syntax.codes(code) for step in dis.get_instructions(inner))
    return [step.argval.partition(".")[0] for step in steps if step.opname == "IMPORT_NAME"]


def _module(name: str, left_behind: list[str], is_at_home: bool = False) -> types.ModuleType:
    def missing(member: str) -> None:
        if member in left_behind:
            raise Unsent(f"{imports.public_name(name)}.{member} cannot be sent to another process")
        raise AttributeError(f"module {name!r} has no attribute {member!r}")

    module = types.ModuleType(name)
    vars(module)["__getattr__"] = missing
    if not is_at_home:  # where the user's program keeps its own
        sys.modules[name] = module
    return module


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, is_copy: bool, sender: str, by_value: set[str]) -> None:
        super().__init__(file)
        self.is_copy, self.is_at_home, self.by_value = is_copy, sender == _THIS_PROCESS, by_value

    def find_class(self, module: str, name: str) -> Any:
        if self.is_at_home and (module, name) == (__name__, _module.__name__):
            return functools.partial(_module, is_at_home=True)
        if module in self.by_value and not self.is_at_home:
            raise pickle.UnpicklingError(f"{name} cannot be sent to another process")
        found = super().find_class(module, name)
        if self.is_copy and name.startswith("_make_skeleton_"):  # given its id, it reuses a class
            return lambda *parts: found(*parts[:-2], None, parts[-1])
        return found
