"""Draws what is simulated and not solved: values with their intervals."""

import numpy as np
from matplotlib.figure import Figure

from pipeline.analysis import charts, margins
from pipeline.analysis.charts import Estimates, Narrowing
from pipeline.reporting import style
from pipeline.reporting.style import BLUE, Drawing

MAX_SEEDS = 8


def listed(chart: Estimates, pooling: str) -> Drawing:
    """A panel for the chances, and one for each mean, with a row for each value."""
    heights = [0.7 + 0.36 * len(rows) for rows in chart.panels.values()]

    def draw(figure: Figure) -> None:
        grid = figure.subplots(len(heights), squeeze=False, height_ratios=heights).ravel()
        for axes, (measure, rows) in zip(grid, chart.panels.items(), strict=True):
            places, is_chance = np.arange(len(rows)), measure.kind == "chance"
            axes.hlines(places, rows["low"], rows["high"], BLUE, linewidth=2)
            axes.plot(rows["simulated"], places, "o", color=BLUE)
            axes.set_yticks(places, style.told_apart(list(rows["name"]), 30), fontsize=9.5)
            axes.set_ylim(len(rows) - 0.4, -0.6)
            words = "chance" if is_chance else measure.words
            axes.set_xlabel(style.fitted(f"simulated {words}", 40))
            axes.locator_params(axis="x", nbins=4)
            texts = [margins.worded(row, measure.show) for row in rows.to_dict("records")]
            axes.secondary_yaxis("right").set_ticks(places, texts, fontsize=9.5)
            if is_chance:
                style.chance_axis(axes.xaxis, log=False, ticks=4)
        style.key(figure, style.simulated(pooling))

    return Drawing(
        "intervals",
        "The simulated values, with their 95% intervals",
        f"These are not solved. {style.NO_INTERVAL}" + " Only some are shown." * chart.is_cut,
        0.9 + sum(heights),
        draw,
    )


def narrowing(chart: Narrowing) -> Drawing:
    """The estimate of each seed, as the trials grow."""
    count = len(chart.runs)

    def draw(figure: Figure) -> None:
        grid = style.panels(figure, count, 2)
        for axes, (label, rows) in zip(grid, chart.runs.items(), strict=True):
            for at, (_, run) in enumerate(charts.spread(list(rows.groupby("seed")), MAX_SEEDS)):
                x = run["trials"] * 1.04**at  # so that one interval does not hide another
                axes.plot(x, run["simulated"], color=BLUE, linewidth=0.7, alpha=0.7)
                style.with_intervals(axes, x, run, log=False, small=True, color=BLUE)
            axes.set(xscale="log", xlabel="trials", ylabel=style.fitted(chart.measure.words, 30))
            axes.set_title(style.fitted(label, 70 if count == 1 else 34))
            style.log_numbers(axes.xaxis)
            if chart.measure.kind == "chance":
                style.chance_axis(axes.yaxis, log=False)
        style.key(figure, style.simulated("one seed"))

    return Drawing(
        "estimate",
        f"The simulated {chart.measure.words} as the trials grow",
        f"Each line follows one seed, of at most {MAX_SEEDS}. {style.NO_INTERVAL}",
        4.4 if count <= 2 else 7,
        draw,
    )
