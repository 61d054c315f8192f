"""What the rest of the program sees of a game, however that was written.

A `Definition` is a game, `Params` are values for its parameters, and a `Setup` is the game with
those values, ready to be played and solved.
"""

from __future__ import annotations

import random
import shlex
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.description import NO_OUTCOME, Description
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import TrialDice
from pipeline.games.parameters import Parameter

if TYPE_CHECKING:
    from pipeline.records import Exact

Params = Any  # a game's own frozen record, with an attribute for each parameter
Columns = Mapping[str, Any]  # some rows of a table, as an array for each column
Row = Mapping[str, Any]


@dataclass(frozen=True)
class Ending:
    """The last event of every trial."""

    outcome: str  # one of the game's outcomes, or NO_OUTCOME
    statistics: tuple[int, ...] | Mapping[str, int]  # in the order of the game's, or by name
    text: str

    def __str__(self) -> str:
        return self.text

    def by_name(self, names: Iterable[str]) -> Mapping[str, int]:
        """The statistics, given the names of the game's."""
        if isinstance(self.statistics, Mapping):
            return self.statistics
        return dict(zip(names, self.statistics, strict=True))


# The rules, which give one trial's events. Those print themselves, and the last is an Ending.
Events = Callable[[TrialDice], Iterator[object]]


@dataclass(frozen=True)
class Depth:
    """How much is wanted beside the chances and the means."""

    distributions: bool = True  # if not, one that is costly may be left as its mean alone
    policies: bool = False
    policy_rows: int | None = None  # at most so many, where a game can cut them short
    conditions: int | None = None  # at most so many in a solved player's rule, if that is wanted
    to_be_played: bool = False  # then a game that is too long for the stream is refused
    is_patient: bool = False  # explores up to the limits, with no forecast that they will be passed
    is_fresh: bool = False  # trusts nothing that an earlier run has found
    listed_to: int = 0  # a distribution with no highest value is listed so far, if it can be
    workers: int | None = None  # the cores that one game may use; by default, all


FULL = Depth()


@dataclass(frozen=True, eq=False)
class Setup:
    """A game whose parameters are set."""

    outcomes: Sequence[str]
    statistics: Sequence[str]  # empty if they are known only as they come up
    fingerprint: str  # changes with the code and the data that play
    kernel: Kernel
    solve: Callable[[Depth], Exact] | None  # it may refuse
    goals: Sequence[str] = ()  # of each seat
    # For a kernel that would never return from a game without end, and is not solved first.
    refuse_endless: Callable[[], object] | None = None


@dataclass(frozen=True)
class Suspect:
    """Another game, which somebody may have simulated by mistake."""

    cause: str  # in words, if the changes do not say it all
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the parameters
    # For a mistake that no parameter expresses: makes its answer from that of the changed game.
    alter: Callable[[Exact], Exact] | None = None


@dataclass(frozen=True)
class Adviser:
    """Perfect play at a position that a person types, in a game with too many to list."""

    keys: Mapping[str, str]  # of a position, each with its meaning
    # Takes the params and the text of the keys that are given, and returns rows of `choices`.
    advise: Callable[[Params, Mapping[str, str]], Sequence[Row]]


@dataclass(frozen=True)
class Extras:
    """What only some games offer."""

    # Plays at the terminal: (params, the seats that people take, seed).
    play: Callable[[Params, Sequence[str], int | None], None] | None = None
    # What the solved players do, as rows for the table of each name; if it can, at most so many.
    policies: Callable[[Params, Setup, int | None], Mapping[str, Columns]] | None = None
    # A solved seat's rows of the table `rule`: (params, the seat from 1, depth).
    simplify: Callable[[Params, int, Depth], Sequence[Row]] | None = None
    adviser: Adviser | None = None  # in place of `policies`
    # Beside each parameter's neighbouring values, which `check` tries for any game.
    suspects: Callable[[Params], Sequence[Suspect]] | None = None
    notes: Callable[[Params], Sequence[str]] | None = None  # further exact facts, as sentences
    matrix: Callable[[Params], Sequence[Sequence[str]]] | None = None  # the chain, with headings


@dataclass(frozen=True, eq=False)
class Definition:
    """A game. Making one must be quick, so its functions import numba and scipy when called."""

    description: Description
    parameters: Sequence[Parameter]
    make: Callable[..., Params]  # takes a keyword for each parameter, and may refuse them
    prepare: Callable[[Params, Depth], Setup]  # it may refuse too
    events: Callable[[Params], Events]  # needs no solution, unless a player does
    extras: Extras = field(default_factory=Extras)
    aliases: Sequence[str] = ()
    key_advice: Mapping[str, str] = field(default_factory=dict)  # for keys that people wrongly try
    rules: str = ""  # in full, where the summary does not say it all
    # For a game that `prepare` explores: the same trials without that, and with nothing to solve.
    unexplored: Callable[[Params], Setup] | None = None
    # If it can be solved in another process: the installed modules that go with it by value.
    modules: Sequence[str] | None = ()
    default_trials: int | None = None  # for a game that is too slow for the usual number
    sources: Mapping[Path, str] = field(default_factory=dict)  # a hash of each of a user's files

    @property
    def name(self) -> str:
        """The name in labels and results."""
        return self.description.name

    @property
    def seats(self) -> Sequence[str]:
        """The parameters that hold a strategy."""
        return self.description.seats

    def values(self, params: Params) -> dict[str, Any]:
        """The parameters by name."""
        return {parameter.name: getattr(params, parameter.name) for parameter in self.parameters}

    def players(self, params: Params) -> list[str]:
        """The strategy in each seat that the game has, as a label spells it."""
        seats = (p for p in self.parameters if p.name in self.seats)
        return [p.spell(player) for p in seats if (player := getattr(params, p.name)) is not None]

    def cells(self, params: Params) -> dict[str, Any]:
        """The parameters as they are stored."""
        return {p.name: p.cell(getattr(params, p.name)) for p in self.parameters}

    def label(self, params: Params) -> str:
        """The name of the game that is played. With the seed, it decides the dice."""
        return label(self.name, self.parameters, params)


def by_the_rules(
    events: Events, outcomes: Sequence[str], statistics: Sequence[str], trial: TrialDice
) -> tuple[int, ...]:
    """Play a trial on `Die` objects, and return the outcome's number and the statistics."""
    (ending,) = deque(events(trial), maxlen=1)
    assert isinstance(ending, Ending)
    values = ending.by_name(statistics)
    return [*outcomes, NO_OUTCOME].index(ending.outcome), *(values.get(n, 0) for n in statistics)


def dice_for_play(seed: int | None, label: str = "play") -> TrialDice:
    """The dice of a game at the terminal. Without a seed they differ every time."""
    return TrialDice(random.getrandbits(63) if seed is None else seed, label, 0)


def label(name: str, parameters: Sequence[Parameter], params: Params) -> str:
    """A game's name, with its main parameters and any other that is off its default."""
    words = [name]
    for parameter in parameters:
        value = getattr(params, parameter.name)
        if (parameter.main and value is not None) or value != parameter.default:
            words.append(f"{parameter.name}={shlex.quote(parameter.spell(value))}")
    return " ".join(words)
