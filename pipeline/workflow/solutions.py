"""Prepares and solves games, on all cores if that takes a while.

This process works through the games from the front. After a moment they are also queued for worker
processes, from the back. Whatever no worker has done is done here, so a failed one costs only time.
"""

import contextlib
import math
import os
import threading
import time
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import loky
import numpy as np
import scipy.linalg  # noqa: F401 (so that its BLAS is among those limited to one thread)
from threadpoolctl import ThreadpoolController

from pipeline.config.experiment import MAX_FAULTS_SHOWN
from pipeline.description import SOLVED
from pipeline.errors import InputError, PastLimit
from pipeline.games.definition import Columns, Definition, Depth, Params, Setup
from pipeline.records import Distribution, Exact
from pipeline.rules import seats
from pipeline.store import columns
from pipeline.store.columns import RULE
from pipeline.support import parcels, processes, progress, solution_cache
from pipeline.support.solution_cache import Arrays

ALONE_SECONDS = 0.5  # a worker takes about this long to start
BATCHES_PER_WORKER = 50
WORKER_BYTES = 2.5e9  # what the largest game needs

# The matrices are small, and a sum must not depend on how many threads have shared it.
_blas = ThreadpoolController()


@dataclass(frozen=True, eq=False)
class Solution:
    """A game that can be played, with its exact answer if it has one."""

    setup: Setup
    exact: Exact | None
    policies: Mapping[str, Columns]  # by table


Task = tuple[Definition, Params, Depth]
Answer = Solution | InputError
_Batch = tuple[Mapping[int, Answer], list[tuple[str, type[Warning]]]]  # with its warnings


def solve(game: Definition, params: Params, depth: Depth) -> Answer:
    """The solution, or else the refusal."""
    try:
        setup = game.prepare(params, depth)
        policies = game.extras.policies if depth.policies else None
        rows = dict(policies(params, setup, depth.policy_rows)) if policies else {}
        exact = _exact(game, params, setup, depth)
        return Solution(setup, exact, rows | {RULE: _rules(game, params, depth)})
    except PastLimit as error:  # without the frames, and all that they hold
        return PastLimit(str(error), error.reason)
    except InputError as error:
        return InputError(str(error))


def unsolved(game: Definition, params: Params) -> Answer:
    """Prepare a game for play without solving it, or else return the refusal."""
    players = game.players(params)
    try:
        if set(players) & set(SOLVED):
            raise seats.needs_a_solution(
                players, game.description.strategies, "exact=no forbids one"
            )
        if game.unexplored:
            return Solution(game.unexplored(params), None, {})
        setup = game.prepare(params, Depth(distributions=False))
        if setup.refuse_endless:
            setup.refuse_endless()
        return Solution(setup, None, {})
    except InputError as error:
        return InputError(str(error))


def _rules(game: Definition, params: Params, depth: Depth) -> Columns:
    if depth.conditions is None or not game.extras.simplify:
        return {}
    rows = [
        {"player": seat, "strategy": strategy, **row}
        for seat, strategy in enumerate(game.players(params), 1)
        if strategy in SOLVED
        for row in game.extras.simplify(params, seat, depth)
    ]
    names = [name for name in columns.FIXED[RULE] if name not in columns.KEY]
    return {name: [row.get(name) for row in rows] for name in names if rows}


def _exact(game: Definition, params: Params, setup: Setup, depth: Depth) -> Exact:
    solve = setup.solve
    assert solve
    if solution_cache.folders() == solution_cache.Folders():
        return solve(depth)

    def identity() -> object:
        wanted = depth.distributions, depth.listed_to, depth.to_be_played
        return setup.fingerprint, game.label(params), *wanted

    return _unpacked(solution_cache.solution(identity, lambda: _packed(solve(depth))))


def _packed(exact: Exact) -> Arrays:
    laws = exact.distributions
    return {
        "chances": np.array(exact.chances, float),
        "fractions": np.array([str(fraction) for fraction in exact.fractions], str),
        "means": np.array([law.mean for law in laws], float),
        "mean_fractions": np.array([str(law.mean_fraction) for law in laws], str),
        "deviations": np.array([law.known_sd for law in laws], float),
        "tails": np.array([law.tail for law in laws], float),
        **{f"chances{at}": np.asarray(law.chances, float) for at, law in enumerate(laws)},
        **{f"values{at}": law.values for at, law in enumerate(laws) if law.values is not None},
    }


def _unpacked(arrays: Arrays) -> Exact:
    fractions = (None if text == "None" else Fraction(text) for text in arrays["mean_fractions"])
    facts = zip(
        *(arrays[n].tolist() for n in ("means", "tails", "deviations")), fractions, strict=True
    )
    laws = [
        Distribution(arrays[f"chances{at}"], mean, tail, arrays.get(f"values{at}"), fraction, sd)
        for at, (mean, tail, sd, fraction) in enumerate(facts)
    ]
    return Exact(arrays["chances"].tolist(), laws, [Fraction(t) for t in arrays["fractions"]])


def solve_all(tasks: Sequence[Task], workers: int | None) -> list[Answer]:
    """The answers to the tasks, in order. It stops once more are refused than can be shown."""
    answers, began, refused = list[Answer](), time.monotonic(), 0
    others = _Workers(tasks, workers)
    with _blas.limit(limits=1), progress.announced("Solving") as report, contextlib.closing(others):
        for number, task in enumerate(tasks):
            answers.append(others.answer(number) or solve(*task))
            if (refused := refused + (type(answers[-1]) is InputError)) > MAX_FAULTS_SHOWN:
                break
            if len(tasks) > 1 and time.monotonic() - began > ALONE_SECONDS:
                done = min(number + 1 + others.done, len(tasks))
                report(f"Solved {done:,} of {len(tasks):,} games", done / len(tasks))
    return answers


class _Workers:
    def __init__(self, tasks: Sequence[Task], workers: int | None) -> None:
        self._tasks, self._folders = tasks, solution_cache.folders()
        self._count = int(min(workers or math.inf, len(tasks), _room())) - 1 if tasks[1:] else 0
        self._queued: list[Future[_Batch]] = []
        self._batch_of: dict[int, Future[_Batch]] = {}
        self._executor: Any = None
        self._started: Future[int] = Future()
        self._timer = threading.Timer(ALONE_SECONDS, self._start)
        self.done = 0
        if self._count > 0:
            self._timer.start()

    def answer(self, number: int) -> Answer | None:
        """A worker's answer, if it has one or is working on it."""
        if (batch := self._batch_of.get(number)) is None:
            return None
        # A batch that still waits is not cancelled, or loky would fail on it when shutting down.
        in_work = [other for other in self._queued if not other.done()][: self._count]
        if batch.done() or (batch in in_work and self._started.done()):
            with contextlib.suppress(Exception):
                solved, warned = batch.result()
                while warned:
                    warnings.warn(*warned.pop(0), stacklevel=2)
                return solved.get(number)
        return None

    def close(self) -> None:
        self._timer.cancel()
        if self._count > 0:
            self._timer.join()
        if self._executor:
            self._executor.shutdown(kill_workers=True)

    def _start(self) -> None:
        numbers = [n for n, (game, *_) in enumerate(self._tasks) if n and game.modules is not None]
        size = math.ceil(len(self._tasks) / (BATCHES_PER_WORKER * self._count))
        with contextlib.suppress(Exception):  # such as a game that cannot be pickled
            games = {self._tasks[n][0] for n in numbers}
            packed = {game: parcels.pack(game, game.modules or ()) for game in games}
            while batch := numbers[-size:]:
                del numbers[-size:]
                if not self._executor:
                    self._executor = processes.executor(self._count)
                    self._started = self._executor.submit(os.getpid)
                tasks = {n: (packed[self._tasks[n][0]], *self._tasks[n][1:]) for n in batch}
                self._queued.append(self._executor.submit(_solve_batch, tasks, self._folders))
                self._queued[-1].add_done_callback(self._count_batch)
                self._batch_of |= dict.fromkeys(batch, self._queued[-1])

    def _count_batch(self, batch: Future[_Batch]) -> None:
        if not batch.exception():
            self.done += len(batch.result()[0])


def _room() -> float:
    """How many processes this machine has the cores and the memory for."""
    if not hasattr(os, "sysconf"):
        return int(loky.cpu_count())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return float(min(loky.cpu_count(), memory / WORKER_BYTES))


def _solve_batch(
    tasks: dict[int, tuple[bytes, Params, Depth]], folders: solution_cache.Folders
) -> _Batch:
    """Solve in a worker. A faulty game is left to the main process, which can quote its source."""
    _blas.limit(limits=1)
    with warnings.catch_warnings(record=True) as caught, solution_cache.using(folders):
        warnings.simplefilter("default")
        answers = {n: solve(parcels.unpack(game), *rest) for n, (game, *rest) in tasks.items()}
    kept = {n: found for n, found in answers.items() if isinstance(found, Solution | PastLimit)}
    return kept, [(str(warning.message), warning.category) for warning in caught]
