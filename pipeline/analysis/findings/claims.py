"""What a finding can claim, apart from its wording. A variant is named by its label."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from pipeline.analysis.measure import SAME, Subject


class Held(NamedTuple):
    """These parameters are the same in all variants."""

    names: Sequence[str]
    has_unnamed: bool  # further ones are the same too, and have their defaults


class Extreme(NamedTuple):
    """A highest or a lowest value, with all variants or strategies that are tied for it."""

    names: Sequence[str]
    value: float


def extremes(values: pd.Series, unit: float = 0.0) -> tuple[Extreme, Extreme]:
    """The lowest and the highest. Rounding errors are relative to each, or to a larger `unit`."""
    low, high = (
        Extreme(list(values.index[(values - end).abs() <= SAME * max(abs(end), unit)]), end)
        for end in (values.min(), values.max())
    )
    return low, high


@dataclass(frozen=True)
class Values:
    """The exact values of the only variant."""

    values: Mapping[Subject, float]


@dataclass(frozen=True)
class Constant:
    """To the digits that are shown, a measure is the same in all variants that have it."""

    subject: Subject
    variants: int
    value: float


@dataclass(frozen=True)
class Range:
    """A measure's ends, among the variants that have it."""

    subject: Subject
    variants: int
    low: Extreme
    high: Extreme
    standard: float | None  # its value in the standard game, if that is just one variant


class Course(enum.Enum):
    """What a line of variants first does about a level."""

    ABOVE = enum.auto()  # all the way
    BELOW = enum.auto()
    LEVEL = enum.auto()
    MEETS = enum.auto()  # it is exactly on the level, before any crossing
    RISES = enum.auto()
    FALLS = enum.auto()


class Line(NamedTuple):
    """Variants that differ along one axis."""

    name: str  # the values of the other axes
    places: Mapping[str, float]  # of each variant on the axis, in order
    course: Course
    at: int  # the first that is on the level or past it; 0 if there is none
    again: bool  # whether it later meets or crosses the level once more


@dataclass(frozen=True)
class Crossing:
    """Where a chance crosses one half, or a mean zero."""

    subject: Subject
    level: float
    axis: str
    rules: Sequence[str]  # the swept parameters that these lines keep the same
    lines: Sequence[Line]


@dataclass(frozen=True)
class ClosingIn:
    """The mean error of a simulation, by its trials."""

    subject: Subject
    errors: Mapping[int, float]


@dataclass(frozen=True)
class BestAlone:
    """The variants with the best and the worst strategy for a lone player's goal."""

    subject: Subject
    strategies: int
    best: Extreme
    worst: Extreme


@dataclass(frozen=True)
class Ranking:
    """The strategies with the best and the worst mean score in a tournament."""

    labels: Sequence[str]
    seat: str  # first, second or both
    strategies: int
    best: Extreme
    worst: Extreme


@dataclass(frozen=True)
class BestReply:
    """The variants in which a seat has its best and its worst edge, against one strategy."""

    seat: int
    best: Extreme
    worst: Extreme


class Duel(NamedTuple):
    """A variant with two rivals."""

    label: str
    edge: float  # of the first seat; exactly 0 if it is within rounding of that
    chances: tuple[float, float] | None  # of each seat's goal, if those are outcomes


class TiedDuels(NamedTuple):
    """The first of the duels that share an extreme, and how many others do."""

    duel: Duel
    others: int


@dataclass(frozen=True)
class GoingFirst:
    """The first seat's edge, among the variants in which both seats play alike.

    The ends are by its size; or, if it has both signs, the highest and the lowest.
    """

    variants: int
    most: TiedDuels
    least: TiedDuels
    standard: Duel | None  # if the rules are swept, and just one of them has the standard ones


@dataclass(frozen=True)
class Matchup:
    """A strategy against another, from the first seat and from the second, under the same rules."""

    first: Duel
    second: Duel
    gain: float  # its mean score in the two, less an even one, which is the other's against itself


@dataclass(frozen=True)
class Favoured:
    """Which seat is favoured in the variants of one pairing of different strategies."""

    first: int  # in so many variants
    second: int
    neither: int
    low: TiedDuels  # by the first seat's edge
    high: TiedDuels


class Estimate(NamedTuple):
    """A simulated value with its 95% interval, or else why it has none; or an exact one."""

    value: float
    low: float
    high: float
    why_none: str = ""
    is_exact: bool = False


@dataclass(frozen=True)
class Estimates:
    """The simulated values of the only variant."""

    values: Mapping[Subject, Estimate]


@dataclass(frozen=True)
class OpenRanking:
    """The strategies of a tournament that no other is clearly ahead of."""

    labels: Sequence[str]
    seat: str
    strategies: int
    leaders: Sequence[str]
    score: Estimate  # of the first of those


@dataclass(frozen=True)
class Apart:
    """A measure is higher in one variant than in another, by more than luck would make it."""

    subject: Subject
    values: Mapping[str, Estimate]  # of the higher, and of the lower


@dataclass(frozen=True)
class NotApart:
    """The trials are too few to order any two variants by a measure."""

    subject: Subject
    variants: int
    values: Mapping[str, Estimate]  # of one of them


AboutMeasures = Values | Constant | Range | Crossing | ClosingIn
AboutSeats = BestAlone | Ranking | BestReply | GoingFirst | Matchup | Favoured
Claim = AboutMeasures | AboutSeats | Estimates | OpenRanking | Apart | NotApart
