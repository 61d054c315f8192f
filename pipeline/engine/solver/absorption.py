"""Solves an absorbing Markov chain for the chances of its endings, and its statistics.

With Q the chances of the moves between states, and R those of the moves to endings, the mean visits
v to the states solve

    v (I − Q) = e_start

and v R is the chance of each ending. That gives the outcomes, and the statistics of `End`. The mean
of a counter is Σ v × chance × gain over all moves; `counters` finds its distribution, if its
gains are whole.

Its variance needs no distribution. With G the gains, the counter's mean m on a visit to each state
solves (v ∘ m) (I − Q) = v (Q ∘ G). Let m be 0 before the start, and the overall mean at an ending.
Read backwards, a trial then has uncorrelated steps m_from + gain − m_to, so the variance is

    Σ v × chance × (m_from + gain − m_to)²
"""

import dataclasses
import math
from fractions import Fraction

import numpy as np

from pipeline.dice.stream import ROLLS_PER_TRIAL
from pipeline.engine.graph.markov_chain import MarkovChain
from pipeline.engine.solver import counters, elimination
from pipeline.errors import InputError, PastLimit
from pipeline.markov.dense import UNSOLVABLE
from pipeline.markov.sparse import System, without_loops
from pipeline.records import TINY, Chances, Distribution, Exact, is_short
from pipeline.rules.validation import MAX_STATISTIC, TOO_MANY_ROLLS, too_large
from pipeline.support import reals
from pipeline.support.reals import Values
from pipeline.support.wording import amount

LEAST_SD = 1e-6  # as a share of a counter's size; a smaller one could be spoilt by rounding
ROUNDING = 1e-13  # a smaller share is nothing but rounding, and is lost in a value's 12 digits


def solve(
    chain: MarkovChain, list_counters: bool = True, to_be_played: bool = False, listed_to: int = 0
) -> Exact:
    """The chance of each outcome, and the distribution of each statistic."""
    _refuse_tiny(chain)
    system, visits, ends = visits_and_endings(chain)
    if to_be_played and (rolls := float(visits.sum())) > ROLLS_PER_TRIAL:
        raise InputError(f"the game lasts {amount(rolls)} rolls on average, so {TOO_MANY_ROLLS}")
    chances = np.bincount(chain.outcome, ends, len(chain.outcomes) + 1)
    distributions = [_distribution(values, ends) for values in chain.values_of_totals]
    for counter, before in enumerate(chain.counted_before):
        gained, sd = _mean_and_sd(chain, counter, system, visits)
        mean = before + gained
        if not chain.is_whole(counter):
            size = abs(before) + _turnover(chain, counter, visits)
            mean = reals.without_residue(mean, size) or 0.0
        if to_be_played and abs(mean) > MAX_STATISTIC * (1 + 1e-9):
            raise InputError(too_large(chain.counters[counter]))
        distribution = Distribution.unlisted(mean, is_whole=chain.is_whole(counter))
        if distribution.is_whole and (list_counters or math.isnan(sd)):
            distribution = counters.distribution(chain, counter, mean, listed_to)
        distributions.append(dataclasses.replace(distribution, known_sd=sd))
    return _with_fractions(Exact(chances.tolist(), distributions), chain)


def _refuse_tiny(chain: MarkovChain) -> None:
    for name, values in zip(chain.totals, chain.values_of_totals, strict=True):
        reals.refuse_tiny(name, float(np.abs(values).max(initial=0)))
    for counter, name in enumerate(chain.counters):
        if not chain.is_whole(counter):
            reals.refuse_tiny(name, max(map(abs, amounts(chain, counter))))


def _mean_and_sd(
    chain: MarkovChain, counter: int, system: System, visits: Chances
) -> tuple[float, float]:
    """The mean and standard deviation of what the moves add. The latter is NaN if inaccurate."""
    blocks = list(zip(chain.blocks, _by_block(chain, visits), strict=True))
    mean, inflow = 0.0, np.zeros(chain.states + len(chain.outcome))
    for block, visited in blocks:
        gains = block.gains[counter]
        mean += float(visited @ np.einsum("sc,c->s", gains, block.chances))
        flows = visited[:, None] * block.chances * gains
        inflow += np.bincount(block.target.ravel(), flows.ravel(), len(inflow))
    try:
        on_visit = system.solve(inflow[: chain.states]) / np.maximum(visits, TINY)
    except PastLimit:
        return mean, math.nan
    on_arrival = np.append(on_visit, np.full(len(chain.outcome), mean))
    variance = on_visit[chain.start] ** 2
    for (block, visited), before in zip(blocks, _by_block(chain, on_visit), strict=True):
        steps = before[:, None] + block.gains[counter] - on_arrival[block.target]
        variance += visited @ steps**2 @ block.chances
    size = visits @ on_visit**2 + mean**2
    if not chain.is_whole(counter) and variance <= ROUNDING**2 * size:
        return mean, 0.0
    is_trusted = LEAST_SD**2 * size <= variance < math.inf
    return mean, math.sqrt(variance) if is_trusted else math.nan


def _turnover(chain: MarkovChain, counter: int, visits: Chances) -> float:
    """The mean sum of what the moves add, with every amount taken as positive."""
    blocks = zip(chain.blocks, _by_block(chain, visits), strict=True)
    return float(sum(visited @ np.abs(b.gains[counter]) @ b.chances for b, visited in blocks))


def _by_block(chain: MarkovChain, by_state: Chances) -> list[Chances]:
    return np.split(by_state, np.cumsum([len(block.target) for block in chain.blocks])[:-1])


def visits_and_endings(chain: MarkovChain) -> tuple[System, Chances, Chances]:
    """The chain's linear system, the mean visits to each state, and the chance of each ending."""
    transitions = chain.transitions()
    to_endings = transitions[:, chain.states :]
    transitions.resize(chain.states, chain.states)
    moves = without_loops(transitions)
    del transitions
    moves = moves.T.tocsr()
    start = np.zeros(chain.states)
    start[chain.start] = 1
    system = System(moves, to_endings.sum(axis=1), transposed=True)
    visits = system.solve(start)
    ends = visits @ to_endings
    if not abs(ends.sum() - 1) <= 1e-9 or visits.min() < -1e-200:
        raise PastLimit(UNSOLVABLE)
    return system, visits / ends.sum(), np.maximum(ends / ends.sum(), TINY)  # none is impossible


def _distribution(values: Values, ends: Chances) -> Distribution:
    distinct, which = np.unique(values, return_inverse=True)
    chances = np.bincount(which, ends).astype(float)
    chances /= chances.sum()
    return Distribution(chances, float(chances @ distinct), values=distinct)


def _with_fractions(exact: Exact, chain: MarkovChain) -> Exact:
    """The same answer, with fractions where they are cheap and short."""
    if (found := elimination.solve(chain)) is None:
        return exact
    ends, counted = found
    chances = [Fraction(0)] * len(exact.chances)
    for outcome, chance in zip(chain.outcome.tolist(), ends, strict=True):
        chances[outcome] += chance
    values = [column.tolist() for column in chain.values_of_totals]
    totals = [sum(map(Fraction.__mul__, ends, map(elimination.exactly, v))) for v in values]
    values += [amounts(chain, counter) for counter in range(len(counted))]
    distributions = []
    for old, mean, parts in zip(exact.distributions, [*totals, *counted], values, strict=True):
        is_known = old.is_whole or None not in map(reals.fraction, parts)
        fraction = Fraction(mean) if is_known and is_short(Fraction(mean)) else None
        best = float(mean) if is_known else old.mean
        distributions.append(dataclasses.replace(old, mean=best, mean_fraction=fraction))
    short = chances[:-1] if all(map(is_short, chances)) else ()
    return dataclasses.replace(exact, distributions=distributions, fractions=short)


def amounts(chain: MarkovChain, counter: int) -> list[float]:
    """Every amount that is added to a counter."""
    gains = (gain for block in chain.blocks for gain in np.unique(block.gains[counter]).tolist())
    return [chain.counted_before[counter], *gains]
