"""Plays some steps again, to catch one that depends on more than its position and its dice."""

import contextlib
import io
import itertools
import random
from typing import Any

import numpy as np

from pipeline.engine.graph.branches import NOT_REPEATABLE, Play, WatchfulPlay
from pipeline.rules import validation
from pipeline.rules.diagnostics import Misuse, shown
from pipeline.rules.interface import End
from pipeline.rules.seats import Seated

FIRST_POSITIONS, ONE_IN = 100, 997  # those are played again, and after them one in so many
RESULTS_COMPARED = 200  # of each
LEAST_RESULTS = 1000  # in all, so that a tiny game is repeated many times

USES_RANDOM = (
    "a step uses the module random, or a Die, whose chances cannot be explored; use play.roll for "
    "all chance, as in play.roll(faces={True: 3, False: 7})"
)


class Repeater:
    """Notes what some steps do, and compares that with what they do at once, and at the end."""

    def __init__(self, game: Seated) -> None:
        self._play = WatchfulPlay(game)
        self._noted: list[tuple[Any, list[Any]]] = []
        self._start, self._compared = game.rules.start, 0
        self.playing: Play | None = None  # set while a step is being repeated

    def before(self, position: Any, number: int) -> None:
        """Look at a position that is about to be explored, if its turn has come."""
        if number < FIRST_POSITIONS or not number % ONE_IN:
            states = [_random_state()]
            results = self._results(position)
            states.append(_random_state())
            self._compare(position, results)
            # Another thread may draw a number meanwhile, but hardly during both.
            if states[0] != states[1] != _random_state():
                self.playing = self._play
                raise Misuse(USES_RANDOM)
            self._noted.append((position, results))

    def finish(self) -> None:
        """Play the noted steps once more, now that all others have been played."""
        rounds = max(LEAST_RESULTS // max(self._compared, 1), 1)
        for position, results in self._noted[: 3 * FIRST_POSITIONS] * rounds:
            self._compare(position, results)
        if any(self._start() != self._noted[0][0] for _ in range(20)):
            raise Misuse(
                "start gives different positions; to begin at random, use play.roll in a first step"
            )
        self._play.warn()

    def _results(self, position: Any) -> list[Any]:
        play = self.playing = self._play
        results = []
        with contextlib.redirect_stdout(io.StringIO()):  # what a step prints is seen once
            for result in itertools.islice(play.results(position), RESULTS_COMPARED):
                if not isinstance(result, End):
                    validation.position(result)
                results.append((result, play.counts, [question.kind for question in play.script]))
        self.playing = None
        return results

    def _compare(self, position: Any, noted: list[Any]) -> None:
        self._compared += len(noted)
        for before, now in itertools.zip_longest(noted, self._results(position)):
            if before != now:
                self.playing = self._play
                self._play.script = []
                raise Misuse(_why(before, now))


def _why(before: Any, now: Any) -> str:
    kind: Any = now and type(now[0])
    if before and type(before[0]) is kind and getattr(kind, "__eq__", None) is object.__eq__:
        return (
            f"two positions of the class {type(now[0]).__name__} are never equal; make it a "
            "NamedTuple or a @dataclass(frozen=True), and return a changed copy from each step"
        )
    differ = before and now and before[0] != now[0]
    return NOT_REPEATABLE + (f" (first {shown(before[0])}, then {shown(now[0])})" if differ else "")


def _random_state() -> tuple[Any, ...]:
    _, words, place, *_ = np.random.get_state()  # noqa: NPY002
    return random.getstate(), words[0], place
