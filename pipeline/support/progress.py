"""Progress reports from long tasks. Nothing is shown unless a command sets `display`."""

import contextlib
import contextvars
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

# Takes a few words on what has been done, and the share of the whole if that is known.
Report = Callable[[str, float | None], None]


def _silent() -> AbstractContextManager[Report]:
    return contextlib.nullcontext(lambda done, share: None)


display: Callable[[], AbstractContextManager[Report]] = _silent
_deadline = contextvars.ContextVar("deadline", default=math.inf)
_last_report = -math.inf
QUIET_SECONDS = 3


class Overdue(BaseException):
    """A task is past its deadline. This passes through a user's `except Exception`."""


@contextlib.contextmanager
def task() -> Iterator[Report]:
    """Yield the function through which the work in the `with` block reports its progress."""
    with display() as show:

        def report(done: str, share: float | None) -> None:
            global _last_report
            if time.monotonic() > _deadline.get():
                raise Overdue
            _last_report = time.monotonic()
            show(done, share)

        yield report


@contextlib.contextmanager
def announced(words: str) -> Iterator[Report]:
    """A task that reports these words by itself, whenever all work has been silent for a while."""
    is_over = threading.Event()

    def remind() -> None:
        while not is_over.wait(QUIET_SECONDS):
            if time.monotonic() > _last_report + QUIET_SECONDS:
                report(words, None)

    with task() as report:
        (thread := threading.Thread(target=remind, daemon=True)).start()
        try:
            yield report
        finally:
            is_over.set()
            thread.join()


@contextlib.contextmanager
def until(moment: float) -> Iterator[None]:
    """Abandon the block at its first progress report after `moment`, a `time.monotonic` value."""
    token = _deadline.set(moment)
    try:
        with contextlib.suppress(Overdue):
            yield
    finally:
        _deadline.reset(token)
