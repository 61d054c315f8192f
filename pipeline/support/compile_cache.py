"""numba's cache of compiled code, made safe. It only saves time, so no fault in it stops a run.

numba neither locks nor checks its files. Two processes that compile at once can file one
signature's code under another's, and a power cut can leave a file empty.
"""

import contextlib
import hashlib
import pickle
from pathlib import Path
from typing import Any

import filelock
from numba.core import caching, serialize

LOCK_SECONDS = 5


class CheckedCache(caching.FunctionCache):  # type: ignore[misc]
    """What cannot be loaded is compiled again, and what cannot be saved is not."""

    _cache_file: Any

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self._cache_file, Path(self.cache_path))

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(Exception):
            return super().load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, compiled)


class _CheckedFiles:
    """Stores each entry with its key and a checksum, one process at a time."""

    def __init__(self, files: Any, folder: Path) -> None:
        self._files, self._lock = files, folder / "lock"
        self.flush = files.flush

    def load(self, key: Any) -> Any:
        stored_key, checksum, content = self._files.load(key)
        is_sound = stored_key == key and hashlib.sha256(content).digest() == checksum
        return pickle.loads(content) if is_sound else None

    def save(self, key: Any, data: Any) -> None:
        content = serialize.dumps(data)
        entry = key, hashlib.sha256(content).digest(), content
        with filelock.FileLock(self._lock, timeout=LOCK_SECONDS):
            try:
                self._files.save(key, entry)
            except Exception:  # the index may be damaged, so start it afresh
                self._files.flush()
                self._files.save(key, entry)
