"""How long work says how far it has come. Nothing is shown unless a command sets `display`."""

import contextlib
from collections.abc import Callable
from contextlib import AbstractContextManager

# Takes a few words on what has been done, and the share of the whole if that is known.
Report = Callable[[str, float | None], None]


def _silent() -> AbstractContextManager[Report]:
    return contextlib.nullcontext(lambda done, share: None)


display: Callable[[], AbstractContextManager[Report]] = _silent


def task() -> AbstractContextManager[Report]:
    """One piece of work, which ends with the `with` block."""
    return display()
