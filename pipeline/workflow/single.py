"""The commands that are about one game: replaying a trial, playing, and the best strategy."""

from collections.abc import Iterator

from pipeline.config import arguments
from pipeline.config.document import Node
from pipeline.config.experiment import MAX_TRIALS, Config, Experiment
from pipeline.config.grid import Keys
from pipeline.dice.stream import TrialDice
from pipeline.errors import InputError
from pipeline.games.protocol import Ending


def replay(keys: Keys) -> Iterator[str]:
    """One trial, event by event."""
    from pipeline.workflow.solving import solve

    if "trials" in keys and "trial" not in keys:
        raise InputError("replay shows one trial; write trial=N, counting from 0")
    trial = arguments.take_count(keys, "trial", 0, MAX_TRIALS)
    config = arguments.read(keys, also=("trial",))
    experiment = arguments.only(config)
    game, setup = experiment.game, solve(config)[0].setup
    yield f"{experiment.label} seed={experiment.seed} trial={trial}"
    for event in game.events(setup, TrialDice(experiment.seed, experiment.label, trial)):
        yield str(event)
    assert isinstance(event, Ending)
    counted = {"outcome": event.outcome} | dict(zip(game.statistics, event.statistics, strict=True))
    yield " ".join(f"{name}={value}" for name, value in counted.items())


def play(keys: Keys) -> None:
    """Play at the terminal. A seat that is given no strategy is a person's."""
    experiment = arguments.only(arguments.read(keys))
    if experiment.game.play is None:
        raise InputError(f"{experiment.game.name} cannot be played at the terminal; try replay")
    seed = experiment.seed if "seed" in keys else None
    experiment.game.play(experiment.params, _empty_seats(experiment, keys), seed)


def with_optimal_players(keys: Keys) -> Config:
    """The config in which every seat that is given no strategy plays perfectly."""
    first = arguments.read(keys).experiments[0]
    if first.game.policy is None:
        raise InputError(f"{first.game.name} gives a player no choices; try two-bust or pig")
    optimal = {seat: Node("optimal", key=seat) for seat in _empty_seats(first, keys)}
    return arguments.read(keys | optimal)


def _empty_seats(experiment: Experiment, keys: Keys) -> list[str]:
    return [seat for seat in experiment.game.seats if seat not in keys and "players" not in keys]
