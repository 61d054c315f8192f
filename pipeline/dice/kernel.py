"""What the runner needs in order to play a game at speed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from pipeline.dice.stream import Key

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from pipeline.records import Tally

BATCH = 2**19  # trials at a time: Python's share is small, and the results fit the last cache


class Played(NamedTuple):
    """Some consecutive trials. A statistic that is left out is 0 in all of them."""

    outcomes: NDArray[Any]  # their numbers
    statistics: Mapping[str, NDArray[Any]]
    engine: str = ""  # how they were played, where a kernel has several ways


class FailedTrial(Exception):
    """A trial has gone wrong in a user's code."""

    def __init__(self, trial: int, problem: str, is_endless: bool = False) -> None:
        super().__init__(trial, problem, is_endless)
        self.trial, self.problem, self.is_endless = trial, problem, is_endless


class Retracted(Exception):
    """A kernel has caught itself out. All that it has counted must be played by its `plainer`."""


@dataclass(frozen=True, eq=False)
class Kernel:
    """Functions that play many trials, with the data that they read. It can be sent to a worker.

    Both take (data, key, first trial under that key, count).
    """

    data: Any
    # Returns an array of the outcomes' numbers, and then one for each statistic; or those by name.
    play: Callable[[Any, Key, int, int], Sequence[NDArray[Any]] | Played]
    # Optional: a quicker way to what counting those arrays would give.
    tally: Callable[[Any, Key, int, int], Tally] | None = None
    in_python: bool = False  # then it holds the GIL, and takes a process for each core
    modules: Sequence[str] = ()  # installed ones, which go with it by value
    plainer: Kernel | None = None  # gives the same trials, and takes no shortcut
    batch: int = 0  # for one whose trials share work: how many it should be given at once
    doubt: str = ""  # why an earlier run's counts cannot stand for its own, if they cannot
