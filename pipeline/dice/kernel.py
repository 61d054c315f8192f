"""What the runner needs in order to play a game at speed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pipeline.dice.stream import Key

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from pipeline.records import Tally


@dataclass(frozen=True, eq=False)
class Kernel:
    """Functions that play many trials, with the data that they read. It can be sent to a worker.

    Both take (data, key, first trial under that key, count).
    """

    data: Any
    # Returns an array of the outcomes' numbers, and then one for each statistic.
    play: Callable[[Any, Key, int, int], Sequence[NDArray[Any]]]
    # Optional: a quicker way to what counting those arrays would give.
    tally: Callable[[Any, Key, int, int], Tally] | None = None
