"""The distribution of a counter, one value at a time.

Let Q_g hold the moves that add g to the counter. The mean visits v_k to each state while the
counter stands at k solve

    v_k (I − Q_0) = Σ_{g > 0} v_{k − g} Q_g        (e_start for k = 0)

All endings are one more state, which is left at once, so its visits are the chance of the value k.
To list the counter together with the ending, each ending is such a state of its own.
The probability that has not reached an ending when the listing stops is the pooled tail.

A counter that also goes down can return to a value. Then all values advance together, by one
counted move in each round, until the probability that has not reached an ending is negligible.
"""

import heapq
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from pipeline.engine.graph import lifting
from pipeline.engine.graph.arrays import Indices
from pipeline.engine.graph.markov_chain import MarkovChain
from pipeline.markov.sparse import System, components, without_loops
from pipeline.records import Chances, Distribution
from pipeline.rules.validation import MAX_STATISTIC

NEGLIGIBLE_TAIL = 1e-12  # for a counter that has no highest value
LEAST_TAIL = 1e-200  # the same, on the way to a value that is asked for
MAX_VALUES = 50_000
BUDGET = 1.5e9  # bounds the time, in moves that are followed
COST_OF_A_CALL = 3000  # to NumPy, in the same unit
MAX_WAITING = 30_000_000  # bounds the memory, in chances that wait for a higher value


class _Listing(NamedTuple):
    """Values of a counter, each with the chance of every ending that is told apart."""

    values: list[int]
    chances: list[Chances]
    unlisted: float


def distribution(chain: MarkovChain, counter: int, mean: float, listed_to: int) -> Distribution:
    """The distribution of a counter of whole numbers, whose mean is known."""
    if chain.counts_down(counter) and (rising := lifting.lifted(chain, counter)):
        found = distribution(rising, 0, mean, listed_to)
        if not found.tail and found.values is not None:
            occurs = found.chances > 0
            return Distribution(found.chances[occurs], mean, values=found.values[occurs])
    moves, first = _Moves(chain, counter), int(chain.counted_before[counter])
    if chain.counts_down(counter):
        listing, tail = _up_and_down(chain.start, first, moves, NEGLIGIBLE_TAIL**2), 0.0
        if listing is None:
            return Distribution.unlisted(mean)
    else:
        listing = _upwards(chain.start, first, moves, NEGLIGIBLE_TAIL, listed_to)
        tail = listing.unlisted
    chances = np.ravel(listing.chances).clip(max=1)
    return Distribution(chances, mean, tail, np.array(listing.values, np.int64))


def with_endings(
    chain: MarkovChain, negligible: float, listed_to: int
) -> tuple[Indices, Indices, Chances, float] | None:
    """The values of a chain's only counter, endings, and their chances; and the chance left out."""
    if chain.counts_down(0):
        chain = lifting.lifted(chain, 0) or chain
    start = chain.start, int(chain.counted_before[0]), _Moves(chain, 0, len(chain.outcome))
    is_rising = not chain.counts_down(0)
    found = (
        _upwards(*start, negligible, listed_to) if is_rising else _up_and_down(*start, negligible)
    )
    if found is None or not found.values:
        return None
    chances = np.array(found.chances)
    rows, endings = (chances > 0).nonzero()
    return np.array(found.values, np.int64)[rows], endings, chances[rows, endings], found.unlisted


def _upwards(start: int, first: int, moves: "_Moves", least: float, listed_to: int) -> _Listing:
    size = len(moves.leaving)
    cost = moves.cost + moves.cost_of_calls
    waiting, queue, pending = {first: np.zeros(size)}, [first], {first: 1.0}
    waiting[first][start] = 1
    values: list[int] = []
    chances: list[Chances] = []
    while queue and queue[0] <= MAX_STATISTIC and len(values) < min(MAX_VALUES, BUDGET / cost):
        listed = len(values) * (moves.endings - 1)
        if values and (len(waiting) + len(moves.parts)) * size + listed > MAX_WAITING:
            break
        negligible = min(LEAST_TAIL, least) if listed_to and queue[0] <= listed_to else least
        if not moves.is_bounded and not len(values) % 8 and sum(pending.values()) < negligible:
            break
        value = heapq.heappop(queue)
        del pending[value]
        visits = moves.visits(waiting.pop(value))
        visits[visits < 1e-300] = 0  # arithmetic on subnormal numbers is very slow
        values.append(value)
        chances.append(visits[-moves.endings :].copy())
        flows = moves.flows @ visits
        for gain, rows, targets in moves.parts:
            if flow := flows[rows].sum():
                if value + gain not in waiting:
                    heapq.heappush(queue, value + gain)
                    waiting[value + gain], pending[value + gain] = np.zeros(size), 0.0
                waiting[value + gain][targets] += flows[rows]
                pending[value + gain] += flow
    return _Listing(values, chances, min(sum(pending.values()), 1.0))


def _up_and_down(start: int, first: int, moves: "_Moves", negligible: float) -> _Listing | None:
    size = len(moves.leaving)
    values, arrivals, spent = np.array([first]), np.zeros((size, 1)), 0.0
    arrivals[start], ended = 1, defaultdict[int, Any](float)
    gains = np.array([gain for gain, _, _ in moves.parts])
    while arrivals.sum() > (0 if moves.is_bounded else negligible):
        spent += (moves.cost + 100) * len(values) + 4 * moves.cost_of_calls
        onward = np.unique(values[:, None] + gains)
        held = len(onward) * size + len(ended) * (moves.endings - 1)
        is_large = len(ended) > MAX_VALUES or np.abs(values).max() > MAX_STATISTIC
        if is_large or spent > BUDGET or held > MAX_WAITING:
            return None
        visits = moves.visits(arrivals)
        for value, chance in zip(values.tolist(), visits[-moves.endings :].T, strict=True):
            ended[value] = ended[value] + chance
        flows, arrivals = moves.flows @ visits, np.zeros((size, len(onward)))
        for gain, rows, targets in moves.parts:
            arrivals[np.ix_(targets, onward.searchsorted(values + gain))] += flows[rows]
        kept = arrivals.sum(axis=0) > (1e-300 if moves.is_bounded else negligible**1.25)
        values, arrivals = onward[kept], arrivals[:, kept]
    listed = sorted(value for value, chance in ended.items() if chance.any())
    unlisted = 0.0 if moves.is_bounded else negligible
    return _Listing(listed, [ended[value] for value in listed], unlisted)


class _Moves:
    """The chain's moves: Q_0 as a linear system, and each other Q_g as some rows of `flows`."""

    def __init__(self, chain: MarkovChain, counter: int, endings: int = 1) -> None:
        """`endings` is 1 to take all endings as one, or else their number."""
        self.endings = endings
        self.parts: list[tuple[int, slice, Indices]] = []  # a gain, its rows, and their targets
        free = without_loops(self._split(chain, counter))
        self.leaving = self.flows.sum(axis=0)
        self.leaving[-endings:] = 1
        self._system = System(free.T, self.leaving, transposed=True) if free.nnz else None
        self.cost = 4 * free.nnz + 5 * len(self.leaving) + self.flows.nnz  # of one value
        self.cost_of_calls = COST_OF_A_CALL * (5 + len(self.parts))

    def visits(self, arrivals: Chances) -> Chances:
        """The mean visits to each state from these arrivals, until the counter next changes."""
        return self._system.solve(arrivals) if self._system else (arrivals.T / self.leaving).T

    def _split(self, chain: MarkovChain, counter: int) -> Any:
        """Keep the moves that change the counter, and return Q_0."""
        size, blocks = chain.states + self.endings, chain.blocks
        widths = np.concatenate([np.full(len(b.target), len(b.chances)) for b in blocks])
        source = np.repeat(np.arange(chain.states, dtype=np.int32), widths)
        target = np.concatenate([block.target.ravel() for block in blocks]).clip(max=size - 1)
        gain = np.concatenate([block.gains[counter].ravel() for block in blocks])
        component = components(
            sparse.csr_array((np.ones(len(source), bool), (source, target)), (size, size))
        )
        adds = gain != 0
        self.is_bounded = not (adds & (component[source] == component[target])).any()
        chance = np.concatenate([np.tile(block.chances, len(block.target)) for block in blocks])
        free = sparse.csr_array((chance[~adds], (source[~adds], target[~adds])), (size, size))
        if not adds.all():
            source, target, gain, chance = source[adds], target[adds], gain[adds], chance[adds]

        amounts, counts = np.unique(gain, return_counts=True)
        groups: list[Any] = [slice(None)]  # with a single gain, nothing need be copied
        if len(amounts) > 1:
            groups = np.split(np.argsort(gain, kind="stable"), counts.cumsum()[:-1])
        flows, start = [sparse.csr_array((0, size))], 0
        for amount, group in zip(map(int, amounts), groups, strict=False):
            reached = np.zeros(size, bool)
            reached[target[group]] = True
            (targets,) = reached.nonzero()
            rows = (reached.cumsum(dtype=np.int32) - 1)[target[group]]
            entries = chance[group], (rows, source[group])
            flows.append(sparse.csr_array(entries, (len(targets), size)))
            self.parts.append((amount, slice(start, start + len(targets)), targets))
            start += len(targets)
        self.flows = sparse.vstack(flows, "csr")
        return free
