"""Notices that a config has been edited since its results were stored."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.store import ownership
from pipeline.support import files, fingerprint


def is_edited(config: Mapping[str, Any], folder: Path) -> bool:
    """Whether the file of a stored config is found, and has another text than it had."""
    if not config.get("text_hash"):
        return False
    place = str(config.get("place"))
    starts = (Path(), *folder.resolve().parents)
    paths = [folder.resolve().parent / place, *(start / config["source"] for start in starts)]
    for path in paths:
        with contextlib.suppress(InputError, OSError, ValueError):
            if path.is_file() and ownership.place_of(path, folder) == place:
                text = files.decode(path.read_bytes(), path)
                return bool(fingerprint.of_config(text) != config["text_hash"])
    return False
