"""Tells what a table that we have returned is about, from its columns and rows alone.

The user may have dropped some of either, added columns, or read the table from a file.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import pandas as pd

from pipeline.analysis.study import plain, rule_in
from pipeline.errors import InputError
from pipeline.store.columns import OF_CONDITION, RESERVED, SHARED_NAMES
from pipeline.support.wording import counted

PARAMETERS = "parameters"  # the key in the `attrs` of a summary that lists them

# A table is the first here for which it has all the columns of some group. The tables whose
# columns no parameter can be called like come first.
MARKS = {
    "tails": ["value at_least", "value exact_at_least", "value at_most", "value exact_at_most"],
    "quantiles": ["level value"],
    "distributions": ["value exact", "value hits", "value rate"],
    "differences": ["difference"],
    "tune": ["estimate"],
    "rates": ["rate", "exact"],
    "statistics": ["mean", "exact_mean"],
    "rule": ["rule_worth perfect_worth"],
    "choices": ["option worth"],
    "ranking": ["rank strategy"],
    "policy": ["seat strategy"],
}
_FIRST_MEASURES = ("outcome", "statistic", "baseline", "rank", "estimate", "trial")
_OURS = {*RESERVED, *SHARED_NAMES, *OF_CONDITION}
_OF_RUNS = ("trials", "seed", "config", "claim", "line")


def name_of(table: pd.DataFrame) -> str:
    """Which of our tables or views it is."""
    if PARAMETERS in table.attrs:
        return "summary"
    if "trial" in table and "game" not in table:  # the other columns are named by the game
        return "steps" if list(table.loc[:, "trial":])[1:2] == ["step"] else "trials"
    if "exact_correlation" in table:
        return "joint"
    filled = {name for name in table if table[name].notna().any()}
    for columns in (filled, set(table)):
        for name, groups in MARKS.items():
            if any(set(group.split()) <= columns for group in groups):
                return name
    if "experiment" in table:
        return "summary"
    raise InputError(
        "plot: this is none of pipeline's tables; give one that exact, simulate, run, load, tune "
        "or check has returned, and keep its columns of results, such as exact or rate"
    )


def parameters(table: pd.DataFrame) -> list[str]:
    """The columns of parameters: those before the measures, or else those that are not ours."""
    names = list(table)
    if "experiment" in names or "trial" in names:
        names = list(itertools.takewhile(lambda name: name not in _FIRST_MEASURES, names))
    names = [name for name in names if name not in _OURS]
    if "experiment" not in table:
        return names
    by_variant = table.groupby(list(table.filter(["config", "experiment"])), dropna=False)
    return [name for name in names if by_variant[name].nunique().max() <= 1]


def parameters_of_summary(table: pd.DataFrame) -> list[str]:
    """Unless its `attrs` say, they are the columns up to the last that is text or in a label."""
    if PARAMETERS in table.attrs:
        return [name for name in table if name in table.attrs[PARAMETERS]]
    names, labels = [name for name in table if name not in _OURS], table["experiment"].unique()
    while names and table[names[-1]].dtype.kind == "f":
        if any(rule_in(label, names[-1]) is not None for label in labels):
            break
        names.pop()
    return names


def keys(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The columns that tell the runs apart: those of these `names` that differ, and any more."""
    several_games = "game" in table and table["game"].nunique() > 1
    if several_games and "experiment" in table:
        in_labels = parameters(table)
        names = ["experiment", *(name for name in names if name not in in_labels)]
    elif several_games:  # whose names say enough of the parameters that none of them sweeps
        by_game = table.groupby("game")
        names = ["game", *(n for n in names if n in table and by_game[n].nunique().max() > 1)]
    found = [name for name in names if name in table and table[name].nunique(dropna=False) > 1]

    def distinct(columns: list[str]) -> int:
        return len(table[columns].drop_duplicates()) if columns else 1

    for name in table.filter(["experiment", *_OF_RUNS]):
        if distinct([*found, name]) > distinct(found):
            found.append(name)
    return pd.DataFrame({name: _as_key(table[name]) for name in found}, table.index)


def _as_key(column: pd.Series) -> pd.Series:
    """Numbers, or else text. Seeds and lines are names, which no curve could follow."""
    if column.name in ("seed", "line") or column.dtype.kind not in "iuf":
        return column.map({value: plain(value) for value in column.dropna().unique()}).astype(
            object
        )
    return column.convert_dtypes()


def names(keys: pd.DataFrame) -> pd.Series:
    """Each row's keys in words. A lone key that is text needs no name."""

    def words(row: tuple[Any, ...]) -> str:
        pairs = ((name, value) for name, value in zip(keys, row, strict=True) if pd.notna(value))
        bare = ("experiment", "strategy", "position", "rule")
        return ", ".join(plain(v) if name in bare else f"{name}={plain(v)}" for name, v in pairs)

    if not keys.shape[1]:
        return pd.Series("", keys.index, dtype=object)
    groups = keys.groupby(list(keys), sort=False, dropna=False).ngroup()
    firsts = keys[~groups.duplicated()].itertuples(index=False)
    return groups.map(dict(zip(groups.unique(), map(words, firsts), strict=True))).astype(object)


def numbers(table: pd.DataFrame, **sources: str) -> pd.DataFrame:
    """Some columns as floats under other names. One that the table lacks is all NaN."""
    found = table.reindex(columns=list(sources.values())).set_axis(list(sources), axis="columns")
    try:
        return found.astype(float)
    except (TypeError, ValueError):
        wanted = ", ".join(table.filter(dict.fromkeys(sources.values())))
        raise InputError(f"plot: the columns {wanted} have to hold numbers") from None


def some_of(shown: int, every: int, noun: str) -> list[str]:
    """A note, if a figure leaves something out."""
    return [f"{shown:,} of {counted(every, noun)}"] if shown < every else []
