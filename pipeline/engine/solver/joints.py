"""The chances of a chain's endings, alone or together with the value of one counter."""

import dataclasses
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from pipeline.engine.graph.arrays import Indices
from pipeline.engine.graph.markov_chain import MarkovChain
from pipeline.engine.solver import absorption, counters, elimination
from pipeline.records import Joint
from pipeline.support import reals
from pipeline.support.reals import Values

MAX_UNITS = 10**6  # into which a whole is cut, to make a fractional counter a whole one


@dataclasses.dataclass(frozen=True, eq=False)
class ChainJoints:
    """The `Joints` of a Markov chain."""

    chain: MarkovChain

    @property
    def counters(self) -> Sequence[str]:
        """The statistics that the endings do not give."""
        return self.chain.counters

    def endings(self) -> Joint:
        """A row for each ending."""
        _, _, chances = absorption.visits_and_endings(self.chain)
        fractions, _ = elimination.solve(self.chain) or ((), ())
        return Joint(self.chain.outcome, self._totals(slice(None)), chances, 0.0, fractions)

    def with_counter(self, name: str, negligible: float, listed_to: int) -> Joint | None:
        """A row for each ending and value of a counter, until a `negligible` chance is left."""
        if not (scaled := _in_whole_units(self.chain, self.chain.counters.index(name))):
            return None
        chain, units = scaled
        if not (found := counters.with_endings(chain, negligible, listed_to * units)):
            return None
        values, endings, chances, unlisted = found
        if units > 1:
            different, which = np.unique(values, return_inverse=True)
            values = reals.array(reals.rounded(Fraction(n, units)) for n in different.tolist())[
                which
            ]
        statistics = self._totals(endings) | {name: values}
        return Joint(self.chain.outcome[endings], statistics, chances, unlisted)

    def mean_at(self, name: str, endings: Indices) -> Fraction | None:
        """A counter's mean in the trials with these endings, if fractions are cheap enough."""
        counter = self.chain.counters.index(name)
        return elimination.mean_at(self.chain, counter, endings.tolist())

    def _totals(self, endings: Indices | slice) -> dict[str, Values]:
        totals = zip(self.chain.totals, self.chain.values_of_totals, strict=True)
        return {name: values[endings] for name, values in totals}


def _in_whole_units(chain: MarkovChain, counter: int) -> tuple[MarkovChain, int] | None:
    """The chain with that counter alone, in whole numbers; and how many of those make 1."""
    units = 1
    for amount in () if chain.is_whole(counter) else absorption.amounts(chain, counter):
        fraction = reals.fraction(amount)
        if fraction is None or (units := math.lcm(units, fraction.denominator)) > MAX_UNITS:
            return None

    def whole(gains: Values) -> Values:
        if units == 1 and reals.are_whole(gains):
            return gains
        return np.asarray(np.round(gains.astype(float) * units), np.int64)

    blocks = [dataclasses.replace(b, gains=whole(b.gains[counter, None])) for b in chain.blocks]
    names, before = [chain.counters[counter]], [round(chain.counted_before[counter] * units)]
    return dataclasses.replace(chain, blocks=blocks, counters=names, counted_before=before), units
