"""Decides whether a run repays compiling its function. It imports the compiler only if so."""

from __future__ import annotations

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.dice.kernel import FailedTrial, Played, Retracted
from pipeline.dice.stream import Key
from pipeline.engine.native.code import NotCompiled
from pipeline.engine.plain.player import PlainPlayer
from pipeline.errors import internal_fault
from pipeline.rules import diagnostics
from pipeline.rules.seats import Form

if TYPE_CHECKING:
    from pipeline.engine.native.player import NativePlayer

WORTH_COMPILING = 0.7  # seconds in plain Python, of all variants of a function together
WORTH_TRANSLATING = 2  # a variant must take so many times as long in Python as its translation


@dataclass
class _History:
    """Of one function in this process. Its variants share their machine code."""

    worth: float = 0.0  # the seconds that it has taken in plain Python, or would have
    translating: float = 0.05  # those of its latest translation


_histories = defaultdict[str, _History](_History)


class Compiling:
    """One variant of a game, from the first look at it to giving up."""

    def __init__(self, plain: PlainPlayer, is_allowed: bool) -> None:
        self._plain = plain
        self.is_undecided = is_allowed and plain.game.form is Form.FUNCTION
        self.history = _histories[diagnostics.place_of(plain.game.watch.code)]
        self.player: NativePlayer | None = None
        self.why_not = ""

    def consider(self, pace: float, trials: int) -> None:
        """Compile, if that is repaid by so many more trials, of `pace` seconds each in Python."""
        history, worth = self.history, self.history.worth + pace * trials
        if worth < WORTH_COMPILING or pace * trials < WORTH_TRANSLATING * history.translating:
            return
        from pipeline.engine.native import player, program

        self.is_undecided, began = False, time.thread_time()
        with self._giving_up():
            try:
                translated = program.of(self._plain.game, worth)
            finally:
                history.translating = time.thread_time() - began
            self.player, history.worth = player.NativePlayer(self._plain, translated, pace), worth

    @property
    def is_untried(self) -> bool:
        """Whether it has just been compiled."""
        return bool(self.player and not self.player.trials)

    def play(self, key: Key, first: int, count: int) -> Played | None:
        """The results of some trials; None unless the function is compiled, and stays so."""
        with self._giving_up():
            return self.player.play(key, first, count) if self.player else None
        return None

    @contextlib.contextmanager
    def _giving_up(self) -> Iterator[None]:
        try:
            yield
        except (FailedTrial, Retracted, MemoryError):
            raise
        except NotCompiled as why:
            self.player, self.why_not = None, str(why)
        except Exception as error:
            self.player = None
            internal_fault(error, "the function is not compiled")
