"""The tables `rates`, `statistics` and `distributions`, from tallies and exact answers."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pipeline.comparison import binomial, fit, verdicts
from pipeline.games.protocol import Game
from pipeline.records import TINY, Chances, Counts, Distribution, Exact, Tally, padded

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Answered:
    """An experiment with its exact answer, and its tally if it has been played."""

    key: Mapping[str, Any]  # the columns that start each of its rows
    game: Game
    exact: Exact
    tally: Tally = field(default_factory=Tally)


def exact_tables(answers: Sequence[Answered]) -> Tables:
    """The tables' exact columns alone."""
    simulated = ["hits", "miss", "mean", "std_error", "p_value", "trials_needed"]
    return {
        name: table.drop(columns=simulated, errors="ignore")
        for name, table in _untested(answers).items()
    }


def compared_tables(answers: Sequence[Answered], alpha: float) -> Tables:
    """The tables in full. All their tests are one family, with one chance `alpha` of an alarm."""
    tables = _untested(answers)
    tables["rates"] = tested_rates(tables["rates"])
    distributions = tables["distributions"]
    distributions["rate"] = distributions["hits"] / distributions["trials"]
    judge([tables["rates"], tables["statistics"]], alpha)
    return tables


def tested_rates(rates: pd.DataFrame) -> pd.DataFrame:
    """Add intervals and tests to rows that have `hits`, `trials`, `exact` and its `miss`."""
    k, n, hit, miss = (rates[name].to_numpy(float) for name in ("hits", "trials", "exact", "miss"))
    low, high = binomial.interval(k, n)
    return rates.drop(columns="miss").assign(
        rate=k / n,
        std_error=np.sqrt(k / n * ((n - k) / n) / n),
        ci_low=low,
        ci_high=high,
        z=binomial.z_score(k, n, hit, miss),
        p_value=binomial.p_value(k, n, hit, miss),
        trials_needed=verdicts.trials_needed(np.minimum(hit, miss), verdicts.MIN_EXPECTED_HITS),
    )


def judge(family: Sequence[pd.DataFrame], alpha: float) -> None:
    """Set `p_adjusted` and `verdict` in these tables, from the p-values of them all."""
    adjusted = verdicts.holm(np.concatenate([table["p_value"].to_numpy(float) for table in family]))
    for table in family:
        own, adjusted = adjusted[: len(table)], adjusted[len(table) :]
        table["p_adjusted"] = own
        table["verdict"] = verdicts.verdict(own, alpha, table["trials"], table["trials_needed"])


def _untested(answers: Sequence[Answered]) -> Tables:
    keys = pd.DataFrame([answer.key for answer in answers])
    rates, statistics, distributions = [], [], []
    for at, answer in enumerate(answers):
        game, exact = answer.game, answer.exact
        counts = answer.tally.counts or [np.zeros(0, np.int64)] * (1 + len(game.statistics))
        for outcome, hits in enumerate(padded(counts[0], len(game.outcomes))[: len(game.outcomes)]):
            rates.append(
                (
                    at,
                    game.outcomes[outcome],
                    hits,
                    *exact.hit_and_miss(outcome),
                    exact.fraction(outcome),
                )
            )
        for name, histogram, law in zip(
            game.statistics, counts[1:], exact.distributions, strict=True
        ):
            listed, chances = _lined_up(histogram, law)
            # A distribution that is all pooled tail has one cell, but is no certainty.
            rarer = max(fit.rarer_side(chances), TINY * (law.tail > 0))
            tested = fit.p_value(listed, chances), rarer
            statistics.append((at, name, *_mean_and_error(histogram), law.mean, *tested))
            values = np.flatnonzero((listed > 0) | (chances > 0))
            or_more = (values == len(law.chances)) & (law.tail > 0)
            distributions.append((at, name, values, or_more, listed[values], chances[values]))
    by_statistic = _frame(keys, statistics, "statistic mean std_error exact_mean p_value rarer")
    by_statistic["trials_needed"] = verdicts.trials_needed(
        by_statistic.pop("rarer"), fit.MIN_EXPECTED
    )
    return {
        "rates": _frame(keys, rates, "outcome hits exact miss exact_fraction"),
        "statistics": by_statistic,
        "distributions": _long_frame(keys, distributions),
    }


def _lined_up(histogram: Counts, law: Distribution) -> tuple[Counts, Chances]:
    """Hits and chances for the same values. If there is a tail, the last place pools it."""
    size = len(law.chances)
    if law.tail > 0:
        listed = np.append(padded(histogram[:size], size), histogram[size:].sum())
        return listed, np.append(law.chances, law.tail)
    return padded(histogram, size), padded(law.chances, len(histogram))


def _mean_and_error(histogram: Counts) -> tuple[float, float]:
    trials, values = max(float(histogram.sum()), 1.0), np.arange(len(histogram), dtype=float)
    mean = math.fsum(histogram * values) / trials  # fsum, so that no digit depends on the machine
    return mean, math.sqrt(
        math.fsum(histogram * (values - mean) ** 2) / max(trials - 1, 1) / trials
    )


def _frame(keys: pd.DataFrame, rows: Sequence[tuple[Any, ...]], columns: str) -> pd.DataFrame:
    return _keyed(keys, pd.DataFrame(rows, columns=["at", *columns.split()]))


def _long_frame(keys: pd.DataFrame, parts: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    """Like `_frame`, where each part holds arrays that stand for many rows."""
    at, names, *arrays = zip(*parts, strict=True)
    part = np.repeat(np.arange(len(at)), [len(values) for values in arrays[0]])
    rows = pd.DataFrame({"at": at, "statistic": names}).take(part).reset_index(drop=True)
    columns = zip(("value", "or_more", "hits", "exact"), map(np.concatenate, arrays), strict=True)
    return _keyed(keys, rows.assign(**dict(columns)))


def _keyed(keys: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([keys.take(rows.pop("at")).reset_index(drop=True), rows], axis="columns")
