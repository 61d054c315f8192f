"""Tests the stored counts again: against a fresh solution, wherever the game is at hand.

Results are only data. Nothing that they name is ever imported or run.
"""

import dataclasses
import itertools
import logging
import shlex
import warnings
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from pipeline.comparison.tables import Answered, Tables, compared_tables, distribution_rows, judge
from pipeline.config import arguments
from pipeline.config.document import Node
from pipeline.config.experiment import Experiment
from pipeline.description import OURS, Description, Origin
from pipeline.errors import InputError, PipelineWarning
from pipeline.games import registry
from pipeline.games.definition import Depth
from pipeline.records import Histogram
from pipeline.store import columns, frames, reader
from pipeline.store.columns import RUN
from pipeline.store.results import Results
from pipeline.support.wording import counted, listing
from pipeline.workflow.audit import arithmetic, recovery
from pipeline.workflow.solver import Solver

ANEW = Depth(is_fresh=True)

log = logging.getLogger(__name__)


def compare(
    folder: Path, only: Collection[str] = (), with_distributions: bool = False
) -> list[Results]:
    """The stored results, with everything but the counts worked out anew."""
    solver, retested = Solver(), []
    for stored in reader.read(folder, columns.COMPARED, only, slim=True):
        try:
            tables = _retest(stored, solver, with_distributions)
        except InputError as error:
            raise InputError(f"{folder / 'rates' / stored.name}.parquet: {error}") from None
        retested.append(dataclasses.replace(stored, tables=tables))
    return retested


def _retest(stored: Results, solver: Solver, with_distributions: bool) -> Tables:
    if (stored.experiments["trials"] < 1).any() or stored.experiments["experiment"].isna().any():
        raise InputError("some rows have no trials; write it with `pipeline run`")
    recovered, unsolved = list(recovery.answers(stored)), set()
    at_hand = {a.key["experiment"]: stored.games[a.key["game"]] for a in recovered if a.exact}
    experiments = {label: _experiment(label, game) for label, game in at_hand.items()}
    solver.solve_ahead((experiment, ANEW) for experiment in experiments.values() if experiment)
    answers = []
    for answer in recovered:
        experiment = experiments.get(answer.key["experiment"])
        answers.append((experiment and _solved_again(answer, experiment, solver)) or answer)
        if answers[-1] is answer and answer.exact:
            unsolved.add(answer.key["game"])
    if unsolved:
        notice = "%s: %s cannot be solved here, so the test is against the stored exact values."
        log.info(notice, stored.name, listing(sorted(unsolved)))
    if untested := sorted({answer.key["game"] for answer in answers if not answer.exact}):
        notice = "%s: %s has no exact values to test against; only the sums are checked."
        log.info(notice, stored.name, listing(untested))
    tables = compared_tables(answers, stored.alpha)
    _keep_pooled_means(tables, stored.tables)
    decided = {a.key["experiment"] for a in answers if a.exact and not a.exact.chances[-1]}
    if altered := arithmetic.fail_what_does_not_add_up(tables, stored.tables, decided):
        message = f"{stored.name}: the counts of {counted(altered, 'test')} do not add up"
        warnings.warn(f"{message}, so they have been altered", PipelineWarning, stacklevel=2)
        judge(list(tables.values()), stored.alpha)
    if with_distributions:
        rows, key = pd.concat(distribution_rows(answers)), [*RUN, "statistic", "value"]
        ends = stored.tables["distributions"][[*key, OURS + "value_to"]].dropna()
        ends = ends.astype(rows.dtypes[key]).drop_duplicates(key)
        tables["distributions"] = rows.drop(columns=OURS + "value_to").merge(ends, how="left")
    wide = frames.layout_of(stored.tables["rates"])
    parameters = dict(itertools.takewhile(lambda item: item[0] != "outcome", wide.items()))
    games = stored.games.values()
    return {t: frames.fit(rows, columns.layout(t, games, parameters)) for t, rows in tables.items()}


def _experiment(label: str, game: Description) -> Experiment | None:
    """What a label names, if this process has that very game. It is never one from a file."""
    known = registry.lookup(game.name)
    if game.origin is Origin.USER or not known or known.description.origin is not game.origin:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            keys = arguments.from_words(game.name, shlex.split(label.removeprefix(game.name)))
            return arguments.only(arguments.read(keys | {"game": Node(known)}))
    except ValueError:
        return None


def _solved_again(stored: Answered, experiment: Experiment, solver: Solver) -> Answered | None:
    """The same counts with a fresh solution, unless that is refused."""
    try:
        solved = solver.solve_one(experiment)
    except InputError:
        return None
    outcomes = solved.setup.outcomes
    hits = {name: stored.tally.outcomes[at] for at, name in enumerate(stored.outcomes)}
    renumbered = Histogram({at: hits.get(name, 0) for at, name in enumerate(outcomes)})
    tally = dataclasses.replace(stored.tally, outcomes=renumbered)
    return Answered(stored.key, outcomes, solved.laws, solved.exact, tally)


def _keep_pooled_means(tables: Tables, stored: Tables) -> None:
    """Estimates cannot be had back from bins, nor from the pooled tail of an older format."""
    key, rows = [*RUN, "statistic"], stored["distributions"]
    is_pooled = (rows["or_more"] & (rows["hits"] > 0)) | rows[OURS + "value_to"].notna()
    if is_pooled.any():
        pooled = rows.loc[is_pooled, key].drop_duplicates().astype(stored["statistics"].dtypes[key])
        kept = stored["statistics"].merge(pooled).drop_duplicates(key)
        lined_up = tables["statistics"][key].merge(kept, how="left", indicator=True)
        names = ["mean", "std_error", "ci_low", "ci_high"]
        for name in [*names, *(OURS + name for name in ("sd", "least", "greatest"))]:
            own = tables["statistics"][name]
            tables["statistics"][name] = lined_up[name].where(lined_up["_merge"] == "both", own)
