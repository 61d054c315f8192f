"""Prints an exact distribution as bars of text."""

import pandas as pd

from pipeline.analysis import quantiles
from pipeline.cli.output import show_rows
from pipeline.cli.streams import show
from pipeline.records import NEARLY_ONE
from pipeline.support.wording import figure, figure_within, percent

MAX_BARS, BAR_WIDTH, FAR_TAIL = 36, 40, 1e-4
UNLISTED = (
    "Its totals are not listed, as too many of them depend on where the explosions are cut off.\n"
    "  `pipeline simulate` with --table distributions estimates their chances."
)


def show_bars(about: pd.Series, rows: pd.DataFrame, goes_lower: bool) -> None:
    """An exact distribution with its mean. Many values are grouped, with a row for each tail."""
    fraction = f" ({about['exact_fraction']})" if "/" in str(about["exact_fraction"]) else ""
    mean, sd = about["exact_mean"], about["exact_sd"]
    show(f"  mean {figure_within(mean, sd)}{fraction}, sd {figure(sd)}\n")
    if rows.empty:
        show(f"  {UNLISTED}")
        return
    above = pd.Series(quantiles.from_each_up(rows["exact"].to_numpy()), rows.index)
    above = above.clip(upper=NEARLY_ONE if goes_lower else 1)
    groups = _groups(rows["value"], rows["exact"], above)
    lines, sums = [("total", "chance", "at least", "")], rows["exact"].groupby(groups).sum()
    for group, values in rows["value"].groupby(groups):
        span = "..".join(map(str, values.iloc[[0, -1]].unique()))
        if rows["or_more"][values.index[-1]]:
            span = f"{values.iloc[0]} or more"
        bar = "#" * round(BAR_WIDTH * sums[group] / sums.max())
        lines.append((span, percent(sums[group]), percent(above[values.index[0]]), bar))
    show_rows(lines, [True, True, True, False], indent="  ")


def _groups(values: pd.Series, chances: pd.Series, above: pd.Series) -> pd.Series:
    """The printed row of each value. A gap, as before a jackpot, takes up none of the rows."""
    if len(values) <= MAX_BARS + 2:
        return values
    shown = values[(chances.cumsum() > FAR_TAIL) & (above > FAR_TAIL)]
    low, high = shown.iloc[[0, -1]]
    is_after_gap = shown.diff() > max((high - low) / 10, 10 * shown.diff().median())
    clusters = shown.groupby(is_after_gap.cumsum())
    width = (clusters.max() - clusters.min()).sum() // MAX_BARS + 1
    place = (shown - clusters.transform("min")) // width
    groups = (is_after_gap | (place != place.shift())).cumsum()
    return groups.reindex(values.index).fillna((values > high) * (groups.max() + 1))
