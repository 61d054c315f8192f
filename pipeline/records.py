"""The two kinds of answer: a `Tally` of simulated trials, and the `Exact` solution."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.bins import Bins
from pipeline.bins import Histogram as Histogram
from pipeline.support import reals
from pipeline.support.reals import Values

Counts = NDArray[np.int64]
Chances = NDArray[np.float64]

# These stand for chances that a float would round to 0 or 1, which mean impossible and certain.
TINY, NEARLY_ONE = float(np.finfo(float).tiny), 1 - 2**-53
MAX_TAIL = 1e-9  # with more of it unlisted, a distribution's variance is not known
FRACTION_DIGITS = 64  # the most in the denominator of a fraction that is given
ENOUGH_HITS = 5  # of something rare: a run that expects so many has none in under 1% of seeds


def deviations(values: Values, weights: Counts | Chances) -> Chances:
    """Each value less the weighted mean. Subtracting in whole numbers first keeps every digit."""
    apart: Chances = (values - values[weights == weights.max()].min()).astype(float)
    return apart - math.fsum(weights * apart) / math.fsum(weights)


def is_short(fraction: Fraction) -> bool:
    """Whether a fraction is short enough to be given."""
    return bool(fraction.denominator < 10**FRACTION_DIGITS)


class Unsampled(NamedTuple):
    """Something that a run has hardly met or never, and that may matter to some means."""

    words: str
    statistics: tuple[str, ...]
    trials_needed: float = math.inf  # if it is not known


@dataclass(frozen=True)
class Tally:
    """What happened in some trials. Tallies add up with `+`, to the same sum in any order."""

    trials: int = 0
    # By the outcome's number, where one past the last stands for none of them.
    outcomes: Histogram = field(default_factory=Histogram)
    statistics: Mapping[str, Histogram] = field(default_factory=dict)
    bins: Mapping[str, Bins] = field(default_factory=dict)  # of the statistics that are binned
    engine: str = field(default="", compare=False)  # how the latest trials were played
    # For a user's unsolved game: the first trial with each outcome, and each size of a statistic.
    examples: Mapping[str, int] = field(default_factory=dict, compare=False)
    unsampled: Sequence[Unsampled] = field(default=(), compare=False)  # noted once it is complete
    parts: Mapping[str, "Tally"] = field(default_factory=dict)  # what each question has counted
    pairs: Histogram = field(default_factory=Histogram)  # of values, for the table `joint`

    def histogram(self, name: str) -> Histogram:
        """A statistic's histogram. If no trial has mentioned it, it is 0 in all of them."""
        return self.statistics[name] if name in self.statistics else +Histogram({0: self.trials})

    def part(self, key: str) -> "Tally":
        """One of its `parts`, which is empty if no trial has counted for it."""
        return self.parts.get(key, Tally())

    def is_whole(self, name: str) -> bool:
        """Whether a statistic has been a whole number in every trial."""
        if name in self.bins:
            return self.bins[name].are_whole
        return reals.are_whole(reals.array(self.histogram(name)))

    def binned(self, most_values: int | None, but: Collection[str] = ()) -> "Tally":
        """The tally in the finest bins that leave no statistic more than `most_values`."""
        statistics, bins = dict(self.statistics), dict(self.bins)
        for name, histogram in self.statistics.items():
            if most_values and len(histogram) > most_values and name not in but:
                bins[name] = self._bins(name).coarser(histogram, most_values)
                statistics[name] = bins[name].pooled(histogram)
        return replace(self, statistics=statistics, bins=bins)

    def to_json(self) -> bytes:
        """The counts, without the number of trials."""
        return json.dumps(self._counts(), separators=(",", ":"), default=str).encode()

    @classmethod
    def from_json(cls, trials: int, counts: bytes) -> Self:
        """Read what `to_json` has written."""
        return cls._of_counts(trials, json.loads(counts))

    def _counts(self) -> list[Any]:
        statistics = {name: sorted(hits.items()) for name, hits in self.statistics.items()}
        counts = [sorted(self.outcomes.items()), statistics, self.bins, self.examples]
        parts = {key: (part.trials, part._counts()) for key, part in self.parts.items()}
        return [*counts, parts, sorted(self.pairs.items())] if parts or self.pairs else counts

    @classmethod
    def _of_counts(cls, trials: int, counts: list[Any]) -> Self:
        outcomes, statistics, bins, examples, *of_questions = counts
        parts, pairs = of_questions or ({}, [])
        return cls(
            trials,
            Histogram(dict(outcomes)),
            {name: Histogram(dict(hits)) for name, hits in statistics.items()},
            {name: Bins.from_json(fields) for name, fields in bins.items()},
            examples=examples,
            parts={key: cls._of_counts(*part) for key, part in parts.items()},
            pairs=Histogram({tuple(pair): hits for pair, hits in pairs}),
        )

    def __add__(self, other: Self) -> "Tally":
        if not (self.trials and other.trials):
            return self if self.trials else other
        names = {**self.statistics, **other.statistics}
        statistics = {name: self.histogram(name) + other.histogram(name) for name in names}
        bins = {n: self._bins(n).joined(other._bins(n)) for n in {**self.bins, **other.bins}}
        statistics |= {name: joint.pooled(statistics[name]) for name, joint in bins.items()}
        outcomes = self.outcomes + other.outcomes
        examples = dict(self.examples)
        for kind, trial in other.examples.items():
            examples[kind] = min(trial, examples.get(kind, trial))
        parts = {key: self.part(key) + other.part(key) for key in {**self.parts, **other.parts}}
        trials, pairs = self.trials + other.trials, self.pairs + other.pairs
        return Tally(trials, outcomes, statistics, bins, other.engine, examples, (), parts, pairs)

    def _bins(self, name: str) -> Bins:
        return self.bins.get(name) or Bins.of(self.histogram(name))


class Run(NamedTuple):
    """The trials of an unsolved game, as they are searched for what is `Unsampled`."""

    seed: int
    label: str  # with the seed, it decides the dice
    tally: Tally
    harmless: Mapping[str, tuple[float, float]]  # for each statistic, values that are no jackpot
    rare_outcomes: Mapping[str, str]  # each with words that say how often it came up


@dataclass(frozen=True, eq=False)
class Distribution:
    """The exact distribution of a statistic."""

    chances: Chances  # of the values 0, 1, 2 and so on, unless `values` lists others
    mean: float
    tail: float = 0.0  # the chance of all higher values together
    values: Values | None = None  # ascending
    mean_fraction: Fraction | None = None
    known_sd: float = math.nan  # for one that is not listed in full
    head: float = 0.0  # at most the chance of low values that are too rare to be listed
    as_played: "Distribution | None" = None  # of simulated trials, if they are cut off

    @classmethod
    def of(cls, chances: Sequence[float] | Chances) -> Self:
        """A distribution that is listed in full, from the value 0 up."""
        listed = np.asarray(chances, float)
        listed = listed / listed.sum()
        return cls(listed, float(listed @ np.arange(len(listed))))

    @classmethod
    def of_zero(cls) -> Self:
        """The distribution of a statistic that is always 0."""
        return cls(np.ones(1), 0.0, mean_fraction=Fraction(0))

    @classmethod
    def unlisted(cls, mean: float, sd: float = math.nan, is_whole: bool = True) -> Self:
        """A distribution of which only the mean, and perhaps the deviation, is worked out."""
        return cls(np.zeros(0), mean, 1.0, None if is_whole else np.zeros(0), known_sd=sd)

    @classmethod
    def unknown(cls) -> Self:
        """Stands for a statistic that is not solved, in a game whose other statistics are."""
        return cls.unlisted(math.nan)

    @property
    def is_known(self) -> bool:
        """Whether at least its mean is known."""
        return not math.isnan(self.mean)

    @property
    def is_whole(self) -> bool:
        """Whether all its values are whole numbers."""
        return reals.are_whole(self.listed)

    def pooled_from(self, top: float) -> "Distribution":
        """The distribution in which `top` and all higher values form the tail."""
        below = self.listed < top
        values = np.union1d(self.listed[below], [top - 1])  # the tail starts above the last value
        chances = np.append(self.chances[below], np.zeros(len(values) - below.sum()))
        return Distribution(chances, self.mean, self.tail + self.chances[~below].sum(), values)

    @property
    def sd(self) -> float:
        """The standard deviation; NaN if too much of the tail is unlisted to know it."""
        if self.tail + self.head > (MAX_TAIL if math.isnan(self.known_sd) else 0):
            return self.known_sd
        return math.sqrt(math.fsum(self.chances * deviations(self.listed, self.chances) ** 2))

    @property
    def listed(self) -> Values:
        """The value that each of the `chances` belongs to."""
        return np.arange(len(self.chances)) if self.values is None else self.values


@dataclass(frozen=True, eq=False)
class Exact:
    """The solution of a game's chain."""

    chances: Sequence[float]  # of each outcome, and last of none of them
    distributions: Sequence[Distribution]  # of each statistic
    fractions: Sequence[Fraction] = ()  # of each outcome, where they are short enough to work out

    def fraction(self, outcome: int) -> str | None:
        """The chance of an outcome as a fraction, if that is known."""
        return str(self.fractions[outcome]) if self.fractions else None

    def hit_and_miss(self, outcome: int) -> tuple[float, float]:
        """The chance of an outcome, and of any other. The latter is a sum, so it can be tiny."""
        miss = sum(chance for other, chance in enumerate(self.chances) if other != outcome)
        total = self.chances[outcome] + miss
        hit = float(self.chances[outcome] / total)
        return min(hit, NEARLY_ONE) if miss else hit, float(miss / total)


@dataclass(frozen=True, eq=False)
class Joint:
    """The exact chances of some results, each of which is an outcome with some statistics."""

    outcomes: NDArray[Any]
    statistics: Mapping[str, Values]
    chances: Chances
    unlisted: float = 0.0  # the chance of all other results together
    fractions: Sequence[Fraction] = ()  # the chances again, where those are cheap


class Joints(Protocol):
    """A solution that knows how a game's results go together."""

    @property
    def counters(self) -> Sequence[str]:
        """The statistics that the endings do not give."""

    def endings(self) -> Joint:
        """A row for each ending."""

    def with_counter(self, name: str, negligible: float, listed_to: int) -> Joint | None:
        """A row for each ending and value of a counter, until a `negligible` chance is left."""

    def mean_at(self, name: str, endings: NDArray[Any]) -> Fraction | None:
        """A counter's mean in the trials with these endings, if fractions are cheap enough."""
