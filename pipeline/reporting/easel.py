"""Saves drawings as files; those of a large report on all cores."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path

from loky import cpu_count

from pipeline.reporting.style import Drawing
from pipeline.support import processes

MANY_GAMES, MAX_HELPERS = 6, 8  # for fewer games, helpers take longer to start than they save

Save = Callable[[Drawing, Path, str], None]


@contextlib.contextmanager
def saving(games: int) -> Iterator[Save]:
    """Gives what to call in place of `Drawing.save`. The files are there when the block ends."""
    if games < MANY_GAMES or cpu_count() == 1:
        yield Drawing.save
        return
    helpers = processes.executor(min(cpu_count(), MAX_HELPERS))
    sent: dict[Future[None], tuple[Drawing, Path, str]] = {}

    def send(*arguments: *tuple[Drawing, Path, str]) -> None:
        sent[helpers.submit(Drawing.save, *arguments)] = arguments

    try:
        yield send
        for future, arguments in sent.items():
            if future.exception():  # it is drawn here, so that a real fault is told as usual
                Drawing.save(*arguments)
    finally:
        helpers.shutdown(kill_workers=True)
