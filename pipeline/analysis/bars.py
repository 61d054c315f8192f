"""The bars of a statistic's distribution."""

from dataclasses import dataclass

import pandas as pd

from pipeline.comparison import binomial
from pipeline.description import OURS

SHOWN_MASS = 0.9995
MAX_BARS = 60


@dataclass(frozen=True, eq=False)
class Bars:
    """A distribution without its far tails."""

    rows: pd.DataFrame  # `value`, `simulated`, `exact`; unsolved, also `low` and `high`
    pooled: float  # the chance that lies further right, unlisted
    width: int = 1  # how many values a bar holds, from its `value` up

    @property
    def is_solved(self) -> bool:
        """Whether there are exact chances."""
        return "low" not in self.rows


def bars(rows: pd.DataFrame, trials: int, is_solved: bool = True) -> Bars:
    """The bars of some rows of `distributions`, which hold so many trials in all."""
    listed = rows[~rows["or_more"]].groupby("value")
    hits = listed["hits"].sum()
    if not is_solved and hits.sum() < trials:  # a run that never mentions a statistic has no rows
        hits = hits.add(pd.Series({0: trials - hits.sum()}), fill_value=0).rename_axis("value")
    shares = pd.DataFrame({"simulated": hits / trials, "exact": listed["exact"].max()})
    if len(shares) > 12:
        up_to = shares.cumsum()
        before = (up_to - shares).min(axis="columns")
        shares = shares[(before < SHOWN_MASS) & (up_to.max(axis="columns") > 1 - SHOWN_MASS)]
    if is_solved:
        return Bars(shares.reset_index(), float(rows["exact"].where(rows["or_more"], 0).max()))
    width = _width(shares.index, rows)
    hits = hits.groupby(hits.index // width * width).sum()
    hits = hits.loc[shares.index[0] // width * width : shares.index[-1]]
    low, high = binomial.interval(hits, trials)
    found = {"value": hits.index, "simulated": hits.to_numpy() / trials, "low": low, "high": high}
    return Bars(pd.DataFrame(found).assign(exact=float("nan")), 0.0, width)


def _width(values: pd.Index, rows: pd.DataFrame) -> int:
    """A power of two, as the stored bins' widths are, so that no bar cuts through one of those."""
    spans = (rows[OURS + "value_to"] - rows["value"])[rows["value"].isin(values)].dropna()
    stored = int(spans.max()) if len(spans) else 0
    fitting = (int(values[-1]) - int(values[0])) // MAX_BARS if len(values) > MAX_BARS else 0
    return 1 << max(stored, fitting).bit_length()
