"""What the rest of the program sees of a game, however that was written.

A `Definition` is a game, `Params` are values for its parameters, and a `Setup` is the game with
those values, ready to be played and solved.
"""

from __future__ import annotations

import shlex
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pipeline.description import NO_OUTCOME, Description
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import TrialDice
from pipeline.games.parameters import Parameter

if TYPE_CHECKING:
    from pipeline.records import Exact

Params = Any  # a game's own frozen record, with an attribute for each parameter
Columns = Mapping[str, Any]  # some rows of a table, as an array for each column


@dataclass(frozen=True)
class Ending:
    """The last event of every trial."""

    outcome: str  # one of the game's outcomes, or NO_OUTCOME
    statistics: tuple[int, ...]
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False)
class Setup:
    """A game whose parameters are set."""

    outcomes: Sequence[str]
    statistics: Sequence[str]
    fingerprint: str  # changes with the code and the data that play
    kernel: Kernel
    # Given False, it may leave a distribution that is costly as its mean alone. It may refuse.
    solve: Callable[[bool], Exact]
    goals: Sequence[str] = ()  # of each seat


@dataclass(frozen=True)
class Suspect:
    """Another game, which somebody may have simulated by mistake."""

    cause: str  # in words, if the changes do not say it all
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the parameters
    # For a mistake that no parameter expresses: makes its answer from that of the changed game.
    alter: Callable[[Exact], Exact] | None = None


@dataclass(frozen=True)
class Extras:
    """What only some games offer."""

    aliases: Sequence[str] = ()
    define: Callable[[str, str], Any] | None = None  # a user's strategy, from its name and rule
    # Given the seats that have no strategy, names the one that each needs to play perfectly.
    perfect: Callable[[Params, Sequence[str]], Mapping[str, str]] | None = None
    # What the solved players do, as rows for the table of each name; if it can, at most so many.
    policies: Callable[[Params, Setup, int | None], Mapping[str, Columns]] | None = None
    # Plays at the terminal: (params, the seats that people take, seed).
    play: Callable[[Params, Sequence[str], int | None], None] | None = None
    # Beside each parameter's neighbouring values, which `check` tries for any game.
    suspects: Callable[[Params], Sequence[Suspect]] | None = None
    caution: Callable[[Params], str | None] | None = None  # if they may not mean what is meant
    key_advice: Mapping[str, str] = field(default_factory=dict)  # for keys that people wrongly try
    # A trial's events with no Setup. The last is its outcome and statistics, by name.
    narrate: Callable[[Params, TrialDice], Iterator[object]] | None = None
    # If it can be solved in another process: the user's modules, which have to go with it.
    modules: Sequence[str] | None = None
    notes: Callable[[Params], Sequence[str]] | None = None  # further exact facts, as sentences
    matrix: Callable[[Params], Sequence[Sequence[str]]] | None = None  # the chain, with headings


@dataclass(frozen=True, eq=False)
class Definition:
    """A game. Making one must be quick, so its functions import numba and scipy when called."""

    description: Description
    parameters: Sequence[Parameter]
    make: Callable[..., Params]  # takes a keyword for each parameter, and may refuse them
    prepare: Callable[[Params], Setup]  # it may refuse too
    # The rules: one trial's events, which print themselves. The last is an Ending.
    events: Callable[[Params, Setup, TrialDice], Iterator[object]]
    extras: Extras = field(default_factory=Extras)

    @property
    def name(self) -> str:
        """The name in labels and results."""
        return self.description.name

    @property
    def seats(self) -> Sequence[str]:
        """The parameters that hold a strategy."""
        return self.description.seats

    @property
    def is_written_once(self) -> bool:
        """Whether it comes from a `Rules` class, so that its kernel and its chain share a graph."""
        return self.description.written_once

    def values(self, params: Params) -> dict[str, Any]:
        """The parameters by name."""
        return {parameter.name: getattr(params, parameter.name) for parameter in self.parameters}

    def cells(self, params: Params) -> dict[str, Any]:
        """The parameters as they are stored."""
        return {p.name: p.cell(getattr(params, p.name)) for p in self.parameters}

    def label(self, params: Params) -> str:
        """The name of the game that is played. With the seed, it decides the dice."""
        return label(self.name, self.parameters, params)

    def by_the_rules(self, params: Params, setup: Setup, trial: TrialDice) -> tuple[int, ...]:
        """Play a trial on `Die` objects, and return the outcome's number and the statistics."""
        (ending,) = deque(self.events(params, setup, trial), maxlen=1)
        assert isinstance(ending, Ending)
        return [*setup.outcomes, NO_OUTCOME].index(ending.outcome), *ending.statistics


def label(name: str, parameters: Sequence[Parameter], params: Params) -> str:
    """A game's name, with its main parameters and any other that is off its default."""
    words = [name]
    for parameter in parameters:
        value = getattr(params, parameter.name)
        if (parameter.main and value is not None) or value != parameter.default:
            words.append(f"{parameter.name}={shlex.quote(parameter.spell(value))}")
    return " ".join(words)
