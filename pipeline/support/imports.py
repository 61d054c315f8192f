"""Runs a user's file with modules of its own, which come first, as under `python FILE`.

Each run makes a private package whose path is the file's folder. Inside that package,
`import board` means the package's `board` if there is one. So two games never share a module, an
edit is always seen, and a neighbour called code.py hides the standard library from nobody else.
"""

import ast
import builtins
import functools
import importlib
import importlib.util
import os
import re
import sys
import types
import uuid
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from pipeline.support import set_ordering

PREFIX = "_pipeline_game_"
IS_COPY = "__pipeline_copy__"  # among the globals of a user's code that we have copied
_TREES = "__pipeline_trees__"

# Each gives the module that our copy of a user's code imports in place of the one with its name, or
# None. A module that the user's own program can see never gets one.
substitutes: dict[str, Callable[[], types.ModuleType | None]] = {}

_paths_before: dict[str, list[str]] = {}  # `sys.path`, for each package whose file is being run
# For those packages too: each file's code with one order for sets, and as it is written.
_hooked: dict[str, list[tuple[types.CodeType, types.CodeType]]] = {}
_aliases: set[str] = set()  # the private modules that `sys.modules` has under their plain names


def run(path: Path, trees: Mapping[str, ast.Module] = {}) -> types.ModuleType:
    """The module that a file makes. Folders that it adds to `sys.path` become its own too.

    `trees` has what runs in place of some files, now or when they are imported later.
    """
    install()
    importlib.invalidate_caches()
    package = types.ModuleType(PREFIX + uuid.uuid4().hex)
    package.__path__, package.__file__ = [str(path.parent)], str(path)
    vars(package)[_TREES], _hooked[package.__name__] = dict(trees), []
    name = f"{package.__name__}.__game__"
    spec = importlib.util.spec_from_file_location(name, path, loader=_Source(name, str(path)))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.modules[package.__name__], _paths_before[package.__name__] = package, sys.path.copy()
    try:
        spec.loader.exec_module(module)
    finally:
        set_ordering.unhook(_hooked.pop(package.__name__))
        _adopt_new_paths(package)
        sys.path[:] = _paths_before.pop(package.__name__)
        while _aliases:
            sys.modules.pop(_aliases.pop(), None)
    return module


def own_modules(name: str) -> list[types.ModuleType]:
    """The modules that have been loaded with the one of this name, if `run` made that."""
    package = name.partition(".")[0]
    every = sys.modules.copy() if package.startswith(PREFIX) else {}
    return [module for other, module in every.items() if other.startswith(f"{package}.")]


def mark_as_copy(function: types.FunctionType) -> None:
    """Let the imports in a private copy of a user's function have the substitutes."""
    function.__globals__[IS_COPY] = True


def public_name(text: str) -> str:
    """A text in which private modules go by the names that the user knows."""
    return re.sub(rf"{PREFIX}\w+\.", "", text)


def is_own(importer: str, name: str) -> bool:
    """Whether a module of a private package means one of its neighbours by a name."""
    package = importer.partition(".")[0]
    return package.startswith(PREFIX) and name[:1] != "." and _is_own(package, name.split(".")[0])


@functools.cache
def install() -> None:
    """Send the imports of private packages through here. Other code's imports pass unchanged."""
    sys.meta_path.insert(0, _Finder())
    builtins.__import__ = functools.partial(_import, builtins.__import__)

    @functools.wraps(usual := importlib.import_module)
    def import_module(name: str, package: str | None = None) -> Any:
        caller = sys._getframe(1).f_globals
        if name in substitutes or is_own(str(caller.get("__name__")), name):
            return __import__(name, caller, None, ["__name__"])
        return usual(name, package)

    importlib.import_module = import_module


def _import(
    usual: Any,
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Mapping[str, Any] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> Any:
    bound = name if fromlist else name.partition(".")[0]  # as `import numpy.linalg` binds `numpy`
    if bound in substitutes and globals and not level:
        is_copy = IS_COPY in globals or PREFIX in str(globals.get("__name__"))
        if is_copy and (substitute := substitutes[bound]()):
            usual(name)
            return substitute
    importer = globals.get("__name__") if globals and not level else None
    # `pickle` imports by name, for whoever has called it, and then looks into `sys.modules`.
    is_by_name = not level and (globals is None or fromlist == [])
    if is_by_name and (name in _aliases or name not in sys.modules):
        for package in (str(importer).partition(".")[0], *_paths_before):
            if is_own(package, name):
                sys.modules[name] = importlib.import_module(f"{package}.{name}")
                _aliases.add(name)
                return sys.modules[f"{package}.{name.partition('.')[0]}"]
    if not is_own(str(importer), name):
        return usual(name, globals, locals, fromlist, level)
    package, top = str(importer).partition(".")[0], name.partition(".")[0]
    module = usual(f"{package}.{name}", None, None, fromlist or ["__name__"])
    return module if fromlist else sys.modules[f"{package}.{top}"]


def _is_own(package: str, top: str) -> bool:
    if f"{package}.{top}" in sys.modules:
        return True
    if top in ("pipeline", *sys.builtin_module_names) or package not in sys.modules:
        return False
    home = sys.modules[package]
    _adopt_new_paths(home)
    if not (spec := PathFinder.find_spec(top, home.__path__)):
        return False
    # A bare folder gives way to a module elsewhere, and so does the file itself.
    if spec.origin in (None, home.__file__):
        other = PathFinder.find_spec(top)
        return top not in sys.stdlib_module_names and (not other or other.origin == spec.origin)
    return True


def _adopt_new_paths(package: types.ModuleType) -> None:
    before = _paths_before.get(package.__name__, sys.path)
    for entry in reversed([entry for entry in sys.path if entry not in before]):
        if (folder := os.path.abspath(entry)) not in package.__path__:  # noqa: PTH100
            is_first = sys.path.index(entry) < len(sys.path) - len(before)
            package.__path__.insert(0 if is_first else len(package.__path__), folder)


class _Source(SourceFileLoader):
    """Never uses cached bytecode, which misses an edit that keeps the size within one second."""

    def exec_module(self, module: types.ModuleType) -> None:
        package = module.__name__.partition(".")[0]
        tree = vars(sys.modules[package]).get(_TREES, {}).get(self.path)
        tree = tree or ast.parse(self.get_data(self.path), self.path)
        code = compile(tree, self.path, "exec", dont_inherit=True)
        hooks = _hooked.get(package)
        if hooks is not None and (hooks or _may_have_sets(tree, package)):
            vars(module)[set_ordering.HOOK] = set_ordering.in_one_order
            hooks.append((ours := set_ordering.hooked(tree, self.path), code))
            code = ours
        exec(code, vars(module))


def _may_have_sets(tree: ast.Module, package: str) -> bool:
    """Whether a file makes a set, or imports a neighbour that may."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    names = (getattr(node, "module", None) or alias.name for node in nodes for alias in node.names)
    has_neighbour = any(_is_own(package, name.partition(".")[0]) for name in names)
    return has_neighbour or set_ordering.mentions_sets(tree)


class _Finder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(PREFIX) and path else None
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = _Source(name, spec.loader.path)
        return spec
