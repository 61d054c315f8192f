"""The table `joint`: each pair of values, counted and exact, with the correlation of the two."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pipeline.comparison import tables
from pipeline.description import NO_OUTCOME
from pipeline.questions.counting import check_pairs
from pipeline.questions.question import OUTCOME, Question
from pipeline.records import Histogram, Tally, deviations
from pipeline.support import reals

UNLISTED = 1e-12  # the rarest pairs have no rows, up to this chance in all, unless they came up
MEASURES = (
    *("hits", "rate", "std_error", "ci_low", "ci_high", "exact", "z", "p_value", "p_adjusted"),
    *("verdict", "trials_needed", "correlation", "exact_correlation"),
)


class Pairs(NamedTuple):
    """What is known of one experiment's pairs."""

    key: Mapping[str, Any]  # the columns that start each of its rows
    question: Question
    outcomes: Sequence[str]
    exact: Histogram | None
    tally: Tally


def table(experiments: Sequence[Pairs], alpha: float, taken: Sequence[str]) -> pd.DataFrame:
    """The rows, whose tests are one family. The two columns of values come before the `MEASURES`.

    A statistic whose name is `taken` gets a prefix.
    """
    used = {*taken, *MEASURES}
    names = [f"statistic_{n}" if n in used else n for n in experiments[0].question.pair]
    parts = [_rows(pairs, names).assign(at=at) for at, pairs in enumerate(experiments)]
    keys = pd.DataFrame([pairs.key for pairs in experiments], dtype=object).convert_dtypes()
    rows = tables.keyed(keys, pd.concat(parts, ignore_index=True))
    if "trials" not in rows:
        return rows[[*keys, *names, "exact", "exact_correlation"]]
    rows = tables.tested_rates(rows)
    tables.judge([rows], alpha)
    return rows[[*keys, *names, *MEASURES]]


def _rows(pairs: Pairs, names: Sequence[str]) -> pd.DataFrame:
    hits, exact = pairs.tally.pairs, pairs.exact
    listed = sorted({*hits, *_likely(exact or Histogram())})
    check_pairs(len(listed), pairs.question)
    columns: dict[str, Any] = {}
    for at, name in enumerate(pairs.question.pair):
        values = [pair[at] for pair in listed]
        words = [*pairs.outcomes, NO_OUTCOME]
        columns[names[at]] = [words[n] for n in values] if name == OUTCOME else reals.array(values)
    chances = np.array([exact[pair] if exact else math.nan for pair in listed], float).clip(max=1)
    columns |= {"hits": [hits[pair] for pair in listed], "exact": chances, "miss": 1 - chances}
    if exact and listed:  # the likeliest pair's miss is a sum, so that it can be tiny
        likeliest = listed[int(chances.argmax())]
        columns["miss"][chances.argmax()] = math.fsum(p for k, p in exact.items() if k != likeliest)
    for name, weights in ("correlation", hits), ("exact_correlation", exact):
        columns[name] = _correlations(weights, pairs.question.pair, listed) if weights else math.nan
    return pd.DataFrame(columns)


def _likely(chances: Histogram) -> list[Any]:
    """The pairs that are worth a row."""
    rarest_first = sorted(chances, key=chances.__getitem__)
    sums = np.cumsum([chances[pair] for pair in rarest_first])
    return rarest_first[int(sums.searchsorted(UNLISTED)) :]


def _correlations(weights: Histogram, pair: Sequence[str], listed: Sequence[Any]) -> list[float]:
    """For each listed pair, Pearson's correlation. An outcome counts as that row's, or not."""
    columns = [reals.array(values) for values in zip(*weights, strict=True)]
    shares = np.array(list(weights.values()), float)
    if OUTCOME not in pair:
        return [_pearson(columns, shares)] * len(listed)
    at = pair.index(OUTCOME)
    by_outcome = {
        outcome: _pearson([(columns[at] == outcome).astype(int), columns[1 - at]], shares)
        for outcome in {values[at] for values in listed}
    }
    return [by_outcome[values[at]] for values in listed]


def _pearson(columns: Sequence[reals.Values], weights: reals.Values) -> float:
    """It is NaN if either never varies."""
    x, y = (deviations(values, weights) for values in columns)
    spread = math.sqrt(math.fsum(weights * x * x)) * math.sqrt(math.fsum(weights * y * y))
    if not spread:
        return math.nan
    return float(np.clip(round(math.fsum(weights * x * y) / spread, 13), -1, 1)) + 0.0
