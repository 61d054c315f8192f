"""The standard streams: results go to stdout, and messages and progress to stderr."""

import contextlib
import functools
import io
import os
import sys
import time
from collections.abc import Iterator
from typing import Any

from pipeline.support.progress import QUIET_SECONDS, Report
from pipeline.support.wording import printable

LINE_SECONDS = 10


def prepare() -> None:
    """Let any text pass the standard streams. What goes to a file or a pipe is UTF-8 everywhere."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def say(message: object) -> None:
    """Write a message to stderr."""
    print(printable(str(message)), file=sys.stderr, flush=True)


def show(text: str = "") -> None:
    """Write results to stdout. A reader that has seen enough, such as `head`, is no fault."""
    try:
        print(printable(text), flush=True)
    except BrokenPipeError:
        discard_output()


def discard_output() -> None:
    """Send all further output nowhere."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def display() -> contextlib.AbstractContextManager[Report]:
    """Show a task's progress: as a bar at a terminal, and elsewhere as a line now and then."""
    return _bar() if sys.stderr.isatty() else _lines()


@contextlib.contextmanager
def _lines() -> Iterator[Report]:
    due = time.monotonic() + QUIET_SECONDS

    def report(done: str, share: float | None) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + LINE_SECONDS
            say(f"{done}..." if share is None else f"{done} ({share:.0%})...")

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
    """The area that holds all bars, since rich allows only one and tasks can be nested."""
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
