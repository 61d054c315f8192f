"""Solves a walk as an absorbing Markov chain.

With Q the chances of the moves between states, and R those of the moves to endings, the mean visits
v to the states solve

    v (I − Q) = e_start

and v R is the chance of each ending. That gives the outcomes, and the statistics of `End`. The mean
of a counter is Σ v × chance × gain over all moves; `counters` finds its distribution.
"""

import dataclasses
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
from pipeline.rules.validation import TOO_MANY_ROLLS
from pipeline.support.wording import amount

FRACTION_DIGITS = 64


def solve(walk: Walk, list_counters: bool = True, to_be_played: bool = False) -> Exact:
    """The chance of each outcome, and the distribution of each statistic."""
    throws = [chances_of(block.ways) for block in walk.blocks]
    visits, ends = _visits_and_endings(walk, throws)
    if to_be_played and (rolls := float(visits.sum())) > ROLLS_PER_TRIAL:
        raise InputError(f"the game lasts {amount(rolls)} rolls on average, so {TOO_MANY_ROLLS}")
    chances = np.bincount(walk.outcome, ends, len(walk.outcomes) + 1)
    laws = [_distribution(values, ends) for values in walk.total.T]
    by_block = np.split(visits, np.cumsum([len(block.target) for block in walk.blocks])[:-1])
    for counter, before in enumerate(walk.counted_before):
        parts = zip(by_block, walk.blocks, throws, strict=True)
        mean = before + sum(own @ np.einsum("sc,c->s", b.gains[counter], p) for own, b, p in parts)
        if list_counters:
            laws.append(counters.distribution(walk, throws, counter, float(mean)))
        else:
            laws.append(Distribution.unlisted(float(mean)))
    dice = sum(own.sum() * (b.dice.count + 4) for own, b in zip(by_block, walk.blocks, strict=True))
    return _with_fractions(Exact(chances.tolist(), laws, work=float(dice)), walk)


def _visits_and_endings(walk: Walk, throws: Sequence[Chances]) -> tuple[Chances, Chances]:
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
    visits = System(moves, to_endings.sum(axis=1), transposed=True).solve(start)
    ends = visits @ to_endings
    if not abs(ends.sum() - 1) <= 1e-9 or visits.min() < -1e-200:
        raise PastLimit(UNSOLVABLE)
    return visits / ends.sum(), np.maximum(ends / ends.sum(), TINY)  # each ending is possible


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
