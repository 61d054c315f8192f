"""Runs a user's Python file, and finds the game in it."""

import contextlib
import re
import sys
import types
from pathlib import Path

from pipeline.errors import InputError, unknown
from pipeline.games.from_rules import declaration, functions, scripts
from pipeline.rules import diagnostics, whole_games
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.interface import Rules
from pipeline.support import imports
from pipeline.support.notation import word
from pipeline.support.wording import listing

_FILE_AND_CLASS = re.compile(r"(.+\.py)(?::(.+))?", re.IGNORECASE | re.DOTALL)
_running: set[Path] = set()


def names_a_file(text: str) -> bool:
    """Whether a text has the form FILE.py or FILE.py:CLASS."""
    return bool(_FILE_AND_CLASS.fullmatch(text))


def split(text: str) -> tuple[Path, str]:
    """The file that a text names, and the class or else nothing."""
    found = _FILE_AND_CLASS.fullmatch(text)
    assert found
    return Path(found[1]).expanduser(), (found[2] or "").strip()


def load(path: Path, wanted: str) -> type[Rules]:
    """The class or function with that name in a file, or with no name the file's only class."""
    defined = scripts.functions(path)
    if named := [name for name in defined if word(name) == word(wanted)]:
        return functions.from_file(path, wanted if wanted in named else named[0])
    if defined and not scripts.may_have_rules(path):
        raise _name_a_function(path, wanted, defined)  # without running its driver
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
    playable = {
        n: k for n, k in local.items() if k.step is not Rules.step or whole_games.is_whole(k)
    }
    games = {n: kind for n, kind in playable.items() if not n.startswith("_")} or local
    if not games and defined:
        raise _name_a_function(path, wanted, defined)
    if not games:
        raise InputError(
            f"{path} has no game; write one as class MyGame(Rules), after "
            "from pipeline import End, Rules"
        )
    if len(set(games.values())) > 1:
        example = f"{path}:{list(games)[-1]}"
        raise InputError(f"{path} has the games {listing(list(games))}; name one, as in {example}")
    return next(iter(games.values()))


def _name_a_function(path: Path, wanted: str, defined: list[str]) -> InputError:
    if wanted:
        return InputError(f"{path}: {unknown('function', wanted, defined)}")
    return InputError(
        f"{path} has no game written as a class; name the function that plays one game, as in "
        f"{path}:{defined[-1]}. Its functions are {listing(defined)}"
    )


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
