"""Progress reports from long tasks. Nothing is shown unless a command sets `display`."""

import contextlib
import contextvars
import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

# Takes a few words on what has been done, and the share of the whole if that is known.
Report = Callable[[str, float | None], None]


def _silent() -> AbstractContextManager[Report]:
    return contextlib.nullcontext(lambda done, share: None)


display: Callable[[], AbstractContextManager[Report]] = _silent
_deadline = contextvars.ContextVar("deadline", default=math.inf)


class Overdue(BaseException):
    """A task is past its deadline. This passes through a user's `except Exception`."""


@contextlib.contextmanager
def task() -> Iterator[Report]:
    """Yield the function through which the work in the `with` block reports its progress."""
    with display() as show:

        def report(done: str, share: float | None) -> None:
            if time.monotonic() > _deadline.get():
                raise Overdue
            show(done, share)

        yield report


@contextlib.contextmanager
def until(moment: float) -> Iterator[None]:
    """Abandon the block at its first progress report after `moment`, a `time.monotonic` value."""
    token = _deadline.set(moment)
    try:
        with contextlib.suppress(Overdue):
            yield
    finally:
        _deadline.reset(token)
