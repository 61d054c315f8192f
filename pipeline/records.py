"""The two answers that an experiment can get: one counted, one solved. Neither needs the other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Self

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
Chances = NDArray[np.float64]
Histogram = Counter[int]  # how often each value occurred

# These stand for chances that a float would round to 0 or 1, which mean impossible and certain.
TINY, NEARLY_ONE = float(np.finfo(float).tiny), 1 - 2**-53


@dataclass(frozen=True)
class Tally:
    """What happened in some trials. Tallies add up with `+`."""

    trials: int = 0
    # By the outcome's number, where one past the last stands for none of them.
    outcomes: Histogram = field(default_factory=Histogram)
    statistics: Mapping[str, Histogram] = field(default_factory=dict)

    def histogram(self, name: str) -> Histogram:
        """That of a statistic. One that no trial has mentioned is 0 in all of them."""
        return self.statistics[name] if name in self.statistics else +Histogram({0: self.trials})

    @property
    def counts(self) -> tuple[object, ...]:
        """All of it but the trials, as plain lists in a fixed order."""
        statistics = {name: sorted(own.items()) for name, own in self.statistics.items()}
        return sorted(self.outcomes.items()), statistics

    def __add__(self, other: Self) -> "Tally":
        if not self.trials:
            return other
        names = {**self.statistics, **other.statistics}
        statistics = {name: self.histogram(name) + other.histogram(name) for name in names}
        return Tally(self.trials + other.trials, self.outcomes + other.outcomes, statistics)


@dataclass(frozen=True, eq=False)
class Distribution:
    """The exact distribution of a statistic."""

    chances: Chances  # of the values 0, 1, 2 and so on, unless `values` lists others
    mean: float
    tail: float = 0.0  # the chance of all higher values together
    values: Counts | None = None  # ascending
    mean_fraction: Fraction | None = None

    @classmethod
    def of(cls, chances: Sequence[float] | Chances) -> Self:
        """A distribution that is listed in full, from the value 0 up."""
        listed = np.asarray(chances, float)
        listed = listed / listed.sum()
        return cls(listed, float(listed @ np.arange(len(listed))))

    @classmethod
    def unlisted(cls, mean: float) -> Self:
        """A distribution of which only the mean has been worked out."""
        return cls(np.zeros(0), mean, tail=1.0)

    @property
    def listed(self) -> Counts:
        """The value that each of the `chances` belongs to."""
        return np.arange(len(self.chances)) if self.values is None else self.values


@dataclass(frozen=True, eq=False)
class Exact:
    """The solution of a game's chain."""

    chances: Sequence[float]  # of each outcome, and last of none of them
    distributions: Sequence[Distribution]  # of each statistic
    fractions: Sequence[Fraction] = ()  # of each outcome, where they are short enough to work out
    work: float = 20.0  # mean rolls × (dice + 4); only the benchmarks read it

    def fraction(self, outcome: int) -> str | None:
        """The chance of an outcome as a fraction, if that is known."""
        return str(self.fractions[outcome]) if self.fractions else None

    def hit_and_miss(self, outcome: int) -> tuple[float, float]:
        """The chance of an outcome and of any other. Summing the others keeps a tiny miss."""
        miss = sum(chance for other, chance in enumerate(self.chances) if other != outcome)
        total = self.chances[outcome] + miss
        hit = float(self.chances[outcome] / total)
        return min(hit, NEARLY_ONE) if miss else hit, float(miss / total)
