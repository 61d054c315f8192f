"""Makes the table `steps`, which has a row for each step or event of a trial."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from pipeline.config.experiment import Experiment
from pipeline.description import NO_OUTCOME
from pipeline.dice.stream import TrialDice
from pipeline.games.definition import Ending, Events
from pipeline.rules import validation
from pipeline.rules.interface import End
from pipeline.rules.trial import Step
from pipeline.support import reals

MAX_PARTS = 12  # of a tuple of numbers, for each to get a column
STEP, CHOICE, ROLLED, EVENT = "step", "choice", "rolled", "event"
_TAKEN = ("config", "experiment", "seed", "trial", "outcome", STEP, CHOICE, ROLLED, EVENT)

# A statistic can have the same name as a field of the position. So in a `Row` its name has one of
# these marks in front, which `table` takes off.
_COUNTER, _FINAL = "+", "="

Row = dict[str, Any]


def of_trial(experiment: Experiment, events: Events, trial: int) -> Iterator[Row]:
    """Play one trial by its rules, and yield its rows."""
    keys = {"config": None, "experiment": experiment.label, "seed": experiment.seed, "trial": trial}
    dice = TrialDice(experiment.seed, experiment.dice_label, trial)
    counted = Counter[str]()
    for number, event in enumerate(events(dice), 1):
        row = keys | {STEP: number}
        if isinstance(event, Step):
            counted.update(event.counts)
            yield row | _step_cells(event, counted)
        elif not isinstance(event, Ending):
            yield row | _event_cells(event)
        elif event.text:  # an ending without any only repeats the last step
            yield row | _ending_cells(event, experiment)


def table(rows: Sequence[Row], counters: Sequence[str]) -> pd.DataFrame:
    """The rows as a table: the keys and the position, what happened, and the statistics.

    Each of the `counters` gets a column, even if no row has counted it.
    """
    frame = pd.DataFrame(rows, dtype=object)
    frame = frame.assign(**{_COUNTER + n: 0 for n in counters if _COUNTER + n not in frame})
    statistics = [column for column in frame if column.startswith((_COUNTER, _FINAL))]
    happened = [column for column in (CHOICE, ROLLED, EVENT, "outcome") if column in frame]
    first = frame.columns.drop([*happened, *statistics])
    names = {}
    for column in statistics:
        mark, name = column[0], column[1:]
        names[column] = f"statistic_{name}" if name in frame else name
        if mark == _COUNTER:  # it is 0 until it is first counted
            frame[column] = frame[column].convert_dtypes().fillna(0)
    return frame[[*first, *happened, *statistics]].rename(columns=names).convert_dtypes()


def _step_cells(step: Step, counted: Counter[str]) -> Row:
    """The cells for a step of a game that is written as `Rules`, or as a function."""
    chosen = [option for event in step.events for option in event.chosen]
    rolls = "; ".join(str(event) for event in step.events if not event.chosen)
    cells = _fields(step.position)
    cells[CHOICE] = _cell(chosen[0]) if chosen else None
    cells[ROLLED] = rolls.replace("rolled ", "") or None
    cells |= {_COUNTER + name: reals.rounded(total) for name, total in counted.items()}
    if isinstance(step.result, End):
        cells["outcome"] = step.result.outcome or NO_OUTCOME
        totals = step.result.statistics.items()
        cells |= {_FINAL + name: validation.statistic(name, value) for name, value in totals}
    return cells


def _event_cells(event: object) -> Row:
    """The cells for an event of a hand-written game."""
    cells = _fields(event) if dataclasses.is_dataclass(event) else {}
    return cells | {EVENT: _on_one_line(str(event).replace("*", ""))}


def _ending_cells(ending: Ending, experiment: Experiment) -> Row:
    statistics = ending.by_name(experiment.game.description.statistics)
    cells: Row = {EVENT: _on_one_line(ending.text), "outcome": ending.outcome}
    return cells | {_FINAL + name: value for name, value in statistics.items()}


def _fields(value: Any) -> Row:
    """A cell for each field of a record; or for any other value, the one cell `position`.

    Each number of a short tuple gets a further cell, counting from 1.
    """
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_fields"):
        fields = value._asdict()
    else:
        fields = {"position": value}
    cells = {}
    for name, field in fields.items():
        column = f"position_{name}" if name in _TAKEN else name
        cells[column] = _cell(field)
        if _is_a_few_numbers(field):
            cells |= {f"{column}_{place}": number for place, number in enumerate(field, 1)}
    return cells


def _is_a_few_numbers(value: Any) -> bool:
    is_short = isinstance(value, tuple) and len(value) <= MAX_PARTS
    return is_short and all(type(part) is int for part in value)


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float | str | None) else repr(value)


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
