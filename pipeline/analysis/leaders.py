"""The cells that claims point at, and which of them lead."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.analysis.aim import Aim
from pipeline.analysis.measure import SAME, Measure

HIGHEST, LOWEST = Aim("", 1), Aim("", -1)


class Cell(NamedTuple):
    """A measure's value for one variant, or in a ranking for one strategy."""

    row: str
    measure: Measure

    @property
    def text(self) -> str:
        """The value, as the table shows it."""
        return str(self.measure.known.at[self.row, "text"])


class Leaders(NamedTuple):
    """The cells that no other cell clearly beats, the best first."""

    cells: list[Cell]
    is_settled: bool  # there is only one, or they are exact and so are tied


def bounds(rows: pd.DataFrame) -> pd.Series:
    """How far off each value can be: by its margin, or by what trials that are alike can miss."""
    return rows["margin"].fillna(rows["missed"]) if "missed" in rows else rows["margin"]


def _bound(cell: Cell) -> float:
    known = cell.measure.known
    margin = known.at[cell.row, "margin"]
    return float(known.at[cell.row, "missed"] if np.isnan(margin) and "missed" in known else margin)


def lacks_a_bound(cell: Cell) -> bool:
    """Whether the true value could be anything."""
    return bool(np.isnan(_bound(cell)))


def leaders_of(cells: Sequence[Cell], aim: Aim = HIGHEST) -> Leaders:
    """The cells that best meet an aim. One that lacks a bound is never beaten."""
    values, margins = (
        np.array([cell.measure.known.at[cell.row, column] for cell in cells], float)
        for column in ("value", "margin")
    )
    radius = np.nan_to_num(list(map(_bound, cells)), nan=np.inf) + SAME * abs(values) / 2
    merits = np.array(list(map(aim.merit, values)))
    unbeaten = merits + radius >= (merits - radius).max()
    is_settled = bool(unbeaten.sum() == 1 or not margins[unbeaten].any())
    order = range(len(cells)) if is_settled else np.argsort(-merits, kind="stable")
    return Leaders([cells[at] for at in order if unbeaten[at]], is_settled)
