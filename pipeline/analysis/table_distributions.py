"""The distributions in a returned `distributions`, `tails` or `trials` table, by name."""

import numpy as np
import pandas as pd

from pipeline.analysis import charts, quantiles, returned
from pipeline.analysis.charts import Bars
from pipeline.analysis.returned import numbers, parameters
from pipeline.analysis.study import Study
from pipeline.description import Description
from pipeline.errors import InputError

TABLES = ("distributions", "tails", "trials")
MISSING_MASS = 1e-6  # by which the exact chances of a whole distribution may fall short of 1
TAIL_COLUMNS = {
    "at_least": ("exact_at_least", "at_least", "ci_low", "ci_high"),
    "cumulative": ("exact_at_most", "at_most", "at_most_ci_low", "at_most_ci_high"),
}


def statistics_of_trials(table: pd.DataFrame) -> list[str]:
    """The columns of `trials` that hold a statistic."""
    after = table.loc[:, "trial":].iloc[:, 1:].select_dtypes("number")
    return [name for name in after if after[name].notna().any()]


def counted(trials: pd.DataFrame) -> pd.DataFrame:
    """Rows of `distributions` for some rows of `trials`."""
    keys = returned.keys(trials, parameters(trials))
    parts = []
    for name, rows in trials.groupby(returned.names(keys), sort=False):
        for statistic in statistics_of_trials(rows):
            hits = rows[statistic].dropna().astype(float).value_counts().sort_index()
            about = {"experiment": name, "trials": hits.sum(), "statistic": statistic}
            parts.append(pd.DataFrame(about | {"value": hits.index, "hits": hits.to_numpy()}))
    if not parts:
        raise InputError("plot: these trials have no statistic; keep the column of one")
    return pd.concat(parts, ignore_index=True)


def first_statistic(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Several runs are compared in one statistic. Returns its rows, and a note that says so."""
    if "statistic" not in table or returned.keys(table, parameters(table)).empty:
        return table, []
    every = table["statistic"].unique()
    return table[table["statistic"] == every[0]], returned.some_of(1, len(every), "statistic")


def split(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each distribution by ascending value, under words that say which it is."""
    keys = returned.keys(table, parameters(table))
    names = returned.names(keys)
    if "statistic" in table and table["statistic"].nunique() > 1:
        names = (table["statistic"].astype(str) + ", " + names).str.removesuffix(", ")
    if pd.concat([names, table["value"]], axis="columns").duplicated().any():
        raise InputError(
            "plot: a value has several rows, and nothing tells them apart; keep the columns "
            "experiment and statistic, or only the rows of one distribution"
        )
    return {name: rows.sort_values("value") for name, rows in table.groupby(names, sort=False)}


def _listed(rows: pd.DataFrame) -> pd.DataFrame:
    """One distribution with every column of `distributions`. Unplayed, it has 0 trials."""
    names = ("value", "value_to", "hits", "rate", "exact", "trials", "or_more")
    found = numbers(rows, **{name: name for name in names})
    trials = found["trials"].fillna((found["hits"] / found["rate"]).round()).max()
    hits = found["hits"].fillna((found["rate"] * trials).round())
    if hits.isna().all() and found["exact"].notna().any():
        trials = 0
    elif pd.isna(trials) or hits.isna().any():
        raise InputError("plot: a simulated distribution needs its columns hits and trials")
    return found.assign(hits=hits.fillna(0), trials=int(trials), or_more=found["or_more"] == 1)


def _of_tails(rows: pd.DataFrame) -> pd.DataFrame:
    """A value's own chance is what its two tails have in common."""
    names = (
        "value",
        "value_to",
        "trials",
        "at_least",
        "at_most",
        "exact_at_least",
        "exact_at_most",
    )
    found = numbers(rows, **{name: name for name in names})
    rate = found["at_least"] + found["at_most"] - 1
    exact = (found["exact_at_least"] + found["exact_at_most"] - 1).round(14).clip(lower=0)
    return found.assign(rate=rate, exact=exact)[rate.notna() | exact.notna()]


def bars(rows: pd.DataFrame, are_tails: bool) -> Bars:
    """The bars of one distribution."""
    if are_tails and (rows := _of_tails(rows)).empty:
        raise InputError("plot: bars need both tails of each value; use the table distributions")
    rows = _listed(rows)
    return charts.bars(rows, int(rows["trials"].max()), bool(rows["exact"].notna().any()))


def tail(rows: pd.DataFrame, are_tails: bool, kind: str) -> pd.DataFrame:
    """By `value`, the `exact` and the `simulated` chance of at least or at most so much."""
    if not are_tails:
        rows = _tails(_listed(rows))
    exact, simulated, low, high = TAIL_COLUMNS[kind]
    ends = {"exact": exact, "simulated": simulated, "low": low, "high": high}
    found = numbers(rows, value="value", top="value_to", **ends)
    if kind == "cumulative":  # which counts all of a bin
        found["value"] = found["top"].fillna(found["value"])
    found = found.dropna(subset=["exact", "simulated"], how="all")
    if found.empty:
        raise InputError(f"plot: {kind} needs values in the column {simulated} or {exact}")
    return found


def _tails(rows: pd.DataFrame) -> pd.DataFrame:
    """The view `tails` of one distribution. Its sums would be wrong if any row were missing."""
    trials, exact = rows["trials"].max(), rows["exact"]
    lacks_chances = exact.notna().all() and not np.isclose(exact.sum(), 1, 0, MISSING_MASS)
    if rows["hits"].sum() != trials or lacks_chances:
        raise InputError(
            "plot: some values of this distribution are left out, so its chances cannot be added "
            "up; filter the table tails instead, or plot all values and call set_xlim"
        )
    run = {"experiment": "", **({"seed": 0, "trials": trials} if trials else {})}
    tables = {"distributions": rows.assign(statistic="", **run)}
    return quantiles.tails(Study(Description("", "", (), (), {}), pd.DataFrame([run]), tables))
