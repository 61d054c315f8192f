"""Shows one trial, event by event."""

import itertools
from collections.abc import Iterator

from pipeline.config import arguments
from pipeline.config.experiment import Experiment
from pipeline.config.grid import Keys
from pipeline.dice.stream import TrialDice
from pipeline.errors import InputError
from pipeline.games.definition import Ending
from pipeline.limits import MAX_TRIALS

SUSPICIOUSLY_LONG = 20_000  # events


def replay(keys: Keys) -> Iterator[str]:
    """The lines that tell a trial."""
    if "trials" in keys and "trial" not in keys:
        raise InputError("replay shows one trial; write trial=N, counting from 0")
    trial = arguments.take_count(keys, "trial", 0, MAX_TRIALS)
    experiment = arguments.only(arguments.read(keys, also=("trial",)))
    dice = TrialDice(experiment.seed, experiment.label, trial)
    narrate = experiment.game.extras.narrate
    events = narrate(experiment.params, dice) if narrate else _events(experiment, dice)
    start = list(itertools.islice(events, SUSPICIOUSLY_LONG))
    if len(start) == SUSPICIOUSLY_LONG:
        experiment.game.prepare(experiment.params).solve(False)  # refuses an endless game
    yield f"{experiment.label} seed={experiment.seed} trial={trial}"
    for event in itertools.chain(start, events):
        yield (
            " ".join(f"{k}={v}" for k, v in event.items())
            if isinstance(event, dict)
            else str(event)
        )


def _events(experiment: Experiment, dice: TrialDice) -> Iterator[object]:
    """A trial's events, and last its outcome and statistics by name."""
    setup = experiment.game.prepare(experiment.params)
    for event in experiment.game.events(experiment.params, setup, dice):
        yield str(event)
    assert isinstance(event, Ending)
    yield {"outcome": event.outcome} | dict(zip(setup.statistics, event.statistics, strict=True))
