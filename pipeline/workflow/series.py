"""An experiment's trials: as a series for the runner, and replayed one at a time."""

import contextlib
import functools
import io
import itertools
import shlex
from collections import deque
from collections.abc import Iterator

from pipeline.config import arguments, sweep
from pipeline.config.experiment import Experiment
from pipeline.config.grid import Keys
from pipeline.description import Origin
from pipeline.dice.kernel import FailedTrial
from pipeline.dice.stream import TrialDice
from pipeline.errors import InputError, naming
from pipeline.games.definition import Ending, Setup, by_the_rules
from pipeline.runner import Engine
from pipeline.runner.chunks import Series
from pipeline.support.limits import MAX_TRIALS, MAX_VALUES
from pipeline.support.wording import as_read

STEPS_CHECKED = 2000  # of a trial that need not be replayed to its end
SUSPICIOUSLY_LONG = 20_000  # events


def of(experiment: Experiment, setup: Setup, is_solved: bool, engine: Engine) -> Series:
    """The series that an engine plays. All engines give the same trials."""
    game, rules, statistics = experiment.game, None, setup.statistics
    if engine is Engine.DIE and game.description.from_rules:
        setup = game.unsolved(experiment.params)
    elif engine is Engine.DIE:
        events = game.events(experiment.params)
        rules = functools.partial(by_the_rules, events, setup.outcomes, statistics)
    where = experiment.dice_label, experiment.seed
    explain, known_by = functools.partial(_explained, experiment), setup.fingerprint
    if experiment.is_paired:  # its dice then do not tell it from other variants
        known_by += experiment.variant
    most_values = None if is_solved else MAX_VALUES
    found = Series(*where, known_by, setup.kernel, statistics, rules, most_values, explain)
    return found.fallback() if engine is Engine.DIE else found


def check_first_trial(experiment: Experiment) -> None:
    """Refuse the mistakes that only `replay` looks for, if the first trial has one."""
    if error := _replayed(experiment, 0, STEPS_CHECKED):
        raise InputError(_with_command(experiment, 0, str(error)))


def _explained(experiment: Experiment, failed: FailedTrial) -> InputError:
    error = _replayed(experiment, failed.trial, STEPS_CHECKED if failed.is_endless else None)
    message = _with_command(experiment, failed.trial, str(error or failed.problem))
    return InputError(f"{experiment.label}: {message}")


def _replayed(experiment: Experiment, trial: int, most_steps: int | None) -> InputError | None:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            deque(itertools.islice(_events(experiment, trial), most_steps), 0)
    except InputError as error:
        return error
    return None


def _with_command(experiment: Experiment, trial: int, message: str) -> str:
    about = experiment.game.description
    if about.origin is Origin.USER and not about.file:  # which no command could name
        return f"{message}\n  That is in trial {trial:,} of seed {experiment.seed}."
    game = shlex.quote(about.file or about.name) + experiment.label.removeprefix(about.name)
    command = f"pipeline replay {game} seed={experiment.seed} trial={trial}"
    return f"{message}\n  That is in trial {trial:,}. To see it: {command}"


def replay(keys: Keys) -> Iterator[str]:
    """The lines that show one trial, event by event."""
    if "trials" in keys and "trial" not in keys:
        raise InputError("replay shows one trial; write trial=N, counting from 0")
    with naming("trial"):
        trial = sweep.count(keys.pop("trial"), 0, MAX_TRIALS) if "trial" in keys else 0
    experiment = arguments.only(arguments.read(keys, also=("trial",)), with_question=True)
    events = _events(experiment, trial)
    start = list(itertools.islice(events, SUSPICIOUSLY_LONG))
    if len(start) == SUSPICIOUSLY_LONG and not experiment.game.description.from_rules:
        experiment.game.unsolved(experiment.params)  # which refuses an endless game
    yield f"{experiment.label} seed={experiment.seed} trial={trial}"
    yield from as_read(experiment.game.readings(experiment.params))
    for event in itertools.chain(start, events):
        if text := str(event):
            yield text
    assert isinstance(event, Ending)
    results = {"outcome": event.outcome, **event.by_name(experiment.game.description.statistics)}
    yield " ".join(f"{name}={value}" for name, value in results.items())


def _events(experiment: Experiment, trial: int) -> Iterator[object]:
    dice = TrialDice(experiment.seed, experiment.dice_label, trial)
    return experiment.game.events(experiment.params)(dice)
