"""A game with its parameters set, and with whoever decides for each seat."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

from pipeline.description import BEST_RESPONSE, OPTIMAL, SOLVED
from pipeline.errors import InputError
from pipeline.rules import draws, validation, whole_games
from pipeline.rules.interface import Rules
from pipeline.support.wording import listing

RANDOM = "random"
TAKES_SEEING = "_takes_seeing"  # marks a decider that gets `seeing` as its position
HAS_OUR_RANDOM = "_has_our_random"  # marks a class whose strategies may draw
BUILT_IN = {
    OPTIMAL: "perfect play for its goal, against a perfect rival if there is one",
    BEST_RESPONSE: "perfect play against the other seats' strategies",
    RANDOM: "takes each option alike",
}

# Takes a position and the options, and gives the place of its choice among them.
Decider = Callable[[Any, Sequence[Any]], int]


class StrategyCall(str):
    """A strategy with values for its own parameters, written as in `steady(bank_at=500)`."""

    arguments: Mapping[str, Any] = MappingProxyType({})

    @property
    def method(self) -> str:
        """The strategy's name."""
        return self.partition("(")[0]


@dataclass(frozen=True, eq=False)
class Seated:
    """Seats count from 1. One that has no decider, nor RANDOM, is open: all its options count."""

    rules: Rules
    outcomes: Sequence[str]
    goals: Sequence[str]
    deciders: Mapping[int, Decider | str]

    @property
    def is_whole(self) -> bool:
        """Whether its step plays a whole game, with any number of rolls and choices."""
        return "step" in vars(self.rules)

    @property
    def strategies_draw(self) -> bool:
        """Whether a strategy may call `random`, and so has to be asked through `ask`."""
        return hasattr(self.rules, HAS_OUR_RANDOM)


def seated(game: Seated, players: Sequence[str], solved: Mapping[int, Decider]) -> Seated:
    """The game with a decider in each seat, except for solved ones that have no solution yet."""
    deciders: dict[int, Decider | str] = dict(solved)
    for seat, name in enumerate(players, 1):
        if name not in SOLVED:
            deciders[seat] = RANDOM if name == RANDOM else scripted(game.rules, name)
    return replace(game, deciders=deciders)


def ask(play: Any, decider: Decider, position: Any, seeing: Any, options: Sequence[Any]) -> Any:
    """The place of a decider's choice. A solved player gets the position, whatever it may see."""
    is_limited = seeing is not ... and hasattr(decider, TAKES_SEEING)
    return draws.call_with(play, decider, seeing if is_limited else position, options)


def needs_a_solution(players: Sequence[str], others: Iterable[str], why: str) -> InputError:
    """The refusal of a solved player in a game that is not solved."""
    name = next(name for name in players if name in SOLVED)
    names = [other for other in others if other not in SOLVED]
    names.sort(key=RANDOM.__eq__)
    return InputError(
        f"the strategy {name} needs a solution, but {why}. Seat {listing(names, 'or')}, as in "
        f"players={names[0]}"
    )


def scripted(rules: Rules, player: str) -> Decider:
    """The decider that asks one of the game's own strategies."""
    player = player if isinstance(player, StrategyCall) else StrategyCall(player)
    method, arguments = getattr(rules, player.method), dict(player.arguments)
    is_whole = whole_games.is_whole(type(rules))

    @functools.wraps(method)
    def decide(position: Any, options: Sequence[Any]) -> int:
        given = list(options) if isinstance(options, list) else options  # it might sort them
        position = None if hasattr(position, "is_paused") else position  # as in the whole game
        asked = getattr(draws.current.get().rules, player.method) if is_whole else method
        return validation.chosen(asked(position, given, **arguments), options, method)

    setattr(decide, TAKES_SEEING, True)
    return decide
