"""Decides which trials still have to be played, and plays them."""

import bisect
import itertools
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence

from pipeline.records import Tally
from pipeline.runner import chunks
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.chunks import Series
from pipeline.runner.pool import Pool
from pipeline.support import progress
from pipeline.support.wording import counted

SAVE_SECONDS = 1
CHUNKS_PER_WORKER = 8  # in flight at once
JOBS_TIMED = 12

# Chunks are sized by the pace of those before. At this length, handing one out costs little, and
# little is lost or waited for when a run is interrupted.
CHUNK_SECONDS = 0.1
SMALLEST_CHUNK = {False: 2**14, True: 8}  # by whether it is played in Python


class Job:
    """The tallies wanted of one series. A shorter run is the start of a longer one."""

    def __init__(self, series: Series, wanted: Iterable[int], known: dict[int, Tally]) -> None:
        self.series = series
        self.tallies = {0: Tally()} | known  # by number of trials; `add` fills in the others
        self.stretches: list[range] = []  # to play; each starts where a tally will be known
        lengths, reached = sorted(self.tallies), 0
        for trials in sorted(set(wanted)):
            longest_known = lengths[bisect.bisect_right(lengths, trials) - 1]
            self.stretches.append(range(max(reached, longest_known), trials))
            reached = trials
        self.to_play = sum(map(len, self.stretches))
        self.pace = 0.0  # seconds a trial, once a chunk has been played
        self._running, self._last_size = Tally(), 0

    def chunks(self) -> Iterator[tuple["Job", range, range]]:
        """Every chunk, with its job and its stretch."""
        for stretch in self.stretches:
            for chunk in chunks.cut(stretch, self.chunk_size):
                yield self, stretch, chunk

    def chunk_size(self) -> int:
        """How many trials the next chunk should have."""
        in_time = int(CHUNK_SECONDS / self.pace) if self.pace else 0
        if self.series.in_python:  # where a few trials say little of the pace
            in_time = min(in_time, 4 * self._last_size)
        return max(in_time, SMALLEST_CHUNK[self.series.in_python])

    def add(self, stretch: range, chunk: range, tally: Tally, seconds: float) -> Tally:
        """Take in the next chunk, and return the tally of all trials up to its end."""
        before = self.tallies[chunk.start] if chunk.start == stretch.start else self._running
        self._running = (before + tally).binned(self.series.most_values)
        if chunk.stop == stretch.stop:
            self.tallies[chunk.stop] = self._running
        self.to_play -= len(chunk)
        self.pace, self._last_size = seconds / len(chunk), max(self._last_size, len(chunk))
        return self._running


def play(jobs: Sequence[Job], pool: Pool, checkpoints: Checkpoints) -> None:
    """Fill in the jobs' tallies. Chunks are added up in order, so each sum can be a checkpoint."""
    # The first chunk of every job goes first, which tells the pace of each.
    each = [job.chunks() for job in jobs]
    waiting = itertools.chain(*(itertools.islice(own, 1) for own in each), *each)
    in_flight: deque[tuple[Job, range, range, object]] = deque()
    saved, played, whole = time.monotonic(), 0, sum(job.to_play for job in jobs)
    try:
        with progress.task() as report:
            while True:
                room = max(CHUNKS_PER_WORKER * pool.workers - len(in_flight), 0)
                for job, stretch, chunk in itertools.islice(waiting, room):
                    in_flight.append((job, stretch, chunk, pool.submit(job.series, chunk)))
                if not in_flight:
                    return
                if time.monotonic() - saved > SAVE_SECONDS:
                    checkpoints.save()
                    saved = time.monotonic()
                job, stretch, chunk, future = in_flight[0]
                try:
                    with job.series.explaining():
                        tally, seconds = pool.result(future, timeout=0.5)
                except TimeoutError:
                    continue
                in_flight.popleft()
                total = job.add(stretch, chunk, tally, seconds)
                checkpoints.add(job.series, total, passing=chunk.stop < stretch.stop)
                played += len(chunk)
                report(f"Played {played:,} of {counted(whole, 'trial')}", played / whole)
    finally:
        checkpoints.save()


def seconds_for(jobs: Sequence[Job], workers: int) -> float:
    """Estimate how long the jobs will take, from the pace at evenly spaced trials among them."""
    ends = list(itertools.accumulate(job.to_play for job in jobs))
    if not ends[-1]:
        return 0.0
    places = (ends[-1] * (step + 0.5) / JOBS_TIMED for step in range(JOBS_TIMED))
    picks = Counter(jobs[bisect.bisect(ends, place)] for place in places)
    mean_pace = 0.0
    for job, times in picks.items():
        with job.series.explaining():
            mean_pace += _pace(job) * times / JOBS_TIMED
    return ends[-1] * mean_pace / workers


def _pace(job: Job) -> float:
    job.series.tally(range(1))  # compiles
    size = SMALLEST_CHUNK[job.series.in_python]
    while True:
        trials = range(min(size, job.to_play))
        _, seconds = chunks.play(job.series, trials)
        if seconds > CHUNK_SECONDS / 5 or len(trials) == job.to_play:
            return seconds / len(trials)
        size *= 4
