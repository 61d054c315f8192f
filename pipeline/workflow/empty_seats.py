"""The commands that fill the seats which are given no strategy: with people, or perfect players."""

from collections.abc import Sequence

from pipeline.analysis import view_options
from pipeline.config import arguments
from pipeline.config.document import Node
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
    """The config that these keys have given, if it has one; else `with_perfect_players`."""
    players = {player for one in config.experiments for player in one.game.players(one.params)}
    return config if players & set(SOLVED) else with_perfect_players(keys, view_options.KEYS)


def with_perfect_players(keys: Keys, also: Sequence[str] = ()) -> Config:
    """The config in which every empty seat plays perfectly. Keys in `also` are passed over."""
    first = arguments.read(keys, also).experiments[0]
    if not (first.game.seats and (first.game.extras.policies or first.game.extras.adviser)):
        raise InputError(
            f"{first.game.name} gives a player no choices; for its odds use `pipeline exact`"
        )
    empty, players = _empty_seats(first, keys), first.game.cells(first.params)
    filled = [players[seat] for seat in first.game.seats if players[seat] is not None]
    seated = dict.fromkeys(empty, OPTIMAL)
    if len(filled) > 2:  # of which only one can play perfectly
        seated = {} if BEST_RESPONSE in filled else dict.fromkeys(empty[:1], BEST_RESPONSE)
    return arguments.read(
        keys | {seat: Node(name, key=seat) for seat, name in seated.items()}, also
    )


def _empty_seats(experiment: Experiment, keys: Keys) -> list[str]:
    seats = (s for s in experiment.game.seats if getattr(experiment.params, s) is not None)
    return [seat for seat in seats if seat not in keys and "players" not in keys]
