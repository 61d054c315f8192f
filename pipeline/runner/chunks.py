"""A chunk of trials, which is the unit of work, and the series that it is cut from."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from pipeline.dice.kernel import BATCH, FailedTrial, Kernel, Played
from pipeline.dice.stream import STREAM_VERSION, TRIALS_PER_KEY, Key, TrialDice, key_for
from pipeline.records import Tally
from pipeline.support import fingerprint, parcels

PYTHON_BATCH = 2**16


def _stop_glibc_from_returning_memory() -> None:
    """Spare each batch the page faults of memory that the last one gave back to the system.

    glibc keeps freed blocks up to the size of the largest that it has seen freed.
    """
    large_block = np.empty(2**24, np.uint8)
    del large_block


_stop_glibc_from_returning_memory()


@dataclass(frozen=True)
class Series:
    """The endless sequence of trials that one game and one seed give."""

    label: str
    seed: int
    fingerprint: str  # of the code and data that play
    kernel: Kernel
    statistics: Sequence[str]  # in the order of the kernel's arrays
    # For the die engine: plays one trial by the rules, and gives a row like the kernel's.
    by_the_rules: Callable[[TrialDice], Sequence[int]] | None = None
    most_values: int | None = None  # of a statistic, beyond which they are binned
    # Words the error for a trial that has failed. It does not travel to a worker.
    explain: Callable[[FailedTrial], Exception] | None = None

    @property
    def in_python(self) -> bool:
        """Whether playing it holds the GIL."""
        return self.kernel.in_python or self.by_the_rules is not None

    @functools.cached_property
    def dice(self) -> str:
        """A name for its part of the stream."""
        return fingerprint.of(STREAM_VERSION, self.label, self.seed)

    @functools.cached_property
    def identity(self) -> str:
        """A name for all that decides a checkpoint: the dice, the code, and a tally's layout."""
        layout = fingerprint.of_source("records.py"), self.most_values
        return self.dice + fingerprint.of(self.fingerprint, self.in_python, layout)

    def results(self, trials: range) -> Iterator[Played]:
        """Each trial's outcome and statistics, a batch at a time."""
        size = PYTHON_BATCH if self.in_python else self.kernel.batch or BATCH
        for batch in cut(trials, lambda: size):
            if self.by_the_rules:
                rows = [self.by_the_rules(TrialDice(self.seed, self.label, n)) for n in batch]
                yield self._named(list(np.array(rows).T))
                continue
            try:
                yield self._named(self.kernel.play(self.kernel.data, *self._address(batch)))
            except FailedTrial as failed:
                trial = failed.trial + batch.start // TRIALS_PER_KEY * TRIALS_PER_KEY
                raise FailedTrial(trial, failed.problem, failed.is_endless) from None

    def tally(self, trials: range) -> Tally:
        """Play some trials, and count what happens."""
        from pipeline.dice.histogram import histogram  # late, so that `exact` loads no compiler

        if (count := self.kernel.tally) and not self.by_the_rules:
            pieces = cut(trials, lambda: TRIALS_PER_KEY)
            return sum((count(self.kernel.data, *self._address(p)) for p in pieces), Tally())
        total = Tally()
        for outcomes, statistics, engine in self.results(trials):
            histograms = {name: histogram(values) for name, values in statistics.items()}
            batch = Tally(len(outcomes), histogram(outcomes), histograms, engine=engine)
            total = (total + batch).binned(self.most_values)
        return total

    def plainer(self) -> "Series":
        """The same trials with no shortcut, and with checkpoints of their own."""
        if self.kernel.plainer is None:
            return self
        return replace(self, fingerprint=f"plain {self.fingerprint}", kernel=self.kernel.plainer)

    def bare(self) -> "Series":
        """The series without what goes in a `parcel`."""
        return replace(self, kernel=cast(Kernel, None), by_the_rules=None, explain=None)

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn a trial's failure into a message."""
        try:
            yield
        except FailedTrial as failed:
            raise self.explain(failed) if self.explain else failed from None

    def _named(self, arrays: Sequence[NDArray[Any]] | Played) -> Played:
        if isinstance(arrays, Played):
            return arrays
        return Played(arrays[0], dict(zip(self.statistics, arrays[1:], strict=True)))

    def _address(self, trials: range) -> tuple[Key, int, int]:
        key = key_for(self.seed, self.label, trials.start)
        return key, trials.start % TRIALS_PER_KEY, len(trials)


def play(series: Series, chunk: range) -> tuple[Tally, float]:
    """The tally of a chunk, and the seconds that it took."""
    began = time.perf_counter()
    return series.tally(chunk), time.perf_counter() - began


def parcel(kernel: Kernel, by_the_rules: object) -> bytes:
    """The parts of a series that are large, or hold a user's code, for a worker."""
    return parcels.pack((kernel, by_the_rules), kernel.modules)


def play_sent(bare: Series, parcel: bytes, chunk: range) -> tuple[Tally, float]:
    """The same on a worker."""
    kernel, by_the_rules = parcels.unpack(parcel)
    return play(replace(bare, kernel=kernel, by_the_rules=by_the_rules), chunk)


def cut(trials: range, size: Callable[[], int]) -> Iterator[range]:
    """Pieces of at most `size()` trials, of which none crosses from one key to the next."""
    start = trials.start
    while start < trials.stop:
        next_key = (start // TRIALS_PER_KEY + 1) * TRIALS_PER_KEY
        stop = min(trials.stop, start + size(), next_key)
        yield range(start, stop)
        start = stop
