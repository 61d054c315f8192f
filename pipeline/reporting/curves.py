"""Draws a swept parameter: simulated points, with exact curves where there are any."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.analysis import charts
from pipeline.analysis.charts import Curves
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import given, plain
from pipeline.reporting import style
from pipeline.reporting.style import MARKERS, PALETTE, Drawing

MAX_NAMES = 60


def along_number(chart: Curves, pooling: str) -> Drawing:
    """A panel for each measure, with a line for each mix of the other parameters."""
    names = list(next(iter(chart.panels.values())))
    looks = {n: {"color": c, "marker": m} for n, c, m in zip(names, PALETTE, MARKERS, strict=False)}
    # The first measure of a game with one outcome is the answer, and gets the whole width.
    is_led = len(chart.panels) == 3

    def draw(figure: Figure) -> None:
        entries: style.Entries = {"exact": {}} if chart.is_solved.any() else {}
        entries |= style.simulated(pooling)
        if is_led:
            grid = list(figure.subplot_mosaic("AA;BC", height_ratios=(3, 2)).values())
        else:
            grid = style.panels(figure, len(chart.panels), 2)
        for axes, (measure, lines) in zip(grid, chart.panels.items(), strict=True):
            entries |= _panel(axes, measure, lines, looks)
            axes.set(xlabel=chart.x, ylabel=style.fitted(measure.words, 30))
        labels = style.told_apart(names, 38)
        style.key(
            figure, {label: looks[n] for label, n in zip(labels, names, strict=True) if n} | entries
        )

    rows = (len(chart.panels) + 1) // 2
    return Drawing(
        "curves",
        f"How the game changes with {chart.x}{given(chart.held)}",
        _caption(chart, "Lines are exact and points are simulated.", "Solid lines")
        + " An interval is often smaller than its point.",
        1.3 + (3.4 if rows == 1 else 2.8 * rows) + 0.1 * len(names),
        draw,
    )


def _caption(chart: Curves, if_solved: str, exact_marks: str) -> str:
    if chart.is_solved.all():
        return if_solved
    exact = f" {exact_marks} are exact, where the game is solved." * bool(chart.is_solved.any())
    return f"Points are simulated, with their 95% intervals.{exact} {style.NO_INTERVAL}"


def _panel(
    axes: Axes, measure: Measure, lines: dict[str, pd.DataFrame], looks: style.Entries
) -> style.Entries:
    """Draw one measure, and return what it adds to the legend."""
    rows, entries = pd.concat(lines.values()), style.Entries()
    log = measure.kind == "chance" and charts.wants_log(rows["value"])
    if log:
        axes.set_yscale("log", nonpositive="mask")
        lowest = min(rows[name][rows[name] > 0].min() for name in ("value", "high"))
        axes.set_ylim(max(lowest, style.SMALLEST) / 2, rows[["value", "high"]].max(axis=None) * 2)
        entries |= style.NO_HITS if (rows["simulated"] == 0).any() else {}
    for name, line in lines.items():
        x, look = line["x"].to_numpy(float), looks[name]
        solved = line["exact"].notna()
        if not solved.all():
            axes.plot(x, line["value"], ":", color=look["color"], linewidth=0.8)
        mark = "-" if solved.sum() > 1 else "_"
        axes.plot(x, line["exact"], mark, color=look["color"], linewidth=1.2)
        style.with_intervals(axes, x, line, log, small=len(rows) > 60, **look)
    if len(usual := rows[rows["is_standard"]]):
        axes.plot(usual["x"].to_numpy(float), usual["value"], **style.STANDARD)
        entries["the standard game"] = style.STANDARD
    if measure.kind == "chance":
        style.chance_axis(axes.yaxis, log)
        if rows["value"].min() < 0.5 < rows["value"].max():
            axes.axhline(0.5, **style.HALF)
            entries["even odds"] = style.HALF
    if rows["x"].max() > 30 * rows["x"].min() > 0 and rows["x"].nunique() < rows["x"].max() / 10:
        axes.set_xscale("log")
        style.log_numbers(axes.xaxis)
    else:
        axes.locator_params(
            axis="x",
            integer=bool((rows["x"] % 1 == 0).all()),
            nbins=8 if axes.get_position().width > 0.6 else 6,
        )
    return entries


def along_names(chart: Curves, pooling: str) -> Drawing:
    """The chances, or a mean that comes first, for each value of a parameter that is no number."""
    first = next(iter(chart.panels))
    measures = (
        [m for m in chart.panels if m.kind == "chance"] if first.kind == "chance" else [first]
    )
    every = list(dict.fromkeys(x for m in measures for x in chart.panels[m][""]["x"]))
    names = charts.spread(every, MAX_NAMES)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        entries: style.Entries = {}
        for measure, color, marker in zip(measures, PALETTE, MARKERS, strict=False):
            rows = chart.panels[measure][""]
            rows = rows[rows["x"].isin(names)]
            lift = 0.2 * (len(entries) - (len(measures) - 1) / 2)  # equal chances stay apart
            places = [names.index(name) + lift for name in rows["x"]]
            axes.hlines(places, rows["low"], rows["high"], color)
            axes.plot(rows["simulated"], places, marker, color=color)
            axes.plot(rows["exact"], places, "|", color=style.INK, markersize=11)
            label = ", ".join(filter(None, [style.fitted(measure.name, 30), "simulated", pooling]))
            entries[label] = {"color": color, "marker": marker, "linestyle": ""}
        usual = set(rows.loc[rows["is_standard"], "x"]) if not rows["is_standard"].all() else set()
        labels = style.told_apart([plain(name) for name in names], 30)
        labels = [
            text + "\n(standard)" * (n in usual) for n, text in zip(names, labels, strict=True)
        ]
        axes.set_yticks(range(len(names)), labels)
        axes.set(ylabel=chart.x, ylim=(len(names) - 0.5, -0.5))
        axes.set_xlabel("chance" if measures[0].kind == "chance" else measures[0].words)
        axes.grid(axis="y", color=style.PALE)
        if measures[0].kind == "chance":
            style.chance_axis(axes.xaxis, log=False)
        if chart.is_solved.any():
            entries["exact"] = {"marker": "|", "linestyle": "", "markersize": 14}
        style.key(figure, entries)

    some = f" ({len(names)} of its values)" if len(names) < len(every) else ""
    return Drawing(
        "curves",
        f"How the game changes with {chart.x}{some}{given(chart.held)}",
        _caption(
            chart,
            "Strokes are exact, and points are simulated, with their 95% intervals.",
            "Strokes",
        ),
        1.9 + 0.5 * len(names),
        draw,
    )
