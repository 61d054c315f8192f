"""Stored results whose config is gone, and how to be rid of them."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from pipeline.errors import InputError
from pipeline.store import parquet, reader
from pipeline.support import files


def is_gone(folder: Path, name: str) -> bool:
    """Whether a config's file is found neither from here nor from any folder around the results."""
    with contextlib.suppress(InputError, OSError, ValueError):
        config = parquet.footer(folder / "rates" / f"{name}.parquet").note.get("config", {})
        if config and config.get("source_is_path", True):
            starts = (Path(), *folder.absolute().parents)
            return not any((start / config["source"]).exists() for start in starts)
    return False


def remove(folder: Path, names: Iterable[str]) -> list[Path]:
    """Delete the tables of some configs, and return their files. Checkpoints stay."""
    doomed = reader.stored_files(folder, list(names))
    paths = [path for tables in doomed.values() for path in tables.values()]
    with files.locked(folder, "run"):
        for path in paths:
            with files.writing(path):
                path.unlink(missing_ok=True)
    return paths
