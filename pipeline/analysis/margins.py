"""Values with their 95% intervals: rows of `value`, `low` and `high`, and how they are worded."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from pipeline.comparison.estimates import LEAST_TRIALS

TOO_FEW, ALIKE = "too few trials", "all trials alike"


def best_known(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the exact `value` with a `margin` of 0, or else the simulated one with its own.

    The margin is the longer side of the interval, and NaN where there is no interval.
    """
    if "simulated" not in rows:
        return rows.assign(value=rows["exact"], margin=0.0)
    margin = of(rows).where(rows["exact"].isna(), 0.0)
    return rows.assign(value=rows["exact"].fillna(rows["simulated"]), margin=margin)


def of(rows: pd.DataFrame) -> pd.Series:
    """The longer side of each simulated value's interval."""
    return (rows["high"] - rows["simulated"]).clip(lower=rows["simulated"] - rows["low"])


def shown(margin: float, in_percent: bool) -> str:
    """A margin, to two digits.

    >>> shown(0.01234, in_percent=True), shown(1234.5, in_percent=False)
    ('1.2%', '1,200')
    """
    rounded = float(f"{margin * (100 if in_percent else 1):.2g}")
    return f"{rounded:,g}{'%' * in_percent}"


def worded(row: Any, show: Callable[[float], str]) -> str:
    """A row's simulated value with its margin, or with the reason why it has none."""
    value = show(row["simulated"])
    if pd.isna(row["low"]):
        return f"{value} ({why_none(row)})"
    margin = max(row["high"] - row["simulated"], row["simulated"] - row["low"])
    return f"{value} ± {shown(margin, value.endswith('%'))}"


def why_none(row: Any) -> str:
    """Why a mean has no interval."""
    is_alike = row.get("std_error") == 0 and row["trials"] >= LEAST_TRIALS
    return ALIKE if is_alike else TOO_FEW
