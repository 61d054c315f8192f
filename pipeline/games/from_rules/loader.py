"""Runs a user's Python file, and finds the game in it."""

import ast
import contextlib
import linecache
import sys
import types
from pathlib import Path

from pipeline.errors import InputError, unknown
from pipeline.games.from_rules import classes, declaration, functions, targets
from pipeline.games.from_rules.user_game import Given, UserGame
from pipeline.rules import diagnostics
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.interface import Rules
from pipeline.scripts import libraries, methods, scopes
from pipeline.scripts.files import Script
from pipeline.support import imports, notebooks
from pipeline.support.notation import word
from pipeline.support.wording import listing

_running: set[Path] = set()


def load(path: Path, wanted: str, given: Given) -> UserGame:
    """The class or function with that name in a file, or with no name the file's only class."""
    try:
        script = Script(path.resolve())
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path} cannot be read: {reason}; check the game's path") from None
    except SyntaxError as error:
        if not notebooks.is_one(path):
            _run(path)  # which says what is wrong
        error.text = linecache.getline(error.filename or "", error.lineno or 0)
        raise diagnostics.explained(error, str(path), has_step=False) from None
    is_class = wanted in methods.classes_of(script).keys() - script.functions().keys()
    is_function = wanted and not (is_class and _may_have_rules(script))  # Walk is not walk
    target = targets.named(script, path, wanted) if is_function else None
    may_be_class = not target and _may_have_rules(script)
    if may_be_class and (kind := _class_in(_run(path, script), path, wanted)):
        return classes.load(kind)
    if not target and wanted:
        known = [*script.functions(), *_methods(script)]
        problem = unknown("function", wanted, known) if known else f"there is no function {wanted}"
        raise InputError(f"{path}: {problem}")
    return functions.from_file(target or targets.unnamed(script, path), given)


def _methods(script: Script) -> list[str]:
    names = ((k, n) for k in methods.classes_of(script) for n in methods.methods_of(script, k))
    return [f"{kind}.{name}" for kind, name in names if not name.startswith("_")]


def _class_in(module: types.ModuleType, path: Path, wanted: str) -> type[Rules] | None:
    found = {
        name: member
        for name, member in vars(module).items()
        if isinstance(member, type) and issubclass(member, Rules) and member is not Rules
    }
    if wanted:
        for name, kind in found.items():
            if word(wanted) in (word(name), word(declaration.name_of(kind.__name__))):
                return kind
        if found:
            raise InputError(f"{path}: {unknown('class', wanted, found)}")
    local = {n: kind for n, kind in found.items() if kind.__module__ == module.__name__} or found
    playable = [n for n, k in local.items() if k.step is not Rules.step or hasattr(k, "game")]
    games = {name: local[name] for name in playable if not name.startswith("_")} or local
    if len(set(games.values())) > 1:
        example = f"{path}:{list(games)[-1]}"
        raise InputError(f"{path} has the games {listing(list(games))}; name one, as in {example}")
    return next(iter(games.values()), None)


def _may_have_rules(script: Script) -> bool:
    """Whether a file could define or import a class of rules. Any other may have a driver."""
    spelled, foreign, bases = set[str](), set[str](), set[str]()
    for file, tree in script.trees.items():
        for node in ast.walk(tree):
            spelled.update(getattr(node, field, None) for field in ("id", "attr", "name", "module"))  # type: ignore[misc]
            if isinstance(node, ast.ClassDef):
                bases |= scopes.read_first(node.bases)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                modules = [name for name in script.imported(file, node) if "." not in name]
                if not all(libraries.is_known(name) or script.neighbour(name) for name in modules):
                    foreign.update(map(scopes.bound_by, node.names))
    return "Rules" in spelled or bool(foreign & bases or (foreign and "random" not in spelled))


def _run(path: Path, script: Script | None = None) -> types.ModuleType:
    """As `python FILE` would, but under another name than __main__, and printing to stderr."""
    whole = path.resolve()
    if whole in _running:
        raise InputError(
            "the file asks for its own game while it is being run; put that line under "
            'if __name__ == "__main__":'
        )
    _running.add(whole)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            if not script or not notebooks.is_one(path):
                return imports.run(whole)
            return imports.run(whole, {str(whole): script.trees[whole]})
    except CAUGHT as error:
        raise diagnostics.explained(error, str(path)) from None
    finally:
        _running.remove(whole)
