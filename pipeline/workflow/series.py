"""An experiment's trials as the runner sees them, and what to say when one of them goes wrong."""

import contextlib
import functools
import io
import itertools
import shlex
from collections import deque

from pipeline.config.experiment import Experiment
from pipeline.dice.kernel import FailedTrial
from pipeline.dice.stream import TrialDice
from pipeline.errors import InputError
from pipeline.games.definition import Setup, by_the_rules
from pipeline.runner.chunks import Series
from pipeline.runner.engine import Engine
from pipeline.support.limits import MAX_VALUES

STEPS_CHECKED = 2000  # of a trial that need not be replayed to its end


def of(experiment: Experiment, setup: Setup, is_solved: bool, engine: Engine) -> Series:
    """The series that an engine plays. All engines give the same trials."""
    game, rules, statistics = experiment.game, None, setup.statistics
    if engine is Engine.DIE and not game.unexplored:
        events = game.events(experiment.params)
        rules = functools.partial(by_the_rules, events, setup.outcomes, statistics)
    elif engine is Engine.DIE and game.unexplored:
        setup = game.unexplored(experiment.params)
    where, explain = (experiment.label, experiment.seed), functools.partial(_explained, experiment)
    most_values = None if is_solved else MAX_VALUES
    found = Series(*where, setup.fingerprint, setup.kernel, statistics, rules, most_values, explain)
    return found.plainer() if engine is Engine.DIE else found


def check_first_trial(experiment: Experiment) -> None:
    """Refuse the mistakes that only `replay` looks for, if the first trial has one."""
    if error := _replayed(experiment, 0, STEPS_CHECKED):
        raise InputError(_with_command(experiment, 0, str(error)))


def _explained(experiment: Experiment, failed: FailedTrial) -> InputError:
    error = _replayed(experiment, failed.trial, STEPS_CHECKED if failed.is_endless else None)
    message = _with_command(experiment, failed.trial, str(error or failed.problem))
    return InputError(f"{experiment.label}: {message}")


def _replayed(experiment: Experiment, trial: int, most_steps: int | None) -> InputError | None:
    dice = TrialDice(experiment.seed, experiment.label, trial)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            deque(itertools.islice(experiment.game.events(experiment.params)(dice), most_steps), 0)
    except InputError as error:
        return error
    return None


def _with_command(experiment: Experiment, trial: int, message: str) -> str:
    about = experiment.game.description
    game = shlex.quote(about.file or about.name) + experiment.label.removeprefix(about.name)
    command = f"pipeline replay {game} seed={experiment.seed} trial={trial}"
    return f"{message}\n  That is in trial {trial:,}. To see it: {command}"
