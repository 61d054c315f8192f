"""Tests the stored counts again: against a fresh solution, wherever the game is at hand.

This is the one part that turns tables back into tallies. Results are only data, so nothing that
they name is ever imported or run.
"""

import dataclasses
import itertools
import logging
import shlex
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pipeline.comparison.tables import (
    Answered,
    Tables,
    compared_tables,
    distribution_rows,
    judge,
    keep_withheld,
    set_intervals_of_chances,
)
from pipeline.config import arguments
from pipeline.config.document import Node
from pipeline.config.experiment import Experiment
from pipeline.description import Description, Origin
from pipeline.errors import InputError, warn
from pipeline.games import registry
from pipeline.games.definition import SolveOptions
from pipeline.records import TINY, Distribution, Exact, Histogram, Tally
from pipeline.store import columns, frames, reader
from pipeline.store.columns import RUN
from pipeline.store.frames import Results
from pipeline.support import reals
from pipeline.support.wording import counted, listing
from pipeline.workflow.solver import Solver

ANEW = SolveOptions(is_fresh=True)
NOW_REFUSED = "an earlier release read it, for this spelling is now refused"
Run = tuple[Any, ...]  # an experiment's label, seed and trials
Arrays = dict[str, Any]

log = logging.getLogger(__name__)


def compare(
    folder: Path, only: Collection[str] = (), with_distributions: bool = False
) -> list[Results]:
    """The stored results, with everything but the counts worked out anew."""
    solver, retested = Solver(), []
    for stored in reader.read(folder, columns.COMPARED, only, slim=True):
        try:
            retested.append(with_readings(_retest(stored, solver, with_distributions)))
        except InputError as error:
            raise InputError(f"{folder / 'rates' / stored.name}.parquet: {error}") from None
    return retested


def with_readings(stored: Results) -> Results:
    """The results with a reading of each formula, which early formats do not store."""
    games = dict(stored.games)
    for name, game in stored.games.items():
        known = registry.lookup(name)
        if game.readings or game.origin is not Origin.PACKAGE or not (known and known.notation):
            continue
        rows = stored.experiments[stored.experiments["game"] == name]
        labels = dict(zip(rows[known.notation.key], rows["experiment"], strict=True))
        readings = {
            formula: known.notation.read(formula) if _experiment(label, game) else NOW_REFUSED
            for formula, label in labels.items()
        }
        games[name] = replace(game, readings=readings)
    return replace(stored, games=games)


def _retest(stored: Results, solver: Solver, with_distributions: bool) -> Results:
    if (stored.experiments["trials"] < 1).any() or stored.experiments["experiment"].isna().any():
        raise InputError("some rows have no trials; write it with `pipeline run`")
    recovered, unsolved = list(_recovered(stored)), set()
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
    keep_withheld(tables["statistics"], stored.tables["statistics"], [*RUN, "statistic"])
    set_intervals_of_chances(tables["statistics"], stored.games)
    decided = {a.key["experiment"] for a in answers if a.exact and not a.exact.chances[-1]}
    if altered := _fail_what_does_not_add_up(tables, stored.tables, decided):
        message = f"{stored.name}: the counts of {counted(altered, 'test')} do not add up"
        warn(f"{message}, so they have been altered")
        judge(list(tables.values()), stored.alpha)
    if with_distributions:
        rows, key = pd.concat(distribution_rows(answers)), [*RUN, "statistic", "value"]
        ends = stored.tables["distributions"][[*key, "value_to"]].dropna()
        ends = ends.astype(rows.dtypes[key]).drop_duplicates(key)
        tables["distributions"] = rows.drop(columns="value_to").merge(ends, how="left")
    wide = frames.layout_of(stored.tables["rates"])
    parameters = dict(itertools.takewhile(lambda item: item[0] != "outcome", wide.items()))
    games = stored.games.values()
    tables = {t: frames.fit(r, columns.layout(t, games, parameters)) for t, r in tables.items()}
    described = dict(stored.games)
    for answer in answers:
        if head := max((law.head for law in answer.laws.values() if law), default=0):
            game = described[answer.key["game"]]
            heads = {**game.heads, answer.key["experiment"]: head}
            described[game.name] = replace(game, heads=heads)
    return replace(stored, tables=tables, games=described)


def _experiment(label: str, game: Description) -> Experiment | None:
    """The experiment that a label names, if its game is known here. It never comes from a file."""
    known = registry.lookup(game.name)
    if game.origin is Origin.USER or not known or known.description.origin is not game.origin:
        return None
    label = known.extras.respell(label) if known.extras.respell else label
    try:
        with warnings.catch_warnings(action="ignore"):
            keys = arguments.from_words(game.name, shlex.split(label.removeprefix(game.name)))
            keys = arguments.with_options(keys, [f"{n} = {e}" for n, e in game.measures.items()])
            return arguments.only(arguments.read(keys | {"game": Node(known)}), with_question=True)
    except ValueError:
        return None


def _solved_again(stored: Answered, experiment: Experiment, solver: Solver) -> Answered | None:
    """The same counts with a fresh solution, unless that is refused."""
    try:
        solved = solver.solve_one(experiment)
    except InputError:
        return None
    if solved.exact is None:
        return None
    outcomes = solved.setup.outcomes
    hits = {name: stored.tally.outcomes[at] for at, name in enumerate(stored.outcomes)}
    renumbered = Histogram({at: hits.get(name, 0) for at, name in enumerate(outcomes)})
    tally = dataclasses.replace(stored.tally, outcomes=renumbered)
    laws = dict.fromkeys(solved.setup.statistics) | solved.laws
    return Answered(stored.key, outcomes, laws, solved.exact, tally)


def _keep_pooled_means(tables: Tables, stored: Tables) -> None:
    """Keep the stored estimates of a binned or pooled statistic, which cannot be recomputed."""
    key, rows = [*RUN, "statistic"], stored["distributions"]
    is_pooled = (rows["or_more"] & (rows["hits"] > 0)) | rows["value_to"].notna()
    if is_pooled.any():
        pooled = rows.loc[is_pooled, key].drop_duplicates().astype(stored["statistics"].dtypes[key])
        kept = stored["statistics"].merge(pooled).drop_duplicates(key)
        lined_up = tables["statistics"][key].merge(kept, how="left", indicator=True)
        names, is_kept = ["mean", "std_error", "ci_low", "ci_high"], lined_up["_merge"] == "both"
        for name in [*names, "sd", "least", "greatest"]:
            tables["statistics"][name] = lined_up[name].where(is_kept, tables["statistics"][name])


def _recovered(stored: Results) -> Iterator[Answered]:
    """Each experiment, with its stored counts and its stored exact values."""
    rates = _by(stored.tables["rates"], RUN, "outcome hits exact exact_fraction")
    statistics = _by(
        stored.tables["statistics"], RUN, "statistic exact_mean exact_sd exact_fraction"
    )
    values = _by(stored.tables["distributions"], [*RUN, "statistic"], "value or_more hits exact")
    for key in stored.experiments.to_dict("records"):
        run, trials = tuple(key[name] for name in RUN), key["trials"]
        by_outcome, by_statistic = rates[run], statistics[run]
        outcomes, histograms, laws = list(by_outcome["outcome"]), {}, {}
        for name, mean, sd, text in zip(*by_statistic.values(), strict=True):
            rows, fraction = values[*run, name], next(iter(_fractions([text])), None)
            histograms[name] = _histogram(rows["value"], rows["hits"], trials)
            law = _distribution(rows | {"value": reals.array(rows["value"])}, mean)
            if not len(law.chances) and name in stored.games[key["game"]].fractional:
                law = Distribution.unlisted(mean, sd, is_whole=False)
            laws[name] = replace(law, mean_fraction=fraction)
        fractions = _fractions(by_outcome["exact_fraction"])
        exact = Exact(_chances(by_outcome["exact"]), list(laws.values()), fractions)
        hits = _histogram(range(len(outcomes)), by_outcome["hits"], trials)
        tally = Tally(trials, hits, histograms)
        if np.isnan([*by_outcome["exact"], *by_statistic["exact_mean"]]).all():
            yield Answered(key, outcomes, dict.fromkeys(laws), None, tally)
        else:
            known = {name: law if law.is_known else None for name, law in laws.items()}
            yield Answered(key, outcomes, known, exact, tally)


def _by(table: pd.DataFrame, keys: list[str], wanted: str) -> dict[Run, Arrays]:
    """The `wanted` columns of the rows with each key. They are empty for a key that has none."""
    arrays = {name: table[name].to_numpy() for name in wanted.split()}
    found: dict[Run, Arrays] = defaultdict(lambda: {n: array[:0] for n, array in arrays.items()})
    for key, rows in table.groupby(keys, sort=False, observed=True).indices.items():
        found[key] = {name: array[rows] for name, array in arrays.items()}
    return found


def _histogram(values: Any, hits: Any, trials: int) -> Histogram:
    seen = hits > 0
    pairs = zip(
        map(reals.plain, np.array(values)[seen].tolist()),
        hits[seen].clip(max=trials).tolist(),
        strict=True,
    )
    return Histogram(dict(pairs))


def _chances(listed: Any) -> list[float]:
    """The outcomes' chances, and that of none of them, where it is more than rounding."""
    rest = 1 - float(listed.sum())
    return [*listed, rest if rest > 1e-12 or len(listed) < 2 else 0.0]


def _fractions(texts: Any) -> list[Fraction]:
    try:
        return [Fraction(text) for text in texts]
    except (ValueError, TypeError, ZeroDivisionError):
        return []


def _distribution(rows: Arrays, mean: float) -> Distribution:
    order = np.argsort(rows["value"])
    values, chances, pooled = (rows[name][order] for name in ("value", "exact", "or_more"))
    if not len(values):  # the rows are gone, which the arithmetic will show
        return Distribution(np.ones(1), mean)
    if not (known := ~np.isnan(chances)).all():  # values that were observed beyond the listing
        tail = max(1 - float(chances[known].sum()), TINY)
        return Distribution(chances[known], mean, tail, values[known])
    law = Distribution(chances, mean, values=values)
    return law.pooled_from(values[-1]) if pooled[-1] else law


def _fail_what_does_not_add_up(tables: Tables, stored: Tables, decided: set[str]) -> int:
    """Give a p-value of 0 to each test whose counts do not add up, and return how many there are.

    That catches a change too small for statistics. `decided` experiments always have an outcome.
    """
    rates, distributions = stored["rates"], stored["distributions"]
    left_over = rates["trials"] - rates.groupby(RUN)["hits"].transform("sum")
    may_have_none = ~rates["experiment"].isin(decided)
    outcomes_add_up = (left_over == 0) | (left_over > 0) & may_have_none
    totals = distributions.groupby([*RUN, "statistic"], observed=True)["hits"].transform("sum")
    values_add_up = totals == distributions["trials"]
    failed = _fail(tables["rates"], rates, "outcome", outcomes_add_up)
    return failed + _fail(tables["statistics"], distributions, "statistic", values_add_up)


def _fail(tests: pd.DataFrame, rows: pd.DataFrame, name: str, adds_up: pd.Series) -> int:
    key = [*RUN, name]
    rate_is_right = (rows["hits"] / rows["trials"] == rows["rate"]) & rows["rate"].between(0, 1)
    sound = (adds_up & rate_is_right).groupby([rows[column] for column in key], observed=True).all()
    passed = {tuple(test) for test in sound.index[sound.to_numpy(bool)]}
    failed = [test not in passed for test in zip(*(tests[column] for column in key), strict=True)]
    tests.loc[failed, "p_value"] = 0.0
    return sum(failed)
