"""The tables `trials` and `steps`: as `simulate` gives them, and as a run stores the first."""

import math
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.config.experiment import Config
from pipeline.description import NO_OUTCOME
from pipeline.dice.kernel import Played, Retracted, RunSize
from pipeline.errors import InputError, warn
from pipeline.games.definition import SolveOptions
from pipeline.questions.evaluation import Indices
from pipeline.records import Histogram, Tally
from pipeline.runner import Engine
from pipeline.runner.chunks import Series
from pipeline.runner.schedule import Job
from pipeline.store import frames
from pipeline.support import progress, reals
from pipeline.support.limits import MAX_TRIALS
from pipeline.support.wording import amount, counted
from pipeline.workflow import asking, result_tables, step_rows
from pipeline.workflow.solver import SeriesKey, Solved, solve

TABLES = ("trials", "steps")
MAX_ROWS = {"trials": 5_000_000, "steps": 1_000_000}
SURE_AFTER = 30  # trials, after which their mean length tells whether the steps are far too many
ROW_GROUP = 2**20  # stored rows, which are played and written together
UNKNOWN_VALUES = 2**16  # a guess at how many different values an unsolved game's statistics have


class Recording(NamedTuple):
    """An experiment, and how many of its first trials get a row."""

    solved: Solved
    trials: int


class _Recorded(NamedTuple):
    """The trials of a recording that meet its condition."""

    solved: Solved
    numbers: Indices
    played: Played


def to_record(experiments: Iterable[Solved], default: int = 0) -> list[Recording]:
    """The recordings that some experiments ask for. Those that share trials share the longest.

    `default` stands in for a `record_trials` that is not given.
    """
    longest: dict[tuple[str, int], Recording] = {}
    for solved in experiments:
        trials = min(solved.experiment.record_trials or default, solved.trials)
        earlier = longest.get(key := (solved.experiment.label, solved.experiment.seed))
        if trials > (earlier.trials if earlier else 0):
            longest[key] = Recording(solved, trials)
    return list(longest.values())


def rows(
    config: Config, table: str, engine: Engine = Engine.VECTOR, workers: int | None = None
) -> pd.DataFrame:
    """Either table as `simulate` gives it, held in memory."""
    experiments = solve(config, SolveOptions(distributions=False, to_be_played=True), workers)
    recordings = to_record(experiments, default=MAX_TRIALS)
    _check_size(table, sum(recording.trials for recording in recordings))
    if table == "trials":
        return _trials_table(recordings, engine)
    if any(solved.experiment.question for solved, _ in recordings):
        return _steps_table([(r.solved, r.numbers.tolist()) for r in _recorded(recordings, engine)])
    return _steps_table([(solved, range(trials)) for solved, trials in recordings])


def _check_size(table: str, size: int) -> None:
    if size > MAX_ROWS[table]:
        raise InputError(
            f"the table {table} would have {amount(size)} rows or so, over its limit of "
            f"{MAX_ROWS[table]:,}; ask for fewer trials, or store the trials of a config with "
            "record_trials and `pipeline run`"
        )


def _recorded(recordings: Sequence[Recording], engine: Engine) -> list[_Recorded]:
    """Play some recordings. Those in which no trial meets the condition are left out."""
    found = {}
    for solved, trials in recordings:
        series = replace(solved.series(engine), run_size=RunSize(trials))
        played = _play(series, range(trials))
        seen = Tally(trials, statistics=dict.fromkeys(played.statistics, Histogram()))
        unasked = solved.unasked and replace(solved.unasked, tally=seen)
        numbers, played = _kept(solved, played)
        setup = replace(solved.setup, statistics=solved.setup.statistics or list(played.statistics))
        solved = replace(solved, setup=setup, trials=trials, unasked=unasked)
        found[solved] = _Recorded(solved, numbers, played)
    asking.check_names(found)
    unmet = {s: asking.why_unmet(s) for s, recorded in found.items() if not len(recorded.numbers)}
    return [found[solved] for solved in asking.without(list(found), unmet)]


def _kept(solved: Solved, played: Played) -> tuple[Indices, Played]:
    """The places of the trials that meet the condition, and their results with the measures."""
    places, kept = solved.counting.rows(played)
    return places, Played(kept.outcomes, kept.statistics)


def _trials_table(recordings: Sequence[Recording], engine: Engine) -> pd.DataFrame:
    recorded = _recorded(recordings, engine)
    plays = [played for _, _, played in recorded]
    variants = result_tables.with_zeros([solved for solved, _, _ in recorded])
    parts = [_trials_of(s, r.numbers, r.played) for s, r in zip(variants, recorded, strict=True)]
    # Int64 can be null, as a statistic is in the rows of a game that lacks it.
    types = {name: "Int64" for solved in variants for name in solved.setup.statistics}
    every = (column for played in plays for column in played.statistics.items())
    types |= {name: "float64" for name, values in every if not reals.are_whole(values)}
    return pd.concat(parts, ignore_index=True).astype(types)


def _trials_of(solved: Solved, numbers: Indices, played: Played) -> pd.DataFrame:
    outcome_names = pd.array([*solved.setup.outcomes, NO_OUTCOME], dtype=frames.TEXT)
    columns = {
        "config": None,
        "experiment": solved.experiment.label,
        "seed": solved.experiment.seed,
        "trial": numbers,
        "outcome": outcome_names.take(played.outcomes),
    }
    return pd.DataFrame(columns | {name: played.column(name) for name in solved.setup.statistics})


def _steps_table(recordings: Sequence[tuple[Solved, Sequence[int]]]) -> pd.DataFrame:
    found: list[step_rows.Row] = []
    done, total = 0, sum(len(trials) for _, trials in recordings)
    with progress.task() as report:
        for solved, trials in recordings:
            experiment = solved.experiment
            events = experiment.game.events(experiment.params)
            for trial in trials:
                found += step_rows.of_trial(experiment, events, trial)
                done += 1
                _check_steps(len(found), done, total)
                report(f"Played {done:,} of {counted(total, 'trial')}", done / total)
    games = [solved.experiment.game for solved, _ in recordings]
    return step_rows.table(found, [name for game in games for name in game.extras.counters])


def _check_steps(steps: int, trials_done: int, trials: int) -> None:
    """Refuse steps that are too many, or that plainly will be once all trials are done."""
    expected = steps * trials // trials_done
    is_sure = trials_done >= SURE_AFTER and expected > 2 * MAX_ROWS["steps"]
    _check_size("steps", expected if is_sure else steps)


def trial_rows(
    config: str, experiments: Iterable[Solved], jobs: Mapping[SeriesKey, Job]
) -> Iterator[pa.Table]:
    """The rows to store. Playing the trials once more costs far less than writing them."""
    for solved, count in to_record(experiments):
        series = replace(jobs[solved.series_key].series, run_size=RunSize(count))
        outcome_names = [*solved.setup.outcomes, NO_OUTCOME]
        for first in range(0, count, ROW_GROUP):
            trials = range(first, min(first + ROW_GROUP, count))
            places, played = _kept(solved, _play(series, trials))
            zeros = np.zeros(len(places), np.int32)
            columns = {
                "config": _words([config], zeros),
                "experiment": _words([solved.experiment.label], zeros),
                "seed": np.full(len(places), series.seed),
                "trial": first + places,
                "outcome": _words(outcome_names, played.outcomes.astype(np.int32)),
            }
            for name in solved.setup.statistics:
                columns[name] = reals.array(played.column(name))
            yield pa.table(columns)


def _words(words: Sequence[str], indices: np.ndarray) -> pa.DictionaryArray:
    """A column that has `words[index]` for each index."""
    return pa.DictionaryArray.from_arrays(indices, words)


def _play(series: Series, trials: range) -> Played:
    with series.explaining():
        try:
            return Played.joined(list(series.results(trials)))
        except Retracted:
            return Played.joined(list(series.fallback().results(trials)))


def warn_if_too_large(configs: Iterable[Sequence[Solved]], out: Path) -> None:
    """Warn if the recorded trials look too many for the disk."""
    size = 0.0
    for experiments in configs:
        for solved, trials in to_record(experiments):
            size += trials * _bits_of_a_row(solved) / 8
    folders = out.absolute(), *out.absolute().parents
    free = shutil.disk_usage(next(folder for folder in folders if folder.exists())).free
    if size > free:
        warn(
            f"the trials table may not fit on the disk: it needs up to {size / 1e9:,.1f} GB, and "
            f"{out} has {free / 1e9:,.1f} GB free; lower record_trials, or use another folder"
        )


def _bits_of_a_row(solved: Solved) -> float:
    """Parquet packs a column into as many bits as its different values need."""
    outcomes = len(solved.setup.outcomes) + 1
    values = (
        [len(law.chances) for law in solved.laws.values()] if solved.exact else [UNKNOWN_VALUES]
    )
    return sum(math.log2(max(count, 1)) for count in (outcomes, *values))
