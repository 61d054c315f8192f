"""Figures of how well the simulations agree with the exact answers."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.comparison.binomial import Z_95
from pipeline.comparison.verdicts import INCONSISTENT, UNINFORMATIVE
from pipeline.report import cells, style
from pipeline.report.style import BLUE, INK, ORANGE, PALE, Drawing
from pipeline.wording import counted, percent

MAX_LISTED = 18
Z_RANGE = 5


def against_exact(rates: pd.DataFrame) -> Drawing | None:
    """Simulated against exact: row by row for a few, and as a cloud for many."""
    possible = rates[(rates["exact"] > 0) | (rates["hits"] > 0)]
    rates = _longest(possible)
    note = " Of a sweep of trials, only the longest run is shown." * (len(rates) < len(possible))
    if rates.empty:
        return None
    if len(rates) <= MAX_LISTED or rates["experiment"].nunique() == 1:
        listed = rates.iloc[style.spread(range(len(rates)), MAX_LISTED)]
        some = f" These are {len(listed)} of {len(rates):,}." if len(listed) < len(rates) else ""
        return Drawing(
            "agreement",
            "How far each simulated rate lies from the exact chance",
            f"Each bar is a 95% interval, so about 19 in 20 should cross the line at zero.{some}"
            + note,
            1.7 + 0.42 * len(listed),
            lambda figure: _listed(figure, listed),
        )
    return Drawing(
        "agreement",
        f"{len(rates):,} simulated rates against their exact chances",
        "On the left, points should lie on the diagonal. On the right the differences are "
        "magnified: about 19 in 20 of the 95% intervals should cross zero." + note,
        4.2,
        lambda figure: _cloud(figure, rates),
    )


def _longest(rates: pd.DataFrame) -> pd.DataFrame:
    """Leave out the runs that are only the start of a longer one."""
    return rates[
        rates["trials"] == rates.groupby(["experiment", "seed"])["trials"].transform("max")
    ]


def _differences(rates: pd.DataFrame) -> tuple[pd.Series, ...]:
    return tuple(100 * (rates[name] - rates["exact"]) for name in ("rate", "ci_low", "ci_high"))


def _listed(figure: Figure, rates: pd.DataFrame) -> None:
    axes, places = figure.subplots(), np.arange(len(rates))
    keys = [
        name
        for name in cells.varying(rates.loc[:, :"outcome"].drop(columns="outcome"))
        if name != "trials"
    ]
    telling = [*keys, "outcome"] if rates["outcome"].nunique() > 1 or not keys else keys
    names = [
        style.fitted(cells.describe(row, telling, len(keys) > 1), 34) for _, row in rates.iterrows()
    ]
    middle, low, high = _differences(rates)
    colors = np.where(rates["verdict"] == INCONSISTENT, ORANGE, BLUE).tolist()
    axes.axvline(0, color=INK, linewidth=1)
    axes.hlines(places, low, high, colors, linewidth=2)
    axes.scatter(middle, places, c=colors, zorder=3)
    axes.set_yticks(places, names, fontsize=9.5)
    axes.set(ylim=(len(rates) - 0.4, -0.6), xlabel="simulated − exact (percentage points)")
    axes.set_ylabel(keys[0] if len(keys) == 1 else "experiment" if keys else "outcome")
    axes.locator_params(axis="x", nbins=4)
    exact = axes.secondary_yaxis("right")
    exact.set_ticks(places, [percent(p) for p in rates["exact"]], fontsize=9.5)
    exact.set_ylabel("exact chance")


def _cloud(figure: Figure, rates: pd.DataFrame) -> None:
    left, right = figure.subplots(1, 2)
    log = style.spans_decades(rates["exact"])
    # An impossible outcome has no place on a log scale, so it stands at the left edge.
    x = rates["exact"].clip(
        lower=max(rates["exact"][rates["exact"] > 0].min(), style.SMALLEST) if log else 0
    )
    if log:
        left.set(xscale="log", yscale="log")
        right.set_xscale("log")
    failed = rates["verdict"] == INCONSISTENT
    left.plot([x.min(), x.max()], [x.min(), x.max()], color=INK, linewidth=1)
    for chosen, color in ((~failed, BLUE), (failed, ORANGE)):
        style.rates_with_intervals(left, x[chosen], rates[chosen], log, color)
        middle, low, high = _differences(rates[chosen])
        right.vlines(x[chosen], low, high, color, linewidth=0.8, alpha=0.5, rasterized=True)
        right.plot(x[chosen], middle, ".", color=color, markersize=4, rasterized=True)
    right.axhline(0, color=INK, linewidth=1)
    edge = " (smaller ones at the edge)" if (x != rates["exact"]).any() else ""
    for axes in (left, right):
        style.chance_axis(axes.xaxis, log, ticks=4)
        axes.set_xlabel(style.fitted(f"exact chance{edge}", 30))
    style.chance_axis(left.yaxis, log)
    left.set_ylabel("simulated rate")
    right.set_ylabel("simulated − exact (percentage points)")
    entries = {name: look | {"color": BLUE} for name, look in style.SIMULATED.items()}
    entries |= style.NO_HITS if log and (rates["hits"] == 0).any() else {}
    entries |= (
        {INCONSISTENT: {"marker": "o", "linestyle": "", "color": ORANGE}} if failed.any() else {}
    )
    style.key(figure, entries | {"exact": {}})


def z_scores(rates: pd.DataFrame) -> Drawing | None:
    """The z-scores of the rates that can have one, against the normal curve."""
    uncertain = (rates["trials_needed"] > 1) & (rates["verdict"] != UNINFORMATIVE)
    rows = rates[uncertain | (rates["verdict"] == INCONSISTENT)]
    z = _longest(rows).drop_duplicates(["experiment", "seed", "outcome"])["z"]
    if z.empty:
        return None

    def draw(figure: Figure) -> None:
        axes, step = figure.subplots(), 0.5 if len(z) < 2000 else 0.25
        edges, x = np.arange(-Z_RANGE, Z_RANGE + 0.01, step), np.linspace(-Z_RANGE, Z_RANGE, 200)
        axes.hist(z.clip(-Z_RANGE, Z_RANGE), edges.tolist(), color=BLUE, rwidth=0.92)
        axes.plot(x, len(z) * step * np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), color=INK)
        axes.set(xlabel="z: standard deviations from the exact chance", ylabel="number of rates")
        axes.locator_params(axis="y", integer=True)
        style.key(figure, {"simulated": {"color": BLUE, "linewidth": 8}, "normal curve": {}})

    beyond = int((z.abs() > Z_RANGE).sum())
    return Drawing(
        "z-scores",
        f"The errors of {counted(len(z), 'simulated rate')} against the normal curve",
        "If simulation and chain agree, many rates make bars that follow the curve."
        + (f" The outer bars also hold the {beyond:,} beyond ±{Z_RANGE}." if beyond else ""),
        3.6,
        draw,
    )


def convergence(rates: pd.DataFrame) -> Drawing | None:
    """For games that were played to several lengths, the error beside the size it should have."""
    rows = rates[
        (rates["outcome"] == rates["outcome"].iloc[0])
        & rates["exact"].between(1e-300, 1, "neither")
    ]
    lengths = rows.groupby("experiment", sort=False)["trials"].nunique()
    labels = style.spread(list(lengths.index[lengths > 1]), 4)
    if not labels:
        return None

    def draw(figure: Figure) -> None:
        for axes, label in zip(style.panels(figure, len(labels), 2), labels, strict=True):
            _shrinking(axes, rows[rows["experiment"] == label])
            axes.set_title(style.fitted(label, 70 if len(labels) == 1 else 34))
        band = {"color": PALE, "linewidth": 8}
        style.key(
            figure, {"one seed": {"color": BLUE, "marker": "."}, "95% band, ∝ 1/√trials": band}
        )

    return Drawing(
        "convergence",
        f"The error in the rate of {rows['outcome'].iloc[0]} shrinks as the trials grow",
        "A hundred times the trials buy one more digit. About 19 in 20 should be in the band.",
        4.4 if len(labels) <= 2 else 7,
        draw,
    )


def _shrinking(axes: Axes, rows: pd.DataFrame) -> None:
    exact, trials = rows["exact"].iloc[0], np.unique(rows["trials"])
    band = Z_95 * np.sqrt(exact * (1 - exact) / trials)
    floor = band.min() / 100
    axes.fill_between(trials, floor, band, color=PALE)
    for _, run in style.spread(list(rows.sort_values("trials").groupby("seed")), 40):
        error = (run["rate"] - exact).abs().clip(lower=floor)
        axes.plot(run["trials"], error, ".-", color=BLUE, linewidth=0.7, alpha=0.7)
    axes.set(xscale="log", yscale="log", xlabel="trials", ylabel="|simulated − exact|")
    style.log_numbers(axes.xaxis)
    style.chance_axis(axes.yaxis, log=True)
