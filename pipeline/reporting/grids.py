"""Draws grids of values: heatmaps, and a tournament with its ranking. They grow to fit."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from pipeline.analysis import charts, margins
from pipeline.analysis.charts import Heatmaps
from pipeline.analysis.duels import Tournament
from pipeline.analysis.study import given, plain
from pipeline.reporting import style
from pipeline.reporting.style import BLUE, INK, ORANGE, WIDTH, Drawing

MAX_WRITTEN, MAX_NAMED = 40, 120  # cells along a side, for each to have a number, and a name
MAX_WRITTEN_IN_PANELS = 12
MAX_RANKED = 120
CELL, SMALL_CELL = (0.62, 0.32), 0.17  # inches across and down; without a number
LETTER = 0.085
MISSING = "#999999"
MARGIN_LINE = 0.14  # inches that a cell grows by, for a margin under its number


def heatmaps(chart: Heatmaps) -> Drawing:
    """A measure over two parameters, with a panel for each mix of any others."""
    measure, grid = chart.measure, next(iter(chart.grids.values()))
    values = pd.concat(chart.grids.values()).to_numpy()
    log = measure.kind == "chance" and charts.wants_log(values)
    norm = Normalize(np.nanmin(values), np.nanmax(values))
    if log:
        floor = min(style.SMALLEST, np.nanmax(values) / 1e6)
        norm = LogNorm(max(values[values > 0].min(), floor), np.nanmax(values))
    written = max(grid.shape) <= (MAX_WRITTEN if len(chart.grids) == 1 else MAX_WRITTEN_IN_PANELS)
    show = (_percent if measure.kind == "chance" else "{:z.3g}".format) if written else None
    in_percent = measure.kind == "chance"
    reaches = pd.concat(chart.margins.values()).to_numpy()[~np.isnan(values)]
    kind, legend = _kind(reaches, written, in_percent)
    width, height = _size(grid, written, reaches.any()) if written else (3.2, 2.9)
    across = 2 if len(chart.grids) > 1 and width <= 4.2 else 1

    def draw(figure: Figure) -> None:
        panels, entries = style.panels(figure, len(chart.grids), across), {}
        for axes, (name, own) in zip(panels, chart.grids.items(), strict=True):
            texts = _texts(own, chart.margins[name], show)[::-1] if show else None
            image = _cells(axes, own[::-1], norm, "viridis", texts, MAX_NAMED if written else 8)
            axes.set_title(style.fitted(name, 64 // across))
            for y, x in chart.standard[name]:
                corner = own.columns.get_loc(x) - 0.5, len(own) - own.index.get_loc(y) - 1.5
                axes.add_patch(Rectangle(corner, 1, 1, fill=False, color=ORANGE, linewidth=2.5))
                entries["the standard game"] = style.STANDARD | {"marker": "s", "color": ORANGE}
        _scale(figure, image, panels, f"{kind}{measure.words}", in_percent, log)
        if entries:
            style.key(figure, entries)

    shown = len(chart.grids)
    some = f" These are {shown} of {chart.every:,} panels." if shown < chart.every else ""
    return Drawing(
        "heatmap",
        f"The {kind}{measure.words} by {grid.columns.name} and {grid.index.name}"
        + given(chart.held),
        f"{legend}{_gaps(values)}{some}",
        1.1 + max(height + 0.3, 2.0) * -(-shown // across),
        draw,
        max(WIDTH, across * width + 1.3),
    )


def tournament(chart: Tournament) -> Drawing:
    """Every pairing's result."""
    grid = charts.matrix(chart).rename_axis(index="player 1", columns="player 2")
    written = max(grid.shape) <= MAX_WRITTEN
    reaches = charts.matrix(chart, "margin")
    kind, legend = _kind(reaches.to_numpy()[grid.notna().to_numpy()], written, chart.in_shares)
    width, height = _size(grid, written, not chart.is_solved)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        norm = CenteredNorm(chart.even, max((grid - chart.even).abs().max(axis=None), 0.01))
        show = "{:.1%}".format if chart.in_shares else "{:+z.3g}".format
        texts = _texts(grid, reaches, show) if written else None
        image = _cells(axes, grid, norm, "PuOr", texts, MAX_NAMED)
        _scale(figure, image, [axes], f"player 1's {kind}{chart.words}", chart.in_shares, log=False)

    return Drawing(
        "tournament",
        f"Player 1's {kind}{chart.words} in each pairing{given(chart.rules)}",
        "A share is the wins plus half the ties. " * chart.in_shares
        + f"Purple favours player 1, and orange player 2. {legend}{_gaps(grid.to_numpy())}",
        max(height + 1.0, 3.8),
        draw,
        max(WIDTH, width + 1.3),
    )


def ranking(chart: Tournament, pooling: str) -> Drawing:
    """The strategies, best first."""
    every = chart.ranking()
    best = every.head(MAX_RANKED)
    labels = style.told_apart(list(best["strategy"]), 34)
    if not chart.is_level:
        labels = [f"{name} ({seat})" for name, seat in zip(labels, best["seat"], strict=True)]

    def draw(figure: Figure) -> None:
        axes, places = figure.subplots(), range(len(best))
        axes.barh(places, best[chart.basis], 0.65, color=style.PALETTE[5])
        axes.plot(best["simulated"], places, "o", color=INK, markersize=4)
        if not chart.is_solved:
            axes.hlines(places, best["low"], best["high"], INK)
        axes.set_yticks(places, labels)
        axes.set(xlabel=f"mean {chart.words}", ylabel="strategy", ylim=(len(best) - 0.5, -0.5))
        numbers = axes.secondary_yaxis("right")
        numbers.set_ticks(places, [chart.show(score, 4) for score in best[chart.basis]], color=BLUE)
        numbers.set_ylabel(chart.basis)
        if chart.in_shares:
            style.chance_axis(axes.xaxis, log=False)
        dot = {"marker": "o", "linestyle": "", "markersize": 4}
        simulated = ", ".join(filter(None, ["simulated", pooling]))
        with_exact: style.Entries = {
            "exact": {"color": style.PALETTE[5], "linewidth": 8},
            simulated: dot,
        }
        style.key(figure, with_exact if chart.is_solved else style.simulated(pooling))

    some = f" These are the best {len(best)} of {len(every)}." if len(best) < len(every) else ""
    if not chart.is_level:
        some += " The two seats have different lists, and are ranked apart."
    if not chart.is_solved:
        some += " Where 95% intervals overlap or are missing, the order is not settled."
    score = "Wins plus half the ties" if chart.in_shares else "The lead"
    return Drawing(
        "ranking",
        f"The strategies, ranked by their {chart.basis} {chart.words}{given(chart.rules)}",
        f"{score}, averaged over a strategy's pairings.{some}",
        1.7 + (0.3 + 0.12 * max(label.count("\n") for label in labels)) * len(best),
        draw,
    )


def _gaps(values: np.ndarray) -> str:
    return " Grey cells have no result." if np.isnan(values).any() else ""


def _kind(reaches: np.ndarray, written: bool, in_percent: bool) -> tuple[str, str]:
    """For cells with these margins: the word before what they show, and how to read them."""
    if not reaches.any():
        return "exact ", "Colours and numbers are exact."
    is_mixed, known = (reaches == 0).any(), reaches[reaches > 0]
    if written:
        which = (
            "Cells with ± are simulated and the others exact" if is_mixed else "All is simulated"
        )
        legend = f"{which}; ± gives the 95% interval."
        legend += f" ±? stands for {margins.TOO_FEW}." * bool(np.isnan(reaches).any())
    else:
        legend = f"{'Some' if is_mixed else 'All'} cells are simulated."
        if len(known):
            legend += f" Their 95% intervals reach up to ±{margins.shown(known.max(), in_percent)}."
        legend += " Some have too few trials for an interval." * bool(np.isnan(reaches).any())
    return "" if is_mixed else "simulated ", legend


def _texts(grid: pd.DataFrame, reaches: pd.DataFrame, show: Callable[[float], str]) -> np.ndarray:
    """Each cell's number, over its margin if it is simulated."""

    def text(value: float, margin: float) -> str:
        number = "" if np.isnan(value) else show(value)
        if margin == 0:
            return number
        reach = "?" if np.isnan(margin) else margins.shown(margin, number.endswith("%"))
        return f"{number}\n±{reach}"

    return np.asarray(np.frompyfunc(text, 2, 1)(grid.to_numpy(), reaches.to_numpy()))


def _labels(names: Sequence[object]) -> list[str]:
    return style.told_apart([plain(name) for name in names], 44, lines=1)


def _size(grid: pd.DataFrame, written: bool, with_margins: bool) -> tuple[float, float]:
    """The inches that a grid needs, with its names."""
    down, across = (max(map(len, _labels(names))) for names in (grid.index, grid.columns))
    rows, columns = (min(size, MAX_NAMED) for size in grid.shape)
    wide, high = CELL if written else (SMALL_CELL, SMALL_CELL)
    high += MARGIN_LINE if written and with_margins else 0
    under = LETTER * across * (0.75 if written else 1) if _stands_up(grid.columns, written) else 0.2
    return 0.5 + LETTER * down + wide * columns, 0.4 + under + high * rows


def _stands_up(names: pd.Index, written: bool) -> bool:
    longest = max(map(len, _labels(names)))
    return longest > 6 or (not written and names.dtype.kind not in "if")


def _cells(
    axes: Axes,
    grid: pd.DataFrame,
    norm: Normalize,
    colors: str,
    texts: np.ndarray | None,
    most_names: int,
) -> AxesImage:
    """A grid as colours, and with `texts` as numbers too."""
    values, written = grid.to_numpy(), texts is not None
    axes.set_facecolor(MISSING)
    colored = values.clip(min=norm.vmin)
    image = axes.imshow(colored, colors, norm, aspect="auto", interpolation="nearest")
    for y, x in np.argwhere(~np.isnan(values)) if texts is not None else ():
        assert texts is not None
        red, green, blue, _ = image.cmap(norm(colored[y, x]))
        ink = "black" if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"
        text = axes.text(x, y, texts[y, x], ha="center", va="center", color=ink, fontsize=9)
        text.set_in_layout(False)
    for axis, names in ((axes.xaxis, grid.columns), (axes.yaxis, grid.index)):
        places, labels = range(0, len(names), -(-len(names) // most_names)), _labels(names)
        axis.set_ticks(places, [labels[at] for at in places], fontsize=9.5)
        axis.set_label_text(str(names.name))
    if _stands_up(grid.columns, written):
        for label in axes.get_xticklabels():
            label.set(
                rotation=45 if written else 90, horizontalalignment="right", rotation_mode="anchor"
            )
            label.set_verticalalignment("top" if written else "center")
    return image


def _percent(chance: float) -> str:
    if chance < 1e-4:
        return f"{style.short(100 * chance, 1)}%"
    return f"{100 * chance:#.{3 if chance >= 0.1 else 2}g}".rstrip(".") + "%"


def _scale(
    figure: Figure, image: AxesImage, panels: list[Axes], label: str, of_chances: bool, log: bool
) -> None:
    cut = "min" if log and image.get_clim()[0] <= style.SMALLEST else "neither"
    label = style.fitted(label, 24, 3)
    bar = figure.colorbar(image, ax=panels, label=label, aspect=30, pad=0.02, extend=cut)
    if of_chances:
        style.chance_axis(bar.ax.yaxis, log)
