"""Where chunks are played."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from pipeline.records import Tally
from pipeline.runner.chunks import Series


class Pool(Protocol):
    """Some workers."""

    @property
    def workers(self) -> int:
        """How many chunks can be played at once."""

    def submit(self, series: Series, trials: range) -> Future[Tally]:
        """Have a chunk played."""

    def result(self, future: Future[Tally], timeout: float) -> Tally:
        """Wait for a chunk. Raises TimeoutError if it is worth waiting again."""

    def close(self) -> None:
        """Let the workers go, without waiting for them."""


class Threads:
    """This machine's cores. Kernels release the GIL, so threads are enough."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers or cores()
        self._executor = ThreadPoolExecutor(self.workers)

    def submit(self, series: Series, trials: range) -> Future[Tally]:
        return self._executor.submit(series.tally, trials)

    def result(self, future: Future[Tally], timeout: float) -> Tally:
        return future.result(timeout)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
