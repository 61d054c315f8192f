"""Draws a panel for each measure: curves along a number, or dots in named rows."""

import itertools
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.analysis import charts, jackpots
from pipeline.analysis.charts import Panel
from pipeline.analysis.study import Study, given, plain
from pipeline.analysis.sweeps import Sweep
from pipeline.reporting import scales, style
from pipeline.reporting.style import BLUE, INK, MARKERS, PALETTE, Drawing

MAX_PANELS, MAX_ROWS = 24, 60
DRAWN = ["value", "exact", "simulated", "low", "high"]  # an unplayed game has only the first two
DASHES = ("-", "--", "-.", ":")
OVERLONG = 5  # an interval of so many times the largest mean would leave the means unreadable


def of_sweep(study: Study, sweep: Sweep) -> Drawing:
    """How the measures change along a sweep."""
    title = f"How the game changes with {sweep.x}{given(sweep.held)}"
    if not sweep.is_numeric:
        return dots(study, sweep.points[sweep.x].map(plain), "curves", title)
    every = charts.panels(study, sweep.points.index)
    panels, is_solved = every[:MAX_PANELS], ~sweep.points.index.isin(study.unsolved)
    drawn = rows_of(panels, sweep.points.index)
    looks, seats = line_looks(sweep, panels)

    def draw(figure: Figure) -> None:
        entries = lines_key(sweep, looks, seats, drawn)
        entries |= {"exact": {}} if is_solved.any() else {}
        entries |= style.points_key(drawn, study.pooling)
        for axes, panel in zip(style.two_columns(figure, len(panels)), panels, strict=True):
            entries |= curves_panel(axes, sweep, panel, looks, seats, charts.standard(study))
        style.key(figure, entries)

    rows = (len(panels) + 1) // 2
    lines = "Lines are exact. " if is_solved.all() else "Lines join the values of the table. "
    if (is_unsure := charts.is_unsure(drawn)).any():
        lines = "" if is_unsure.all() else "Lines leave out the hollow points. "
    return Drawing(
        "curves",
        title,
        f"{lines}{style.points_caption(drawn)}".strip()
        + style.some_of(len(panels), len(every), "panel"),
        1.3 + (3.4 if rows == 1 else 2.6 * rows) + 0.1 * (len(sweep.lines) + len(seats)),
        draw,
    )


def rows_of(panels: Sequence[Panel], labels: pd.Index) -> pd.DataFrame:
    """All that some panels show of these variants."""
    parts = (m.among(labels).reindex(columns=DRAWN) for panel in panels for m in panel.measures)
    return pd.concat([part.astype(float) for part in parts])


def line_looks(sweep: Sweep, panels: Sequence[Panel]) -> tuple[list[style.Look], style.Entries]:
    """The look of each line of a sweep, and that of each measure that shares its panel."""
    seats = seat_looks(panels)
    colors = PALETTE if len(sweep.lines) > 1 or not seats else [INK]
    markers = itertools.repeat("o") if seats else MARKERS
    looks = [{"color": c, "marker": m} for c, m in zip(colors, markers, strict=False)]
    if len(sweep.lines) > 1:  # the colours tell the lines apart, and so dashes tell the seats apart
        for look, dashes in zip(seats.values(), itertools.cycle(DASHES)):
            del look["color"]
            look["linestyle"] = dashes
    return looks, seats


def lines_key(
    sweep: Sweep, looks: Sequence[style.Look], seats: style.Entries, rows: pd.DataFrame
) -> style.Entries:
    """The legend's entries for `line_looks`, with which these rows are drawn."""
    names = style.told_apart(list(sweep.lines), 38)
    entries = {name: look for name, look in zip(names, looks, strict=False) if name}
    entries |= {style.fitted(name, 38): look for name, look in seats.items()}
    as_drawn = style.HOLLOW | {"linestyle": ""} if charts.is_unsure(rows).all() else {}
    return {name: look | as_drawn for name, look in entries.items()}


def seat_looks(panels: Sequence[Panel]) -> style.Entries:
    """A colour and a marker for each measure that shares its panel."""
    names = [m.name for panel in panels if len(panel.measures) > 1 for m in panel.measures]
    looks = zip(names, itertools.cycle(PALETTE[:-1]), itertools.cycle(MARKERS))
    return {name: {"color": color, "marker": marker} for name, color, marker in looks}


def curves_panel(
    axes: Axes,
    sweep: Sweep,
    panel: Panel,
    looks: Sequence[style.Look],
    seats: style.Entries,
    standard: Collection[str] = (),
) -> style.Entries:
    """Draw one panel, and return what it adds to the legend."""
    x, entries = sweep.points[sweep.x].astype(float), style.Entries()
    rows = rows_of([panel], x.index)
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
            sure = line["value"].mask(charts.is_unsure(line))
            axes.plot(x[line.index], sure, dashes, color=look["color"], linewidth=1.2)
            size = 2.8 if len(rows) > 60 else 4.5
            style.with_intervals(axes, x[line.index], line, size=size, log=log, **look)
            if len(unplayed := line[line["simulated"].isna()]):  # a line of one point is not seen
                axes.plot(x[unplayed.index], unplayed["value"], ls="", markersize=size - 1, **look)
    if len(usual := rows[rows.index.isin(list(standard))]):
        axes.plot(x[usual.index], usual["value"], **style.STANDARD)
        entries["the standard game"] = style.STANDARD
    for points, look in zip(sweep.lines.values(), looks, strict=False):
        if sweep.is_level(points):
            for row in rows[rows.index.isin(points.index)].astype(float).itertuples():
                is_sure = pd.notna(row.exact) or pd.notna(row.low)
                axes.axhline(row.value, color=look["color"], lw=1.2, ls="-" if is_sure else ":")
                if pd.isna(row.exact) and is_sure:
                    axes.axhspan(row.low, row.high, color=look["color"], alpha=0.15, linewidth=0)
    for level in panel.levels:
        axes.axhline(level, **style.LEVEL)
        entries[panel.level_name] = style.LEVEL
    if is_chance:
        style.chance_axis(axes.yaxis, log)
    note = "" if is_chance else _fit_means(axes, rows, sideways=False)
    axes.set(xlabel=sweep.x, ylabel=style.fitted(panel.title, 30) + note)
    if x.max() > 30 * x.min() > 0 and x.nunique() < x.max() / 10:
        axes.set_xscale("log")
        style.log_numbers(axes.xaxis)
    else:
        axes.locator_params(axis="x", integer=bool((x.dropna() % 1 == 0).all()), nbins=6)
    return entries


def _fit_means(axes: Axes, rows: pd.DataFrame, sideways: bool) -> str:
    """Keep means readable beside a jackpot, and return what the axis has to say of that."""
    if jackpots.dwarfs_others(rows["value"]):
        scales.by_magnitude(axes, rows["value"], sideways)
        return "\n(log scale)"
    means = rows[["exact", "simulated"]]
    size, longest = means.abs().max(axis=None), (rows["high"] - rows["low"]).max() / 2
    if rows["exact"].notna().all() and longest > OVERLONG * size > 0:
        ends = means.min(axis=None) - size / 2, means.max(axis=None) + size / 2
        (axes.set_xlim if sideways else axes.set_ylim)(*ends)
        return "\n(intervals run past the edge)"
    return ""


def dots(study: Study, names: pd.Series, name: str, title: str) -> Drawing:
    """A row for each variant, under the `names` that are given by label.

    For a single variant there is a row for each measure, with its value written beside it.
    """
    labels = pd.Index(charts.spread(list(names.index), MAX_ROWS))
    every = charts.panels(study, labels)
    panels, is_single = every[:MAX_PANELS], len(labels) == 1
    seats = {} if is_single else seat_looks(panels)
    drawn = rows_of(panels, labels)
    heights = [0.7 + 0.36 * len(panel.measures) for panel in panels]
    row_height = max(0.36, 0.1 * len(seats))
    height = sum(heights) if is_single else (0.8 + row_height * len(labels)) * -(-len(panels) // 2)

    def draw(figure: Figure) -> None:
        entries = {style.fitted(seat, 38): look | {"linestyle": ""} for seat, look in seats.items()}
        entries |= style.points_key(drawn, study.pooling)
        entries |= {} if labels.isin(study.unsolved).all() else {"exact": style.STROKE}
        if is_single:
            grid = list(figure.subplots(len(panels), squeeze=False, height_ratios=heights).ravel())
        else:
            grid = style.panels(figure, len(panels), 2, sharey=True)
        for axes, panel in zip(grid, panels, strict=True):
            entries |= dots_panel(axes, panel, labels, seats)
            rows = [m.name for m in panel.measures] if is_single else list(names[labels])
            axes.set_yticks(range(len(rows)), style.told_apart(rows, 30), fontsize=9.5)
            axes.set_ylim(len(rows) - 0.5, -0.5)
            if is_single:
                texts = [measure.known.at[labels[0], "text"] for measure in panel.measures]
                axes.secondary_yaxis("right").set_ticks(range(len(rows)), texts, fontsize=9.5)
        style.key(figure, entries)

    strokes = "" if labels.isin(study.unsolved).all() else " Strokes are exact."
    return Drawing(
        name,
        title,
        f"{style.points_caption(drawn)}{strokes}".strip()
        + style.some_of(len(labels), len(names), "variant")
        + style.some_of(len(panels), len(every), "panel"),
        1.1 + height,
        draw,
    )


def dots_panel(
    axes: Axes, panel: Panel, labels: pd.Index, seats: style.Entries, as_bars: bool = False
) -> style.Entries:
    """Draw one panel, and return what it adds to the legend."""
    count, note = len(panel.measures), ""
    for at, measure in enumerate(panel.measures):
        rows = measure.among(labels).reindex(columns=DRAWN)
        offset = at if len(labels) == 1 else 0.7 * (at - (count - 1) / 2) / count
        y = labels.get_indexer(rows.index) + offset
        look: style.Look = {"color": INK if seats else BLUE, "marker": "o"}
        look |= seats.get(measure.name, {}) if count > 1 else {}
        if as_bars:
            height = 0.65 / (count if len(labels) > 1 else 1)
            bars(axes, y, rows, height, look["color"] if seats else style.BAR_COLOR)
            look["color"] = INK
        else:
            unplayed = rows["exact"].where(rows["simulated"].isna())
            axes.plot(unplayed, y, linestyle="", markersize=5, **look)
            axes.plot(rows["exact"], y, color=INK, **style.STROKE)
        style.with_intervals(axes, y, rows, size=4 if as_bars else 5, sideways=True, **look)
    for level in panel.levels:
        axes.axvline(level, **style.LEVEL)
    axes.grid(axis="y", color=style.PALE)
    axes.set_axisbelow(True)
    axes.locator_params(axis="x", nbins=3)
    if panel.measures[0].kind == "chance":
        style.chance_axis(axes.xaxis, log=False, ticks=3)
    else:
        note = _fit_means(axes, rows_of([panel], labels), sideways=True)
    axes.set_xlabel(style.fitted(panel.title, 28) + note)
    return {panel.level_name: style.LEVEL} if panel.levels else {}


def bars(axes: Axes, y: Any, rows: pd.DataFrame, height: float, color: str) -> None:
    """A bar for each value. One that is neither exact nor has an interval is only hatched."""
    drawn = axes.barh(y, rows["value"], height, color=color)
    for bar in itertools.compress(drawn, charts.is_unsure(rows)):
        bar.set(**style.NO_INTERVAL | {"edgecolor": color})
