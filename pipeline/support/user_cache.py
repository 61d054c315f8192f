"""The folder for what only saves time, among the user's other caches."""

import os
from pathlib import Path


def folder(name: str) -> Path | None:
    """A folder of ours that can be written; None if there is nowhere."""
    try:
        root = os.getenv("NUMBA_CACHE_DIR") or os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache"
        path = Path(root, "dice-pipeline", name)
        path.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return path if os.access(path, os.W_OK) else None
