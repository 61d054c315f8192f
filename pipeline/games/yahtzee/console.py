"""Yahtzee at the terminal."""

from collections.abc import Sequence

from pipeline.dice.die import Die
from pipeline.games.yahtzee import rules

TRIALS = 100_000


def print_dice(dice_list: Sequence[Die]) -> None:
    """Print the value of every die, on one line.

    >>> dice_list = [Die(6, [face]) for face in (3, 1, 3)]
    >>> rules.simulate(dice_list, rolls=1)
    False
    >>> print_dice(dice_list)
    3 1 3
    """
    print(*(die.get_value() for die in dice_list))


def main() -> None:
    """Estimate the chance of a Yahtzee for the constants in `rules`."""
    dice_list = [Die(rules.SIDES) for _ in range(rules.DICE)]
    hits = sum(rules.simulate(dice_list, rules.ROLLS) for _ in range(TRIALS))
    print(
        f"{rules.DICE} dice with {rules.SIDES} sides, {rules.ROLLS} rolls: "
        f"{hits:,} Yahtzees in {TRIALS:,} trials, a rate of {hits / TRIALS:.2%}"
    )
