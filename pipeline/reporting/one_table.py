"""Draws one returned table on one pair of axes, with the panels of the report."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator

from pipeline.analysis import charts, policies, returned, table_distributions, table_values
from pipeline.analysis.returned import some_of
from pipeline.analysis.sweeps import Sweep
from pipeline.analysis.table_values import Values
from pipeline.description import Description
from pipeline.errors import InputError, unknown
from pipeline.reporting import curves, details, grids, histograms, joint, scales, style
from pipeline.reporting.style import PALETTE

BARS, AT_LEAST, CUMULATIVE = KINDS = ("bars", "at_least", "cumulative")
MAX_LINES, MAX_WRITTEN = (
    60,
    12,
)  # laid over each other; cells along a side, for each to have a number
HEIGHT = 4.2  # inches


class Picture(NamedTuple):
    """A table that is ready to be drawn. `draw` returns the legend, and any further notes."""

    draw: Callable[[Axes], tuple[style.Entries, list[str]]]
    notes: Sequence[str] = ()
    height: float = HEIGHT


def plot(table: object, kind: object, axes: object, games: Sequence[Description]) -> Axes:
    """Draw in the user's own style. `games` are those that may have a `policy` table."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"plot: give a table as a DataFrame, and not a {type(table).__name__}")
    if not (kind is None or (isinstance(kind, str) and kind in KINDS)):
        raise unknown("kind of plot", str(kind), KINDS)
    if not (axes is None or isinstance(axes, Axes)):
        raise InputError(f"ax: give one of matplotlib's Axes, and not a {type(axes).__name__}")
    if table.empty or not table.columns.is_unique:
        fault = "has no rows" if table.empty else "has two columns of one name"
        raise InputError(f"plot: the table {fault}")
    named = [name for name in table.index.names if name is not None and name not in table]
    table = (table.reset_index(named) if named else table).reset_index(drop=True)
    picture = _picture(table, kind, games)
    found = axes or _new_axes(picture.height)
    headings = {
        text: text.get_text() for text in (found.title, found.xaxis.label, found.yaxis.label)
    }
    entries, notes = picture.draw(found)
    if notes := [*notes, *picture.notes]:
        found.set_xlabel(f"{found.get_xlabel()}\n({style.fitted('; '.join(notes), 70, 4)})")
    scales.write_in_full(found)
    for text, before in headings.items():
        if text.get_text() != before:
            text.set_text(_literal(text.get_text()))
    for axis in (found.xaxis, found.yaxis):
        if isinstance(axis.get_major_locator(), FixedLocator):  # its ticks are names
            axis.set_ticklabels([_literal(label.get_text()) for label in axis.get_ticklabels()])
    _legend(found, {_literal(n): look for n, look in entries.items()}, is_outside=axes is None)
    return found


def _literal(text: str) -> str:
    """Text in which $x$ is no mathematics, although it is in what the user adds."""
    return text.replace("$", r"\$")


def _new_axes(height: float) -> Axes:
    from matplotlib import pyplot  # only now, as it chooses a backend

    return pyplot.figure(figsize=(style.WIDTH, height), layout="constrained").add_subplot()


def _legend(axes: Axes, entries: style.Entries, is_outside: bool) -> None:
    """The entries become lines of the axes, so that the user's own call of `legend` finds them."""
    for handle in style.handles(entries):
        axes.add_line(handle)
    place: dict[str, Any] = {}
    if is_outside and (axes.child_axes or len(axes.figure.axes) > 1):  # the right side is taken
        below = 4.2 + 1.5 * axes.get_xlabel().count("\n")
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": below}
        place |= {"ncols": 3, "frameon": False}
    elif is_outside:
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    if entries:
        axes.legend(fontsize="small", **place)


def _picture(table: pd.DataFrame, kind: str | None, games: Sequence[Description]) -> Picture:
    name = returned.name_of(table)
    if name == "trials":
        has_statistics = table_distributions.statistics_of_trials(table)
        if "outcome" in table and not has_statistics and kind in (None, BARS):
            return _of_values(table_values.outcomes_of_trials(table), kind)
        table = table_distributions.counted(table)
    if name in table_distributions.TABLES:
        return _of_distributions(table, kind, are_tails=name == "tails")
    if kind in (AT_LEAST, CUMULATIVE):
        raise InputError(
            f"plot: {kind} draws a distribution, and this is the table {name}; "
            'ask for table="distributions", "tails" or "trials"'
        )
    if name in table_values.READERS:
        return _of_values(table_values.READERS[name](table), kind)
    if kind:
        raise InputError(f"plot: the table {name} has only its usual figure; leave out kind")
    if name == "joint":
        return Picture(functools.partial(joint.on_axes, table))
    return _of_steps(table) if name == "steps" else _of_policy(table, games)


def _of_values(values: Values, kind: str | None) -> Picture:
    """Curves along a number, a heat map over two parameters, or else a row for each variant."""
    sweep, measures = None if kind else values.sweep, values.panel.measures
    if sweep and sweep.is_numeric and sweep.fits_curves:
        most = len(curves.DASHES) if len(sweep.lines) > 1 else len(PALETTE) - 1
        values = _first_measures(values, most)
        return Picture(functools.partial(_curves, values, sweep), values.notes)
    if sweep and len(sweep.others) == 1:
        values = _first_measures(values, 1)
        return Picture(functools.partial(_heatmap, values, sweep), values.notes, 5.2)
    every = values.variants.index
    labels = every[: curves.MAX_ROWS] if values.in_rows else charts.spread(every, curves.MAX_ROWS)
    notes = [*values.notes, *some_of(len(labels), len(every), "variant")]
    rows = len(measures) if len(labels) == 1 else len(labels) * max(1, len(measures) / 3)
    draw = functools.partial(_rows, values, pd.Index(labels), kind == BARS)
    return Picture(draw, notes, min(2.1 + 0.36 * rows, 30))


def _first_measures(values: Values, most: int) -> Values:
    every = values.panel.measures
    panel = values.panel._replace(measures=every[:most])
    if most == 1 < len(every):
        panel = panel._replace(title=f"{panel.title}: {every[0].name}")
    return values._replace(
        panel=panel, notes=[*values.notes, *some_of(most, len(every), "measure")]
    )


def _curves(values: Values, sweep: Sweep, axes: Axes) -> tuple[style.Entries, list[str]]:
    looks, seats = curves.line_looks(sweep, [values.panel])
    rows = curves.rows_of([values.panel], sweep.points.index)
    entries = curves.lines_key(sweep, looks, seats, rows) | _exact_and_simulated(rows, {})
    return entries | curves.curves_panel(axes, sweep, values.panel, looks, seats), []


def _exact_and_simulated(rows: pd.DataFrame, exact: style.Look) -> style.Entries:
    """Where all is exact, there is nothing to tell apart."""
    simulated = style.points_key(rows)
    return ({"exact": exact} if simulated and rows["exact"].notna().any() else {}) | simulated


def _heatmap(values: Values, sweep: Sweep, axes: Axes) -> tuple[style.Entries, list[str]]:
    (grid,), (measure,) = charts.sweep_grids(sweep).values(), values.panel.measures
    labels, is_written = sweep.points.index, max(grid.shape) <= MAX_WRITTEN
    texts = grids.cell_texts(measure, labels) if is_written else None
    is_small = not is_written and grid.columns.dtype.kind in "if"
    grids.grid_panel(axes, grid, values.panel, measure, labels, texts, is_small)
    axes.set_title(style.fitted(values.panel.title, 60))
    return {}, ["hatched cells have no interval"] if charts.is_unsure(measure.known).any() else []


def _rows(
    values: Values, labels: pd.Index, as_bars: bool, axes: Axes
) -> tuple[style.Entries, list[str]]:
    panel, is_single = values.panel, len(labels) == 1
    seats = {} if is_single else curves.seat_looks([panel])
    entries = {style.fitted(name, 38): look | {"linestyle": ""} for name, look in seats.items()}
    bar = {"color": style.PALE if seats else style.BAR_COLOR, "linewidth": 8}
    exact = bar if as_bars else style.STROKE
    entries |= _exact_and_simulated(curves.rows_of([panel], labels), exact)
    entries |= curves.dots_panel(axes, panel, labels, seats, as_bars)
    names = [measure.name for measure in panel.measures] if is_single else list(labels)
    axes.set_yticks(range(len(names)), style.told_apart(names, 36))
    axes.set_ylim(len(names) - 0.5, -0.5)
    if not seats:
        texts = pd.concat([measure.known["text"].reindex(labels) for measure in panel.measures])
        axes.secondary_yaxis("right").set_ticks(range(len(names)), list(texts))
    return entries, []


def _of_distributions(table: pd.DataFrame, kind: str | None, are_tails: bool) -> Picture:
    table, notes = table_distributions.first_statistic(table)
    every = table_distributions.split(table)
    parts = {name: every[name] for name in charts.spread(list(every), MAX_LINES)}
    colors, key = _colors(list(parts))
    is_one = "statistic" in table and table["statistic"].nunique() == 1
    statistic = style.fitted(str(table["statistic"].iloc[0]), 60) if is_one else "value"
    notes += some_of(len(parts), len(every), "distribution")
    if (tail := kind or (AT_LEAST if are_tails else BARS)) != BARS:
        tails = {n: table_distributions.tail(rows, are_tails, tail) for n, rows in parts.items()}

        def steps(axes: Axes) -> tuple[style.Entries, list[str]]:
            axes.set_xlabel(statistic)
            said = histograms.tails(axes, tails, colors, at_least=tail == AT_LEAST)
            is_played = any(rows["simulated"].notna().any() for rows in tails.values())
            is_solved = any(rows["exact"].notna().any() for rows in tails.values())
            return key | (histograms.tails_key(is_solved) if is_played else {}), said

        return Picture(steps, notes)
    bars = {name: table_distributions.bars(rows, are_tails) for name, rows in parts.items()}
    if not (bars := {name: chart for name, chart in bars.items() if len(chart.rows)}):
        raise InputError("plot: these rows hold no single value, but only a pooled tail")

    def draw(axes: Axes) -> tuple[style.Entries, list[str]]:
        axes.set_xlabel(statistic)
        rows = pd.concat([chart.rows for chart in bars.values()])
        if len(parts) > 1:
            said = histograms.several(axes, bars, colors, as_bars=kind == BARS)
            return key | _exact_and_simulated(rows, {}), said
        axes.set_ylabel("chance")
        dots = "exact" if rows["exact"].notna().any() else ""
        entries = histograms.bars_key("simulated" if dots else histograms.SIMULATED, dots)
        said = histograms.histogram(axes, *bars.values())
        return entries if rows["simulated"].notna().any() else {}, said

    return Picture(draw, notes)


def _colors(names: list[str]) -> tuple[dict[str, Any], style.Entries]:
    """A colour for each line, and the legend. Many lines get a ramp, of which it names a few."""
    ramp = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, len(names)))
    colors = dict(zip(names, PALETTE if len(names) <= len(PALETTE) else ramp, strict=False))
    listed = charts.spread(names, 2 * len(PALETTE)) if len(names) > 1 else []
    labels = style.told_apart(listed, 30)
    return colors, {n: {"color": colors[name]} for n, name in zip(labels, listed, strict=True)}


def _of_steps(table: pd.DataFrame) -> Picture:
    """One column of numbers in every trial, or else every such column in the first trial."""
    numbers = table.loc[:, "step":].iloc[:, 1:].select_dtypes("number").dropna(axis=1, how="all")
    if numbers.empty:
        raise InputError("plot: these steps have no column of numbers after step")
    names = returned.names(returned.keys(table, ["trial"]))
    trials = list(
        numbers.astype(float).set_axis(table["step"].astype(int)).groupby(names.array, sort=False)
    )
    is_one = numbers.shape[1] == 1
    shown = trials[: MAX_LINES if is_one else 1]
    lines = {trial if is_one else str(n): rows[n] for trial, rows in shown for n in rows}
    colors, key = _colors(list(lines))

    def draw(axes: Axes) -> tuple[style.Entries, list[str]]:
        for name, line in lines.items():
            axes.plot(line.dropna().sort_index(), ".-", color=colors[name], linewidth=1.2)
        axes.set(
            xlabel="step", ylabel=style.fitted(str(numbers.columns[0]), 40) if is_one else "value"
        )
        axes.locator_params(axis="x", integer=True)
        return key, []

    return Picture(draw, some_of(len(shown), len(trials), "trial"))


def _of_policy(table: pd.DataFrame, games: Sequence[Description]) -> Picture:
    for game in games:
        if game.policy_words and {"experiment", *game.policy_words["columns"]} <= set(table):
            every = policies.distinct(table, game)
            break
    else:
        raise InputError("plot: a policy is drawn from all of its columns; keep them")

    def draw(axes: Axes) -> tuple[style.Entries, list[str]]:
        axes.set_title(style.fitted(every[0].players, 64, 3), fontsize="medium")
        return details.maps_panels([axes], every[:1]), []

    return Picture(draw, some_of(1, len(every), "policy map"), 6)
