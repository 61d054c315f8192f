"""Draws the inside of single experiments: distributions, and solved policies."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from pipeline.analysis import charts, policies
from pipeline.analysis.bars import MAX_BARS, SHOWN_MASS, Bars
from pipeline.analysis.charts import Distributions
from pipeline.reporting import style
from pipeline.reporting.style import INK, PALE, Drawing

MAX_MAPS, MAX_STATISTICS = 4, 6
BAR_COLOR = style.PALETTE[5]
INTERVAL: style.Entries = {"95% interval": {"marker": "|", "linestyle": "", "markersize": 10}}
RESUMES: dict[str, Any] = {"marker": "o", "linestyle": "", "color": "#ff3b30", "markeredgewidth": 0}


def distributions(chart: Distributions, pooling: str) -> Drawing:
    """Each statistic's distribution, in a few variants."""
    most = max(map(len, chart.bars.values()))
    across, down = min(most, 3), 1 if most <= 3 else 2
    solved = {own.is_solved for statistics in chart.bars.values() for own in statistics.values()}

    def draw(figure: Figure) -> None:
        parts = figure.subfigures(len(chart.bars), squeeze=False).ravel()
        for part, (label, statistics) in zip(parts, chart.bars.items(), strict=True):
            part.suptitle(style.fitted(label, 80, 3), fontsize=10)
            grid = style.panels(part, min(len(statistics), MAX_STATISTICS), across)
            for at, (axes, (name, own)) in enumerate(zip(grid, statistics.items(), strict=False)):
                bars(axes, own)
                axes.set_title("\n".join(filter(None, [own.middle, axes.get_title()])), fontsize=9)
                axes.set(
                    xlabel=style.fitted(name, 24), ylabel="" if at % across else "share of trials"
                )
        simulated = ", ".join(filter(None, ["simulated", pooling]))
        entries = bars_key(simulated, "exact" if True in solved else "")
        style.key(figure, entries | (INTERVAL if False in solved else {}))

    shown = len(chart.bars)
    some = f" These are {shown} of {chart.every:,} variants." if shown < chart.every else ""
    some += f" It shows {MAX_STATISTICS} of {most} statistics." * (most > MAX_STATISTICS)
    some += " The median and the range are exact where the chances are." * (True in solved)
    marks = {True: "the exact chances laid over them", False: "their 95% intervals"}
    over = ", or else ".join(words for is_solved, words in marks.items() if is_solved in solved)
    return Drawing(
        "distributions",
        "What happens in a game: each statistic's distribution",
        f"Bars are simulated, with {over}. Far tails are left out.{some}",
        0.9 + (0.4 + 2.4 * down) * shown,
        draw,
    )


def bars(axes: Axes, chart: Bars) -> None:
    """Simulated shares, with the exact chances over them, or else their intervals."""
    rows, x = chart.rows, chart.rows["value"].to_numpy()
    gap = np.gcd.reduce(np.diff(x)) if len(x) > 1 else 1
    if chart.width > 1:
        x = x + (chart.width - 1) / 2
        axes.bar(x, rows["simulated"], 0.9 * chart.width, color=BAR_COLOR)
        axes.set_title(f"binned: {chart.width:,} values a bar", fontsize=9)
    elif len(x) and (x[-1] - x[0]) / gap < MAX_BARS:
        axes.bar(x, rows["simulated"], 0.8 * gap, color=BAR_COLOR)
    else:
        axes.vlines(x, 0, rows["simulated"], BAR_COLOR, linewidth=1.5, rasterized=len(x) > 500)
        axes.set_ylim(bottom=0, auto=None)
    size = 3 if len(x) < 20 else 2 if len(x) < MAX_BARS else 1
    axes.plot(x, rows["exact"], "o", color=INK, markersize=size, rasterized=len(x) > 500)
    if not chart.is_solved:
        axes.vlines(x, rows["low"], rows["high"], INK, linewidth=0.7)
    if chart.pooled > 1 - SHOWN_MASS:
        axes.set_title(f"{chart.pooled:.1%} lie further right", fontsize=9)
    axes.locator_params(
        axis="x", integer=True, nbins=4 if np.abs(x).max(initial=0) > 999 else 5, min_n_ticks=1
    )
    if 0 < len(x) <= 7 and np.ptp(x) <= 7 * gap and np.abs(x).max() < 100:
        axes.set_xticks(x)
    style.chance_axis(axes.yaxis, log=False)


def bars_key(simulated: str, dots: str = "exact") -> style.Entries:
    """The legend of `bars`, with what to call the dots if there are any."""
    entries: style.Entries = {simulated: {"color": BAR_COLOR, "linewidth": 8}}
    return entries | ({dots: {"marker": "o", "markersize": 3, "linestyle": ""}} if dots else {})


def policy_maps(distinct: list[policies.Thresholds]) -> Drawing | None:
    """Where the solved players stop, for those who ever do."""
    stopping = [one for one in distinct if one.ever_stops]
    shown = charts.spread(stopping, MAX_MAPS)
    maps = [(one.players, one.first_stop) for one in shown]
    if not maps:
        return None
    words = stopping[0].words
    resuming = [np.argwhere(one.resumes.notna().to_numpy()).T for one in shown]
    resumes = any(places.size for places in resuming)

    def draw(figure: Figure) -> None:
        grid, colors = (
            style.panels(figure, len(maps), 2),
            colormaps["viridis"].with_extremes(bad=PALE),
        )
        norm = Normalize(0, max(np.nanmax(totals) for _, totals in maps))
        for axes, (name, totals), (down, across) in zip(grid, maps, resuming, strict=True):
            mesh = axes.pcolormesh(
                totals.columns, totals.index, totals, cmap=colors, norm=norm, rasterized=True
            )
            size = min(4, (160 if len(maps) == 1 else 90) / max(totals.shape))
            dot: dict[str, Any] = RESUMES | {"markersize": size, "rasterized": True}
            axes.plot(totals.columns[across], totals.index[down], **dot)
            axes.set(xlabel=words.other, ylabel=words.own)
            axes.set_title(style.fitted(name, 64 if len(maps) == 1 else 34, 4), fontsize=9.5)
            axes.locator_params(integer=True, nbins=6)
        figure.colorbar(
            mesh,
            ax=grid,
            label=f"{words.total} at which first to {words.stop}",
            aspect=30,
            pad=0.02,
        )
        entries: style.Entries = {f"never {words.stop}": {"color": PALE, "linewidth": 8}}
        style.key(figure, entries | ({f"{words.go} again higher up": RESUMES} if resumes else {}))

    some = (
        f" These are {len(maps)} of {len(stopping):,} policies."
        if len(maps) < len(stopping)
        else ""
    )
    again = f" At a dot, it is best to {words.go} again at some higher totals."
    return Drawing(
        "policy",
        f"Perfect play, solved exactly: when to {words.stop}",
        f"For each pair of scores, the colour is the first value of {words.total} at which to "
        f"{words.stop}.{again if resumes else ''}{some}",
        5.6 if len(maps) == 1 else 0.9 + 3.4 * -(-len(maps) // 2),
        draw,
    )
