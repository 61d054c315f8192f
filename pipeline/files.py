"""Reading text, and replacing files so that a failure or a kill never leaves half of one."""

import contextlib
import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from pipeline.errors import InputError, OutsideError

CACHE = ".cache"  # inside the results folder

_ENCODINGS = ["utf_8", "utf_16", "utf_16_be", "utf_16_le", "utf_32", "cp1252"]


def decode(data: bytes, path: Path) -> str:
    """The text that the bytes of a file stand for."""
    import charset_normalizer

    text = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
    if text is None:
        raise InputError(f"{path}:1: this is not text; save the file as plain UTF-8")
    return str(text)


@contextlib.contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turn a failure to write into an error that says what to do."""
    try:
        yield
    except OutsideError:
        raise
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise OutsideError(
            f"cannot write {error.filename or place}: {cause}; make room or mend the permissions, "
            "then run the same command again"
        ) from None


@contextlib.contextmanager
def locked(folder: Path, name: str) -> Iterator[Path]:
    """Keep other processes of the same kind out of a results folder, and lend an empty workspace.

    The operating system holds the lock, so it ends with the process however that ends.
    """
    from filelock import FileLock, Timeout

    lock, workspace = FileLock(folder / CACHE / f"{name}.lock"), folder / CACHE / name
    with writing(folder):
        workspace.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise OutsideError(
                f"another `pipeline {name}` is using {folder}; wait for it, or use another folder"
            ) from None
    try:
        shutil.rmtree(workspace, ignore_errors=True)
        with writing(workspace):
            workspace.mkdir()
        yield workspace
    finally:
        shutil.rmtree(workspace, ignore_errors=True)
        lock.release()


def publish(finished: Mapping[Path, Path]) -> None:
    """Move finished files to their places. Whatever can fail is tried before the first move."""
    for draft, place in finished.items():
        with writing(place), draft.open("rb+") as file:
            os.fsync(file.fileno())
            place.parent.mkdir(parents=True, exist_ok=True)
            if place.is_dir() or not os.access(place.parent, os.W_OK):
                raise PermissionError(errno.EACCES, "")
    for draft, place in finished.items():
        with writing(place):
            draft.replace(place)
