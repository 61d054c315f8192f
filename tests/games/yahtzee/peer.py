"""Yahtzee in another library."""

import icepool


def icepool_yahtzee(sides: int, dice: int, rolls: int) -> icepool.Die:
    """The exact distribution of the largest group, from icepool."""
    die = icepool.d(sides)

    def roll(held: int) -> icepool.Die:
        if held == dice:
            return held
        return icepool.Pool([1] * held + [die] * (dice - held)).largest_count()

    return icepool.Die([0]).map(roll, repeat=rolls)
