"""The two answers that every experiment gets: one counted, one solved."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
Chances = NDArray[np.float64]

# These stand for chances that a float would round to 0 or 1, which mean impossible and certain.
TINY, NEARLY_ONE = float(np.finfo(float).tiny), 1 - 2**-53


@dataclass(frozen=True, eq=False)
class Tally:
    """What happened in some trials. Tallies add up with `+`.

    `counts[0][i]` is how often the game's i-th outcome came up, with one more place for none of
    them. The further arrays are the statistics' histograms, indexed by value.
    """

    trials: int = 0
    counts: tuple[Counts, ...] = ()

    def __add__(self, other: Self) -> "Tally":
        pairs = itertools.zip_longest(self.counts, other.counts, fillvalue=np.zeros(0, np.int64))
        sums = (padded(a, len(b)) + padded(b, len(a)) for a, b in pairs)
        return Tally(self.trials + other.trials, tuple(sums))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self._trimmed() == other._trimmed()

    def _trimmed(self) -> tuple[int, list[list[int]]]:
        return self.trials, [np.trim_zeros(row, "b").tolist() for row in self.counts]


@dataclass(frozen=True, eq=False)
class Distribution:
    """The exact distribution of a statistic. `chances[v]` is the chance of the value v."""

    chances: Chances
    mean: float
    tail: float = 0.0  # the chance of all higher values together

    @classmethod
    def of(cls, chances: Sequence[float] | Chances) -> Self:
        """A distribution that is listed in full."""
        listed = np.asarray(chances, float)
        listed = listed / listed.sum()
        return cls(listed, float(listed @ np.arange(len(listed))))


@dataclass(frozen=True, eq=False)
class Exact:
    """The solution of a game's chain."""

    chances: Sequence[float]  # of each outcome, and last of none of them
    distributions: Sequence[Distribution]  # of each statistic
    fractions: Sequence[Fraction] = ()  # of each outcome, where they are short enough to work out
    work: float = 20.0  # mean rolls × (dice + 4): what a trial costs, for sizing chunks

    def fraction(self, outcome: int) -> str | None:
        """The chance of an outcome as a fraction, if that is known."""
        return str(self.fractions[outcome]) if self.fractions else None

    def hit_and_miss(self, outcome: int) -> tuple[float, float]:
        """The chance of an outcome and of any other. Summing the others keeps a tiny miss."""
        miss = sum(chance for other, chance in enumerate(self.chances) if other != outcome)
        total = self.chances[outcome] + miss
        hit = float(self.chances[outcome] / total)
        return min(hit, NEARLY_ONE) if miss else hit, float(miss / total)


def padded(row: NDArray[Any], size: int) -> NDArray[Any]:
    """The row, with zeros added to make it at least so long."""
    if len(row) >= size:
        return row
    return np.concatenate([row, np.zeros(size - len(row), row.dtype)])
