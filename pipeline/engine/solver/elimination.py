"""A small Markov chain solved in fractions, by eliminating one state at a time.

When the state k is eliminated, each move i → k becomes the moves i → j, with the chance

    P(i → k) P(k → j) / (1 − P(k → k))

What a move adds to a counter on average is carried along like one more place to move to. In the
end only a state before the start is left, whose moves are the answer.

A counter's mean at some endings comes from the same steps. Each chance p of a move that adds g is
replaced by p + p g ε, with ε² = 0. The ε of an ending is then its chance times the mean there.
"""

import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from pipeline.engine.graph.markov_chain import MarkovChain
from pipeline.markov.sparse import components
from pipeline.support import reals

MAX_PRODUCTS = 30_000
MAX_BITS = 700  # of a denominator along the way

Row = dict[int, Fraction]  # the key is a state, an ending (numbered after them), or ~counter


def solve(chain: MarkovChain) -> tuple[list[Fraction], list[Fraction]] | None:
    """The chance of each ending and the mean of each counter, unless that is too much work.

    An amount that is no simple fraction is taken as the float that it is.
    """
    if sum(block.target.size for block in chain.blocks) > MAX_PRODUCTS:
        return None
    if (answer := _eliminated(chain, _rows(chain), Fraction)) is None:
        return None
    ends = [answer[chain.states + ending] for ending in range(len(chain.outcome))]
    before = map(exactly, chain.counted_before)
    return ends, [first + answer[~counter] for counter, first in enumerate(before)]


def mean_at(chain: MarkovChain, counter: int, endings: Sequence[int]) -> Fraction | None:
    """A counter's mean in the trials with these endings, unless that is too much work."""
    if sum(block.target.size for block in chain.blocks) > MAX_PRODUCTS:
        return None
    rows: list[dict[int, _Weighted]] = []
    for block in chain.blocks:
        ways = block.ways
        throws = sum(ways)
        chances = [Fraction(count, throws) for count in ways]
        for targets, gains in zip(
            block.target.tolist(), block.gains[counter].tolist(), strict=True
        ):
            rows.append(defaultdict(_Weighted))
            for target, gain, chance in zip(targets, gains, chances, strict=True):
                rows[-1][target] += _Weighted(chance, chance * exactly(gain))
    if (answer := _eliminated(chain, rows, _Weighted)) is None:
        return None
    total = sum((answer[chain.states + ending] for ending in endings), _Weighted())
    return Fraction(exactly(chain.counted_before[counter]) + total.gain / total.chance)


@dataclass(frozen=True)
class _Weighted:
    """The number chance + gain ε."""

    chance: Fraction = Fraction(0)
    gain: Fraction = Fraction(0)

    @property
    def denominator(self) -> int:
        return self.chance.denominator

    def __add__(self, other: "_Weighted") -> "_Weighted":
        return _Weighted(self.chance + other.chance, self.gain + other.gain)

    def __sub__(self, other: "_Weighted") -> "_Weighted":
        return _Weighted(self.chance - other.chance, self.gain - other.gain)

    def __mul__(self, other: "_Weighted") -> "_Weighted":
        gain = self.chance * other.gain + self.gain * other.chance
        return _Weighted(self.chance * other.chance, gain)

    def __truediv__(self, other: "_Weighted") -> "_Weighted":
        return self * _Weighted(1 / other.chance, -other.gain / other.chance**2)


def _eliminated(
    chain: MarkovChain, moves: Sequence[dict[int, Any]], number: Any
) -> dict[int, Any] | None:
    """The moves of a state before the start, in numbers of the type `number`."""
    one = number(Fraction(1))
    answer = defaultdict(number, {chain.start: one})
    rows, products = [*moves, answer], 0
    sources: dict[int, set[int]] = defaultdict(set)
    for state, row in enumerate(rows):
        for target in row:
            sources[target].add(state)
    eliminated = set()
    # In topological order, all remaining moves into a state come from the same component.
    component = components(chain.transitions()[:, : chain.states])
    for state in np.argsort(-component, kind="stable").tolist():
        eliminated.add(state)
        row = rows[state]
        leaving = one - row.pop(state, number())
        for source in sources.pop(state) - eliminated:
            share = rows[source].pop(state) / leaving
            products += len(row)
            if products > MAX_PRODUCTS or share.denominator.bit_length() > MAX_BITS:
                return None
            for target, chance in row.items():
                rows[source][target] += share * chance
                sources[target].add(source)
    return answer


def exactly(value: float) -> Any:
    """A value or an amount as an `int` or a `Fraction`."""
    return value if isinstance(value, int) else reals.fraction(value) or Fraction(value)


def _rows(chain: MarkovChain) -> list[Row]:
    rows: list[Row] = []
    for block in chain.blocks:
        ways = block.ways
        throws = sum(ways)
        for state, targets in enumerate(block.target.tolist()):
            sums: dict[int, int] = defaultdict(int)
            for target, count in zip(targets, ways, strict=True):
                sums[target] += count
            for counter, gains in enumerate(block.gains[:, state].tolist()):
                sums[~counter] = sum(map(operator.mul, map(exactly, gains), ways))
            rows.append(defaultdict(Fraction, {k: Fraction(n, throws) for k, n in sums.items()}))
    return rows
