"""Shows one trial, event by event."""

import itertools
from collections.abc import Iterator

from pipeline.config import arguments
from pipeline.config.grid import Keys
from pipeline.dice.stream import TrialDice
from pipeline.errors import InputError
from pipeline.games.definition import Depth, Ending
from pipeline.support.limits import MAX_TRIALS

SUSPICIOUSLY_LONG = 20_000  # events


def replay(keys: Keys) -> Iterator[str]:
    """The lines that tell a trial."""
    if "trials" in keys and "trial" not in keys:
        raise InputError("replay shows one trial; write trial=N, counting from 0")
    trial = arguments.take_count(keys, "trial", 0, MAX_TRIALS)
    experiment = arguments.only(arguments.read(keys, also=("trial",)))
    dice = TrialDice(experiment.seed, experiment.label, trial)
    events = experiment.game.events(experiment.params)(dice)
    start = list(itertools.islice(events, SUSPICIOUSLY_LONG))
    if len(start) == SUSPICIOUSLY_LONG and not experiment.game.unexplored:
        setup = experiment.game.prepare(experiment.params, Depth(distributions=False))
        if setup.refuse_endless:
            setup.refuse_endless()
    yield f"{experiment.label} seed={experiment.seed} trial={trial}"
    for event in itertools.chain(start, events):
        if text := str(event):
            yield text
    assert isinstance(event, Ending)
    results = {"outcome": event.outcome, **event.by_name(experiment.game.description.statistics)}
    yield " ".join(f"{name}={value}" for name, value in results.items())
