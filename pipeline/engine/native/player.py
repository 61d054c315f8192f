"""Plays trials of a compiled function, and holds them against the unchanged one.

Python plays the first trials, the first trial with each form of result, a sample of every batch,
and each trial that reaches an exit. What is checked depends on the trials alone.
"""

import contextlib
import math
import sys
import threading
import time
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from pipeline.dice.kernel import Played, Retracted
from pipeline.dice.stream import Key
from pipeline.engine.native import layout, machine
from pipeline.engine.native.code import NotCompiled
from pipeline.engine.native.program import Program
from pipeline.engine.plain.player import PlainPlayer
from pipeline.rules import randomness
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.validation import MAX_STATISTICS
from pipeline.rules.whole_games import WholeGame
from pipeline.support import reals

FIRST_TRIALS, FIRST_ROLLS = 200, 20_000  # whichever are reached first
SAMPLE_EVERY = 2**13  # trials; a batch has at least one in its sample
MOST_FOR_PYTHON, ALWAYS_ALLOWED = 0.5, 20  # a share of the trials, and so many besides
PATIENCE = 0.3  # seconds, that compiled code may lose against plain Python
WIDEST = 8  # bits, of the number of words that a trial is given ahead
_OTHER_WAY = "a compiled trial that was replayed in Python went another way"

Result = tuple[int, dict[str, float]]  # a trial's outcome and statistics
_of_thread = threading.local()  # its `memory`, and the player that is its `owner`


class Form(NamedTuple):
    """All of a result but its numbers."""

    outcome: int
    constants: dict[str, float]  # the statistics that stand for truth values and words
    columns: dict[str, int]  # and the others


class NativePlayer:
    """One function, compiled. It is for one thread."""

    def __init__(self, plain: PlainPlayer, program: Program, pace: float = math.inf) -> None:
        """`pace` is the seconds of a trial in plain Python."""
        rules = plain.game.rules
        assert isinstance(rules, WholeGame)
        self._plain, self._program, self._results, self._pace = plain, program, rules.results, pace
        self._run = machine.compiled(self._program.text)
        self._width_bits = min(max(int(1.5 * rules.mean_rolls).bit_length(), 1), WIDEST)
        self._exits = Counter[int]()
        self.trials, self._seconds, self._has_passed = 0, 0.0, False

    def play(self, key: Key, first: int, count: int) -> Played:
        """The results of some trials. Raises `NotCompiled` if Python would do as well."""
        if count > layout.MAX_TRIALS:
            starts = range(first, first + count, layout.MAX_TRIALS)
            sizes = (min(layout.MAX_TRIALS, first + count - start) for start in starts)
            return Played.joined(
                [self.play(key, *piece) for piece in zip(starts, sizes, strict=True)]
            )
        self._key, self._first = key, first
        self._plain.dealer.open(key, first + count)
        with contextlib.redirect_stdout(sys.stderr):
            by_python = self._through(memory := self._memory(), count)
            played = self._played(memory, count, by_python)
            self._check(played)
        self.trials += count
        return played._replace(engine=self._how())

    def _memory(self) -> Any:
        if not hasattr(_of_thread, "memory"):
            memory = np.zeros(layout.SIZE + 8, np.int64)  # of which only what is used takes room
            _of_thread.memory, _of_thread.owner = memory[-memory.ctypes.data % 64 // 8 :], None
        memory = _of_thread.memory
        if _of_thread.owner is not self:
            _of_thread.owner, memory[: layout.FORMS] = self, 0
            self._forms = [Form(0, {}, {})]  # the first is that of a trial that Python has played
            for address, words in self._program.memory.items():
                memory[address : address + len(words)] = words
        return memory

    def _through(self, memory: Any, count: int) -> dict[int, Result]:
        """Run the trials, and return those that Python has had to play, by their place."""
        memory[: layout.NEW_FORM] = *self._key, self._first, count, 0, self._width_bits
        by_python, address, generators = dict[int, Result](), memory.ctypes.data, None
        while memory[layout.PLACE] < count:
            memory[layout.NEW_FORM], began = 0, time.thread_time()
            exit = self._run(address)
            self._seconds += time.thread_time() - began
            if self._seconds > PATIENCE + self._pace * (self.trials + memory[layout.PLACE] + 1):
                raise NotCompiled("it is no quicker when it is compiled")  # as with a huge dict
            if not exit:
                continue
            place, generators = int(memory[layout.PLACE]), generators or randomness.state()
            result = self._in_python(place)
            if node := memory[layout.NEW_FORM]:
                self._forms.append(self._form(result, _columns(memory)[:, place]))
                memory[node] = memory[layout.FORMS + place] = len(self._forms) - 1
            else:
                by_python[place], memory[layout.FORMS + place] = result, 0
                self._note_exit(exit, self.trials + place)
                self._plain.refuse_change(self._first + place, in_depth=False)
            memory[layout.PLACE] = place + 1
        if by_python:
            self._plain.refuse_change(self._first + min(by_python), in_depth=True)
        if generators and generators != randomness.state():
            self._plain.find_random([self._first + place for place in by_python] or [self._first])
        return by_python

    def _note_exit(self, exit: int, trials: int) -> None:
        self._exits[exit] += 1
        if self._exits.total() > ALWAYS_ALLOWED + MOST_FOR_PYTHON * trials:
            raise NotCompiled(self._usual_exit())

    def _usual_exit(self) -> str:
        return str(self._program.exits[self._exits.most_common(1)[0][0] - 1])

    @property
    def share_for_python(self) -> float:
        """Of the trials so far, those that have reached an exit."""
        return self._exits.total() / self.trials

    def _how(self) -> str:
        if (share := self.share_for_python) < 0.01:
            return "at compiled speed"
        return f"at compiled speed, but {share:.0%} in plain Python, because {self._usual_exit()}"

    def _in_python(self, place: int) -> Result:
        try:
            return self._plain.understood(self._plain.result(self._first + place))
        except CAUGHT as error:
            raise self._plain.failure(self._first + place, error) from None

    def _form(self, result: Result, numbers: Any) -> Form:
        """Statistics come in the order of a result's parts, as its numbers do."""
        outcome, statistics = result
        names = [name for name in statistics if not self._results.is_truth(name)]
        if [statistics[name] for name in names] != [*map(reals.rounded, numbers[: len(names)])]:
            raise Retracted(_OTHER_WAY)
        constants = {name: value for name, value in statistics.items() if name not in names}
        return Form(outcome, constants, {name: column for column, name in enumerate(names)})

    def _played(self, memory: Any, count: int, by_python: dict[int, Result]) -> Played:
        which, numbers = memory[layout.FORMS :][:count], _columns(memory)[:, :count]
        outcomes = np.array([form.outcome for form in self._forms]).take(which)
        forms = dict(enumerate(self._forms))
        if any(form.constants or form.columns for form in self._forms):
            forms = {number: forms[number] for number in np.bincount(which).nonzero()[0].tolist()}
        names = {name for form in forms.values() for name in (*form.constants, *form.columns)}
        names.update(*(statistics for _, statistics in by_python.values()))
        if len(names) > MAX_STATISTICS:
            raise NotCompiled("it has too many statistics")
        statistics = {}
        for name in sorted(names):
            columns = np.array([form.columns.get(name, -1) for form in self._forms])
            if len(used := set(columns[list(forms)].tolist())) == 1 and -1 not in used:
                values = numbers[used.pop()]
            else:
                values = np.array([form.constants.get(name, 0) for form in self._forms], float)[
                    which
                ]
                for column in used - {-1}:
                    np.copyto(values, numbers[column], where=(columns == column)[which])
            if by_python:
                values[list(by_python)] = [row.get(name, 0) for _, row in by_python.values()]
            statistics[name] = reals.all_rounded(values)
        outcomes[list(by_python)] = [outcome for outcome, _ in by_python.values()]
        return Played(outcomes, statistics)

    def _check(self, played: Played) -> None:
        """The sample is of consecutive trials, since Python makes their words at once."""
        count, rolls = len(played.outcomes), 0
        size = min(1 + count // SAMPLE_EVERY if self._has_passed else FIRST_TRIALS, count)
        self._plain.dealer.open(self._key, self._first + size)
        for place in range(size):
            outcome, statistics = self._in_python(place)
            ours = {name: values[place] for name, values in played.statistics.items()}
            if (played.outcomes[place], ours) != (outcome, dict.fromkeys(ours, 0) | statistics):
                raise Retracted(_OTHER_WAY)
            if (rolls := rolls + self._plain.dealer.rolled) > FIRST_ROLLS:
                break
        self._has_passed = self.trials + count >= FIRST_TRIALS


def _columns(memory: Any) -> Any:
    return memory[layout.COLUMNS : layout.TABLES].view(np.float64).reshape(-1, layout.COLUMN)
