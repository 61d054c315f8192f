"""A progress bar with an estimate, for a terminal."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from pipeline.wording import amount


@contextlib.contextmanager
def progress_bar(trials: int, work: float) -> Iterator[Callable[[int, float], None]]:
    """Show the trials played. The estimate goes by work, since trials differ in length."""
    if not sys.stderr.isatty():
        yield lambda trials, work: None
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description} trials,"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task, played = bar.add_task("0", total=work), 0

        def advance(trials: int, work: float) -> None:
            nonlocal played
            played += trials
            bar.update(task, advance=work, description=amount(played))

        yield advance
