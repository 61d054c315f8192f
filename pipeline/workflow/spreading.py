"""Solves many games on all cores.

This process works through them from the front. If that takes a while, helper processes start from
the back. Whatever a helper cannot do is left to this process, so helpers only ever save time.
"""

import contextlib
import gc
import itertools
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import scipy.linalg  # noqa: F401 (so that its BLAS is among those limited to one thread)
from threadpoolctl import ThreadpoolController

from pipeline import keeping, progress
from pipeline.errors import InputError
from pipeline.games.definition import Definition, Params
from pipeline.machine import cores, memory
from pipeline.workflow.solutions import Depth, Solution, solve

Task = tuple[Definition, Params, Depth]
Answer = Solution | InputError

ALONE_SECONDS = 0.5  # a helper takes about this long to start
BATCH_SECONDS = 0.2
HELPER_BYTES = 2.5e9  # what the largest game needs

# The matrices are small, and a sum must not depend on how many threads have shared it.
_blas = ThreadpoolController()


def solve_all(tasks: Sequence[Task], workers: int | None, most_refused: int) -> dict[int, Answer]:
    """The answer to each task, by its number; not to all, once more than so many are refused."""
    work, refused = _Work(tasks), 0
    with (
        _blas.limit(limits=1),
        progress.task() as report,
        work.helped(_helpers(workers, len(tasks))),
    ):
        for number in work.from_the_front():
            answer = work.answers[number] = solve(*tasks[number])
            if (refused := refused + isinstance(answer, InputError)) > most_refused:
                break
            if len(tasks) > 1 and time.monotonic() - work.began > ALONE_SECONDS:
                done = len(work.answers)
                report(f"Solved {done:,} of {len(tasks):,} games", done / len(tasks))
    for message, category in work.warned:
        warnings.warn(message, category, stacklevel=2)
    return work.answers


def _helpers(workers: int | None, tasks: int) -> int:
    most = min(workers or cores(), cores(), tasks, memory() / HELPER_BYTES)
    return max(int(most) - 1, 0)


class _Work:
    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks, self.began, self.folders = tasks, time.monotonic(), keeping.folders()
        self.answers: dict[int, Answer] = {}
        self.warned: list[tuple[str, type[Warning]]] = []
        can_go = [game.extras.modules is not None for game, *_ in tasks]
        self.ours = deque(number for number, free in enumerate(can_go) if not free)
        self.waiting = deque(number for number, free in enumerate(can_go) if free)
        self.lent = 0  # tasks that helpers have
        self.change, self.over = threading.Condition(), threading.Event()
        self.executors: list[Any] = []
        self.pickles: dict[Definition, bytes] = {}

    def from_the_front(self) -> Iterator[int]:
        while True:
            with self.change:
                while self.lent and not (self.ours or self.waiting):
                    self.change.wait(0.5)
                if not (left := self.ours or self.waiting):
                    return
                number = left.popleft()
            yield number

    @contextlib.contextmanager
    def helped(self, helpers: int) -> Iterator[None]:
        for _ in range(helpers):
            threading.Thread(target=self.help, daemon=True).start()
        try:
            yield
        finally:
            with self.change:
                self.over.set()
            for executor in self.executors:
                executor.shutdown(kill_workers=True)

    def help(self) -> None:
        """Keep one helper busy."""
        if self.over.wait(ALONE_SECONDS) or not self.waiting:
            return
        import loky

        with contextlib.suppress(Exception):
            with self.change:
                if self.over.is_set():
                    return
                executor = loky.ProcessPoolExecutor(1, timeout=10, initializer=_start_helper)
                self.executors.append(executor)
                started = executor.submit(os.getpid)
            started.result()
            size = 1
            while batch := self.take(size):
                began = time.monotonic()
                self.lend(batch, executor)
                size = 2 * size if time.monotonic() - began < BATCH_SECONDS else max(size // 2, 1)

    def take(self, size: int) -> list[int]:
        with self.change:
            batch = [self.waiting.pop() for _ in range(min(size, (len(self.waiting) + 1) // 2))]
            self.lent += len(batch)
        return batch

    def lend(self, batch: list[int], executor: Any) -> None:
        answers: Sequence[Answer] = ()
        try:
            tasks = [self.tasks[number] for number in batch]
            games = list(dict.fromkeys(game for game, *_ in tasks))
            packed = [(games.index(game), *rest) for game, *rest in tasks]
            sent = executor.submit(
                _solve_batch, list(map(self.pickled, games)), packed, self.folders
            )
            solved, warned = sent.result()
            # Code that has travelled has lost its file's name, so a refusal is worded here.
            answers = list(itertools.takewhile(lambda one: isinstance(one, Solution), solved))
            self.warned += [warning for warning in warned if "<dynamic-code>" not in warning[0]]
        finally:
            with self.change:
                self.answers.update(zip(batch, answers, strict=False))
                self.ours.extend(batch[len(answers) :])
                self.lent -= len(batch)
                self.change.notify_all()

    def pickled(self, game: Definition) -> bytes:
        """A user's code goes as it is in this process, whatever its file says by now."""
        import cloudpickle

        with self.change:
            if game not in self.pickles:
                modules = [
                    sys.modules[name] for name in game.extras.modules or () if name in sys.modules
                ]
                for module in modules:
                    cloudpickle.register_pickle_by_value(module)
                try:
                    self.pickles[game] = cloudpickle.dumps(game)
                finally:
                    for module in modules:
                        cloudpickle.unregister_pickle_by_value(module)
            return self.pickles[game]


_games: dict[bytes, Definition] = {}  # in a helper


def _start_helper() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)
    _blas.limit(limits=1)


def _solve_batch(
    games: list[bytes], tasks: list[tuple[int, Params, Depth]], folders: keeping.Folders
) -> tuple[list[Answer], list[tuple[str, type[Warning]]]]:
    for game in set(games) - _games.keys():
        _games[game] = pickle.loads(game)
    with warnings.catch_warnings(record=True) as caught, keeping.using(folders):
        warnings.simplefilter("default")
        answers = [solve(_games[games[at]], *rest) for at, *rest in tasks]
    return answers, [(str(warning.message), warning.category) for warning in caught]
