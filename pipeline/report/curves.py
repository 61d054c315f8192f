"""A swept parameter: exact curves with simulated points."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.comparison.binomial import Z_95
from pipeline.report import cells, style
from pipeline.report.style import MARKERS, PALETTE, Drawing

MAX_LINES = len(PALETTE)
MAX_NAMES = 30


def along_number(
    rates: pd.DataFrame, statistics: pd.DataFrame, x: str, others: Sequence[str]
) -> Drawing:
    """Each outcome and the first statistic along `x`, with a line for each mix of the `others`."""
    first = statistics[statistics["statistic"] == statistics["statistic"].iloc[0]]
    half = Z_95 * first["std_error"]
    means = first.assign(
        rate=first["mean"],
        exact=first["exact_mean"],
        ci_low=first["mean"] - half,
        ci_high=first["mean"] + half,
    )
    parts = [*_possible(rates).groupby("outcome", sort=False)]

    def draw(figure: Figure) -> None:
        *chances, last = style.panels(figure, len(parts) + 1, 2)
        entries: style.Entries = {"exact": {}, **style.SIMULATED}
        for axes, (outcome, rows) in zip(chances, parts, strict=True):
            log = style.spans_decades(rows["exact"])
            lines = _lines(axes, rows, x, others, log)
            style.chance_axis(axes.yaxis, log)
            axes.set_ylabel(f"chance of {outcome}")
            entries |= style.NO_HITS if log and (rows["hits"] == 0).any() else {}
        _lines(last, means, x, others, log=False)
        last.set_ylabel(f"mean {first['statistic'].iloc[0]}")
        style.key(figure, lines | entries)

    lines = len(rates.groupby(list(others))) if others else 0
    return Drawing(
        "curves",
        f"How the chances change with {x}",
        "Lines are exact and points are simulated. An interval is often smaller than its point.",
        1.2 + 2.7 * ((len(parts) + 2) // 2) + 0.1 * lines,
        draw,
    )


def _possible(rates: pd.DataFrame) -> pd.DataFrame:
    """Leave out an outcome that can never happen, unless it is the only one."""
    kept = rates.groupby("outcome", sort=False).filter(lambda rows: rows["exact"].any())
    return rates if kept.empty else kept


def _lines(
    axes: Axes, rows: pd.DataFrame, x: str, others: Sequence[str], log: bool
) -> dict[str, dict[str, str]]:
    """Draw the lines, and return their entries for the legend."""
    entries = {}
    groups = [line for _, line in rows.groupby(list(others), sort=False)] if others else [rows]
    if log:
        axes.set_yscale("log", nonpositive="mask")
        lowest = min(rows[name][rows[name] > 0].min() for name in ("exact", "ci_low", "ci_high"))
        axes.set_ylim(
            max(lowest, style.SMALLEST) / 2, rows[["exact", "ci_high"]].max(axis=None) * 2
        )
    for line, color, marker in zip(groups, PALETTE, MARKERS, strict=False):
        line = line.sort_values(x)
        along = line[x].to_numpy(float)
        axes.plot(along, line["exact"], "-" if len(line) > 1 else "_", color=color, linewidth=1.2)
        style.rates_with_intervals(axes, along, line, log, color, marker)
        if others:
            name = style.fitted(cells.describe(line.iloc[0], others), 38)
            entries[name] = {"color": color, "marker": marker}
    if rows[x].max() > 30 * rows[x].min() > 0 and rows[x].nunique() < rows[x].max() / 10:
        axes.set_xscale("log")
        style.log_numbers(axes.xaxis)
    else:
        axes.locator_params(axis="x", integer=True, nbins=6)
    axes.set_xlabel(x)
    return entries


def along_names(rates: pd.DataFrame, x: str) -> Drawing:
    """Each outcome for each value of a parameter that is no number, such as a strategy."""
    names = style.spread(list(rates[x].unique()), MAX_NAMES)
    rates = _possible(rates)
    shown = rates[rates[x].isin(names)]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        entries: style.Entries = {}
        outcomes = shown.groupby("outcome", sort=False)
        for (outcome, rows), color, marker in zip(outcomes, PALETTE, MARKERS, strict=False):
            lift = 0.2 * (len(entries) - (len(outcomes) - 1) / 2)  # equal chances stay apart
            places = [names.index(name) + lift for name in rows[x]]
            axes.hlines(places, rows["ci_low"], rows["ci_high"], color)
            axes.plot(rows["rate"], places, marker, color=color)
            axes.plot(rows["exact"], places, "|", color=style.INK, markersize=11)
            entries[f"{outcome}, simulated"] = {"color": color, "marker": marker, "linestyle": ""}
        axes.set_yticks(range(len(names)), [style.fitted(cells.plain(name), 30) for name in names])
        axes.set(xlabel="chance", ylabel=x, ylim=(len(names) - 0.5, -0.5))
        axes.grid(axis="y", color=style.PALE)
        style.chance_axis(axes.xaxis, log=False)
        style.key(figure, entries | {"exact": {"marker": "|", "linestyle": "", "markersize": 14}})

    some = f" ({len(names)} of its values)" if len(shown) < len(rates) else ""
    return Drawing(
        "curves",
        f"How the chances change with {x}{some}",
        "Strokes are exact, and points are simulated, with their 95% intervals.",
        1.9 + 0.5 * len(names),
        draw,
    )
