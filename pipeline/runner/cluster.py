"""A Dask cluster as a pool of workers."""

import contextlib
import logging
import time
from concurrent.futures import CancelledError
from typing import Any

from pipeline.errors import InputError, OutsideError
from pipeline.records import Tally
from pipeline.runner import chunks
from pipeline.runner.chunks import Series
from pipeline.runner.pool import Played
from pipeline.version import __version__

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 30  # how long a cluster may be without workers

log = logging.getLogger(__name__)


class Cluster:
    """The workers of a scheduler. Dask gives a lost worker's chunks to another."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise OutsideError(
                "--scheduler needs Dask; in the project's folder, run: pip install '.[cluster]'"
            ) from None
        # Dask would log a traceback for each fault that is explained here in a sentence.
        for name in ("distributed", "distributed.client", "tornado", "tornado.application"):
            logging.getLogger(name).handlers = [logging.NullHandler()]
        self._address, self._vetted = address, set[str]()
        self._looked = self._last_had_workers = time.monotonic()
        self.workers = 1
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except ValueError as error:
            raise InputError(f"--scheduler: {error}; write it as tcp://HOST:8786") from None
        except (OSError, RuntimeError):
            raise self._fault(
                "cannot be reached; check the address, and `dask scheduler`"
            ) from None
        self._executor = self._client.get_executor(pure=False)
        try:
            if not self._look_at_workers():
                log.info("Waiting for a worker to join %s.", address)
        except OutsideError:
            self.close()
            raise

    def submit(self, series: Series, trials: range) -> Played:
        try:
            future: Played = self._executor.submit(_play, __version__, series, trials)
        except Exception as error:
            raise self._lost(error) from None
        return future

    def result(self, future: Played, timeout: float) -> tuple[Tally, float]:
        if time.monotonic() - self._looked > 2:
            self._look_at_workers()
        try:
            return future.result(timeout)
        except (TimeoutError, OutsideError):
            raise
        except (Exception, CancelledError) as error:
            self._look_at_workers()  # which may know the cause
            raise self._lost(error) from None

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._client.close(timeout=1)

    def _look_at_workers(self) -> bool:
        """Count the workers, and check those that are new."""

        def installed() -> Any:  # a local function is sent whole, so it needs no package to arrive
            try:
                return __import__("pipeline").__version__
            except (ImportError, AttributeError):
                return "missing"

        try:
            threads = self._client.nthreads()
            new = list(threads.keys() - self._vetted)
            versions = self._client.run(installed, workers=new, on_error="ignore") if new else {}
        except Exception as error:
            raise self._lost(error) from None
        for worker, version in versions.items():
            if version != __version__:
                raise _mismatch(f"the worker {worker}", version, __version__)
        self._vetted |= versions.keys()
        self._looked, self.workers = time.monotonic(), max(sum(threads.values()), 1)
        if threads:
            self._last_had_workers = self._looked
        elif self._looked - self._last_had_workers > PATIENCE_SECONDS:
            raise self._fault(f"has no workers; start some with `dask worker {self._address}`")
        return bool(threads)

    def _fault(self, message: str) -> OutsideError:
        return OutsideError(f"the scheduler at {self._address} {message}")

    def _lost(self, error: BaseException) -> OutsideError:
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}"
        return self._fault(f"has failed ({cause}); the same command goes on from the checkpoint")


def _play(version: str, series: Series, trials: range) -> tuple[Tally, float]:
    """Runs on a worker, which may have joined since the last look at them."""
    if version != __version__:
        raise _mismatch("a worker", __version__, version)
    return chunks.play(series, trials)


def _mismatch(who: str, theirs: str, ours: str) -> OutsideError:
    return OutsideError(
        f"on {who} the version of dice-pipeline is {theirs}, and here it is {ours}; "
        "install the same version on every machine"
    )
