"""Shows progress on stderr: as bars at a terminal, and elsewhere as a line now and then."""

import contextlib
import functools
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from pipeline.cli import streams
from pipeline.support import progress
from pipeline.support.progress import Report
from pipeline.support.wording import printable

LINE_SECONDS = 10


def display() -> AbstractContextManager[Report]:
    """The display of one task."""
    return _bar() if sys.stderr.isatty() else _lines()


@contextlib.contextmanager
def _lines() -> Iterator[Report]:
    due = time.monotonic() + progress.QUIET_SECONDS

    def report(done: str, share: float | None) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + LINE_SECONDS
            streams.say(f"{done}..." if share is None else f"{done} ({share:.0%})...")

    yield report


@contextlib.contextmanager
def _bar() -> Iterator[Report]:
    task = None

    def report(done: str, share: float | None) -> None:
        nonlocal task
        if task is None:
            task = _bars().add_task("", total=None, left="")
        known = {} if share is None else {"total": 1, "completed": share, "left": "left"}
        _bars().update(task, description=printable(done), **known)
        _bars().start()

    try:
        yield report
    finally:
        if task is not None:
            if len(_bars().tasks) == 1:
                _bars().stop()
            _bars().remove_task(task)


@functools.cache
def _bars() -> Any:
    """The one live area, in which a task inside another gets a bar of its own."""
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.fields[left]}"),
    )
    console = Console(stderr=True)
    return bars.Progress(*columns, console=console, transient=True, redirect_stdout=False)
