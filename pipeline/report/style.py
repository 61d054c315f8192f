"""What all figures share: the look, the axes of chances, and text that fits."""

import contextlib
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pipeline.wording import printable

# Okabe and Ito's palette, which stays distinct under colour blindness, without its yellow.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^PX*"
BLUE, ORANGE, INK, PALE = PALETTE[0], PALETTE[1], "#222222", "#dddddd"
WIDTH = 7.5  # inches
SMALLEST = 1e-20  # where a log scale of chances ends

Entries = dict[str, dict[str, Any]]  # of a legend: the line properties for each label

# For scripts that matplotlib's own font lacks.
_WIDER_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")
_LOOK: dict[Any, Any] = {
    "font.size": 10.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "text.parse_math": False,  # $x$ in a user's title is not mathematics
    "svg.fonttype": "none",
    "svg.hashsalt": "dice-pipeline",
}


@dataclass(frozen=True)
class Drawing:
    """A figure that is yet to be drawn."""

    name: str  # of its files
    title: str
    description: str  # how to read it: the caption, and with the title the alt text
    height: float
    draw: Callable[[Figure], None]

    def save(self, stem: Path, subject: str = "") -> list[Path]:
        """Write it as PNG and SVG. No display or backend is involved."""
        png, svg = (stem.with_name(f"{stem.name}.{suffix}") for suffix in ("png", "svg"))
        with drawn(self, subject) as figure:
            figure.savefig(png, dpi=130)
            figure.set_layout_engine("none")  # laid out once is enough
            figure.savefig(svg, dpi=130, metadata={"Date": None})
        return [png, svg]


@contextlib.contextmanager
def drawn(drawing: Drawing, subject: str = "") -> Iterator[Figure]:
    """The figure, in our style whatever the user's own settings are."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = {"font.family": ["sans-serif", *(name for name in _WIDER_FONTS if name in installed)]}
    with matplotlib.style.context(["default", _LOOK | fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        title = "\n".join(fitted(line, 70) for line in (subject, drawing.title) if line)
        figure = Figure((WIDTH, drawing.height + 0.22 * title.count("\n")), layout="constrained")
        figure.suptitle(title, fontsize=11.5)
        drawing.draw(figure)
        yield figure


def fitted(text: str, width: int, lines: int = 2) -> str:
    """Text wrapped to a width, and cut in the middle if it is longer than so many lines."""
    text = printable(" ".join(text.split()))
    room = width * lines - (lines - 1) * width // 5
    if len(text) > room:
        text = f"{text[: room // 2]}…{text[-(room // 2) + 1 :]}"
    return textwrap.fill(text, width, break_on_hyphens=False)


def panels(figure: Figure, count: int, across: int, **shared: Any) -> list[Axes]:
    """So many axes, in rows of at most `across`."""
    across = min(across, count)
    grid = figure.subplots(-(-count // across), across, squeeze=False, **shared).ravel()
    for spare in grid[count:]:
        spare.remove()
    return list(grid[:count])


def spread(items: Sequence[Any], most: int) -> list[Any]:
    """At most so many of the items, evenly spaced from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[at] for at in places]


def spans_decades(values: pd.Series) -> bool:
    """Whether a log scale suits these values better."""
    positive = values[values > 0]
    return len(positive) > 1 and bool(positive.max() / 100 > positive.min())


def chance_axis(axis: Axis, log: bool, ticks: int = 6) -> None:
    """Label an axis of chances. A log scale must have been set already."""
    linear = ticker.MaxNLocator(ticks, steps=[1, 2, 5, 10])
    axis.set_major_locator(ticker.LogLocator(numticks=ticks) if log else linear)
    axis.set_major_formatter(lambda chance, _: f"{short(100 * chance)}%")
    axis.set_minor_locator(ticker.NullLocator())


def log_numbers(axis: Axis) -> None:
    """Label a log axis of counts."""
    axis.set_major_formatter(lambda count, _: short(count, 4))
    axis.set_minor_formatter(ticker.NullFormatter())


def short(number: float, digits: int = 6) -> str:
    """A number with no needless character.

    >>> short(2.5e-7), short(1e6), short(0.25)
    ('2.5e-7', '1e6', '0.25')
    """
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{number:.{digits}g}")


def rates_with_intervals(
    axes: Axes, x: Any, rows: pd.DataFrame, log: bool, color: str = BLUE, marker: str = "o"
) -> None:
    """Plot simulated rates. On a log scale a rate of zero is shown as its upper bound."""
    x, rate = np.asarray(x), rows["rate"].to_numpy()
    bound = (rate == 0) & log
    many: dict[str, Any] = {"color": color, "rasterized": len(rows) > 1000}
    size = 4.5 if len(rows) < 200 else 2.5
    axes.vlines(x[~bound], rows["ci_low"][~bound], rows["ci_high"][~bound], linewidth=1, **many)
    axes.plot(x[~bound], rate[~bound], marker, markersize=size, **many)
    axes.plot(x[bound], rows["ci_high"][bound], "v", markersize=size + 2, fillstyle="none", **many)


def key(figure: Figure, entries: Entries) -> None:
    """A legend under the figure."""
    plain: dict[str, Any] = {"color": INK}
    handles = [Line2D([], [], **(plain | look)) for look in entries.values()]
    widths = sorted((len(label) + 7 for label in entries), reverse=True)
    across = max(1, int((np.cumsum(widths) < 90).sum()))
    figure.legend(handles, list(entries), loc="outside lower center", ncols=across)


SIMULATED: Entries = {
    "simulated, 95% interval": {"marker": "o", "linestyle": "", "markersize": 4.5}
}
NO_HITS: Entries = {"no hits: upper bound": {"marker": "v", "linestyle": "", "fillstyle": "none"}}
