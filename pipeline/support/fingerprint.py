"""Hashes that change when code does, so that nothing stored outlives the code that made it."""

import ast
import functools
import hashlib
import os
import sys
import sysconfig
import warnings
from pathlib import Path

from pipeline.support import notebooks
from pipeline.version import __version__

PACKAGE = Path(__file__).parent.parent
# Syntax trees differ between versions of Python, so a hash begins with the version that made it.
PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}:"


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


def of_syntax(path: Path) -> str:
    """A hash of a file's syntax tree, which comments and layout do not change. Nothing is run."""
    try:
        source = notebooks.source_of(path) if notebooks.is_one(path) else path.read_bytes()
        with warnings.catch_warnings(action="ignore"):
            return PYTHON + of(ast.dump(ast.parse(source)))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return ""


def of_config(text: str) -> str:
    """A hash of a config's text, which blank lines and lines of comment do not change."""
    lines = (line.rstrip() for line in text.splitlines())
    return of(*(line for line in lines if line and not line.lstrip().startswith("#")))


def of_what_plays() -> tuple[str, str]:
    """The package's version, and a hash of all its code that a worker may run."""
    parts = ("dice", "rules", "engine", "games", "questions", "runner")
    return __version__, of_source(*(f"{part}/**/*.py" for part in parts), "records.py")


@functools.cache
def is_installed(file: str) -> bool:
    """Whether a file belongs to Python, to a library, or to this package."""
    path, homes = Path(file), (PACKAGE, Path(os.__file__).parent, sysconfig.get_path("purelib"))
    in_library = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_library or any(path.is_relative_to(str(home)) for home in homes)
