"""What the rest of the program knows about a game."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pipeline.dice.stream import Key, TrialDice
from pipeline.games.parameters import Parameter

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from pipeline.records import Exact

Params = Any  # a game's own frozen record, with an attribute for each parameter
Setup = Any  # what `prepare` makes of it: picklable, and with a repr that shows all of it

NO_OUTCOME = "none"


@dataclass(frozen=True)
class Ending:
    """The last event of every trial."""

    outcome: str  # one of the game's outcomes, or NO_OUTCOME
    statistics: tuple[int, ...]
    text: str

    def __str__(self) -> str:
        return self.text


def _unchanged(params: Params) -> Setup:
    return params


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game's description, and its three implementations.

    Importing a game must be quick, so its functions import numba and scipy when they are called.
    """

    name: str
    summary: str
    parameters: Sequence[Parameter]
    outcomes: Sequence[str]
    statistics: Mapping[str, str]  # what each one counts; values are whole numbers from 0 up

    make: Callable[..., Params]  # takes a keyword for each parameter, and may refuse them
    prepare: Callable[[Params], Setup] = _unchanged
    # The rules: one trial's events, which print themselves. The last is an Ending.
    events: Callable[[Setup, TrialDice], Iterator[object]]
    # The kernel: (setup, key, first trial under that key, count) to the outcomes' numbers, then an
    # array for each statistic. No outcome is numbered len(outcomes).
    kernel: Callable[[Setup, Key, int, int], Sequence[NDArray[Any]]]
    # The chain. It may refuse.
    solve: Callable[[Setup], Exact]

    # The rest is optional.
    aliases: Sequence[str] = ()
    seats: Sequence[str] = ()  # the parameters that hold a strategy; `players` sets them all
    strategies: Mapping[str, str] = field(default_factory=dict)  # the built-in ones, described
    define: Callable[[str, str], Any] | None = None  # a user's strategy, from its name and rule
    policy: Callable[[Setup], Mapping[str, NDArray[Any]]] | None = None  # of solved strategies
    # Plays at the terminal: (params, the seats that people take, seed).
    play: Callable[[Params, Sequence[str], int | None], None] | None = None
    # Rules that somebody may have simulated by mistake, as changes to the parameters.
    neighbours: Callable[[Params], Sequence[Mapping[str, Any]]] | None = None
    notes: Callable[[Params], Sequence[str]] | None = None  # further exact facts, as sentences
    matrix: Callable[[Params], Sequence[Sequence[str]]] | None = None  # the chain, with headings

    def values(self, params: Params) -> dict[str, Any]:
        """The parameters by name."""
        return {parameter.name: getattr(params, parameter.name) for parameter in self.parameters}

    def label(self, params: Params) -> str:
        """The name of the game that is played. With the seed, it decides the dice."""
        words = [self.name]
        for parameter in self.parameters:
            value = getattr(params, parameter.name)
            if parameter.main or value != parameter.default:
                words.append(f"{parameter.name}={shlex.quote(parameter.spell(value))}")
        return " ".join(words)
