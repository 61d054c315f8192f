"""Decides which trials still have to be played, and plays them."""

import bisect
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from pipeline.records import Tally
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.chunks import Series
from pipeline.runner.pool import Pool

SAVE_SECONDS = 1
CHUNKS_PER_WORKER = 8  # in flight at once

OnProgress = Callable[[int, float], None]  # given the trials and the work of a finished chunk


@dataclass(frozen=True, eq=False)
class Job:
    """The tallies wanted of one series. A shorter run is the start of a longer one."""

    series: Series
    tallies: dict[int, Tally]  # by number of trials; `play` adds those that are missing
    stretches: Sequence[range]  # the trials to play; each starts where a tally will be known

    @classmethod
    def of(cls, series: Series, wanted: Iterable[int], known: dict[int, Tally]) -> "Job":
        """The job that gets from the tallies that are known to those that are wanted."""
        tallies = {0: Tally()} | known
        marks, stretches, reached = sorted(tallies), [], 0
        for trials in sorted(set(wanted)):
            start = max(reached, marks[bisect.bisect_right(marks, trials) - 1])
            stretches.append(range(start, trials))
            reached = trials
        return cls(series, tallies, stretches)

    @property
    def to_play(self) -> int:
        """How many trials are missing."""
        return sum(map(len, self.stretches))


def play(
    jobs: Iterable[Job], pool: Pool, checkpoints: Checkpoints, on_progress: OnProgress
) -> None:
    """Fill in the jobs' tallies. Chunks are added up in order, so each sum can be a checkpoint."""
    in_flight: deque[tuple[Job, range, range, Future[Tally]]] = deque()
    waiting, total, saved = _chunks(jobs), Tally(), time.monotonic()
    try:
        while True:
            while len(in_flight) < CHUNKS_PER_WORKER * pool.workers and (
                new := next(waiting, None)
            ):
                in_flight.append((*new, pool.submit(new[0].series, new[2])))
            if not in_flight:
                return
            if time.monotonic() - saved > SAVE_SECONDS:
                checkpoints.save()
                saved = time.monotonic()
            job, stretch, chunk, future = in_flight[0]
            try:
                tally = pool.result(future, timeout=0.5)
            except TimeoutError:
                continue
            in_flight.popleft()
            total = (job.tallies[chunk.start] if chunk.start == stretch.start else total) + tally
            if chunk.stop == stretch.stop:
                job.tallies[chunk.stop] = total
            checkpoints.add(job.series, total, passing=chunk.stop < stretch.stop)
            on_progress(len(chunk), len(chunk) * job.series.work)
    finally:
        checkpoints.save()


def seconds_for(jobs: Sequence[Job], workers: int) -> float:
    """Estimate how long the jobs will take, by timing a chunk of each of the largest."""
    costs = {job: job.to_play * job.series.work for job in jobs if job.to_play}
    timed_work = seconds = 0.0
    for job in sorted(costs, key=costs.__getitem__, reverse=True)[:5]:
        job.series.tally(range(1))  # compiles
        chunk, began = next(job.series.chunks(0, job.to_play)), time.perf_counter()
        job.series.tally(chunk)
        seconds += (time.perf_counter() - began) * job.to_play / len(chunk)
        timed_work += costs[job]
    return seconds * sum(costs.values()) / timed_work / workers if costs else 0.0


def _chunks(jobs: Iterable[Job]) -> Iterator[tuple[Job, range, range]]:
    for job in jobs:
        for stretch in job.stretches:
            for chunk in job.series.chunks(stretch.start, stretch.stop):
                yield job, stretch, chunk
