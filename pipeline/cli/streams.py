"""The standard streams: results go to stdout, and messages and progress to stderr."""

from __future__ import annotations

import contextlib
import functools
import io
import json
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from pipeline.cli.options import Format
from pipeline.support.progress import QUIET_SECONDS, Report
from pipeline.support.wording import printable

LINE_SECONDS = 10
if TYPE_CHECKING:
    import pandas as pd

    from pipeline.analysis.cells import Cells

ROWS_AT_ONCE = 100_000
_FORMULA = re.compile(r"[=+\-@\t\r]")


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


def show_rows(rows: Sequence[Sequence[str]], right: Sequence[bool] = (), indent: str = "") -> None:
    """Print rows in aligned columns. No cell is ever cut or wrapped."""
    rows = [[printable(" ".join(text.splitlines())) for text in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = [
            gap + text if right and right[at] else text + gap
            for at, (text, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        lines.append(indent + "  ".join(cells).rstrip())
    show("\n".join(lines))


def show_cells(columns: Sequence[Cells]) -> None:
    """Print columns under their headings, with numbers to the right."""
    rows = list(zip(*([column.heading, *column.texts] for column in columns), strict=True))
    show_rows(rows, [column.numeric for column in columns], indent="  ")


def show_data(frame: pd.DataFrame, format: Format) -> None:
    """Print every column, for a program."""
    if format is Format.JSON:
        records = frame.astype(object).where(frame.notna(), None).to_dict("records")
        show("[" + ",\n ".join(json.dumps(record, default=str) for record in records) + "]")
        return
    safe = frame.rename(columns=_as_text)
    for name in safe.columns[[dtype.kind == "O" for dtype in safe.dtypes]]:
        safe[name] = safe[name].map({text: _as_text(text) for text in safe[name].dropna().unique()})
    for start in range(0, max(len(safe), 1), ROWS_AT_ONCE):
        part = safe[start : start + ROWS_AT_ONCE]
        show(part.to_csv(index=False, header=not start, lineterminator="\n").removesuffix("\n"))


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell)
    return f"'{cell}" if is_formula else cell
