"""The tables `rates`, `statistics` and `distributions`, from tallies and exact answers."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.comparison import binomial, estimates, fit, means, verdicts
from pipeline.description import Description
from pipeline.records import TINY, Chances, Counts, Distribution, Exact, Histogram, Tally
from pipeline.support import reals
from pipeline.support.reals import Values

Tables = dict[str, pd.DataFrame]

ROWS_AT_ONCE = 250_000
_NOT_BINNED = np.iinfo(np.int64).min
_UNKNOWN = math.nan, math.nan
_SIMULATED = [
    *("hits", "rate", "miss", "mean", "std_error", "ci_low", "ci_high", "p_value", "trials_needed"),
    *("sd", "least", "greatest", "value_to"),
]


@dataclass(frozen=True)
class Answered:
    """An experiment, with its exact answer if it is solved, and its tally if it has been played."""

    key: Mapping[str, Any]  # the columns that start each of its rows
    outcomes: Sequence[str]
    laws: Mapping[str, Distribution | None]  # by statistic
    exact: Exact | None
    tally: Tally = field(default_factory=Tally)

    def by_statistic(self) -> Iterator[tuple[str, Histogram, Distribution | None]]:
        """Each statistic that is expected or was counted: its name, histogram and distribution."""
        for name in {**self.laws, **self.tally.statistics}:
            yield name, self.tally.histogram(name), self.laws.get(name)

    @property
    def counts(self) -> object:
        """What was counted, in a form that does not depend on the engine."""
        histograms = [sorted(histogram.items()) for _, histogram, _ in self.by_statistic()]
        return sorted(self.tally.outcomes.items()), histograms, self.tally.bins


class LinedUp(NamedTuple):
    """Hits and chances for the same values."""

    value: Values
    or_more: NDArray[np.bool_]  # whether a value stands for all higher ones too
    hits: Counts
    exact: Chances  # NaN where it is not known


def exact_tables(answers: Sequence[Answered], wanted: Collection[str]) -> Tables:
    """The exact columns of `rates` and `statistics`, and of `distributions` if it is `wanted`."""
    tables = _untested(answers, wanted)
    return {name: table.drop(columns=_SIMULATED, errors="ignore") for name, table in tables.items()}


def compared_tables(
    answers: Sequence[Answered], alpha: float, wanted: Collection[str] = ()
) -> Tables:
    """The same tables in full. Their tests are one family, with one chance `alpha` of an alarm."""
    tables = _untested(answers, wanted)
    tables["rates"] = tested_rates(tables["rates"])
    judge([tables["rates"], tables["statistics"]], alpha)
    return tables


def tested_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """Add rates and tests to rows that have `hits`, `trials`, `exact` and the chance to `miss`."""
    k, n, hit, miss = (rows[name].to_numpy(float) for name in ("hits", "trials", "exact", "miss"))
    return estimates.with_rates(rows.drop(columns="miss")).assign(
        z=binomial.z_score(k, n, hit, miss),
        p_value=binomial.p_value(k, n, hit, miss),
        trials_needed=verdicts.trials_needed(np.minimum(hit, miss)),
    )


def distribution_rows(answers: Sequence[Answered]) -> Iterator[pd.DataFrame]:
    """The table `distributions`, which can be far larger than the others, a part at a time."""
    keys, size = _keys(answers), 0
    parts: list[tuple[Any, ...]] = []
    for at, answer in enumerate(answers):
        if size >= ROWS_AT_ONCE:
            yield _long_frame(keys, parts)
            parts, size = [], 0
        for name, histogram, law in answer.by_statistic():
            values, or_more, hits, chances = lined_up(histogram, law)
            rate = hits / max(answer.tally.trials, 1)
            shown, value_to = (hits > 0) | (chances > 0), np.full(len(values), _NOT_BINNED)
            if bins := answer.tally.bins.get(name):
                values, value_to = bins.ends(values)
            arrays = values, or_more, hits, rate, chances, value_to
            parts.append((at, name, *(array[shown] for array in arrays)))
            size += int(shown.sum())
    yield _long_frame(keys, parts)


def judge(family: Sequence[pd.DataFrame], alpha: float) -> None:
    """Set `p_adjusted` and `verdict` in these tables, from the p-values of them all."""
    adjusted = verdicts.holm(np.concatenate([table["p_value"].to_numpy(float) for table in family]))
    for table in family:
        part, adjusted = adjusted[: len(table)], adjusted[len(table) :]
        table["p_adjusted"] = part
        trials, needed = (table[name].to_numpy(float) for name in ("trials", "trials_needed"))
        table["verdict"] = verdicts.verdict(part, alpha, trials, needed)


def keep_withheld(statistics: pd.DataFrame, stored: pd.DataFrame, key: list[str]) -> None:
    """Withhold the intervals that were withheld when stored, since counts do not show every reason.

    Rows without a deviation are of a format that had no intervals.
    """
    withheld = stored[stored["ci_low"].isna() & stored["sd"].notna()].drop_duplicates(key)
    found = statistics[key].merge(withheld, how="left", indicator=True)
    is_withheld = found["_merge"] == "both"
    statistics.loc[is_withheld, ["ci_low", "ci_high"]] = math.nan
    is_unsolved = is_withheld & (statistics["verdict"] == verdicts.UNSOLVED)
    statistics["trials_needed"] = found["trials_needed"].where(
        is_unsolved, statistics["trials_needed"]
    )


def are_chances(statistics: pd.DataFrame, games: Mapping[str, Description]) -> NDArray[np.bool_]:
    """For each row, whether its statistic is true or false."""
    pairs = zip(statistics["game"], statistics["statistic"], strict=True)
    return np.array([game in games and name in games[game].chances for game, name in pairs], bool)


def set_intervals_of_chances(statistics: pd.DataFrame, games: Mapping[str, Description]) -> None:
    """Give each statistic that is true or false the interval of a rate."""
    if "mean" in statistics and any(game.chances for game in games.values()):
        rows = statistics[are_chances(statistics, games)]
        mean, trials = (rows[name].to_numpy(float) for name in ("mean", "trials"))
        ends = binomial.interval(np.round(mean * trials).clip(0, trials), trials)
        statistics.loc[rows.index, ["ci_low", "ci_high"]] = np.transpose(ends)


def lined_up(histogram: Histogram, law: Distribution | None) -> LinedUp:
    """Set what was counted beside what is expected, for every value that either has.

    A value that was observed keeps its own place, also beyond the end of the exact listing. If none
    was observed there, a last value stands for that whole tail.

    >>> lined_up(Histogram([3, 9, 40]), Distribution.unlisted(mean=17)).value
    array([ 3,  9, 40])
    """
    law = law or Distribution.unlisted(math.nan)
    seen, counts = reals.array(histogram), np.fromiter(histogram.values(), np.int64)
    listed, chances = law.listed, law.chances
    last = listed[-1] if len(listed) else -math.inf
    is_pooled = law.tail > 0 and len(listed) > 0 and not (seen > last).any()
    if is_pooled:
        listed = np.append(listed, listed[-1] + 1)
        chances = np.append(chances, law.tail)
    is_covered = law.values is None and reals.are_whole(seen)
    is_covered = is_covered and bool(((seen >= 0) & (seen < len(listed))).all())
    values = listed if is_covered else np.union1d(listed, seen)
    size = len(values)
    row = LinedUp(values, np.zeros(size, bool), np.zeros(size, np.int64), np.zeros(size))
    row.or_more[-1:], row.hits[values.searchsorted(seen)] = is_pooled, counts
    if law.tail > 0:
        row.exact[values > last] = math.nan
    row.exact[values.searchsorted(listed)] = chances
    return row


def tested_histogram(histogram: Histogram, law: Distribution) -> tuple[float, float]:
    """A histogram's p-value, and the smaller chance in its most even cut into two cells."""
    _, _, hits, chances = lined_up(histogram, law)
    if (unlisted := np.isnan(chances)).any():  # they are one cell
        hits = np.append(hits[~unlisted], hits[unlisted].sum())
        chances = np.append(chances[~unlisted], law.tail)
    # A distribution that is all tail has one cell, but must not be taken for a certainty.
    rarer = max(fit.rarer_side(chances), TINY * (law.tail > 0))
    return fit.p_value(hits, chances), rarer


def _untested(answers: Sequence[Answered], wanted: Collection[str]) -> Tables:
    rates, statistics = [], []
    for at, answer in enumerate(answers):
        exact, hits = answer.exact, answer.tally.outcomes
        for n, outcome in enumerate(answer.outcomes):
            known = (*exact.hit_and_miss(n), exact.fraction(n)) if exact else (*_UNKNOWN, None)
            rates.append((at, outcome, hits[n], *known))
        for name, histogram, law in answer.by_statistic():
            played = law and (law.as_played or law)
            test = tested_histogram(histogram, played) if histogram and played else _UNKNOWN
            fraction = str(law.mean_fraction) if law and law.mean_fraction is not None else None
            moments = (law.mean, law.sd) if law else _UNKNOWN
            summary = estimates.summary(answer.tally, name)._replace(trials=answer.tally.trials)
            for_jackpot = estimates.trials_for_a_jackpot(law) if histogram else 0.0
            if histogram and law and not law.is_whole and law.tail and law.sd >= 0:
                # Only the mean can be tested, which takes as many trials as its interval does.
                test = means.p_value_by_moments(histogram, law), math.nan if law.sd else 0.0
                if math.isnan(summary.trials_needed) or summary.sd < law.sd / 2:
                    summary = summary._replace(trials_needed=10.0 * summary.trials)
            statistics.append((at, name, *moments, fraction, *summary, for_jackpot, *test))
    keys = _keys(answers)
    columns = (
        "statistic exact_mean exact_sd exact_fraction "
        "played mean sd least greatest for_interval leap for_jackpot "
        "p_value rarer"
    )
    by_outcome = _frame(keys, rates, "outcome hits exact miss exact_fraction")
    tables = {"rates": by_outcome, "statistics": _with_intervals(_frame(keys, statistics, columns))}
    if "distributions" in wanted:
        tables["distributions"] = pd.concat(distribution_rows(answers), ignore_index=True)
    return tables


def _with_intervals(rows: pd.DataFrame) -> pd.DataFrame:
    """A mean has none with too few trials, nor if they lack far values that the solution has."""
    names = "played", "for_interval", "leap", "for_jackpot", "rarer"
    trials, for_interval, leap, for_jackpot, rarer = (rows.pop(n).to_numpy(float) for n in names)
    sd, exact_sd = (rows[name].to_numpy(float) for name in ("sd", "exact_sd"))
    error = sd / np.sqrt(np.maximum(trials, 1))
    lacks_far_values = (trials < for_jackpot) | (sd < exact_sd / 2)
    enough = ((trials >= for_interval) & ~lacks_far_values) | (rarer == 0)
    low, high = estimates.mean_interval(rows["mean"], np.where(enough, error, np.nan), trials, leap)
    for_test = verdicts.trials_needed(rarer, fit.MIN_EXPECTED)
    needed = np.where(np.isnan(rarer), for_interval, np.maximum(for_test, for_jackpot))
    return rows.assign(std_error=error, ci_low=low, ci_high=high, trials_needed=needed)


def _keys(answers: Sequence[Answered]) -> pd.DataFrame:
    """By way of objects, so that a whole number beside a null keeps all its digits."""
    return pd.DataFrame([answer.key for answer in answers], dtype=object).convert_dtypes()


def _frame(keys: pd.DataFrame, rows: Sequence[tuple[Any, ...]], columns: str) -> pd.DataFrame:
    return keyed(keys, pd.DataFrame(rows, columns=["at", *columns.split()]))


def _long_frame(keys: pd.DataFrame, parts: Sequence[tuple[Any, ...]]) -> pd.DataFrame:
    """Rows of `distributions`. A part is an experiment's number, a statistic, and six arrays."""
    measures = "value or_more hits rate exact value_to"
    if not parts:
        return _frame(keys, [], f"statistic {measures}")
    at, names, *arrays = zip(*parts, strict=True)
    part = np.repeat(np.arange(len(at)), [len(values) for values in arrays[0]])
    rows = pd.DataFrame({"at": at, "statistic": names}).take(part).reset_index(drop=True)
    *plain, value_to = map(np.concatenate, arrays)
    nullable = pd.arrays.IntegerArray if reals.are_whole(value_to) else pd.arrays.FloatingArray
    with_nulls = nullable(value_to, value_to == _NOT_BINNED)
    return keyed(
        keys, rows.assign(**dict(zip(measures.split(), [*plain, with_nulls], strict=True)))
    )


def keyed(keys: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Put each row's key columns in the place of `at`, its experiment's number."""
    keys_of_rows = keys.take(rows.pop("at").to_numpy(int)).reset_index(drop=True)
    return pd.concat([keys_of_rows, rows], axis="columns")
