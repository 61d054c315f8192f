"""Plays trials in the kernel, and has Python play and trace each step that is new to it."""

import contextlib
import io
import time

import numpy as np

from pipeline.dice.kernel import Played
from pipeline.dice.stream import Key, key_for
from pipeline.engine.plain.player import Player
from pipeline.engine.traces import kernel, screening, shapes
from pipeline.engine.traces.shapes import Unlearnable
from pipeline.engine.traces.tracer import Finish, Tracer, Untrustworthy, Witness
from pipeline.engine.traces.tree import START, Tree
from pipeline.rules import diagnostics, randomness, validation
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.interface import End
from pipeline.rules.seats import Seated

# Learning goes on while new paths thin out fast enough: at so many paths, at most this share of the
# latest steps may have been new.
THINNING = {512: 0.78, 1024: 0.58, 2048: 0.33, 4096: 0.12, 8192: 0.04, 16384: 0.02, 32768: 0.01}
MAX_PATHS = 100_000
REPLAYED, REPLAY_SHARE = 20, 0.02  # trials of each batch: so many at most, and one at least
SEEN_BYTES, CENSUS_STEPS = 2**22, 25  # the steps are for each position of the limit
MOST_FOR_PYTHON = 0.2  # of the trials


class NotPaying(Unlearnable):
    """New paths keep coming. The tree is sound, and a long run may go on with it later."""


class Learner:
    """One game's tree, which grows from batch to batch. It is for one thread."""

    def __init__(self, game: Seated) -> None:
        """Raises `Unlearnable`, as `play` may."""
        if found := screening.doubt(game):
            raise Unlearnable(f"{diagnostics.place(*found[1])}: {found[0]}")
        self.game, self.tree, self.paths = game, Tree(game.outcomes), 0
        self.seen = np.zeros(0, np.uint8)  # see `kernel.run`
        self._places = np.zeros(1, kernel.PLACE)
        self.place = self._places[0]
        self._plain, self._witness = Player(game), Witness(game)
        self._totals, self._counters = set[str](), set[str]()
        self._played_then = self._trials = self._for_python = 0
        numbers: list[int] = []
        try:
            start = shapes.split(game.rules.start(), numbers)
        except CAUGHT:
            raise Unlearnable("its start goes wrong") from None
        self.tree.add(0, START, self.tree.trace_from(0, 0), Finish({}, start, numbers))

    def play(self, key: Key, first: int, count: int) -> Played:
        """The results of some trials, a few of which have been replayed in plain Python."""
        began = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            played = self._run(key, first, count)
        due = time.perf_counter() + REPLAY_SHARE * (time.perf_counter() - began)
        for at in dict.fromkeys(np.linspace(count - 1, 0, REPLAYED, dtype=int).tolist()):
            outcome, statistics = self._in_python(key, first + at)
            ours = {name: int(values[at]) for name, values in played.statistics.items()}
            if (played.outcomes[at], ours) != (outcome, dict.fromkeys(ours, 0) | statistics):
                raise Untrustworthy("a trial that was replayed in Python went another way")
            if time.perf_counter() > due:
                break
        return played

    def meets_more_positions(self, limit: int) -> bool:
        """Whether play meets more different positions than a limit."""
        self.seen, key = np.zeros(SEEN_BYTES, np.uint8), key_for(0, "census", 0)
        first, count, met, played = 0, 1, 0, 0
        # A position can have two shapes, such as those with 1 and True, so there is a margin.
        while self.place["met"] <= 1.2 * limit:
            self.play(key, first, count)
            first, now = first + count, (int(self.place["met"]), int(self.place["played"]))
            if now[1] - played < limit // 10:
                count = min(2 * count, 2**16)
            if now[1] > CENSUS_STEPS * limit or (now[0] - met) * CENSUS_STEPS < now[1] - played:
                return False
            met, played = now
        return True

    def _run(self, key: Key, first: int, count: int) -> Played:
        tree, place, by_python = self.tree, self.place, {}
        results, marks = np.zeros((count, 1), np.int64), np.zeros(MAX_PATHS + 2, np.uint8)
        room = np.zeros(kernel.FEW_FACES, np.int64)
        fixed = self.seen, first, np.uint32(key[0]), np.uint32(key[1]), room
        place["trial"], place["root"], place["rolled"], place["steps"] = 0, START, 0, 0
        self._witness.open(key, first + count)
        self._trials += count
        while True:
            if (more := len(tree.columns) + 1 - results.shape[1]) > 0:
                results = np.pad(results, ((0, 0), (0, more)))
            status = kernel.run(tree.code, tree.registers, self._places, results, marks, *fixed)
            if status == kernel.DONE:
                break
            if status == kernel.FOR_PYTHON or not self._learn(first + int(place["trial"])):
                by_python[int(place["trial"])] = self._in_python(key, first + int(place["trial"]))
                place["trial"] += 1
                place["root"], place["rolled"], place["steps"] = START, 0, 0
                self._for_python += 1
                if self._for_python > 100 + MOST_FOR_PYTHON * (
                    self._trials - count + place["trial"]
                ):
                    raise Unlearnable("its numbers are too large for the kernel")
        mentioned = {name for names, mark in tree.marks.items() if marks[mark] for name in names}
        statistics = {name: results[:, tree.columns[name]] for name in mentioned}
        for at, (outcome, own) in by_python.items():
            results[at, 0] = outcome
            statistics |= {name: np.zeros(count, np.int64) for name in own.keys() - statistics}
            for name, values in statistics.items():
                values[at] = own.get(name, 0)
        return Played(results[:, 0], dict(sorted(statistics.items())))

    def _in_python(self, key: Key, trial: int) -> tuple[int, dict[str, int]]:
        outcomes, statistics, _ = self._plain.play(key, trial, 1)
        return int(outcomes[0]), {name: int(values[0]) for name, values in statistics.items()}

    def _learn(self, trial: int) -> bool:
        """Add the path of the step at which the kernel has stopped, unless that step goes wrong."""
        tree, witness = self.tree, self._witness
        _, root, rolled, _, at, slot, *_ = self.place.item()
        shape, size = tree.shapes[root]
        numbers = tree.registers[:size].tolist()
        # The plain step goes first, so that a cache gets real numbers and not stand-ins.
        witness.begin(trial)
        witness.position = shapes.joined(shape, iter(numbers), [])
        witness.rolled = witness.choice_at = rolled
        witness.throws.clear()
        generators = randomness.state()
        try:
            result = self.game.rules.step(witness.position, witness)
            if witness.misuse or len(witness.throws) > validation.MAX_ROLLS_IN_A_STEP:
                return False
            if isinstance(result, End):
                self._totals.update(validation.ending(result, self.game.outcomes))
            else:
                validation.position(result)
            self._counters.update(
                name for name in witness.counts if not validation.counted(name, 0)
            )
        except CAUGHT:
            return False
        if randomness.state() != generators:  # then the plain engine finds out who has drawn
            return False
        if self._totals & self._counters or len(tree.columns) > validation.MAX_STATISTICS:
            raise Unlearnable("its statistics are too many, or are both counted and given to End")
        trace = tree.trace_from(at, slot)
        finish = Tracer(self.game, trace, witness.throws).traced(
            shape, numbers, result, witness.counts
        )
        try:
            tree.add(at, slot, trace, finish)
        except (RecursionError, TypeError):
            raise Unlearnable("a step or a position is too tangled") from None
        self.paths += 1
        self._give_up_if_endless()
        return True

    def _give_up_if_endless(self) -> None:
        if 2 * self.paths in THINNING or self.paths in THINNING or self.paths == MAX_PATHS:
            steps, self._played_then = (
                self.place["played"] - self._played_then,
                self.place["played"],
            )
            if self.paths == MAX_PATHS:
                raise Unlearnable(self._cause())
            if self.paths / 2 > THINNING.get(self.paths, 2) * steps:
                raise NotPaying(self._cause())

    def _cause(self) -> str:
        forks, causes = self.tree.forks, []
        if lines := [line for line, _ in forks.most_common(2) if line is not None]:
            causes.append(f"{diagnostics.place(*lines[0])} multiplies the paths through its step")
        if not lines or forks[None] > forks[lines[0]]:
            causes.append(
                f"its positions have {len(self.tree.shapes):,} shapes or more, as each set, word "
                "or length of a tuple in them makes a new one"
            )
        return ", and ".join(causes)
