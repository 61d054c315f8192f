"""Worker processes, which leave Ctrl-C to their parent and do not outlive it."""

import gc
import os
import signal
import threading
import time
from typing import Any

import loky

# Workers keep solutions and learnt paths, which loky would take for a leak, and start them afresh.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}


def executor(count: int) -> Any:
    """A pool of `count` processes, which start when the first task is submitted."""
    return loky.ProcessPoolExecutor(
        count, initializer=_prepare, initargs=(os.getpid(),), env=_NO_RESTARTS
    )


def _prepare(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """Exit once the parent has died. A step that never returns would otherwise run on."""
    while os.name == "nt" or os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
