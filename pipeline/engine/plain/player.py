"""Plays many trials of a game by its own `step`.

The loop checks only what is cheap. A trial that goes wrong is named, and `Trial` then plays it
again to say why.
"""

import contextlib
import contextvars
import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pipeline.dice.kernel import FailedTrial, Played
from pipeline.dice.stream import ROLLS_PER_TRIAL, Key
from pipeline.engine.plain.dealer import QuickDealer
from pipeline.rules import draws, randomness, validation
from pipeline.rules.diagnostics import CAUGHT, Misuse
from pipeline.rules.interface import End
from pipeline.rules.seats import Seated
from pipeline.rules.side_effects import ChangedState
from pipeline.rules.validation import MAX_ROLLS_IN_A_STEP, MAX_STEPS
from pipeline.rules.whole_games import WholeGame
from pipeline.support import reals

Step = Callable[[Any, Any], Any]
# A trial's outcome; then each statistic of its End; None; and each counter, as (name, value).
Result = tuple[Any, ...]

REPEATED_AFTER = 40  # trials: from so many on, the first is played again as a check
LOOK_EVERY = 11  # trials, at a whole game's module-level values if those are few


class PlainPlayer:
    """One game, ready to be played. It is for one thread."""

    def __init__(self, game: Seated, step: Step | None = None) -> None:
        """`step` stands in for the game's own, to watch it."""
        self.game, self.dealer, self._step = game, QuickDealer(game), step or game.rules.step
        self._start, self._alarms = game.rules.start, 0
        self._most_rolls = ROLLS_PER_TRIAL if game.is_whole else MAX_ROLLS_IN_A_STEP
        game.watch.begin()
        self._watch = game.watch if game.is_whole and not step else None
        # A change that is soon undone again would escape a check at the end of each batch.
        self._look_every = LOOK_EVERY + game.watch.snapshot.size // 10 if self._watch else 0
        self._call: Any = None  # a plain function takes a shorter way, since its trials can be tiny
        if isinstance(rules := game.rules, WholeGame) and rules.needs_no_care and not step:
            run: Any = draws.call_with(self.dealer, contextvars.copy_context).run
            self._call = functools.partial(run, rules.function, **rules.arguments())
            self._end_of = rules.results.end_of

    def play(self, key: Key, first: int, count: int) -> Played:
        """The results of some trials under one key."""
        places: dict[Result, int] = {}
        rows: list[tuple[int, dict[str, float]]] = []
        which, generators = [], randomness.state()
        next_look = first if self._watch and self._watch.snapshot.size else -1
        with contextlib.redirect_stdout(sys.stderr):
            self.dealer.open(key, first + count)
            for trial in range(first, first + count):
                try:
                    result = self.result(trial)
                    if (place := places.get(result)) is None:
                        place = places[result] = len(rows)
                        rows.append(self.understood(result))
                except CAUGHT as error:
                    raise self.failure(trial, error) from None
                which.append(place)
                if trial == next_look:
                    self.refuse_change(trial, in_depth=False)
                    next_look += self._look_every
            if randomness.state() != generators:
                self.find_random(range(first, first + count))
            self.refuse_change(first, in_depth=True)
            if count >= REPEATED_AFTER and not self._repeats(first, next(iter(places))):
                raise FailedTrial(first, self.game.not_repeatable)
        names = sorted({name for _, statistics in rows for name in statistics})
        if len(names) > validation.MAX_STATISTICS:
            raise FailedTrial(trial, validation.too_many_statistics(names))
        at = np.array(which)
        values = {n: reals.array([row.get(n, 0) for _, row in rows])[at] for n in names}
        return Played(np.array([outcome for outcome, _ in rows])[at], values)

    def result(self, trial: int) -> Result:
        """Play one trial. Nearly all time goes here."""
        (dealer := self.dealer).begin(trial)
        end = self._end_of(self._call()) if self._call else self._last_step()
        if dealer.misuse:
            raise dealer.misuse
        if end.statistics or dealer.counts:
            return end.outcome, *end.statistics.items(), None, *dealer.counts.items()
        return end.outcome, None

    def _last_step(self) -> End:
        dealer, step, position = self.dealer, self._step, self._start()
        for _ in range(MAX_STEPS):
            dealer.position = position
            dealer.choice_at = before = dealer.rolled
            position = step(position, dealer)
            if position is None or dealer.rolled - before > self._most_rolls:
                raise Misuse("the step returns None, or rolls too often")
            if isinstance(position, End):
                return position
        raise Misuse(validation.TOO_MANY_STEPS)

    def understood(self, result: Result) -> tuple[int, dict[str, float]]:
        """A result that has been checked, as the outcome's number and the statistics."""
        outcome, apart = result[0], result.index(None, 1)
        end, counts = End(outcome), dict(result[apart + 1 :])
        end.statistics = dict(result[1:apart])
        for name in counts:
            validation.counted(name, 0)
        statistics = validation.ending(end, self.game.outcomes, counts)
        return [*self.game.outcomes, None].index(outcome), statistics

    def refuse_change(self, trial: int, in_depth: bool) -> None:
        """Name a trial as failed if something has been left behind."""
        try:
            if self._watch:
                self._watch.refuse_change(in_depth)
        except ChangedState as error:
            raise FailedTrial(trial, str(error)) from None

    def _repeats(self, trial: int, result: Result) -> bool:
        with contextlib.suppress(*CAUGHT):
            return self.result(trial) == result
        return False

    def find_random(self, trials: Sequence[int]) -> None:
        """Name the one among some trials that has drawn from a generator that is not ours.

        Where other threads keep drawing numbers, as on Dask, it searches ever more seldom.
        """
        self._alarms += 1
        problem = self.game.other_chance
        for trial in trials if self._alarms.bit_count() == 1 else trials[:1]:
            try:
                randomness.refuse_use_by(functools.partial(self.result, trial), problem)
            except CAUGHT as error:
                raise self.failure(trial, error) from None
        if randomness.nobody_else_draws():
            raise FailedTrial(trials[0], problem)

    def failure(self, trial: int, error: BaseException) -> FailedTrial:
        """The error for a trial that has raised."""
        if isinstance(error, MemoryError):
            raise error
        self.game.watch.snapshot.restore()  # so that its replay starts as the trial did
        error = self.dealer.misuse or error
        problem = str(error) if isinstance(error, Misuse) else f"{type(error).__name__}: {error}"
        is_endless = problem in (validation.TOO_MANY_ROLLS, validation.TOO_MANY_STEPS)
        return FailedTrial(trial, problem, is_endless)
