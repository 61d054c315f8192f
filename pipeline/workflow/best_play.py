"""The tables that say what solved players do."""

import re

import pandas as pd

from pipeline.analysis.view_options import ViewOptions
from pipeline.config.experiment import Config
from pipeline.errors import InputError
from pipeline.store import columns
from pipeline.store.results import Results
from pipeline.workflow import result_tables

TABLES = (*columns.POLICIES, columns.RULE)


def solved(config: Config, table: str | None, options: ViewOptions) -> tuple[Results, str]:
    """The exact results with one of the `TABLES`, and its name: by default, the game's policy."""
    wanted = [table] if table else columns.POLICIES
    results = result_tables.exact(config, wanted, options.conditions)
    found = [name for name in TABLES if name in results.tables]
    if table and table not in found:
        remedy = f"ask for {found[0]}" if found else "it needs a solved player who has a choice"
        raise InputError(f"this game has no {table} table; {remedy}")
    if not found:
        raise InputError("every seat is given a strategy; leave one out for it to be solved")
    if not table and len(found) > 1:
        raise InputError("these games keep their policies in different tables; name one of them")
    return results, table or found[0]


def in_order(choices: pd.DataFrame) -> pd.DataFrame:
    """Rows of `choices`, by player and by the position's fields. Options keep their order."""
    fields = list(choices.loc[:, "position":"option"])[1:-1]
    keys = choices[["player", *fields, "position"]].apply(_ranks)
    keys.insert(0, "experiment", pd.factorize(choices["experiment"])[0])
    return choices.loc[keys.sort_values(list(keys), kind="stable", na_position="first").index]


def _ranks(cells: pd.Series) -> pd.Series:
    """Numbers count as numbers, within text too."""
    if cells.dtype.kind in "iufb":
        return cells

    def key(cell: object) -> list[object]:
        parts = re.split(r"(-?\d+(?:\.\d+)?)", str(cell))
        return [float(part) if at % 2 else part for at, part in enumerate(parts)]

    in_order = sorted(cells.dropna().unique(), key=key)
    return cells.map(dict(zip(in_order, range(len(in_order)), strict=True)))
