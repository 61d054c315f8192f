"""The commands that fill the seats which are given no strategy: with people, or perfect players."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.config import arguments
from pipeline.config.experiment import Config, Experiment
from pipeline.config.grid import Keys
from pipeline.description import BEST_RESPONSE, OPTIMAL, SOLVED
from pipeline.errors import InputError


def play(keys: Keys) -> None:
    """Play at the terminal, with a person in each empty seat."""
    experiment = arguments.only(arguments.read(keys))
    if experiment.game.extras.play is None:
        raise InputError(f"{experiment.game.name} cannot be played at the terminal; try replay")
    seed = experiment.seed if "seed" in keys else None
    experiment.game.extras.play(experiment.params, _empty_seats(experiment, keys), seed)


def with_a_solved_player(config: Config, keys: Keys) -> Config:
    """The config that these keys have given, if it has one; else with empty seats made perfect."""
    players = {player for e in config.experiments for player in e.game.players(e.params)}
    return config if players & set(SOLVED) else _perfect(config, keys)


def with_perfect_players(keys: Keys, also: Sequence[str] = ()) -> Config:
    """The config in which every empty seat plays perfectly. Keys in `also` are passed over."""
    return _perfect(arguments.read(keys, also), keys)


def _perfect(config: Config, keys: Keys) -> Config:
    game = config.experiments[0].game
    if not (game.seats and (game.extras.policies or game.extras.adviser)):
        raise InputError(
            f"{game.name} gives a player no choices; for its odds use `pipeline exact`"
        )
    return replace(config, experiments=[_seated(e, keys) for e in config.experiments])


def _seated(experiment: Experiment, keys: Keys) -> Experiment:
    game, empty = experiment.game, _empty_seats(experiment, keys)
    players, strategy = game.players(experiment.params), OPTIMAL
    if len(players) > 2:  # of which only one can play perfectly
        empty, strategy = [] if BEST_RESPONSE in players else empty[:1], BEST_RESPONSE
    seated = {p.name: p.read(strategy, {})[0] for p in game.parameters if p.name in empty}
    return replace(experiment, params=game.make(**game.values(experiment.params) | seated))


def _empty_seats(experiment: Experiment, keys: Keys) -> list[str]:
    seats = (s for s in experiment.game.seats if getattr(experiment.params, s) is not None)
    return [seat for seat in seats if seat not in keys and "players" not in keys]
