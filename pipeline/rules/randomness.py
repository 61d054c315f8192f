"""Notices a game that draws from `random` or from NumPy's global generator."""

import random
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

USES_RANDOM = (
    "the game uses the module random, numpy.random or a Die, whose chances cannot be explored or "
    "replayed; use play.roll for all chance, as in play.roll(faces={True: 3, False: 7})"
)
_HARMLESS_THREADS = ("rich", "loky", "concurrent", "pipeline", "multiprocessing")


def state() -> tuple[Any, ...]:
    """Something that changes whenever either generator is used."""
    own: Any = np.random.get_state(legacy=False)  # noqa: NPY002
    parts = own.pop("state").values()
    return random.getstate(), own, *(p.tobytes() if hasattr(p, "tobytes") else p for p in parts)


def is_used_by(action: Callable[[], object]) -> bool:
    """Whether an action draws a number, and not another thread meanwhile."""
    before = state()
    action()
    if state() == before:
        return False
    before, called, profiler = state(), set[int](), sys.getprofile()

    def watch(frame: object, event: str, function: Any) -> None:
        if event == "c_call":
            called.add(id(function.__self__))

    sys.setprofile(watch)  # which is for this thread only
    try:
        action()
    finally:
        sys.setprofile(profiler)
    return id(vars(random)["_inst"]) in called or state()[1:] != before[1:]


def nobody_else_draws() -> bool:
    """Whether a change of the `state` must be this thread's doing."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    work = (getattr(t, "_target", None) or getattr(t, "function", None) or type(t) for t in others)
    return all(str(getattr(w, "__module__", "")).startswith(_HARMLESS_THREADS) for w in work)
