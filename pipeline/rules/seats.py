"""A game with its parameters set, and with whoever decides for each seat."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.rules import validation
from pipeline.rules.interface import Rules

OPTIMAL, BEST_RESPONSE, RANDOM = "optimal", "best_response", "random"
SOLVED = (OPTIMAL, BEST_RESPONSE)
BUILT_IN = {
    OPTIMAL: "perfect play for its goal, against a perfect opponent if there is one",
    BEST_RESPONSE: "perfect play against the other seats' strategies",
    RANDOM: "takes each option alike",
}

# Takes a position and the options, and gives the place of its choice among them.
Decider = Callable[[Any, Sequence[Any]], int]


@dataclass(frozen=True, eq=False)
class Seated:
    """Seats count from 1. One that has no decider, nor RANDOM, is open: all its options count."""

    rules: Rules
    outcomes: Sequence[str]
    goals: Sequence[str]
    deciders: Mapping[int, Decider | str]


def scripted(rules: Rules, name: str) -> Decider:
    """The decider that asks one of the game's own strategies."""
    method = getattr(rules, name)

    @functools.wraps(method)
    def decide(position: Any, options: Sequence[Any]) -> int:
        given = list(options) if isinstance(options, list) else options  # it might sort them
        return validation.chosen(method(position, given), options, method)

    return decide
