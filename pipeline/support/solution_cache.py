"""Keeps solutions that were slow to find, as plain arrays, for a rerun to use."""

import contextlib
import contextvars
import shutil
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.support import files, fingerprint

Arrays = Mapping[str, Any]

WORTH_KEEPING = 0.1  # seconds
MOST_LASTING = 24


@dataclass(frozen=True)
class Folders:
    """Where solutions are looked for, and where new ones wait until a run may write."""

    kept: Path | None = None
    new: Path | None = None


_folders = contextvars.ContextVar("folders", default=Folders())  # noqa: B039


def folders() -> Folders:
    """The folders that are in use."""
    return _folders.get()


@contextlib.contextmanager
def using(chosen: Folders) -> Iterator[None]:
    """Use these folders within the block. Outside such a block nothing is cached."""
    token = _folders.set(chosen)
    try:
        yield
    finally:
        _folders.reset(token)


def solution(identity: Callable[[], object], solve: Callable[[], Arrays]) -> Arrays:
    """What `solve` gives, or gave before for the same identity and the same code."""
    kept, new = folders().kept, folders().new
    if not kept and not new:
        return solve()
    name = f"{_code()}-{fingerprint.of(identity())}.npz"
    damage = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
    if kept and (kept / name).exists():
        with (
            contextlib.suppress(*damage),
            (kept / name).open("rb") as file,
            np.load(file) as stored,
        ):
            arrays = dict(stored)
            if len(arrays) == arrays.pop("count", -1) + 1:
                return arrays
    began, found = time.monotonic(), solve()
    if new and found and time.monotonic() - began >= WORTH_KEEPING:
        with contextlib.suppress(OSError):
            np.savez(new / name, count=len(found), **found)
    return found


def lasting(identity: object, solve: Callable[[], Arrays], is_fresh: bool = False) -> Arrays:
    """Like `solution`, but kept in the user's cache, for a solution that every command needs."""
    folder = files.user_cache("solutions")
    with using(Folders(None if is_fresh else folder, folder)):
        found = solution(lambda: identity, solve)
    with contextlib.suppress(OSError):
        every = sorted(folder.glob("*.npz"), key=lambda p: p.stat().st_mtime) if folder else []
        for path in every[:-MOST_LASTING]:
            path.unlink()
    return found


def keep(new: Path, kept: Path) -> None:
    """Move new solutions to `kept`, and delete those of other code. A failure costs only time."""
    with contextlib.suppress(OSError):
        for path in new.iterdir():
            kept.mkdir(exist_ok=True)
            shutil.move(path, kept / path.name)
        for path in kept.glob("*.npz"):
            if not path.name.startswith(_code()):
                path.unlink()


def _code() -> str:
    return fingerprint.of_source("**/*.py")[:12]
