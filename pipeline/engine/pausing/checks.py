"""Holds the paused form of a whole game against the unchanged game, trial for trial."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from pipeline.dice.stream import TRIALS_PER_KEY, Key, key_for
from pipeline.engine.pausing.freezing import Unpausable
from pipeline.engine.pausing.paused import PausedRules
from pipeline.engine.plain.player import PlainPlayer
from pipeline.errors import PastLimit
from pipeline.rules import diagnostics
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.seats import RANDOM, Seated

SAMPLED_TRIALS, SAMPLED_ROLLS = 100, 2000  # whichever comes first
TRIALS_OF_A_BATCH = 2
_DIFFERS = "the game plays differently when it is paused"


def paused(game: Seated, rules: PausedRules) -> Seated:
    """A whole game with its paused rules, once they have played some trials alike."""
    ours = dataclasses.replace(game, rules=rules, unchanged=game.rules)
    scripts = {n: d for n, d in game.deciders.items() if not hasattr(d, "__self__")}
    seats = dict.fromkeys(range(1, len(game.goals) + 1), RANDOM) | scripts
    forms = (dataclasses.replace(form, deciders=seats) for form in (game, ours))
    players, rolls = [_player(form, key_for(0, "sample", 0), TRIALS_PER_KEY) for form in forms], 0
    try:
        for trial in range(SAMPLED_TRIALS):
            expected, found = ((player.result(trial), player.dealer.rolled) for player in players)
            if found != expected:
                raise Unpausable(_DIFFERS)
            if (rolls := rolls + found[1]) > SAMPLED_ROLLS:
                break
    except CAUGHT as error:
        reason = str(diagnostics.explained(error, game.rules.step)).partition("\n")[0]
        raise PastLimit(reason, reason) from None
    return ours


def hold(
    game: Seated, names: Sequence[str], play: Callable[..., Any], key: Key, first: int, count: int
) -> None:
    """Refuse a kernel whose first trials of a batch are not those of the unchanged game."""
    player, count = _player(game, key, first + count), min(count, TRIALS_OF_A_BATCH)
    for trial, row in enumerate(zip(*play(key, first, count), strict=True), first):
        outcome, statistics = player.understood(player.result(trial))
        if [outcome, *(statistics.get(name, 0) for name in names)] != list(row):
            raise diagnostics.refusal(game.rules.step, f"{_DIFFERS}; use exact=no")


def _player(game: Seated, key: Key, stop: int) -> PlainPlayer:
    player = PlainPlayer(game, game.rules.step)
    player.dealer.open(key, stop)
    return player
