"""How a game is declared when its rules, kernel and chain are each written by hand."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pipeline.description import NO_OUTCOME
from pipeline.dice.stream import Key, TrialDice
from pipeline.games.definition import Ending, Params
from pipeline.games.parameters import Parameter

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from pipeline.records import Exact

__all__ = ["NO_OUTCOME", "Ending", "Game"]

Prepared = Any  # what `prepare` makes of the Params: picklable, with a repr that shows all of it


def _unchanged(params: Params) -> Prepared:
    return params


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game's description and its three implementations, for `registry.register`."""

    name: str
    summary: str
    parameters: Sequence[Parameter]
    outcomes: Sequence[str]
    statistics: Mapping[str, str]  # what each one counts; values are whole numbers

    make: Callable[..., Params]  # takes a keyword for each parameter, and may refuse them
    prepare: Callable[[Params], Prepared] = _unchanged
    # The rules: one trial's events, which print themselves. The last is an Ending.
    events: Callable[[Prepared, TrialDice], Iterator[object]]
    # The kernel: (prepared, key, first trial under that key, count) to the outcomes' numbers, then
    # an array for each statistic. No outcome is numbered len(outcomes).
    kernel: Callable[[Prepared, Key, int, int], Sequence[NDArray[Any]]]
    # The chain. It may refuse.
    solve: Callable[[Prepared], Exact]

    # The rest is optional.
    aliases: Sequence[str] = ()
    seats: Sequence[str] = ()  # the parameters that hold a strategy; `players` sets them all
    strategies: Mapping[str, str] = field(default_factory=dict)  # the built-in ones, described
    # Plays at the terminal: (params, the seats that people take, seed).
    play: Callable[[Params, Sequence[str], int | None], None] | None = None
    # Rules that somebody may have simulated by mistake, as changes to the parameters.
    neighbours: Callable[[Params], Sequence[Mapping[str, Any]]] | None = None
    notes: Callable[[Params], Sequence[str]] | None = None  # further exact facts, as sentences
