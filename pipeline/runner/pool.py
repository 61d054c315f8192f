"""Pools of workers that play chunks, and the pool of this machine's cores."""

import functools
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, Protocol, cast

from loky import cpu_count

from pipeline.dice.kernel import FailedTrial, Retracted
from pipeline.errors import warn
from pipeline.records import Tally
from pipeline.runner import chunks
from pipeline.runner.chunks import Chunk, Series
from pipeline.support import processes

ALONE_SECONDS = 0.7


class Pool(Protocol):
    """Workers that play chunks."""

    @property
    def workers(self) -> int:
        """How many chunks can be played at once."""

    def submit(self, chunk: Chunk) -> None:
        """Have a chunk played."""

    def result(self, chunk: Chunk, timeout: float) -> tuple[Tally, float]:
        """A chunk's tally and seconds. Raises TimeoutError if it is worth waiting again."""

    def close(self) -> None:
        """Let the workers go, without waiting for them."""


class Cores:
    """This machine's cores.

    Compiled kernels release the GIL, so threads are enough for them. Python is played right here,
    where Ctrl-C reaches it, until it has taken long enough for processes to be worth starting.
    """

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers or cpu_count()
        self._threads = ThreadPoolExecutor(self.workers)
        self._processes: Any = None
        self._started: Future[None] = Future()
        self._unsent: dict[Chunk, None] = {}
        self._seconds_here = 0.0
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._pickles: dict[chunks.Code, Path | None] = {}  # None if it has to stay here

    def submit(self, chunk: Chunk) -> None:
        if chunk.series.in_python:
            self._unsent[chunk] = None
        else:
            chunk.future = self._threads.submit(chunks.play, chunk.series, chunk.trials)

    def result(self, chunk: Chunk, timeout: float) -> tuple[Tally, float]:
        self._send()
        error = None
        if chunk.future:
            wait([chunk.future], timeout)
            if not chunk.future.done():
                raise TimeoutError
            error = chunk.future.exception()
            if not (error and chunk.series.in_python) or isinstance(error, Retracted):
                return cast(tuple[Tally, float], chunk.future.result())
        self._unsent.pop(chunk, None)
        tally, seconds = chunks.play(chunk.series, chunk.trials)
        if error:  # the same trials have succeeded here, so the fault was the worker's
            self._keep_here(chunk.series, error)
        self._seconds_here += seconds
        return tally, seconds

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._processes:
            self._processes.shutdown(kill_workers=True)
        if self._folder:
            self._folder.cleanup()

    def _send(self) -> None:
        if self.workers > 1 and self._seconds_here > ALONE_SECONDS and not self._processes:
            self._processes = processes.executor(min(self.workers, cpu_count()))
            self._started = self._processes.submit(_start)
        while self._unsent and self._started.done():
            chunk = next(iter(self._unsent))
            del self._unsent[chunk]
            try:
                if path := self._pickle(chunk.series):
                    task = _play, chunk.series.bare(), path, chunk.trials
                    chunk.future = self._processes.submit(*task)
            except Exception as error:
                self._keep_here(chunk.series, error)

    def _pickle(self, series: Series) -> Path | None:
        if (code := series.code) not in self._pickles:
            self._folder = self._folder or tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            path = Path(self._folder.name, str(len(self._pickles)))
            path.write_bytes(chunks.pickled_code(*code))
            self._pickles[code] = path
        return self._pickles[code]

    def _keep_here(self, series: Series, error: BaseException) -> None:
        if self._pickles.get(code := series.code, True):
            problem = error.problem if isinstance(error, FailedTrial) else str(error)
            cause = problem.partition("\n")[0][:300]
            warn(f"{series.label} is played on one core only: {cause}")
        self._pickles[code] = None


def _start() -> None:
    """Does nothing; but to unpickle it, a worker has to import all that it will need."""


_read = functools.lru_cache(maxsize=4)(Path.read_bytes)


def _play(bare: Series, code: Path, trials: range) -> tuple[Tally, float]:
    return chunks.play_sent(bare, _read(code), trials)
