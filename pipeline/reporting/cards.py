"""Draws the one small panel of a card, at the size at which it is shown."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.analysis.cards import Card, Panel
from pipeline.reporting import style
from pipeline.reporting.style import BLUE, INK, Drawing

WIDTH, HEIGHT = 3.0, 2.0  # inches
OTHERS = "#a9cce3"
LETTERS, FONT = 40, 8.5  # across the panel; points


def panel(card: Card, name: str) -> Drawing:
    """The picture of a card."""

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        {"bars": _bars, "line": _line, "histogram": _histogram}[card.panel.kind](axes, card.panel)
        axes.set_xlabel(style.fitted(card.panel.axis, LETTERS, 1), fontsize=FONT)
        axes.tick_params(labelsize=FONT)

    description = f"{card.number} {card.caption}"
    return Drawing(name, "", description, HEIGHT, draw, WIDTH, is_on_page=False)


def _ends(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The low and the high ends of the intervals. An exact value has none."""
    ends = rows.reindex(columns=["low", "high"]).where(rows["margin"] > 0, axis="index")
    return ends["low"], ends["high"]


def _bars(axes: Axes, panel: Panel) -> None:
    """Each bar has its name and its value above it. One without an interval is hollow."""
    rows, places = panel.rows, np.arange(len(panel.rows))
    is_bounded = rows["margin"].notna()
    colors = np.where(rows["is_marked"], BLUE, OTHERS)
    faces = np.where(is_bounded, colors, "none")
    axes.barh(places, rows["value"], 0.26, color=faces, edgecolor=colors)
    axes.hlines(places, *_ends(rows), INK, lw=1)
    texts = [text.partition(" (")[0] for text in rows["text"]]
    names = style.told_apart(list(rows["x"]), LETTERS - 1 - max(map(len, texts)), 1)
    for place, name, text in zip(places, names, texts, strict=True):
        for x, words, side in ((0, name, "left"), (1, text, "right")):
            across = axes.get_yaxis_transform()
            axes.text(x, place - 0.19, words, transform=across, ha=side, va="bottom", size=FONT)
    spare = max(4 - len(rows), 0) / 2
    axes.set(yticks=[], xticks=[], ylim=(len(rows) - 0.7 + spare, -0.85 - spare))
    if panel.is_chance and len(rows) == 1 and rows["value"].iloc[0] >= 0:
        axes.barh(places, 1, 0.26, color=style.PALE, zorder=0)  # all games
        axes.set_xlim(0, 1)
    if (rows["value"] < 0).any():
        axes.vlines([0] * len(rows), places - 0.2, places + 0.2, INK, lw=1)
    axes.spines[:].set_visible(False)


def _line(axes: Axes, panel: Panel) -> None:
    """No line runs through a point without an interval, which is hollow."""
    rows = panel.rows
    x, value, margin = rows["x"], rows["value"], rows["margin"]
    axes.plot(x, value.where(margin.notna()), "o-", color=BLUE, markersize=2.5, linewidth=1.2)
    axes.plot(x, value.where(margin.isna()), "o", color=BLUE, markersize=4, fillstyle="none")
    axes.vlines(x, *_ends(rows), BLUE, linewidth=1)
    marked = rows[rows["is_marked"]]
    axes.plot(marked["x"], marked["value"], "o", color=INK, markersize=9, fillstyle="none")
    axes.margins(0.07, 0.1)
    if value.min() < 0 < value.max():
        axes.axhline(0, **style.LEVEL)
    if panel.is_log:
        axes.set(xscale="log", yscale="log")
        style.log_numbers(axes.xaxis)
        style.log_numbers(axes.yaxis)
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=bool((x % 1 == 0).all())))
        axes.locator_params(axis="y", nbins=4)
    if panel.is_chance:
        style.chance_axis(axes.yaxis, panel.is_log, ticks=4)


def _histogram(axes: Axes, panel: Panel) -> None:
    x = panel.rows["x"].to_numpy()
    step = np.diff(x).min() if len(x) > 1 else 1
    width = max(0.85 * step, np.ptp(x) / 80)  # a bar is never too thin to see
    axes.bar(x, panel.rows["value"], width, color=BLUE)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=bool(step >= 1), min_n_ticks=1))
    style.chance_axis(axes.yaxis, log=False, ticks=4)
