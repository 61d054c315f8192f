"""Runs a user's Python file, and finds the game in it."""

import contextlib
import sys
import types
from pathlib import Path

from pipeline.errors import InputError, unknown
from pipeline.games.from_rules import declaration
from pipeline.rules import diagnostics
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.interface import Rules
from pipeline.support import imports
from pipeline.support.notation import word
from pipeline.support.wording import listing

_running: set[Path] = set()


def load(path: Path, wanted: str) -> type[Rules]:
    """The class with that name in a file, or with no name the file's only game."""
    module = _run(path)
    classes = {
        name: member
        for name, member in vars(module).items()
        if isinstance(member, type) and issubclass(member, Rules) and member is not Rules
    }
    if wanted:
        for name, kind in classes.items():
            if word(wanted) in (word(name), word(declaration.name_of(kind))):
                return kind
        if classes:
            raise InputError(f"{path}: {unknown('class', wanted, classes)}")
    local = {
        n: kind for n, kind in classes.items() if kind.__module__ == module.__name__
    } or classes
    whole = {n: k for n, k in local.items() if k.step is not Rules.step and not n.startswith("_")}
    games = whole or local
    if not games:
        raise InputError(
            f"{path} has no game; write one as class MyGame(Rules), after "
            "from pipeline import End, Rules"
        )
    if len(set(games.values())) > 1:
        example = f"{path}:{list(games)[-1]}"
        raise InputError(f"{path} has the games {listing(list(games))}; name one, as in {example}")
    return next(iter(games.values()))


def _run(path: Path) -> types.ModuleType:
    """As `python FILE` would, but under another name than __main__, and printing to stderr."""
    try:
        path.read_bytes()
        whole = path.resolve()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path} cannot be read: {reason}; check the game's path") from None
    if whole in _running:
        raise InputError(
            "the file asks for its own game while it is being run; put that line under "
            'if __name__ == "__main__":'
        )
    _running.add(whole)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return imports.run(whole)
    except CAUGHT as error:
        raise diagnostics.explained(error, str(path)) from None
    finally:
        _running.remove(whole)
