"""The tables `trials` and `steps` of `simulate`, which are held in memory."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from pipeline.config.experiment import Config, Experiment
from pipeline.description import NO_OUTCOME, OURS
from pipeline.dice.stream import TrialDice
from pipeline.errors import InputError
from pipeline.games.definition import Depth, Ending, Events
from pipeline.rules.interface import End
from pipeline.rules.trial import Chose, Step
from pipeline.runner.engine import Engine
from pipeline.store import frames
from pipeline.support import progress
from pipeline.support.wording import amount, counted
from pipeline.workflow import trial_rows
from pipeline.workflow.solver import Solved, solve

TABLES = ("trials", "steps")
MAX_ROWS = {"trials": 5_000_000, "steps": 1_000_000}
SURE_AFTER = 30  # trials, after which their mean length tells whether the steps are far too many
MAX_PARTS = 12  # of a tuple of numbers, for each to get a column
_KEYS = ("config", "experiment", "seed", "trial")

Row = dict[str, Any]


def rows(config: Config, table: str, engine: Engine = Engine.VECTOR) -> pd.DataFrame:
    """A row for each trial, or for each step of each trial."""
    counts: dict[tuple[str, int], tuple[Solved, int]] = {}
    for one in solve(config, Depth(distributions=False, to_be_played=True)):
        count = min(one.experiment.record_trials or one.trials, one.trials)
        key = one.experiment.label, one.experiment.seed  # a shorter run is the start of a longer
        counts[key] = one, max(count, counts.get(key, (one, 0))[1])
    trials = sum(count for _, count in counts.values())
    _check_size(table, trials)
    if table == "trials":
        parts = [_trials(one, count, engine) for one, count in counts.values()]
        names = {name for part in parts for name in part}
        return pd.concat(parts, ignore_index=True).astype(
            dict.fromkeys(names - {*_KEYS, "outcome"}, "Int64")
        )
    found: list[Row] = []
    played = ((one.experiment, count) for one, count in counts.values())
    with_rules = ((one, one.game.events(one.params), count) for one, count in played)
    every = ((one, events, trial) for one, events, count in with_rules for trial in range(count))
    with progress.task() as report:
        for done, trial in enumerate(every, 1):
            found += _steps(*trial)
            expected = len(found) * trials // done
            is_sure = done >= SURE_AFTER and expected > 2 * MAX_ROWS[table]
            _check_size(table, expected if is_sure else len(found))
            report(f"Played {done:,} of {counted(trials, 'trial')}", done / trials)
    return _with_counters(pd.DataFrame(found, dtype=object))


def _check_size(table: str, size: int) -> None:
    if size > MAX_ROWS[table]:
        raise InputError(
            f"the table {table} would have {amount(size)} rows or so, over its limit of "
            f"{MAX_ROWS[table]:,}; ask for fewer trials, or store the trials of a config with "
            "record_trials and `pipeline run`"
        )


def _trials(one: Solved, count: int, engine: Engine) -> pd.DataFrame:
    outcomes, statistics = trial_rows.played(one.series(engine), range(count), one.setup.statistics)
    names = pd.Series([*one.setup.outcomes, NO_OUTCOME], dtype=frames.TEXT)
    keys = (None, one.experiment.label, one.experiment.seed, range(count))
    own = dict(zip(_KEYS, keys, strict=True)) | {"outcome": names.array.take(outcomes)}
    return pd.DataFrame(own | statistics)


def _steps(experiment: Experiment, events: Events, trial: int) -> Iterator[Row]:
    keys = dict(zip(_KEYS, (None, experiment.label, experiment.seed, trial), strict=True))
    so_far = Counter[str]()
    for number, event in enumerate(events(TrialDice(experiment.seed, experiment.label, trial)), 1):
        row = keys | {OURS + "step": number}
        if isinstance(event, Step):
            so_far.update(event.counts)
            yield row | _fields(event.position, "position") | _what_happened(event, so_far)
        elif not isinstance(event, Ending):
            told = {OURS + "event": " ".join(str(event).replace("*", "").split())}
            yield row | (_fields(event, "") if dataclasses.is_dataclass(event) else {}) | told
        elif event.text:
            results = event.by_name(experiment.game.description.statistics)
            told = {OURS + "event": " ".join(event.text.split()), "outcome": event.outcome}
            yield row | told | {f"={name}": value for name, value in results.items()}


def _what_happened(step: Step, so_far: Counter[str]) -> Row:
    """Counters go by a name that no field can have, until `_with_counters`."""
    choices = [_cell(event.option) for event in step.events if isinstance(event, Chose)]
    rolls = "; ".join(str(event) for event in step.events if not isinstance(event, Chose))
    row: Row = {OURS + "choice": next(iter(choices), None)}
    row[OURS + "rolled"] = rolls.replace("rolled ", "") or None
    row |= {f"+{name}": total for name, total in so_far.items()}
    if isinstance(end := step.result, End):
        row |= {"outcome": end.outcome or NO_OUTCOME}
        row |= {f"={name}": int(value) for name, value in end.statistics.items()}
    return row


def _fields(value: Any, whole: str) -> Row:
    """A column for each field, and one more for each number of a short tuple, counting from 1."""
    if dataclasses.is_dataclass(value):
        own = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    else:
        own = value._asdict() if hasattr(value, "_fields") else {whole: value}
    found = {}
    for name, part in own.items():
        name = f"position_{name}" if name in (*_KEYS, "outcome") else name
        found[name] = _cell(part)
        if isinstance(part, tuple) and len(part) <= MAX_PARTS and {int} >= set(map(type, part)):
            found |= {f"{name}_{at}": number for at, number in enumerate(part, 1)}
    return found


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float | str | None) else repr(value)


def _with_counters(rows: pd.DataFrame) -> pd.DataFrame:
    """A counter is 0 until it is first counted. One that is called like a field gives way."""
    marked = [name for name in rows if name[0] in "+="]
    counters = {name: rows[name].astype("Int64").fillna(0) for name in marked if name[0] == "+"}
    last = list(rows.filter([OURS + "choice", OURS + "rolled", OURS + "event", "outcome"]))
    rows = rows.assign(**counters)[[*rows.columns.drop([*last, *marked]), *last, *marked]]
    names = {name: "statistic_" * (name[1:] in rows) + name[1:] for name in marked}
    return rows.rename(columns=names).convert_dtypes()
