"""Where chunks are played."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from loky import cpu_count

from pipeline.records import Tally
from pipeline.runner import chunks
from pipeline.runner.chunks import Series

Played = Future[tuple[Tally, float]]  # a chunk's tally, and the seconds that it took


class Pool(Protocol):
    """Some workers."""

    @property
    def workers(self) -> int:
        """How many chunks can be played at once."""

    def submit(self, series: Series, trials: range) -> Any:
        """Have a chunk played, and return what `result` knows it by."""

    def result(self, submitted: Any, /, timeout: float) -> tuple[Tally, float]:
        """A chunk's tally and seconds. Raises TimeoutError if it is worth waiting again."""

    def close(self) -> None:
        """Let the workers go, without waiting for them."""


class Threads:
    """This machine's cores. Kernels release the GIL, so threads are enough."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers or cpu_count()
        self._executor = ThreadPoolExecutor(self.workers)

    def submit(self, series: Series, trials: range) -> Played:
        return self._executor.submit(chunks.play, series, trials)

    def result(self, future: Played, timeout: float) -> tuple[Tally, float]:
        return future.result(timeout)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
