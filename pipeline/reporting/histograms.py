"""Draws one distribution as bars, or several laid over each other."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pipeline.analysis import charts, jackpots, quantiles
from pipeline.analysis.charts import MAX_BARS, Bars
from pipeline.analysis.jackpots import SHOWN_MASS
from pipeline.reporting import scales, style
from pipeline.reporting.style import BAR_COLOR, INK
from pipeline.support import reals
from pipeline.support.wording import percent

WIDE = 4  # inches, from which axes have room for more values
SIMULATED = "simulated, 95% interval"


def several(
    axes: Axes, every: Mapping[str, Bars], colors: Mapping[str, Any], as_bars: bool = False
) -> list[str]:
    """Distributions laid over each other, by name. Returns what a reader has to be told."""
    values = np.unique(np.concatenate([chart.middles for chart in every.values()]))
    is_uneven = any(_is_uneven(chart) for chart in every.values())
    is_density = not is_uneven and any(c.width and not c.is_whole for c in every.values())
    notes, heights = [_space_evenly(axes, values)] if is_uneven else [], []
    for at, (name, chart) in enumerate(every.items()):
        x = values.searchsorted(chart.middles) if is_uneven else chart.middles
        rows = chart.rows.reindex(columns=["exact", "simulated", "low", "high"]).astype(float)
        rows /= 1 if is_uneven else chart.width or 1
        heights.append(rows["exact"].fillna(rows["simulated"]))
        color, size = colors[name], 4.5 if len(x) < MAX_BARS else 2.5
        if as_bars:
            room = 0.8 * (1 if is_uneven else chart.width or reals.spacing(values) or 1)
            x = x + room * ((at + 0.5) / len(every) - 0.5)
            axes.bar(x, heights[-1], room / len(every), color=color)
            color, size = INK, 2
        else:
            steps = np.diff(x, prepend=np.nan)
            gaps = np.flatnonzero(steps > 1.001 * np.nanmin([*steps, np.inf]))  # impossible values
            line = (np.insert(np.asarray(y, float), gaps, np.nan) for y in (x, rows["exact"]))
            look, length = ("_", 12) if is_uneven else (".-", 5)
            axes.plot(*line, look, color=color, markersize=length)
        style.with_intervals(axes, x, rows, color, size=size)
        notes += [f"{name}: {note}" if len(every) > 1 else note for note in _left_out(chart)]
    log = is_uneven and _scale_shares(axes, np.concatenate(heights), is_uneven)
    if not is_uneven:
        scales.from_zero(axes)
        axes.locator_params(axis="x", integer=all(chart.is_whole for chart in every.values()))
    axes.set_ylabel("probability density" if is_density else "chance")
    if not is_density:
        style.chance_axis(axes.yaxis, log, ticks=4 if log else 6)
    return notes + (["log scale"] if log else [])


def titled(axes: Axes, chart: Bars, width: int = 32) -> None:
    """One distribution, with what a reader has to be told of it as the title."""
    axes.set_title(style.fitted("; ".join(histogram(axes, chart)), width, 5), fontsize=9)


def histogram(axes: Axes, chart: Bars) -> list[str]:
    """Simulated shares, with the exact chances over them, or else their intervals.

    Where a linear axis would show one spike, the values are evenly spaced, the shares have a log
    scale, or both. Returns what a reader has to be told.
    """
    rows, notes, gap = chart.rows, [], _gap(chart)
    shares = rows["exact"].fillna(rows["simulated"]).to_numpy(float)
    if is_uneven := _is_uneven(chart):
        x, gap = np.arange(len(rows)), 1
        notes.append(_space_evenly(axes, rows["value"].to_numpy()))
    else:
        x = chart.middles
        most = 4 if np.abs(x).max(initial=0) > 999 else 5
        axes.locator_params(axis="x", integer=chart.is_whole, nbins=most, min_n_ticks=1)
        if 0 < len(x) <= 7 and np.ptp(x) <= 7 * gap and np.abs(x).max() < 100 and not chart.width:
            labels = list(map(reals.written, x))
            if max(map(len, labels)) <= (3 if len(x) > 4 else 6):
                axes.set_xticks(x, None if chart.is_whole else labels)
    is_played = rows["simulated"].notna().any()
    heights = rows["simulated" if is_played else "exact"]
    if len(x) and np.ptp(x) / gap <= MAX_BARS + (not chart.is_whole):
        axes.bar(x, heights, 0.8 * gap, color=BAR_COLOR)
    else:
        axes.vlines(x, 0, heights, BAR_COLOR, linewidth=1.5, rasterized=len(x) > 500)
    size = 3 if len(x) < 20 else 2 if len(x) < MAX_BARS else 1
    if is_played:
        axes.plot(x, rows["exact"], "o", color=INK, markersize=size, rasterized=len(x) > 500)
        if rows["exact"].isna().all():
            axes.vlines(x, rows.get("low", np.nan), rows.get("high", np.nan), INK, linewidth=0.7)
    if log := _scale_shares(axes, shares, is_uneven):
        notes.append("log scale")
    if chart.width:
        each = (
            f"{chart.width:,} values a bar"
            if chart.is_whole
            else f"bars {quantiles.short(chart.width)} wide"
        )
        notes.append(f"binned: {each}")
    style.chance_axis(axes.yaxis, log, ticks=4)
    return notes + _left_out(chart)


def _gap(chart: Bars) -> float:
    """How far apart neighbouring bars can be."""
    return (
        (not chart.is_whole and chart.width) or reals.spacing(chart.rows["value"].to_numpy()) or 1
    )


def _is_uneven(chart: Bars) -> bool:
    shares = chart.rows["exact"].fillna(chart.rows["simulated"]).to_numpy(float)
    return jackpots.is_uneven(chart.rows["value"].to_numpy(), shares, MAX_BARS * _gap(chart))


def _space_evenly(axes: Axes, values: reals.Values) -> str:
    """Name the places 0, 1, 2 and so on after these values, and return a note that says so."""
    most = 16 if axes.bbox.width > WIDE * axes.figure.dpi else 7
    ticks = charts.spread(range(len(values)), most if len(values) <= most else most * 3 // 4)
    nearest = float(np.diff(values[ticks]).min())
    axes.set_xticks(ticks, [quantiles.short(values[at], nearest) for at in ticks])
    scales.slant(axes)
    return "values evenly spaced"


def _scale_shares(axes: Axes, shares: Any, is_uneven: bool) -> bool:
    """Give shares a log scale if one of them dwarfs the others, and return whether it has."""
    is_rare = is_uneven and bool(((shares > 0) & (shares < shares.max() / 200)).any())
    if is_rare or (charts.wants_log(shares) and shares.max() > (0.3 if is_uneven else 0.7)):
        axes.set(yscale="log", ylim=(max(shares[shares > 0].min(), 1e-9) / 3, 1.5))
        return True
    scales.from_zero(axes)
    return False


def _left_out(chart: Bars) -> list[str]:
    """Notes on the values that matter and are not drawn."""
    notes = []
    for side, chance, least, greatest in chart.far:
        ends = [quantiles.short(end, greatest - least) for end in (least, greatest)]
        where = f"at {ends[0]}" if least == greatest else "from {} to {}".format(*ends)
        notes.append(f"{percent(chance, 3)} lie far to the {side}, {where}")
    if chart.pooled > 1 - SHOWN_MASS:
        notes.append(f"{chart.pooled:.1%} lie further right")
    return notes


def bars_key(simulated: str, dots: str = "exact") -> style.Entries:
    """The legend of `bars`, with what to call the dots if there are any."""
    entries: style.Entries = {simulated: {"color": BAR_COLOR, "linewidth": 8}}
    return entries | ({dots: {"marker": "o", "markersize": 3, "linestyle": ""}} if dots else {})


def tails(
    axes: Axes, every: Mapping[str, pd.DataFrame], colors: Mapping[str, Any], at_least: bool
) -> list[str]:
    """Steps for the chance of each value or more, or else of each value or less, by name.

    They are exact where that is known. Returns what a reader has to be told.
    """
    step: Any = "pre" if at_least else "post"
    is_uneven, ends = False, []
    for name, rows in every.items():
        x, color = rows["value"].to_numpy(), colors[name]
        many: style.Look = {"color": color, "rasterized": len(x) > 1000}
        axes.step(x, rows["exact"], "." if len(x) == 1 else "-", where=step, **many)
        if len(x) <= charts.MAX_WITH_JACKPOT:
            axes.plot(x, rows["exact"].where(rows["simulated"].isna()), ".", color=color)
            style.with_intervals(axes, x, rows, color)
        elif rows["simulated"].notna().any():
            axes.fill_between(x, rows["low"], rows["high"], step=step, alpha=0.25, lw=0, **many)
        if rows["simulated"].notna().any():
            sure = rows["simulated"].mask(charts.lacks_interval(rows))
            dashes = ":" if rows["exact"].notna().any() else "-"
            axes.step(x, sure, dashes, where=step, linewidth=1.2, **many)
        best = rows["exact"].fillna(rows["simulated"]).to_numpy()
        shares = np.abs(np.diff(best, append=0) if at_least else np.diff(best, prepend=0))
        is_uneven |= bool(shares.any()) and _has_jackpot(x, shares)
        rest = best if at_least else 1 - best + shares
        ends.append(x[rest >= (1 - SHOWN_MASS) * rest.max()].max())
    rows = pd.concat(every.values())
    axes.set_ylabel(f"chance of so much or {'more' if at_least else 'less'}")
    chances = rows["exact"].fillna(rows["simulated"])
    if log := is_uneven and at_least:
        axes.set(yscale="log", ylim=(max(chances[chances > 0].min(), 1e-9) / 3, 1.5))
    else:
        scales.from_zero(axes)
    style.chance_axis(axes.yaxis, log)
    if is_uneven:
        scales.by_magnitude(axes, rows["value"], sideways=True)
        return ["log scales" if log else "values on a log scale"]
    axes.locator_params(axis="x", integer=not (rows["value"] % 1).any())
    first, last = rows["value"].min(), max(ends)
    if rows["value"].max() - last > (last - first) / 2 > 0:  # a long tail of next to nothing
        axes.set_xlim(first - (last - first) / 20, last)
    return []


def _has_jackpot(values: reals.Values, shares: Any) -> bool:
    if len(values) <= charts.MAX_WITH_JACKPOT:
        return jackpots.is_uneven(values, shares, MAX_BARS * (reals.spacing(values) or 1))
    return bool(jackpots.is_far(values, shares).any())


def tails_key(is_solved: bool) -> style.Entries:
    """The legend of `tails`, where some are simulated."""
    return {"exact": {}, SIMULATED: {"linestyle": ":"}} if is_solved else {SIMULATED: {}}
