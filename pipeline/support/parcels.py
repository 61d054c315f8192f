"""Sends things to another process with the user's code as it is in memory.

A worker that imported the user's files would miss what a session has changed since. So every
module that is not installed goes by value, and unpacking refuses to import one.
"""

import dis
import functools
import io
import marshal
import pickle
import sys
import threading
import types
import uuid
from collections.abc import Collection, Iterator
from typing import Any

import cloudpickle

from pipeline.support import imports
from pipeline.support.fingerprint import is_installed

_THIS_PROCESS = uuid.uuid4().hex
_NOT_SENT = ("__builtins__", "__loader__", "__spec__", "__cached__")
_CACHED_FUNCTION = type(functools.cache(len))
_registering = threading.Lock()


def pack(thing: object, also: Collection[str] = ()) -> bytes:
    """Pickle a thing. `also` names installed modules that go by value too."""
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
            pickler.dump(thing)
            while pickler.imported:
                pickler.dump(pickler.imported.pop())
        finally:
            for name in ours:
                cloudpickle.unregister_pickle_by_value(modules[name])
    return file.getvalue()


@functools.lru_cache(maxsize=4)
def unpack(parcel: bytes) -> Any:
    """What was packed: the same object each time, so that what is worked out from it is kept."""
    imports.install()
    file = io.BytesIO(parcel)
    unpickler = _Unpickler(file, *pickle.load(file))
    thing = unpickler.load()
    while file.tell() < len(parcel):
        unpickler.load()
    return thing


def is_users(module: types.ModuleType) -> bool:
    """Whether a module's source is neither installed nor ours."""
    file = vars(module).get("__file__")
    return isinstance(file, str) and file.endswith(".py") and not is_installed(file)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, modules: dict[str, types.ModuleType]) -> None:
        super().__init__(file)
        self.modules = modules
        self.imported: list[types.ModuleType] = []  # by a statement inside a function

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is types.ModuleType and self.modules.get(thing.__name__) is thing:
            names = {name: value for name, value in vars(thing).items() if name not in _NOT_SENT}
            return _module, (thing.__name__,), names
        if isinstance(thing, types.CodeType):  # cloudpickle would drop the file's name
            return marshal.loads, (marshal.dumps(thing),)
        if isinstance(thing, functools.cached_property):  # which holds a lock
            return functools.cached_property, (thing.func,), {"attrname": thing.attrname}
        if isinstance(thing, _CACHED_FUNCTION) and thing.__module__ in (*self.modules, "__main__"):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if isinstance(thing, types.FunctionType) and thing.__module__ in (
            *self.modules,
            "__main__",
        ):
            home = thing.__module__.partition(".")[0]
            for name in _imports(thing.__code__):
                top = home if not name or home.startswith(imports.PREFIX) else name
                self.imported += [self.modules[top]] if top in self.modules else []
        return super().reducer_override(thing)


def _imports(code: types.CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            yield instruction.argval.partition(".")[0]
        elif isinstance(instruction.argval, types.CodeType):
            yield from _imports(instruction.argval)


def _module(name: str) -> types.ModuleType:
    sys.modules[name] = types.ModuleType(name)
    return sys.modules[name]


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, sender: str, by_value: set[str]) -> None:
        super().__init__(file)
        self.is_at_home, self.by_value = sender == _THIS_PROCESS, by_value

    def find_class(self, module: str, name: str) -> Any:
        if self.is_at_home and (module, name) == (__name__, _module.__name__):
            return types.ModuleType  # the session keeps its own
        if module in self.by_value and not self.is_at_home:
            raise pickle.UnpicklingError(f"{name} cannot be sent to another process")
        return super().find_class(module, name)
