"""Draws a panel for each measure: curves along a number, or dots in named rows."""

import itertools
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.analysis import charts
from pipeline.analysis.charts import Panel
from pipeline.analysis.study import Study, given, plain
from pipeline.analysis.sweeps import Sweep
from pipeline.reporting import style
from pipeline.reporting.style import BLUE, INK, MARKERS, PALETTE, Drawing

MAX_PANELS, MAX_ROWS = 24, 60
DRAWN = ["value", "exact", "simulated", "low", "high"]  # an unplayed game has only the first two
DASHES = ("-", "--", "-.", ":")


def of_sweep(study: Study, sweep: Sweep) -> Drawing:
    """How the measures change along a sweep."""
    title = f"How the game changes with {sweep.x}{given(sweep.held)}"
    if not sweep.is_numeric:
        return dots(study, sweep.points[sweep.x].map(plain), "curves", title)
    every = charts.panels(study, sweep.points.index)
    panels, is_solved = every[:MAX_PANELS], ~sweep.points.index.isin(study.unsolved)
    seats = _seat_looks(panels)
    colors = PALETTE if len(sweep.lines) > 1 or not seats else [INK]
    markers = itertools.repeat("o") if seats else MARKERS
    looks = [{"color": c, "marker": m} for c, m in zip(colors, markers, strict=False)]
    if len(sweep.lines) > 1:  # the colours tell the lines apart, and so dashes tell the seats apart
        for look, dashes in zip(seats.values(), itertools.cycle(DASHES)):
            del look["color"]
            look["linestyle"] = dashes

    def draw(figure: Figure) -> None:
        names = style.told_apart(list(sweep.lines), 38)
        entries = {name: look for name, look in zip(names, looks, strict=False) if name}
        entries |= {style.fitted(name, 38): look for name, look in seats.items()}
        entries |= {"exact": {}} if is_solved.any() else {}
        entries |= style.simulated(study.pooling) if study.is_played else {}
        for axes, panel in zip(style.two_columns(figure, len(panels)), panels, strict=True):
            entries |= _curves(axes, study, sweep, panel, looks, seats)
            axes.set(xlabel=sweep.x, ylabel=style.fitted(panel.title, 30))
        style.key(figure, entries)

    rows = (len(panels) + 1) // 2
    lines = "Lines are exact." if is_solved.all() else "Lines join the values of the table."
    return Drawing(
        "curves",
        title,
        f"{lines} Points are simulated, with 95% intervals that may be too short to see."
        + style.some_of(len(panels), len(every), "panel"),
        1.3 + (3.4 if rows == 1 else 2.6 * rows) + 0.1 * (len(sweep.lines) + len(seats)),
        draw,
    )


def _seat_looks(panels: Sequence[Panel]) -> style.Entries:
    """A colour and a marker for each measure that shares its panel."""
    names = [m.name for panel in panels if len(panel.measures) > 1 for m in panel.measures]
    looks = zip(names, itertools.cycle(PALETTE[:-1]), itertools.cycle(MARKERS))
    return {name: {"color": color, "marker": marker} for name, color, marker in looks}


def _curves(
    axes: Axes,
    study: Study,
    sweep: Sweep,
    panel: Panel,
    looks: Sequence[style.Look],
    seats: style.Entries,
) -> style.Entries:
    """Draw one panel, and return what it adds to the legend."""
    x, entries = sweep.points[sweep.x].astype(float), style.Entries()
    rows = pd.concat([measure.among(x.index).reindex(columns=DRAWN) for measure in panel.measures])
    is_chance = panel.measures[0].kind == "chance"
    log = is_chance and charts.wants_log(rows["value"])
    if log:
        axes.set_yscale("log", nonpositive="mask")
        lowest = min(rows[name][rows[name] > 0].min() for name in ("value", "high"))
        axes.set_ylim(max(lowest, style.SMALLEST) / 2, rows[["value", "high"]].max(axis=None) * 2)
        entries |= style.NO_HITS if (rows["simulated"] == 0).any() else {}
    for measure in panel.measures:
        for points, of_line in zip(sweep.lines.values(), looks, strict=False):
            line = measure.among(points.index).reindex(columns=DRAWN)
            look = of_line | (seats[measure.name] if len(panel.measures) > 1 else {})
            dashes = look.pop("linestyle", "-")
            axes.plot(x[line.index], line["value"], dashes, color=look["color"], linewidth=1.2)
            style.with_intervals(axes, x[line.index], line, log, small=len(rows) > 60, **look)
    if len(usual := rows[rows.index.isin(study.standard)]):
        axes.plot(x[usual.index], usual["value"], **style.STANDARD)
        entries["the standard game"] = style.STANDARD
    for level in panel.levels:
        axes.axhline(level, **style.LEVEL)
        entries[panel.level_name] = style.LEVEL
    if is_chance:
        style.chance_axis(axes.yaxis, log)
    if x.max() > 30 * x.min() > 0 and x.nunique() < x.max() / 10:
        axes.set_xscale("log")
        style.log_numbers(axes.xaxis)
    else:
        axes.locator_params(axis="x", integer=bool((x % 1 == 0).all()), nbins=6)
    return entries


def dots(study: Study, names: pd.Series, name: str, title: str) -> Drawing:
    """A row for each variant, under the `names` that are given by label.

    For a single variant there is a row for each measure, with its value written beside it.
    """
    labels = pd.Index(charts.spread(list(names.index), MAX_ROWS))
    every = charts.panels(study, labels)
    panels, is_single = every[:MAX_PANELS], len(labels) == 1
    seats = {} if is_single else _seat_looks(panels)
    heights = [0.7 + 0.36 * len(panel.measures) for panel in panels]
    row_height = max(0.36, 0.1 * len(seats))
    height = sum(heights) if is_single else (0.8 + row_height * len(labels)) * -(-len(panels) // 2)

    def draw(figure: Figure) -> None:
        entries = {style.fitted(seat, 38): look | {"linestyle": ""} for seat, look in seats.items()}
        entries |= style.simulated(study.pooling) if study.is_played else {}
        entries |= {} if labels.isin(study.unsolved).all() else {"exact": style.STROKE}
        if is_single:
            grid = list(figure.subplots(len(panels), squeeze=False, height_ratios=heights).ravel())
        else:
            grid = style.panels(figure, len(panels), 2, sharey=True)
        for axes, panel in zip(grid, panels, strict=True):
            entries |= _dots(axes, panel, labels, seats)
            rows = [m.name for m in panel.measures] if is_single else list(names[labels])
            axes.set_yticks(range(len(rows)), style.told_apart(rows, 30), fontsize=9.5)
            axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=style.fitted(panel.title, 28))
            if is_single:
                texts = [measure.known.at[labels[0], "text"] for measure in panel.measures]
                axes.secondary_yaxis("right").set_ticks(range(len(rows)), texts, fontsize=9.5)
        style.key(figure, entries)

    strokes = "" if labels.isin(study.unsolved).all() else " Strokes are exact."
    return Drawing(
        name,
        title,
        f"Points are simulated, with their 95% intervals.{strokes}"
        + style.some_of(len(labels), len(names), "variant")
        + style.some_of(len(panels), len(every), "panel"),
        1.1 + height,
        draw,
    )


def _dots(axes: Axes, panel: Panel, labels: pd.Index, seats: style.Entries) -> style.Entries:
    """Draw one panel, and return what it adds to the legend."""
    count = len(panel.measures)
    for at, measure in enumerate(panel.measures):
        rows = measure.among(labels).reindex(columns=DRAWN)
        offset = at if len(labels) == 1 else 0.7 * (at - (count - 1) / 2) / count
        y = labels.get_indexer(rows.index) + offset
        look: style.Look = {"color": INK if seats else BLUE, "marker": "o"}
        look |= seats.get(measure.name, {}) if count > 1 else {}
        axes.hlines(y, rows["low"], rows["high"], look["color"], linewidth=1.5)
        axes.plot(rows["simulated"].fillna(rows["value"]), y, ls="", markersize=5, **look)
        axes.plot(rows["exact"], y, color=INK, **style.STROKE)
    for level in panel.levels:
        axes.axvline(level, **style.LEVEL)
    axes.grid(axis="y", color=style.PALE)
    axes.locator_params(axis="x", nbins=3)
    if panel.measures[0].kind == "chance":
        style.chance_axis(axes.xaxis, log=False, ticks=3)
    return {panel.level_name: style.LEVEL} if panel.levels else {}
