"""A game's own `step` as a kernel: in plain Python, and from its traces once that pays."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline.dice.kernel import Kernel, Played, Retracted
from pipeline.dice.stream import Key
from pipeline.engine.plain import digests
from pipeline.engine.plain.player import Player
from pipeline.errors import OutsideError
from pipeline.rules.seats import Seated

if TYPE_CHECKING:
    from pipeline.engine.traces.learner import Learner

PLAIN_SECONDS = 0.4  # a shorter run is over before the kernel could be loaded
PATIENCE = 30  # learning that has not paid goes on after so many times as long in plain Python


class Steps:
    """A game that is played by its `step`, with the digest of how its first trials go."""

    def __init__(self, game: Seated, digest: str, may_learn: bool, has_come: bool = False) -> None:
        """`has_come` says that this is a worker's copy, and so that the run is a long one."""
        self.game, self.digest, self.may_learn = game, digest, may_learn
        self._has_come, self._of_thread = has_come, threading.local()

    def __reduce__(self) -> tuple[object, ...]:
        return Steps, (self.game, self.digest, self.may_learn, True)

    def kernel(self, modules: Sequence[str]) -> Kernel:
        """The kernel, which takes these installed modules with it."""
        plain = Steps(self.game, self.digest, False).kernel(modules) if self.may_learn else None
        return Kernel(self, Steps.play, in_python=True, modules=modules, plainer=plain)

    def play(self, key: Key, first: int, count: int) -> Played:
        """The results of some trials."""
        if not hasattr(self._of_thread, "engines"):
            if self._has_come and digests.digest(self.game) != self.digest:
                raise OutsideError(
                    "the game plays differently in another process; if it goes through a set of "
                    "strings, whose order differs, write sorted(...) round it"
                )
            wait = (0 if self._has_come else PLAIN_SECONDS) if self.may_learn else math.inf
            self._of_thread.engines = _Engines(self.game, wait)
        engines: _Engines = self._of_thread.engines
        return engines.play(key, first, count)


class _Engines:
    """Chooses between the two. They give the same trials, so the choice may go by the clock."""

    def __init__(self, game: Seated, wait: float) -> None:
        self._plain, self._wait = Player(game), wait  # the seconds of plain play before learning
        self._learner: Learner | None = None
        self._seconds_learning, self._why_plain = 0.0, ""

    def play(self, key: Key, first: int, count: int) -> Played:
        if self._wait <= 0 and (played := self._traced(key, first, count)):
            return played._replace(engine="at compiled speed, from the learnt paths of its step")
        began, played = time.perf_counter(), self._plain.play(key, first, count)
        self._wait -= time.perf_counter() - began
        return played._replace(engine=f"in plain Python{self._why_plain}")

    def _traced(self, key: Key, first: int, count: int) -> Played | None:
        from pipeline.engine.traces.learner import Learner, NotPaying
        from pipeline.engine.traces.shapes import Unlearnable
        from pipeline.engine.traces.tracer import Untrustworthy

        began = time.perf_counter()
        try:
            self._learner = self._learner or Learner(self._plain.game)
            return self._learner.play(key, first, count)
        except Unlearnable as why:
            self._why_plain, self._wait = f", because {why}", math.inf
            if isinstance(why, NotPaying):
                self._wait = PATIENCE * (self._seconds_learning + time.perf_counter() - began)
                return None
            self._learner = None
            if isinstance(why, Untrustworthy):
                raise Retracted(str(why)) from None
            return None
        finally:
            self._seconds_learning += time.perf_counter() - began
