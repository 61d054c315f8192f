"""Picks rows by conditions of the form COLUMN=VALUE."""

import contextlib
import re
from collections.abc import Sequence

import pandas as pd

from pipeline.analysis.study import Study, plain
from pipeline.errors import InputError, naming, quote, unknown
from pipeline.support import commas, notation, reals

MAX_ASKED = 1000  # values that a condition may add to a table
MAX_SIDE_BY_SIDE = 12  # formulas that get a column each


def narrowed(
    rows: pd.DataFrame, conditions: Sequence[str], option: str = "--where"
) -> pd.DataFrame:
    """The rows in which each condition holds. A list will do, and for numbers a range."""
    by_word = {notation.word(column): column for column in rows}
    for condition in conditions:
        name, equals, wanted = condition.partition("=")
        if re.match(r"\s*\w+\s*(<|>|!=)", condition):
            raise InputError(
                f"{option} cannot compare, as {quote(condition)} does; give a range, as in "
                "COLUMN=4..99"
            )
        if (not equals or "(" in name) and "position" in rows:  # a position, as it is printed
            name, wanted = "position", condition
        elif not equals:
            raise InputError(f"{option} takes COLUMN=VALUE, and not {quote(condition)}")
        if notation.word(name) not in by_word:
            raise InputError(f"{option}: {unknown('column', name, by_word)}")
        with naming(f"{option} {quote(name)}"):
            column = by_word[notation.word(name)]
            fits = _fits(rows[column], wanted)
            rows = rows[fits | _lacks_word(rows, column) if option == "--where" else fits]
    return rows


def _lacks_word(rows: pd.DataFrame, column: str) -> pd.Series:
    """The rows of formulas that lack a word which others have, and so hold for any value of it."""
    if not {"formula", "experiment"} <= set(rows):
        return pd.Series(False, rows.index)
    is_formula = rows["formula"].notna() & rows["experiment"].str.startswith("roll ")
    is_word = any(f" {column}=" in label for label in rows["experiment"][is_formula].unique())
    return is_formula & rows[column].isna() & is_word


def values_asked(conditions: Sequence[str], column: str) -> set[float]:
    """The single numbers that the conditions name for a column."""
    found = set[float]()
    for name, _, wanted in (condition.partition("=") for condition in conditions):
        with contextlib.suppress(InputError):
            for item in commas.split(wanted) if notation.word(name) == column else ():
                found.update(_single_values(item)[:MAX_ASKED])
    return found


def shared_values(study: Study, conditions: Sequence[str]) -> set[int]:
    """The values that the conditions pick from any of a few formulas. Each gets a row for them."""
    on_value = [c for c in conditions if notation.word(c.partition("=")[0]) == "value"]
    if not on_value or len(study.game.readings) < 2 or len(study.variants) > MAX_SIDE_BY_SIDE:
        return set()
    return set(narrowed(study.tables["distributions"][["value"]], on_value)["value"])


def _single_values(item: str) -> Sequence[float]:
    """A number, or those of a range that has a step."""
    with contextlib.suppress(InputError):
        values = notation.wholes(item, -(10**18), 10**18)
        return values if len(values) == 1 or values.step > 1 else ()
    is_range = ".." in item and ":" not in item
    return [] if is_range else [reals.rounded(n) for n in notation.decimals(item) if abs(n) < 1e18]


def _fits(values: pd.Series, wanted: str) -> pd.Series:
    if values.dtype.kind not in "if":
        whole = {_bare(wanted)} & {_bare(plain(value)) for value in values.unique()}
        texts = whole or set(map(_bare, commas.split(wanted)))
        return values.isin([value for value in values.unique() if _bare(plain(value)) in texts])
    fits = pd.Series(False, values.index)
    for item in commas.decimal_items(wanted) if values.dtype.kind == "f" else commas.split(wanted):
        if ends := re.fullmatch(r"([^:]+?)\.\.([^:]+)", item):
            low, high = (notation.decimals(end)[0] for end in ends.groups())
            fits |= values.between(low, high).fillna(False)
        elif values.dtype.kind == "f":
            numbers = notation.decimals(item)
            fits |= values.isin([*numbers, *(float(reals.rounded(n)) for n in numbers)])
        else:
            fits |= values.isin(notation.wholes(item, -(2**63), 2**63 - 1))
    return fits.astype(bool)


def _bare(text: str) -> str:
    return "".join(text.lower().split()).strip("()[]'\",")
