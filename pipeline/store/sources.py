"""Hashes of the files of a user's game, by which a reader can tell that one has been edited."""

import os
from collections.abc import Mapping
from pathlib import Path

from pipeline.support.fingerprint import PYTHON, of_syntax


def as_stored(hashes: Mapping[Path, str], game: str, folder: Path) -> dict[str, str]:
    """The hashes by relative paths, since a whole path would tell of this machine.

    A path starts from the folder around the results. For a file elsewhere it starts as that of
    the `game` does, whose own file comes first in `hashes`.
    """
    around, home = folder.resolve().parent, next(iter(hashes)).parent
    stored = {}
    for path, code in hashes.items():
        if path.is_relative_to(around):
            stored[path.relative_to(around).as_posix()] = code
        elif path.is_relative_to(home):
            stored[(Path(game).parent / path.relative_to(home)).as_posix()] = code
    return stored


def edited(stored: Mapping[str, str], folder: Path) -> list[str]:
    """The files whose code has changed. One that cannot be found or compared is not among them."""
    starts = (Path(), *folder.resolve().parents)
    names = []
    for name, code in stored.items():
        found = {of_syntax(start / name) for start in starts if os.path.isfile(start / name)}  # noqa: PTH113
        if found and code.startswith(PYTHON) and code not in found:
            names.append(name)
    return names
