"""A chunk of trials, which is the unit of work, and the two engines that can play one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.dice.stream import TRIALS_PER_KEY, TrialDice, key_for
from pipeline.dice.vector import Lanes
from pipeline.games.protocol import NO_OUTCOME, Ending, Game, Setup
from pipeline.records import Tally
from pipeline.runner.engine import Engine
from pipeline.runner.histogram import histogram

BATCH = 2**17  # trials at a time: their results stay in the processor's cache

# A chunk takes about a tenth of a second. That makes the cost of handing it out small, and still
# leaves little to lose or to wait for when a run is interrupted.
CHUNK_WORK = {Engine.VECTOR: 3e8, Engine.DIE: 3e4}

# glibc gives freed memory back to the system, to be faulted in again for the next batch, unless it
# has once seen a larger block freed.
np.empty(2**24, np.uint8)


@dataclass(frozen=True)
class Series:
    """The endless sequence of trials that one game and one seed give."""

    game: Game
    setup: Setup
    label: str
    seed: int
    work: float  # see Exact.work
    engine: Engine = Engine.VECTOR

    def chunks(self, start: int, stop: int) -> Iterator[range]:
        """Cut a stretch of trials into chunks."""
        return _cut(range(start, stop), max(1, int(CHUNK_WORK[self.engine] / self.work)))

    def results(self, trials: range) -> Iterator[Sequence[Lanes]]:
        """Each trial's outcome and statistics, a batch at a time."""
        for batch in _cut(trials, BATCH):
            if self.engine is Engine.DIE:
                yield list(np.array([self._by_the_rules(trial) for trial in batch]).T)
            else:
                key = key_for(self.seed, self.label, batch.start)
                yield self.game.kernel(self.setup, key, batch.start % TRIALS_PER_KEY, len(batch))

    def tally(self, trials: range) -> Tally:
        """Play some trials, and count what happens."""
        batches = (Tally(len(b[0]), tuple(map(histogram, b))) for b in self.results(trials))
        return sum(batches, Tally())

    def _by_the_rules(self, trial: int) -> tuple[int, ...]:
        *_, ending = self.game.events(self.setup, TrialDice(self.seed, self.label, trial))
        assert isinstance(ending, Ending)
        return [*self.game.outcomes, NO_OUTCOME].index(ending.outcome), *ending.statistics


def _cut(trials: range, size: int) -> Iterator[range]:
    """Pieces of at most this size, of which none crosses from one key to the next."""
    start = trials.start
    while start < trials.stop:
        stop = min(trials.stop, start + size, (start // TRIALS_PER_KEY + 1) * TRIALS_PER_KEY)
        yield range(start, stop)
        start = stop
