"""Turns stored tables back into what they were made from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from pipeline.comparison.tables import Answered
from pipeline.records import TINY, Distribution, Exact, Histogram, Tally
from pipeline.store.columns import RUN
from pipeline.store.results import Results

Run = tuple[Any, ...]  # an experiment's label, seed and trials
Arrays = dict[str, Any]


def answers(stored: Results) -> Iterator[Answered]:
    """Each experiment, with its stored counts and its stored exact values."""
    rates = _by(stored.tables["rates"], RUN, "outcome hits exact exact_fraction")
    statistics = _by(stored.tables["statistics"], RUN, "statistic exact_mean exact_fraction")
    values = _by(stored.tables["distributions"], [*RUN, "statistic"], "value or_more hits exact")
    for key in stored.experiments.to_dict("records"):
        run, trials = tuple(key[name] for name in RUN), key["trials"]
        by_outcome, by_statistic = rates[run], statistics[run]
        outcomes, histograms, laws = list(by_outcome["outcome"]), {}, {}
        for name, mean, text in zip(*by_statistic.values(), strict=True):
            rows, fraction = values[*run, name], next(iter(_fractions([text])), None)
            histograms[name] = _histogram(rows["value"], rows["hits"], trials)
            laws[name] = replace(_distribution(rows, mean), mean_fraction=fraction)
        fractions = _fractions(by_outcome["exact_fraction"])
        exact = Exact(_chances(by_outcome["exact"]), list(laws.values()), fractions)
        hits = _histogram(range(len(outcomes)), by_outcome["hits"], trials)
        tally = Tally(trials, hits, histograms)
        if np.isnan([*by_outcome["exact"], *by_statistic["exact_mean"]]).all():
            yield Answered(key, outcomes, dict.fromkeys(laws), None, tally)
        else:
            yield Answered(key, outcomes, laws, exact, tally)


def _by(table: pd.DataFrame, keys: list[str], wanted: str) -> dict[Run, Arrays]:
    """The `wanted` columns of the rows with each key. They are empty for a key that has none."""
    arrays = {name: table[name].to_numpy() for name in wanted.split()}
    found: dict[Run, Arrays] = defaultdict(lambda: {n: array[:0] for n, array in arrays.items()})
    for key, rows in table.groupby(keys, sort=False, observed=True).indices.items():
        found[key] = {name: array[rows] for name, array in arrays.items()}
    return found


def _histogram(values: Any, hits: Any, trials: int) -> Histogram:
    seen = hits > 0
    pairs = zip(np.array(values)[seen].tolist(), hits[seen].clip(max=trials).tolist(), strict=True)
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
    if not pooled[-1]:
        return Distribution(chances, mean, values=values)
    # The tail starts one above the last listed value, even if that one is impossible.
    listed = np.union1d(values[:-1], [values[-1] - 1])
    padded = np.append(chances[:-1], np.zeros(len(listed) - len(values) + 1))
    return Distribution(padded, mean, float(chances[-1]), listed)
