"""How long work says how far it has come. Nothing is shown unless a command sets `display`."""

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
    """Work has run out of time. It passes through a user's `except Exception`."""


@contextlib.contextmanager
def task() -> Iterator[Report]:
    """One piece of work, which ends with the `with` block."""
    with display() as show:

        def report(done: str, share: float | None) -> None:
            if time.monotonic() > _deadline.get():
                raise Overdue
            show(done, share)

        yield report


@contextlib.contextmanager
def until(moment: float) -> Iterator[None]:
    """Give up the block's work at its first report after a moment of `time.monotonic`."""
    token = _deadline.set(moment)
    try:
        with contextlib.suppress(Overdue):
            yield
    finally:
        _deadline.reset(token)
