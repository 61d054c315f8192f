"""Holds what stands in for a whole game against the unchanged game, trial for trial."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from pipeline.dice.stream import TRIALS_PER_KEY, Key, key_for
from pipeline.engine.pausing.freezing import Unpausable
from pipeline.engine.pausing.paused import PausedRules
from pipeline.engine.plain.player import PlainPlayer
from pipeline.errors import InputError, PastLimit
from pipeline.rules import diagnostics
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.seats import RANDOM, Seated

SAMPLED_TRIALS, SAMPLED_ROLLS = 100, 2000  # whichever comes first
TRIALS_OF_A_BATCH = 2


def paused(game: Seated, is_explored: bool, definitions: Any = None) -> Seated:
    """The paused form of a whole game, once it has played some trials alike. Or `PastLimit`."""
    try:
        rules = PausedRules(game.rules, definitions)
        rules.is_explored = is_explored
        scripts = {n: d for n, d in game.deciders.items() if not hasattr(d, "__self__")}
        seats = dict.fromkeys(range(1, len(game.goals) + 1), RANDOM) | scripts
        whole = dataclasses.replace(game, deciders=seats)
        forms = whole, dataclasses.replace(whole, rules=rules)
        players = [_player(form, key_for(0, "sample", 0), TRIALS_PER_KEY) for form in forms]
        rolls = 0
        for trial in range(SAMPLED_TRIALS):
            unchanged, ours = ((player.result(trial), player.dealer.rolled) for player in players)
            if unchanged != ours:
                raise Unpausable("it plays differently when it is paused")
            if (rolls := rolls + ours[1]) > SAMPLED_ROLLS:
                break
    except CAUGHT as error:
        reason = str(diagnostics.explained(error, game.rules.step)).partition("\n")[0]
        raise PastLimit(reason, reason) from None
    return dataclasses.replace(game, rules=rules)


def hold(
    game: Seated, names: Sequence[str], play: Callable[..., Any], key: Key, first: int, count: int
) -> None:
    """Refuse a kernel whose first trials of a batch are not those of the unchanged game."""
    player, count = _player(game, key, first + count), min(count, TRIALS_OF_A_BATCH)
    for trial, row in enumerate(zip(*play(key, first, count), strict=True), first):
        outcome, statistics = player.understood(player.result(trial))
        if [outcome, *(statistics.get(name, 0) for name in names)] != list(row):
            place = diagnostics.place_of(game.rules.step)
            raise InputError(f"{place}: the game plays differently when it is paused; use exact=no")


def _player(game: Seated, key: Key, stop: int) -> PlainPlayer:
    player = PlainPlayer(game, game.rules.step)
    player.dealer.open(key, stop)
    return player
