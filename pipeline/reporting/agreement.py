"""Draws how well the simulations agree with the exact answers."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.analysis import charts
from pipeline.analysis.charts import Agreement, Convergence
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.reporting import style
from pipeline.reporting.style import BLUE, INK, ORANGE, PALE, Drawing
from pipeline.support.wording import counted, figure, percent

MAX_LISTED, MAX_SEEDS = 18, 40
Z_RANGE = 5


def against_exact(chart: Agreement) -> Drawing:
    """Simulated against exact: row by row for a few, and as a cloud for many."""
    rows, noun = chart.rows, "rate" if chart.kind == "chance" else "mean"
    note = " Of a sweep of trials, only the longest run is shown." * chart.only_longest
    if len(rows) <= MAX_LISTED or rows["experiment"].nunique() == 1:
        listed = rows.iloc[charts.spread(range(len(rows)), MAX_LISTED)]
        some = f" These are {len(listed)} of {len(rows):,}." if len(listed) < len(rows) else ""
        return Drawing(
            "agreement",
            f"How far each simulated {noun} lies from the exact {chart.kind}",
            f"Each bar is a 95% interval, so about 19 in 20 should cross the line at zero.{some}"
            + note,
            1.7 + 0.45 * len(listed),
            lambda canvas: _listed(canvas, listed, chart),
        )
    return Drawing(
        "agreement",
        f"{len(rows):,} simulated {noun}s against the exact {chart.kind}s",
        "On the left, points should lie on the diagonal. On the right the differences are "
        "magnified: about 19 in 20 of the 95% intervals should cross zero." + note,
        4.2,
        lambda canvas: _cloud(canvas, chart),
    )


def _errors(rows: pd.DataFrame, chart: Agreement) -> tuple[pd.Series, pd.Series, pd.Series, str]:
    """The errors with their intervals, in the unit that the last item names."""
    scale, unit = (100, " (percentage points)") if chart.kind == "chance" else (1, "")
    unit = " (standard errors)" if chart.in_standard_errors else unit
    middle, low, high = (scale * rows[name] for name in ("error", "error_low", "error_high"))
    return middle, low, high, f"simulated − exact{unit}"


def _listed(canvas: Figure, rows: pd.DataFrame, chart: Agreement) -> None:
    axes, places, kind = canvas.subplots(), np.arange(len(rows)), chart.kind
    middle, low, high, label = _errors(rows, chart)
    colors = np.where(rows["failed"], ORANGE, BLUE).tolist()
    axes.axvline(0, color=INK, linewidth=1)
    axes.hlines(places, low, high, colors, linewidth=2)
    axes.scatter(middle, places, c=colors, zorder=3)
    axes.set_yticks(places, style.told_apart(list(rows["name"]), 36), fontsize=9.5)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=label)
    axes.locator_params(axis="x", nbins=4)
    exact, show = axes.secondary_yaxis("right"), percent if kind == "chance" else figure
    exact.set_ticks(places, [show(value) for value in rows["exact"]], fontsize=9.5)
    exact.set_ylabel(f"exact {kind}")


def _cloud(canvas: Figure, chart: Agreement) -> None:
    (left, right), rows, kind = canvas.subplots(1, 2), chart.rows, chart.kind
    x, log = rows["exact"], kind == "chance" and charts.wants_log(rows["exact"])
    if log:  # an impossible outcome has no place on this scale, so it stands at the left edge
        x = x.clip(lower=max(x[x > 0].min(), style.SMALLEST))
        left.set(xscale="log", yscale="log")
        right.set_xscale("log")
    left.plot([x.min(), x.max()], [x.min(), x.max()], color=INK, linewidth=1)
    for chosen, color in ((~rows["failed"], BLUE), (rows["failed"], ORANGE)):
        style.with_intervals(left, x[chosen], rows[chosen], log, len(rows) >= 200, color)
        middle, low, high, label = _errors(rows[chosen], chart)
        right.vlines(x[chosen], low, high, color, linewidth=0.8, alpha=0.5, rasterized=True)
        right.plot(x[chosen], middle, ".", color=color, markersize=4, rasterized=True)
    right.axhline(0, color=INK, linewidth=1)
    edge = " (smaller ones at the edge)" if (x != rows["exact"]).any() else ""
    for axes in (left, right):
        axes.set_xlabel(style.fitted(f"exact {kind}{edge}", 30))
    for axis in (left.xaxis, right.xaxis, left.yaxis) if kind == "chance" else ():
        style.chance_axis(axis, log, ticks=4)
    left.set_ylabel("simulated")
    right.set_ylabel(label)
    entries = {name: look | {"color": BLUE} for name, look in style.simulated("").items()}
    entries |= style.NO_HITS if log and (rows["simulated"] == 0).any() else {}
    if rows["failed"].any():
        entries[INCONSISTENT] = {"marker": "o", "linestyle": "", "color": ORANGE}
    style.key(canvas, entries | {"exact": {}})


def z_scores(z: pd.Series) -> Drawing:
    """The z-scores of many rates, against the normal curve."""

    def draw(canvas: Figure) -> None:
        axes, step = canvas.subplots(), 0.5 if len(z) < 2000 else 0.25
        edges, x = np.arange(-Z_RANGE, Z_RANGE + 0.01, step), np.linspace(-Z_RANGE, Z_RANGE, 200)
        axes.hist(z.clip(-Z_RANGE, Z_RANGE), edges.tolist(), color=BLUE, rwidth=0.92)
        axes.plot(x, len(z) * step * np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), color=INK)
        axes.set(xlabel="z: standard deviations from the exact chance", ylabel="number of rates")
        axes.locator_params(axis="y", integer=True)
        style.key(canvas, {"simulated": {"color": BLUE, "linewidth": 8}, "normal curve": {}})

    beyond = int((z.abs() > Z_RANGE).sum())
    return Drawing(
        "z-scores",
        f"The errors of {counted(len(z), 'simulated rate')} against the normal curve",
        "If simulation and chain agree, many rates make bars that follow the curve."
        + (f" The outer bars also hold the {beyond:,} beyond ±{Z_RANGE}." if beyond else ""),
        3.6,
        draw,
    )


def estimate(chart: Convergence) -> Drawing:
    """The estimate of each seed, closing in on the exact value."""

    def panel(axes: Axes, rows: pd.DataFrame) -> None:
        exact, first = rows["exact"].iloc[0], rows.iloc[0]
        trials = np.geomspace(first["trials"], rows["trials"].iloc[-1], 100)
        band = first["band"] * np.sqrt(first["trials"] / trials)
        low, high = exact - band, exact + band
        if chart.measure.kind == "chance":
            low, high = low.clip(0), high.clip(max=1)
            style.chance_axis(axes.yaxis, log=False)
        axes.fill_between(trials, low, high, color=PALE)
        _seeds(axes, rows, rows["simulated"])
        axes.axhline(exact, color=INK, linewidth=1)
        axes.set_ylabel(style.fitted(chart.measure.words, 30))

    return _by_trials(
        chart,
        "estimate",
        f"The simulated {chart.measure.words} closes in on the exact one",
        "Each line follows one seed. About 19 points in 20 should be in the band.",
        panel,
        {"exact": {"linewidth": 1}},
    )


def convergence(chart: Convergence) -> Drawing:
    """The error of each seed, beside the size that it should have."""

    def panel(axes: Axes, rows: pd.DataFrame) -> None:
        once, floor = rows.drop_duplicates("trials"), rows["band"].min() / 100
        axes.fill_between(once["trials"], floor, once["band"], color=PALE)
        _seeds(axes, rows, rows["error"].clip(lower=floor))
        axes.set(yscale="log", ylabel="|simulated − exact|")
        if chart.measure.kind == "chance":
            style.chance_axis(axes.yaxis, log=True)
        else:
            style.log_numbers(axes.yaxis)

    return _by_trials(
        chart,
        "convergence",
        f"The error in the simulated {chart.measure.words} shrinks as the trials grow",
        "A hundred times the trials buy one more digit. About 19 in 20 should be in the band.",
        panel,
        {},
    )


def _seeds(axes: Axes, rows: pd.DataFrame, values: pd.Series) -> None:
    for _, run in charts.spread(list(rows.groupby("seed")), MAX_SEEDS):
        axes.plot(run["trials"], values[run.index], ".-", color=BLUE, linewidth=0.7, alpha=0.7)


def _by_trials(
    chart: Convergence,
    name: str,
    title: str,
    description: str,
    panel: Callable[[Axes, pd.DataFrame], None],
    entries: style.Entries,
) -> Drawing:
    count = len(chart.runs)

    def draw(canvas: Figure) -> None:
        grid = style.panels(canvas, count, 2)
        for axes, (label, rows) in zip(grid, chart.runs.items(), strict=True):
            axes.set(xscale="log", xlabel="trials")
            style.log_numbers(axes.xaxis)
            panel(axes, rows)
            axes.set_title(style.fitted(label, 70 if count == 1 else 34))
        ours: style.Entries = {
            "simulated, one seed": {"color": BLUE, "marker": "."},
            "95% band, ∝ 1/√trials": {"color": PALE, "linewidth": 8},
        }
        style.key(canvas, ours | entries)

    return Drawing(name, title, description, 4.4 if count <= 2 else 7, draw)
