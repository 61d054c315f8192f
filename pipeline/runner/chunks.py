"""A chunk of trials, which is the unit of work, and the series that it is cut from."""

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from pipeline.dice.kernel import BATCH, FailedTrial, Kernel, Played, RunSize
from pipeline.dice.stream import STREAM_VERSION, TRIALS_PER_KEY, Key, TrialDice, key_for
from pipeline.questions.counting import Counting
from pipeline.records import Tally
from pipeline.runner import examples
from pipeline.support import fingerprint, pickling

PYTHON_BATCH = 2**16

# glibc keeps freed blocks up to the size of the largest that it has seen freed. Freeing a large one
# now spares each batch the page faults of memory that the last batch gave back to the system.
np.empty(2**24, np.uint8)


@dataclass(frozen=True, eq=False)
class Series:
    """The endless sequence of trials that one game and one seed give."""

    label: str
    seed: int
    fingerprint: str  # of the code and data that play
    kernel: Kernel
    statistics: Sequence[str]  # in the order of the kernel's arrays
    # For the die engine: plays one trial by the rules, and gives a row like the kernel's.
    by_the_rules: Callable[[TrialDice], Sequence[float]] | None = None
    most_values: int | None = None  # of a statistic, beyond which they are binned
    # Makes the error for a trial that has failed. It is not sent to a worker.
    explain: Callable[[FailedTrial], Exception] | None = None
    run_size: RunSize = RunSize()  # noqa: RUF009 (it is a tuple)
    questions: Sequence[Counting] = ()  # each gets a part of the tally
    partner: "Series | None" = None  # the baseline of paired questions, if it is another variant

    @property
    def code(self) -> "Code":
        """Its parts that are large or hold a user's code."""
        return self.kernel, self.by_the_rules, self.partner

    @property
    def why_uncacheable(self) -> str:
        """Why an earlier run's counts cannot be reused; empty if they can."""
        return self.kernel.why_uncacheable or (self.partner.why_uncacheable if self.partner else "")

    @property
    def in_python(self) -> bool:
        """Whether playing it holds the GIL."""
        is_ours = self.kernel.in_python or self.by_the_rules is not None
        return is_ours or bool(self.partner and self.partner.in_python)

    @functools.cached_property
    def stream_id(self) -> str:
        """A hash of what decides its dice."""
        return fingerprint.of(STREAM_VERSION, self.label, self.seed)

    @functools.cached_property
    def identity(self) -> str:
        """The key of its checkpoints: a hash of the dice, the code, and a tally's layout."""
        layout: list[object] = [fingerprint.of_source("records.py"), self.most_values]
        if self.questions:
            layout += [fingerprint.of_source("questions/*.py", "support/reals.py")]
            layout += [
                sorted(q.key for q in self.questions),
                self.partner and self.partner.identity,
            ]
        return self.stream_id + fingerprint.of(self.fingerprint, self.in_python, layout)

    def results(self, trials: range) -> Iterator[Played]:
        """Each trial's outcome and statistics, a batch at a time."""
        size = PYTHON_BATCH if self.in_python else self.kernel.batch or BATCH
        if self.kernel.expect:
            self.kernel.expect(self.kernel.data, self.run_size)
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

        if (count := self.kernel.tally) and not self.by_the_rules and not self.questions:
            pieces = cut(trials, lambda: TRIALS_PER_KEY)
            return sum((count(self.kernel.data, *self._address(p)) for p in pieces), Tally())
        total = Tally()
        for played in self.results(trials):
            outcomes, statistics, engine = played
            histograms = {name: histogram(values) for name, values in statistics.items()}
            batch = Tally(len(outcomes), histogram(outcomes), histograms, engine=engine)
            if self.most_values and self.in_python:
                found = examples.new(Played(outcomes, statistics), batch, total, trials.start)
                batch = replace(batch, examples=found)
            if self.questions:
                first = trials.start + total.trials
                theirs = self._of_partner(range(first, first + batch.trials)) or played
                batch = replace(
                    batch, parts={q.key: q.tally(played, theirs) for q in self.questions}
                )
            total = self.within_limits(total + batch)
        return total

    def within_limits(self, tally: Tally) -> Tally:
        """A tally in which whatever has too many values is binned."""
        parts = {q.key: q.within_limits(tally.part(q.key)) for q in self.questions}
        return replace(tally.binned(self.most_values), parts=parts)

    def _of_partner(self, trials: range) -> Played | None:
        if not self.partner:
            return None
        try:
            return Played.joined(
                list(replace(self.partner, run_size=self.run_size).results(trials))
            )
        except FailedTrial as failed:
            raise FailedTrial(failed.trial, f"in its baseline: {failed.problem}") from None

    def fallback(self) -> "Series":
        """The same trials played in plain Python, with separate checkpoints."""
        plain = replace(self, partner=self.partner.fallback()) if self.partner else self
        if self.kernel.fallback is None:
            return plain
        return replace(plain, fingerprint=f"plain {self.fingerprint}", kernel=self.kernel.fallback)

    def bare(self) -> "Series":
        """The series without its code, which is pickled once and sent separately."""
        return replace(
            self, kernel=cast(Kernel, None), by_the_rules=None, explain=None, partner=None
        )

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


Code = tuple[Kernel, Any, Series | None]


@dataclass(eq=False)
class Chunk:
    """Some trials that a pool has been given."""

    series: Series
    trials: range
    future: Any = None  # None until a worker has it


def play(series: Series, chunk: range) -> tuple[Tally, float]:
    """The tally of a chunk, and the seconds that it took."""
    began = time.perf_counter()
    return series.tally(chunk), time.perf_counter() - began


def pickled_code(kernel: Kernel, by_the_rules: object, partner: Series | None = None) -> bytes:
    """Pickle the parts of a series that are large or hold a user's code, for a worker."""
    modules = [*kernel.modules, *(partner.kernel.modules if partner else ())]
    return pickling.pack((kernel, by_the_rules, partner), list(dict.fromkeys(modules)))


def play_sent(bare: Series, code: bytes, chunk: range) -> tuple[Tally, float]:
    """Play a chunk on a worker, from a bare series and its pickled code."""
    kernel, by_the_rules, partner = pickling.unpack(code)
    in_python = kernel.in_python or (partner and partner.kernel.in_python)
    if in_python and threading.current_thread() is not threading.main_thread():
        kernel, by_the_rules, partner = _copy_for_thread(code, threading.get_ident())
    return play(replace(bare, kernel=kernel, by_the_rules=by_the_rules, partner=partner), chunk)


@functools.lru_cache(maxsize=64)
def _copy_for_thread(code: bytes, thread: int) -> Any:
    """A user's game may borrow from its module's values, so two threads cannot share one."""
    return pickling.load(code, is_copy=True)


def cut(trials: range, size: Callable[[], int]) -> Iterator[range]:
    """Pieces of at most `size()` trials, of which none crosses from one key to the next."""
    start = trials.start
    while start < trials.stop:
        next_key = (start // TRIALS_PER_KEY + 1) * TRIALS_PER_KEY
        stop = min(trials.stop, start + size(), next_key)
        yield range(start, stop)
        start = stop
