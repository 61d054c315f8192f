"""Decides which trials still have to be played, and plays them."""

import bisect
import dataclasses
import itertools
import logging
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from logging import INFO

from pipeline.dice.kernel import Retracted, RunSize
from pipeline.errors import InputError
from pipeline.records import Tally
from pipeline.runner import chunks
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.chunks import Chunk, Series
from pipeline.runner.pool import Pool
from pipeline.support import progress
from pipeline.support.wording import counted

SAVE_SECONDS = 1
CHUNKS_PER_WORKER = 8  # in flight at once
JOBS_TIMED = 12
FEW_TRIALS = 200  # for so few, learning a game would cost more than it saves
LONG_SECONDS = 2  # a job that takes longer says how it was played

# Chunks are sized by the pace of those before. At this length, handing one out costs little, and
# little is lost or waited for when a run is interrupted.
CHUNK_SECONDS = 0.1
SMALLEST_CHUNK, SMALLEST_IN_PYTHON = 2**14, 8

log = logging.getLogger(__name__)


class Job:
    """The tallies wanted of one series. A shorter run is the start of a longer one."""

    def __init__(self, series: Series, wanted: Iterable[int], known: dict[int, Tally]) -> None:
        self._wanted = sorted(set(wanted))
        if series.kernel.fallback and max(self._wanted, default=0) <= FEW_TRIALS:
            series = dataclasses.replace(series, kernel=series.kernel.fallback)
        self.start(series, known)

    def start(self, series: Series, known: dict[int, Tally]) -> None:
        """Plan the stretches of trials that lead from the known tallies to the wanted ones."""
        self.series, self.seconds = series, 0.0
        self.tallies = {0: Tally()} | known  # by number of trials; `add` fills in the others
        self.stretches: list[range] = []  # to play; each starts where a tally will be known
        lengths, reached = sorted(self.tallies), 0
        for trials in self._wanted:
            longest_known = lengths[bisect.bisect_right(lengths, trials) - 1]
            self.stretches.append(range(max(reached, longest_known), trials))
            reached = trials
        self.to_play = sum(map(len, self.stretches))
        self.pace = 0.0  # seconds a trial, once a chunk has been played
        self.latest, self._last_size = Tally(), 0  # the tally up to the end of the last chunk

    def share_among(self, workers: int) -> None:
        """Let the kernel know how much there is to play, and for how many workers."""
        if self.series.kernel.expect or self.series.partner:
            self.series = dataclasses.replace(self.series, run_size=RunSize(self.to_play, workers))

    def chunks(self) -> Iterator[tuple["Job", range, Chunk]]:
        """Every chunk, with its job and its stretch."""
        for stretch in self.stretches:
            for trials in chunks.cut(stretch, self.chunk_size):
                yield self, stretch, Chunk(self.series, trials)

    def chunk_size(self) -> int:
        """How many trials the next chunk should have."""
        in_time = int(CHUNK_SECONDS / self.pace) if self.pace else 0
        if self.series.in_python:  # such chunks cost more to hand out, and their pace can change
            in_time = min(4 * in_time, 8 * self._last_size)
        return max(in_time, _smallest_chunk(self.series))

    def add(self, stretch: range, chunk: range, tally: Tally, seconds: float) -> Tally:
        """Take in the next chunk, and return the tally of all trials up to its end."""
        before = self.tallies[chunk.start] if chunk.start == stretch.start else self.latest
        self.latest = self.series.within_limits(before + tally)
        if chunk.stop == stretch.stop:
            self.tallies[chunk.stop] = self.latest
        self.to_play, self.seconds = self.to_play - len(chunk), self.seconds + seconds
        self.pace, self._last_size = seconds / len(chunk), max(self._last_size, len(chunk))
        return self.latest


def _smallest_chunk(series: Series) -> int:
    return SMALLEST_IN_PYTHON if series.in_python else series.kernel.batch or SMALLEST_CHUNK


class SideRun:
    """Trials whose dice come from another label than the experiment's. None is played twice.

    They cannot be replayed, so a failure is reported as `message`, with the cause in place of {}.
    """

    def __init__(self, series: Series, label: str, message: str) -> None:
        before, _, after = message.rpartition("{}")
        self.series = dataclasses.replace(
            series, label=label, explain=lambda failed: InputError(before + failed.problem + after)
        )
        self.tallies: dict[int, Tally] = {}


def extend(runs: Sequence[SideRun], trials: int, pool: Pool, level: int = INFO) -> list[Tally]:
    """Play side runs up to so many trials each, and return their tallies."""
    jobs = [Job(run.series, [trials], run.tallies) for run in runs]
    play(jobs, pool, Checkpoints(), level)
    for run, job in zip(runs, jobs, strict=True):
        run.tallies = job.tallies
    return [run.tallies[trials] for run in runs]


def play(jobs: Sequence[Job], pool: Pool, checkpoints: Checkpoints, level: int = INFO) -> None:
    """Fill in the jobs' tallies. How they were played is logged at `level`."""
    for job in jobs:
        job.share_among(pool.workers)
    waiting = jobs
    while retracted := _play(waiting, pool, checkpoints):
        for job, reason in list(retracted.items()):  # paired jobs play one baseline's kernel
            alike = [other for other in jobs if other.series.stream_id == job.series.stream_id]
            if any(other.series.partner for other in alike):
                retracted |= dict.fromkeys(alike, reason)
                checkpoints.forget(other.series for other in alike)
        for job, reason in retracted.items():
            log.log(level, "%s is played again in plain Python: %s.", job.series.label, reason)
            job.start(job.series.fallback(), checkpoints.known(job.series.fallback()))
        waiting = list(retracted)
    told = {j.series.label: j.latest.engine for j in jobs if j.seconds > LONG_SECONDS}
    for engine, label in {e: label for label, e in reversed(told.items()) if e}.items():
        log.log(level, "%s was played %s.", label, engine)


def _play(jobs: Sequence[Job], pool: Pool, checkpoints: Checkpoints) -> dict[Job, Retracted]:
    """Add up chunks in order, so that each sum is a checkpoint. Returns the jobs to replay."""
    again: dict[Job, Retracted] = {}
    # The first chunk of every job goes first, which tells the pace of each.
    each = [itertools.takewhile(lambda chunk: chunk[0] not in again, job.chunks()) for job in jobs]
    waiting = itertools.chain(*(itertools.islice(of_job, 1) for of_job in each), *each)
    in_flight: deque[tuple[Job, range, Chunk]] = deque()
    saved, played, whole = time.monotonic(), 0, sum(job.to_play for job in jobs)
    try:
        with progress.task() as report:
            while True:
                room = max(CHUNKS_PER_WORKER * pool.workers - len(in_flight), 0)
                for job, stretch, chunk in itertools.islice(waiting, room):
                    pool.submit(chunk)
                    in_flight.append((job, stretch, chunk))
                if not in_flight:
                    break
                if time.monotonic() - saved > SAVE_SECONDS:
                    checkpoints.save()
                    saved = time.monotonic()
                job, stretch, chunk = in_flight[0]
                try:
                    with job.series.explaining():
                        tally, seconds = pool.result(chunk, timeout=0.5)
                except TimeoutError:
                    continue
                except Retracted as why:
                    again.setdefault(job, why)
                in_flight.popleft()
                if job in again:
                    continue
                total = job.add(stretch, chunk.trials, tally, seconds)
                checkpoints.add(job.series, total, passing=chunk.trials.stop < stretch.stop)
                played += len(chunk.trials)
                report(f"Played {played:,} of {counted(whole, 'trial')}", played / whole)
    finally:
        checkpoints.save()
        checkpoints.forget(job.series for job in again)
    return again


def seconds_for(jobs: Sequence[Job], workers: int) -> float:
    """Estimate how long the jobs will take, from the pace at evenly spaced trials among them."""
    ends = list(itertools.accumulate(job.to_play for job in jobs))
    if not ends[-1]:
        return 0.0
    places = (ends[-1] * (step + 0.5) / JOBS_TIMED for step in range(JOBS_TIMED))
    picks = Counter(jobs[bisect.bisect(ends, place)] for place in places)
    mean_pace = 0.0
    for job, times in picks.items():
        job.share_among(1)
        with job.series.explaining():
            mean_pace += _pace(job.series, job.to_play) * times / JOBS_TIMED
    return ends[-1] * mean_pace / workers


def _pace(series: Series, to_play: int) -> float:
    """Seconds per trial. A game whose paths may be learnt is first given time to learn them."""
    series.tally(range(1))  # compiles
    size, first = _smallest_chunk(series), 0
    due = time.monotonic() + LONG_SECONDS * bool(series.kernel.fallback)
    while True:
        trials = range(first, min(first + size, to_play))
        try:
            _, seconds = chunks.play(series, trials)
        except Retracted:
            return _pace(series.fallback(), to_play)
        if trials.stop == to_play or (seconds > CHUNK_SECONDS / 5 and time.monotonic() > due):
            return seconds / len(trials)
        first, size = trials.stop, size * (4 if seconds < CHUNK_SECONDS else 1)
