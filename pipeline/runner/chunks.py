"""A chunk of trials, which is the unit of work, and the two engines that can play one."""

import functools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.dice.histogram import Counting
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import STREAM_VERSION, TRIALS_PER_KEY, Key, TrialDice, key_for
from pipeline.dice.vector import BATCH, Lanes
from pipeline.records import Tally
from pipeline.runner.engine import Engine
from pipeline.support import fingerprint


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

    @property
    def engine(self) -> Engine:
        """Which engine plays it."""
        return Engine.DIE if self.by_the_rules else Engine.VECTOR

    @functools.cached_property
    def dice(self) -> str:
        """A name for its part of the stream."""
        return fingerprint.of(STREAM_VERSION, self.label, self.seed)

    @functools.cached_property
    def identity(self) -> str:
        """A name for all that decides a checkpoint: the dice, the code, and a tally's layout."""
        layout = fingerprint.of_source("records.py")
        return self.dice + fingerprint.of(self.fingerprint, self.engine.value, layout)

    def results(self, trials: range) -> Iterator[Sequence[Lanes]]:
        """Each trial's outcome and statistics, a batch at a time."""
        for batch in cut(trials, lambda: BATCH):
            if self.by_the_rules:
                rows = [self.by_the_rules(TrialDice(self.seed, self.label, n)) for n in batch]
                yield list(np.array(rows).T)
            else:
                yield self.kernel.play(self.kernel.data, *self._address(batch))

    def tally(self, trials: range) -> Tally:
        """Play some trials, and count what happens."""
        if (count := self.kernel.tally) and not self.by_the_rules:
            pieces = cut(trials, lambda: TRIALS_PER_KEY)
            return sum((count(self.kernel.data, *self._address(p)) for p in pieces), Tally())
        countings: list[Counting] = []
        for batch in self.results(trials):
            countings = countings or [Counting() for _ in batch]
            for counting, values in zip(countings, batch, strict=True):
                counting.add(values)
        outcomes, *others = (counting.histogram() for counting in countings)
        return Tally(len(trials), outcomes, dict(zip(self.statistics, others, strict=True)))

    def _address(self, trials: range) -> tuple[Key, int, int]:
        key = key_for(self.seed, self.label, trials.start)
        return key, trials.start % TRIALS_PER_KEY, len(trials)


def play(series: Series, chunk: range) -> tuple[Tally, float]:
    """The tally of a chunk, and the seconds that it took."""
    began = time.perf_counter()
    return series.tally(chunk), time.perf_counter() - began


def cut(trials: range, size: Callable[[], int]) -> Iterator[range]:
    """Pieces of at most `size()` trials, of which none crosses from one key to the next."""
    start = trials.start
    while start < trials.stop:
        next_key = (start // TRIALS_PER_KEY + 1) * TRIALS_PER_KEY
        stop = min(trials.stop, start + size(), next_key)
        yield range(start, stop)
        start = stop
