"""The distribution of a counter, one value at a time.

Let Q_g hold the moves that add g to the counter. The mean visits v_k to each state while the
counter stands at k solve

    v_k (I − Q_0) = Σ_{g > 0} v_{k − g} Q_g        (e_start for k = 0)

All endings are one more state, which is left at once, so its visits are the chance of the value k.
What is still on its way when the listing stops is the pooled tail.

A counter that also goes down comes back to its values. Then all of them move on together, by one
counted move in each round, until next to nothing is still on its way.
"""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from pipeline.engine.graph.arrays import Indices
from pipeline.engine.graph.walk import Walk
from pipeline.markov.sparse import System, components, without_loops
from pipeline.records import Chances, Distribution
from pipeline.rules.validation import MAX_STATISTIC

NEGLIGIBLE_TAIL = 1e-12  # for a counter that has no highest value
LEAST_TAIL = 1e-200  # the same, on the way to a value that is asked for
MAX_VALUES = 50_000
BUDGET = 1.5e9  # bounds the time, in moves that are followed
COST_OF_A_CALL = 3000  # to NumPy, in the same unit
MAX_WAITING = 30_000_000  # bounds the memory, in chances that wait for a higher value


def distribution(
    walk: Walk, throws: Sequence[Chances], counter: int, mean: float, listed_to: int
) -> Distribution:
    """The distribution of one counter. `throws` has the chances of each block's columns."""
    size = walk.states + 1
    free, counted, is_bounded = _moves(walk, throws, counter)
    stays = without_loops(free)
    del free
    system = System(stays.T, counted.leaving, transposed=True) if stays.nnz else None
    cost = 4 * stays.nnz + 5 * size + counted.flows.nnz + COST_OF_A_CALL * (5 + len(counted.parts))

    first = walk.counted_before[counter]
    if walk.counts_down(counter):
        return _both_ways(walk.start, first, counted, system, is_bounded, cost, mean)
    waiting, queue, going = {first: np.zeros(size)}, [first], {first: 1.0}
    waiting[first][walk.start] = 1
    values: list[int] = []
    chances: list[float] = []
    while queue and queue[0] <= MAX_STATISTIC and len(values) < min(MAX_VALUES, BUDGET / cost):
        if values and (len(waiting) + len(counted.parts)) * size > MAX_WAITING:
            break
        negligible = LEAST_TAIL if listed_to and queue[0] <= listed_to else NEGLIGIBLE_TAIL
        if not is_bounded and not len(values) % 8 and sum(going.values()) < negligible:
            break
        value = heapq.heappop(queue)
        arrivals = waiting.pop(value)
        del going[value]
        visits = system.solve(arrivals) if system else arrivals / counted.leaving
        visits[visits < 1e-300] = 0  # arithmetic on subnormal numbers is very slow
        values.append(value)
        chances.append(visits[-1])
        flows = counted.flows @ visits
        for gain, rows, targets in counted.parts:
            if flow := flows[rows].sum():
                if value + gain not in waiting:
                    heapq.heappush(queue, value + gain)
                    waiting[value + gain], going[value + gain] = np.zeros(size), 0.0
                waiting[value + gain][targets] += flows[rows]
                going[value + gain] += flow
    tail = min(sum(going.values()), 1.0)
    return Distribution(np.array(chances).clip(max=1), mean, tail, np.array(values, np.int64))


def _both_ways(
    start: int,
    first: int,
    counted: "_Counted",
    system: System | None,
    is_bounded: bool,
    cost: float,
    mean: float,
) -> Distribution:
    size, calls = len(counted.leaving), COST_OF_A_CALL * (5 + len(counted.parts))
    values, arrivals, spent = np.array([first]), np.zeros((size, 1)), 0.0
    arrivals[start], ended = 1, defaultdict[int, float](float)
    gains = np.array([gain for gain, _, _ in counted.parts])
    while arrivals.sum() > (0 if is_bounded else NEGLIGIBLE_TAIL**2):
        spent += (cost - calls + 100) * len(values) + 4 * calls
        onward = np.unique(values[:, None] + gains)
        is_large = len(ended) > MAX_VALUES or np.abs(values).max() > MAX_STATISTIC
        if is_large or spent > BUDGET or len(onward) * size > MAX_WAITING:
            return Distribution.unlisted(mean)
        visits = system.solve(arrivals) if system else arrivals / counted.leaving[:, None]
        for value, chance in zip(values.tolist(), visits[-1].tolist(), strict=True):
            ended[value] += chance
        flows, arrivals = counted.flows @ visits, np.zeros((size, len(onward)))
        for gain, rows, targets in counted.parts:
            arrivals[np.ix_(targets, onward.searchsorted(values + gain))] += flows[rows]
        kept = arrivals.sum(axis=0) > (1e-300 if is_bounded else NEGLIGIBLE_TAIL**2.5)
        values, arrivals = onward[kept], arrivals[:, kept]
    listed = sorted(value for value, chance in ended.items() if chance)
    chances = np.array([ended[value] for value in listed]).clip(max=1)
    return Distribution(chances, mean, values=np.array(listed, np.int64))


class _Counted:
    """The moves that add to the counter, as flows into each pair of a gain and a target."""

    def __init__(self, size: int, source: Indices, target: Indices, gain: Indices, chance: Chances):
        gains = np.unique(gain)
        self.parts: list[tuple[int, slice, Indices]] = []  # a gain, its rows, and their targets
        blocks, start = [sparse.csr_array((0, size))], 0
        order = np.argsort(gain, kind="stable") if len(gains) > 1 else None
        ends = np.cumsum(np.unique(gain, return_counts=True)[1])
        for at, amount in enumerate(gains.tolist()):
            moves = slice(None) if order is None else order[ends[at - 1] if at else 0 : ends[at]]
            reached = np.zeros(size, bool)
            reached[target[moves]] = True
            (targets,) = reached.nonzero()
            rows = (reached.cumsum(dtype=np.int32) - 1)[target[moves]]
            blocks.append(
                sparse.csr_array((chance[moves], (rows, source[moves])), (len(targets), size))
            )
            self.parts.append((amount, slice(start, start + len(targets)), targets))
            start += len(targets)
        self.flows = sparse.vstack(blocks, "csr")
        self.leaving = self.flows.sum(axis=0)
        self.leaving[-1] = 1


def _moves(walk: Walk, throws: Sequence[Chances], counter: int) -> tuple[Any, _Counted, bool]:
    """The moves that add nothing, those that add, and whether the counter is bounded."""
    size = walk.states + 1
    widths = np.concatenate(
        [np.full(len(b.target), len(p)) for b, p in zip(walk.blocks, throws, strict=True)]
    )
    source = np.repeat(np.arange(walk.states, dtype=np.int32), widths)
    target = np.concatenate([block.target.ravel() for block in walk.blocks]).clip(max=size - 1)
    gain = np.concatenate([block.gains[counter].ravel() for block in walk.blocks])
    component = components(
        sparse.csr_array((np.ones(len(source), bool), (source, target)), (size, size))
    )
    adds = gain != 0
    is_bounded = not (adds & (component[source] == component[target])).any()
    chance = np.concatenate(
        [np.tile(p, len(b.target)) for b, p in zip(walk.blocks, throws, strict=True)]
    )
    free = sparse.csr_array((chance[~adds], (source[~adds], target[~adds])), (size, size))
    if not adds.all():
        source, target, gain, chance = source[adds], target[adds], gain[adds], chance[adds]
    return free, _Counted(size, source, target, gain, chance), is_bounded
