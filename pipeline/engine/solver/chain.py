"""Solves a walk as an absorbing Markov chain.

With Q the chances of the moves between states, and R those of the moves to endings, the mean visits
v to the states solve

    v (I − Q) = e_start

and v R is the chance of each ending. That gives the outcomes, and the statistics of `End`. The mean
of a counter is Σ v × chance × gain over all moves; `counters` finds its distribution.

Its variance needs no distribution. With G the gains, the counter's mean m on a visit to each state
solves (v ∘ m) (I − Q) = v (Q ∘ G). Let m be 0 before the start, and the overall mean at an ending.
Read backwards, a trial then has uncorrelated steps m_from + gain − m_to, so the variance is

    Σ v × chance × (m_from + gain − m_to)²
"""

import dataclasses
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse

from pipeline.dice.stream import ROLLS_PER_TRIAL
from pipeline.engine.graph.arrays import chances_of
from pipeline.engine.graph.walk import Walk
from pipeline.engine.solver import counters, elimination
from pipeline.errors import InputError, PastLimit
from pipeline.markov.dense import UNSOLVABLE
from pipeline.markov.sparse import System, without_loops
from pipeline.records import TINY, Chances, Counts, Distribution, Exact
from pipeline.rules.validation import MAX_STATISTIC, TOO_MANY_ROLLS, too_large
from pipeline.support.wording import amount

FRACTION_DIGITS = 64
LEAST_SD = 1e-6  # as a share of a counter's size; a smaller one could be spoilt by rounding


def solve(
    walk: Walk, list_counters: bool = True, to_be_played: bool = False, listed_to: int = 0
) -> Exact:
    """The chance of each outcome, and the distribution of each statistic."""
    throws = [chances_of(block.ways) for block in walk.blocks]
    system, visits, ends = _visits_and_endings(walk, throws)
    if to_be_played and (rolls := float(visits.sum())) > ROLLS_PER_TRIAL:
        raise InputError(f"the game lasts {amount(rolls)} rolls on average, so {TOO_MANY_ROLLS}")
    chances = np.bincount(walk.outcome, ends, len(walk.outcomes) + 1)
    laws = [_distribution(values, ends) for values in walk.total.T]
    for counter, before in enumerate(walk.counted_before):
        gained, sd = _mean_and_sd(walk, throws, counter, system, visits)
        mean = before + gained
        if to_be_played and abs(mean) > MAX_STATISTIC * (1 + 1e-9):
            raise InputError(too_large(walk.counters[counter]))
        law = Distribution.unlisted(mean)
        if list_counters or math.isnan(sd):
            law = counters.distribution(walk, throws, counter, mean, listed_to)
        laws.append(dataclasses.replace(law, known_sd=sd))
    parts = zip(_by_block(walk, visits), walk.blocks, strict=True)
    dice = sum(visited.sum() * (block.dice.count + 4) for visited, block in parts)
    return _with_fractions(Exact(chances.tolist(), laws, work=float(dice)), walk)


def _mean_and_sd(
    walk: Walk, throws: Sequence[Chances], counter: int, system: System, visits: Chances
) -> tuple[float, float]:
    """Of what the moves add to a counter. The deviation is NaN if it cannot be trusted."""
    blocks = list(zip(walk.blocks, throws, _by_block(walk, visits), strict=True))
    mean, inflow = 0.0, np.zeros(walk.states + len(walk.outcome))
    for block, chances, visited in blocks:
        gains = block.gains[counter]
        mean += float(visited @ np.einsum("sc,c->s", gains, chances))
        flows = visited[:, None] * chances * gains
        inflow += np.bincount(block.target.ravel(), flows.ravel(), len(inflow))
    try:
        on_visit = system.solve(inflow[: walk.states]) / np.maximum(visits, TINY)
    except PastLimit:
        return mean, math.nan
    on_arrival = np.append(on_visit, np.full(len(walk.outcome), mean))
    variance = on_visit[walk.start] ** 2
    for (block, chances, visited), before in zip(blocks, _by_block(walk, on_visit), strict=True):
        steps = before[:, None] + block.gains[counter] - on_arrival[block.target]
        variance += visited @ steps**2 @ chances
    is_trusted = LEAST_SD**2 * (visits @ on_visit**2 + mean**2) <= variance < math.inf
    return mean, math.sqrt(variance) if is_trusted else math.nan


def _by_block(walk: Walk, by_state: Chances) -> list[Chances]:
    return np.split(by_state, np.cumsum([len(block.target) for block in walk.blocks])[:-1])


def _visits_and_endings(walk: Walk, throws: Sequence[Chances]) -> tuple[System, Chances, Chances]:
    width = walk.states + len(walk.outcome)
    every = sparse.vstack(
        [_rows(b.target, p, width) for b, p in zip(walk.blocks, throws, strict=True)], "csr"
    )
    to_endings = every[:, walk.states :]
    every.resize(walk.states, walk.states)
    moves = without_loops(every)
    del every
    moves = moves.T.tocsr()
    start = np.zeros(walk.states)
    start[walk.start] = 1
    system = System(moves, to_endings.sum(axis=1), transposed=True)
    visits = system.solve(start)
    ends = visits @ to_endings
    if not abs(ends.sum() - 1) <= 1e-9 or visits.min() < -1e-200:
        raise PastLimit(UNSOLVABLE)
    return system, visits / ends.sum(), np.maximum(ends / ends.sum(), TINY)  # each end is possible


def _rows(target: Any, chances: Chances, width: int) -> Any:
    starts = np.arange(0, target.size + 1, len(chances), dtype=np.int32)
    entries = (np.tile(chances, len(target)), target.flatten(), starts)
    rows = sparse.csr_array(entries, (len(target), width))
    rows.sum_duplicates()
    return rows


def _distribution(values: Counts, ends: Chances) -> Distribution:
    distinct, which = np.unique(values, return_inverse=True)
    chances = np.bincount(which, ends).astype(float)
    chances /= chances.sum()
    return Distribution(chances, float(chances @ distinct), values=distinct)


def _with_fractions(exact: Exact, walk: Walk) -> Exact:
    """The same answer, with fractions where they are cheap and short."""
    if (found := elimination.solve(walk)) is None:
        return exact
    ends, counted = found
    chances = [Fraction(0)] * len(exact.chances)
    for outcome, chance in zip(walk.outcome.tolist(), ends, strict=True):
        chances[outcome] += chance
    totals = (sum(map(Fraction.__mul__, ends, values)) for values in walk.total.T.tolist())
    laws = [
        dataclasses.replace(law, mean=float(mean), mean_fraction=mean if _is_short(mean) else None)
        for law, mean in zip(exact.distributions, map(Fraction, [*totals, *counted]), strict=True)
    ]
    short = chances[:-1] if all(map(_is_short, chances)) else ()
    return dataclasses.replace(exact, distributions=laws, fractions=short)


def _is_short(fraction: Fraction) -> bool:
    return bool(fraction.denominator < 10**FRACTION_DIGITS)
