from itertools import combinations
from typing import NamedTuple

from pipeline import End, InputError, Play, Rules, strategy

Tiles = tuple[int, ...]


class Box(NamedTuple):
    open: Tiles
    total: int = 0  # what has been rolled; 0 when the dice are to be rolled


def ways_to_shut(box: Box) -> list[Tiles]:
    """The sets of open tiles that add up to the roll, the smallest sets first."""
    some = (combinations(box.open, count) for count in range(1, 5))  # five tiles exceed 12
    return [tiles for sets in some for tiles in sets if sum(tiles) == box.total]


class ShutTheBox(Rules):
    """Roll two dice and shut tiles that add up to them, until all are shut or none fit."""

    tiles: int = 9
    one_die: bool = False  # roll one die once the open tiles add up to 6 or less

    outcomes = ("shut",)
    goals = ("shut",)

    def start(self) -> Box:
        if self.tiles < 1:
            raise InputError("there is nothing to shut; use tiles from 1 up")
        return Box(tuple(range(1, self.tiles + 1)))

    def step(self, box: Box, play: Play) -> Box | End:
        if not box.total:
            dice = 1 if self.one_die and sum(box.open) <= 6 else 2
            return Box(box.open, sum(play.roll(dice)))
        if not (ways := ways_to_shut(box)):
            return End(score=sum(box.open))
        shut = play.choose(ways)
        still_open = tuple(tile for tile in box.open if tile not in shut)
        return Box(still_open) if still_open else End("shut", score=0)

    @strategy
    def highest(self, box: Box, options: list[Tiles]) -> Tiles:
        """Shuts the highest tile that it can."""
        return max(options, key=lambda tiles: tiles[::-1])
