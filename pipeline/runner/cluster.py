"""A Dask cluster as a pool of workers.

Dask trusts its parts to answer, and takes minutes to give up on one that is frozen. So every call
here has a time limit, and chunks go only to workers that have been vetted and are still heard from.
Our own functions travel by name, and never as bytecode.
"""

import contextlib
import functools
import logging
import platform
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from pipeline.dice.kernel import FailedTrial, Kernel, Retracted
from pipeline.errors import InputError, OutsideError
from pipeline.records import Tally
from pipeline.runner import chunks
from pipeline.runner.chunks import Chunk, Series
from pipeline.support import fingerprint
from pipeline.version import __version__

CONNECT_SECONDS = 10
LOOK_SECONDS = 2
SILENT_SECONDS = 20  # after which a scheduler or a worker counts as frozen
PATIENCE_SECONDS = 30  # how long a cluster may be without workers
MAX_LOSSES = 8  # of workers, while no chunk gets done
LARGE_KERNEL = 100_000  # bytes; a larger one is sent once, and not with every chunk

log = logging.getLogger(__name__)


class Cluster:
    """The workers of a scheduler. A lost worker's chunks go to the others."""

    def __init__(self, address: str) -> None:
        self._address, self.workers = address, 1
        self._client = self._connect()
        self._vetted, self._usable = set[str](), set[str]()
        self._heard: dict[str, tuple[float, float]] = {}  # the scheduler's time and ours, by worker
        self._unfinished: dict[Chunk, None] = {}
        self._looked = self._last_had_workers = time.monotonic()
        self._losses = 0
        self._sent = functools.lru_cache(maxsize=16)(self._send)
        try:
            theirs = self._ask(lambda: self._client.run_on_scheduler(platform.python_version))
            _check_python(f"the scheduler at {address}", theirs)
            self._look()
        except OutsideError:
            self.close()
            raise
        if not self._usable:
            log.info("Waiting for a worker to join %s.", address)

    def submit(self, chunk: Chunk) -> None:
        self._unfinished[chunk] = None
        self._dispatch(chunk)

    def result(self, chunk: Chunk, timeout: float) -> tuple[Tally, float]:
        from distributed import KilledWorker

        if time.monotonic() - self._looked > LOOK_SECONDS:
            self._look()
        if not _is_done(chunk.future, timeout):
            raise TimeoutError
        try:
            played: tuple[Tally, float] = _in_time(chunk.future.result, SILENT_SECONDS)
        except (InputError, FailedTrial, Retracted, MemoryError):
            del self._unfinished[chunk]
            raise
        except Exception as error:
            had_failed = chunk.future.status == "error" and not isinstance(error, KilledWorker)
            self._look()  # it raises a better error if the cluster itself has failed
            if had_failed:
                raise OutsideError(f"a worker has failed ({_cause(error)}); {_GO_ON}") from None
            self._count_loss()
            self._dispatch(chunk)
            raise TimeoutError from None
        del self._unfinished[chunk]
        self._losses = 0
        return played

    def close(self) -> None:
        with contextlib.suppress(Exception):
            _in_time(lambda: self._client.close(timeout=1), 2)

    def _connect(self) -> Any:
        try:
            import distributed
        except ImportError:
            raise OutsideError(
                "--scheduler needs Dask; in the project's folder, run: pip install '.[cluster]'"
            ) from None
        # Dask would log a traceback for each fault that is explained here in a sentence.
        for name in (
            "distributed",
            "distributed.client",
            "tornado",
            "tornado.application",
            "asyncio",
        ):
            logging.getLogger(name).handlers = [logging.NullHandler()]
        warnings.filterwarnings("ignore", "Sending large graph|Mismatched versions")
        try:
            connect = functools.partial(
                distributed.Client, timeout=CONNECT_SECONDS, set_as_default=False
            )
            return _in_time(lambda: connect(self._address), CONNECT_SECONDS + 2)
        except ValueError as error:
            raise InputError(f"--scheduler: {error}; write it as tcp://HOST:8786") from None
        except (OSError, RuntimeError):
            raise self._fault(
                "cannot be reached; check the address, and `dask scheduler`"
            ) from None

    def _dispatch(self, chunk: Chunk) -> None:
        chunk.future = None
        if self._usable:
            series = chunk.series
            sent = self._sent(*series.code)
            chunk.future = self._submit(chunks.play_sent, series.bare(), sent, chunk.trials)

    def _send(self, kernel: Kernel, by_the_rules: object, partner: Series | None) -> Any:
        try:
            packed = chunks.pickled_code(kernel, by_the_rules, partner)
        except Exception as error:
            raise InputError(
                f"the game cannot be sent to a cluster ({_cause(error)}); keep such things out of "
                "its class and its modules, or leave out --scheduler"
            ) from None
        return self._submit(bytes, packed) if len(packed) > LARGE_KERNEL else packed

    def _submit(self, *task: Any) -> Any:
        try:
            return self._client.submit(*task, workers=sorted(self._usable), pure=False)
        except Exception as error:
            raise self._lost(error) from None

    def _look(self) -> None:
        """Find the workers that can be used. If any is gone, hand out the chunks again."""
        every = self._ask(lambda: self._client.scheduler_info(n_workers=-1)["workers"])
        now = time.monotonic()
        for worker, facts in every.items():
            if self._heard.get(worker, (None,))[0] != facts["last_seen"]:
                self._heard[worker] = facts["last_seen"], now
        heard = {worker for worker in every if now - self._heard[worker][1] < SILENT_SECONDS}
        self._vet(heard - self._vetted)
        before, self._usable = self._usable, heard & self._vetted
        self.workers = max(sum(every[worker]["nthreads"] for worker in self._usable), 1)
        self._looked = time.monotonic()
        if before - self._usable:
            self._count_loss()
            self._sent.cache_clear()
        for chunk in self._unfinished:
            if chunk.future is None or before - self._usable:
                self._dispatch(chunk)
        if self._usable:
            self._last_had_workers = self._looked
        elif self._looked - self._last_had_workers > PATIENCE_SECONDS:
            remedy = f"start some with `dask worker {self._address}`"
            raise self._fault(f"has no workers{' that answer' if every else ''}; {remedy}")

    def _vet(self, workers: set[str]) -> None:
        """Refuse a worker that would play other code. One that does not answer is asked again."""
        asked = {worker: _started(functools.partial(self._probe, worker)) for worker in workers}
        deadline = time.monotonic() + CONNECT_SECONDS
        for worker, answer in asked.items():
            with contextlib.suppress(TimeoutError, KeyError):
                python, code = answer.result(max(deadline - time.monotonic(), 0))
                _check_python(f"the worker {worker}", python)
                _check_code(f"the worker {worker}", code)
                self._vetted.add(worker)

    def _probe(self, worker: str) -> tuple[str, object]:
        def run(function: Callable[[], object]) -> Any:
            return self._client.run(function, workers=[worker], on_error="return")[worker]

        try:
            python = run(platform.python_version)
            if not isinstance(python, str):
                raise TimeoutError
            code = run(fingerprint.of_what_plays)
        except Exception:
            raise TimeoutError from None
        if isinstance(code, OSError):  # it has just left
            raise TimeoutError
        return python, code

    def _count_loss(self) -> None:
        self._losses += 1
        if self._losses > MAX_LOSSES:
            raise OutsideError(
                f"workers keep dying: {self._losses} were lost while no chunk got done; see their "
                f"logs, and whether they have enough memory; {_GO_ON}"
            )

    def _ask(self, question: Callable[[], Any]) -> Any:
        try:
            return _in_time(question, SILENT_SECONDS)
        except TimeoutError:
            raise self._fault(f"has not answered for {SILENT_SECONDS} seconds; {_GO_ON}") from None
        except Exception as error:
            raise self._lost(error) from None

    def _fault(self, message: str) -> OutsideError:
        return OutsideError(f"the scheduler at {self._address} {message}")

    def _lost(self, error: BaseException) -> OutsideError:
        return self._fault(f"has failed ({_cause(error)}); {_GO_ON}")


_GO_ON = "the same command goes on from the checkpoint"


def _cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}"


def _started(work: Callable[[], Any]) -> Future[Any]:
    """Do something in a thread that the process will not wait for, since it may never return."""
    answer: Future[Any] = Future()

    def run() -> None:
        try:
            answer.set_result(work())
        except BaseException as error:
            answer.set_exception(error if isinstance(error, Exception) else OSError(_cause(error)))

    threading.Thread(target=run, daemon=True).start()
    return answer


def _in_time(work: Callable[[], Any], seconds: float) -> Any:
    return _started(work).result(seconds)


def _is_done(future: Any, timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    while not (future and future.done()):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.002)
    return True


def _check_python(who: str, theirs: str) -> None:
    ours = platform.python_version()
    if theirs.split(".")[:2] != ours.split(".")[:2]:
        raise OutsideError(
            f"{who} runs Python {theirs}, and this is Python {ours}; Dask needs the same on "
            "every machine"
        )


def _check_code(who: str, theirs: object) -> None:
    if theirs != fingerprint.of_what_plays():
        version = theirs[0] if isinstance(theirs, tuple | list) else "an older one, or missing"
        differs = (
            f"dice-pipeline {version} has other code than here"
            if version == __version__
            else f"the version of dice-pipeline is {version}, and here it is {__version__}"
        )
        raise OutsideError(f"on {who} {differs}; install the very same on every machine")
