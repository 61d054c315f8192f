"""Solves the chains again, and tests the stored counts against them."""

import dataclasses
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pipeline.comparison.tables import Answered, Tables, compared_tables, judge
from pipeline.config import arguments
from pipeline.errors import InputError, PipelineWarning
from pipeline.games.protocol import Game
from pipeline.records import Tally
from pipeline.store import reading, schema
from pipeline.store.reading import Results
from pipeline.store.schema import RUN
from pipeline.wording import counted
from pipeline.workflow.solving import Solver, conformed

MAX_VALUE = 10**7  # of a statistic; a larger one can only be damage


def compare(folder: Path) -> list[Results]:
    """The stored results, with everything but the counts worked out anew."""
    solver, retested = Solver(), []
    for stored in reading.read(folder, schema.COMPARED):
        try:
            retested.append(dataclasses.replace(stored, tables=_retest(stored, solver)))
        except InputError as error:
            raise InputError(f"{folder / 'rates' / stored.name}.parquet: {error}") from None
    return retested


def _retest(stored: Results, solver: Solver) -> Tables:
    if (rates := stored.tables.get("rates")) is None:
        raise InputError("it is missing; write it with `pipeline run`")
    if (rates["trials"] < 1).any() or rates["experiment"].isna().any():
        raise InputError("some rows have no trials; write it with `pipeline run`")
    hits, answers = _hits(stored.tables), []
    keys = rates.drop_duplicates(RUN).loc[:, :"outcome"].drop(columns="outcome")
    for key in keys.to_dict("records"):
        experiment = arguments.only(arguments.read(arguments.from_words(key["experiment"], [])))
        tally = _tally(experiment.game, key["trials"], hits[tuple(key[name] for name in RUN)])
        answers.append(Answered(key, experiment.game, solver.solve_one(experiment).exact, tally))
    tables = compared_tables(answers, stored.alpha)
    _keep_pooled_means(tables, stored.tables)
    # In these games every trial has one of the outcomes.
    decided = {answer.key["experiment"] for answer in answers if not answer.exact.chances[-1]}
    if altered := _fail_what_does_not_add_up(tables, stored.tables, decided):
        message = f"{stored.name}: the counts of {counted(altered, 'test')} do not add up"
        warnings.warn(f"{message}, so they have been altered", PipelineWarning, stacklevel=2)
        judge([tables["rates"], tables["statistics"]], stored.alpha)
    return conformed(tables)


Hits = dict[tuple[str, Any], int]  # by ("", outcome) or (statistic, value)


def _hits(stored: Tables) -> dict[tuple[object, ...], Hits]:
    hits: dict[tuple[object, ...], Hits] = defaultdict(dict)
    by_outcome = stored["rates"].assign(statistic="", value=stored["rates"]["outcome"])
    for table in (by_outcome, stored["distributions"]):
        columns = (table[name].tolist() for name in (*RUN, "statistic", "value", "hits"))
        for *run, statistic, value, count in zip(*columns, strict=True):
            hits[tuple(run)][statistic, value] = count
    return hits


def _tally(game: Game, trials: int, hits: Hits) -> Tally:
    counts = [np.array([hits.get(("", outcome), 0) for outcome in game.outcomes])]
    for statistic in game.statistics:
        seen = {
            v: n for (name, v), n in hits.items() if name == statistic and v in range(MAX_VALUE)
        }
        counts.append(np.zeros(max(seen, default=0) + 1, np.int64))
        counts[-1][list(seen)] = list(seen.values())
    return Tally(trials, tuple(row.clip(0, trials) for row in counts))


def _keep_pooled_means(tables: Tables, stored: Tables) -> None:
    """A mean cannot be had back from a distribution with hits in its pooled tail."""
    key, rows = [*RUN, "statistic"], stored["distributions"]
    pooled = rows.loc[rows["or_more"] & (rows["hits"] > 0), key]
    kept = stored["statistics"].merge(pooled).drop_duplicates(key)
    tables["statistics"].update(
        tables["statistics"][key].merge(kept, how="left")[["mean", "std_error"]]
    )


def _fail_what_does_not_add_up(tables: Tables, stored: Tables, decided: set[str]) -> int:
    """A change too small for any statistical test still breaks the arithmetic. Count such tests."""
    altered = 0
    for tested, counts, name in (
        ("rates", "rates", "outcome"),
        ("statistics", "distributions", "statistic"),
    ):
        rows, key = stored[counts], [*RUN, name]
        intact = (rows["hits"] / rows["trials"] == rows["rate"]) & rows["rate"].between(0, 1)
        if name == "statistic":
            intact &= rows.groupby(key)["hits"].transform("sum") == rows["trials"]
        else:
            others = rows["trials"] - rows.groupby(RUN)["hits"].transform("sum")
            intact &= (others == 0) | (others > 0) & ~rows["experiment"].isin(decided)
        sound = intact.groupby([rows[column] for column in key]).all()
        failed = ~sound.reindex(pd.MultiIndex.from_frame(tables[tested][key]), fill_value=False)
        tables[tested].loc[failed.to_numpy(), "p_value"] = 0.0
        altered += int(failed.sum())
    return altered
