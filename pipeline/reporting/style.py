"""What all figures share: the look, the axes of chances, and text that fits."""

import contextlib
import itertools
import textwrap
import warnings
from collections import defaultdict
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
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D

from pipeline.analysis import charts
from pipeline.reporting import scales
from pipeline.support import files
from pipeline.support.wording import counted, printable

# Okabe and Ito's palette, which stays distinct under colour blindness, without its yellow.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^PX*"
BLUE, ORANGE, INK, PALE = PALETTE[0], PALETTE[1], "#222222", "#dddddd"
BAR_COLOR = PALETTE[5]
WIDTH = 7.5  # inches
SMALLEST = 1e-20  # where a log scale of chances ends

Look = dict[str, Any]  # the properties of a line
Entries = dict[str, Look]  # of a legend, by label

# For scripts that matplotlib's own font lacks.
_WIDER_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")
_LOOK: dict[Any, Any] = {
    "font.size": 10.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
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
    width: float = WIDTH
    is_on_page: bool = True  # or else only a file

    def save(self, stem: Path, subject: str = "") -> None:
        """Write it as PNG and SVG. No display or backend is involved."""
        self.write(Path(f"{stem}.png"), Path(f"{stem}.svg"), subject=subject)

    def write(self, *paths: Path, subject: str = "") -> None:
        """Write it in the format that each path's ending names."""
        with drawn(self, subject) as figure, files.writing(paths[0]):
            for path in paths:
                undated = {"Date": None} if path.suffix.lower() == ".svg" else None
                figure.savefig(path, dpi=130, metadata=undated)
                figure.set_layout_engine("none")  # laid out once is enough


@contextlib.contextmanager
def drawn(drawing: Drawing, subject: str = "") -> Iterator[Figure]:
    """The figure, in our style whatever the user's own settings are."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = {"font.family": ["sans-serif", *(name for name in _WIDER_FONTS if name in installed)]}
    with matplotlib.style.context(["default", _LOOK | fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        title = "\n".join(
            fitted(line, round(70 * drawing.width / WIDTH))
            for line in (subject, drawing.title)
            if line
        )
        figure = Figure(
            (drawing.width, drawing.height + 0.22 * title.count("\n")), layout="constrained"
        )
        figure.suptitle(title, fontsize=11.5)
        drawing.draw(figure)
        for axes in figure.axes:
            scales.write_in_full(axes)
        yield figure


def fitted(text: str, width: int, lines: int = 2) -> str:
    """Text wrapped to a width, and cut in the middle if it is longer than so many lines."""
    text = printable(" ".join(text.split()))
    room = width * lines - (lines - 1) * width // 5
    if len(text) > room:
        text = f"{text[: room // 2]}…{text[-(room // 2) + 1 :]}"
    return textwrap.fill(text, width, break_on_hyphens=False)


def told_apart(texts: Sequence[str], width: int, lines: int = 2) -> list[str]:
    """Texts `fitted` to a width. Those that would then look alike show where they differ.

    >>> told_apart([f"roll while below {n} or behind the other player" for n in (10, 11)], 16, 1)
    ['…ow 10 or behin…', '…ow 11 or behin…']
    """
    labels = [fitted(text, width, lines) for text in texts]
    alike = defaultdict(list)
    for at, label in enumerate(labels):
        alike[label].append(at)
    for group in alike.values():
        if len({texts[at] for at in group}) > 1:
            letters = zip(*(texts[at] for at in group), strict=False)
            shared = len(list(itertools.takewhile(lambda same: len(set(same)) == 1, letters)))
            room = max(width * lines - (lines - 1) * width // 5 - 2, 1)
            start = max(shared - room // 3, 0)
            for at in group:
                before, after = (
                    "…" if cut else "" for cut in (texts[at][:start], texts[at][start + room :])
                )
                labels[at] = fitted(before + texts[at][start : start + room] + after, width, lines)
    first_with = dict(zip(labels[::-1], texts[::-1], strict=True))
    pairs = enumerate(zip(labels, texts, strict=True), 1)
    return [label if first_with[label] == text else f"{label} ({n})" for n, (label, text) in pairs]


def panels(figure: FigureBase, count: int, across: int, **shared: Any) -> list[Axes]:
    """So many axes, in rows of at most `across`."""
    across = min(across, count)
    grid = figure.subplots(-(-count // across), across, squeeze=False, **shared).ravel()
    for spare in grid[count:]:
        spare.remove()
    return list(grid[:count])


def two_columns(figure: Figure, count: int) -> list[Axes]:
    """So many axes in rows of two. Of an odd number, the first has a row to itself."""
    names = [0, *range(count)] if count % 2 else list(range(count))
    rows: Any = [names[at : at + 2] for at in range(0, len(names), 2)]
    return list(figure.subplot_mosaic(rows).values())


def some_of(shown: int, every: int, noun: str) -> str:
    """A sentence for a caption, if a figure leaves something out."""
    return f" It shows {shown:,} of {counted(every, noun)}." if shown < every else ""


def chance_axis(axis: Axis, log: bool, ticks: int = 6) -> None:
    """Label an axis of chances. A log scale must have been set already."""
    linear = ticker.MaxNLocator(ticks, steps=[1, 2, 5, 10])
    low, high = axis.get_view_interval()
    subs = (1, 2, 5) if log and ticks > 4 and high < 2000 * low else (1,)
    by_decade = ticker.LogLocator(subs=subs, numticks=ticks * len(subs))
    axis.set_major_locator(by_decade if log else linear)
    axis.set_major_formatter(lambda chance, _: f"{scales.short(100 * chance)}%")
    axis.set_minor_locator(ticker.NullLocator())


def log_numbers(axis: Axis) -> None:
    """Label a log axis of counts."""
    axis.set_major_formatter(lambda count, _: scales.short(count, 4))
    axis.set_minor_formatter(ticker.NullFormatter())


def with_intervals(
    axes: Axes,
    places: Any,
    rows: pd.DataFrame,
    color: Any,
    marker: str = "o",
    *,
    size: float = 4.5,
    log: bool = False,
    sideways: bool = False,
) -> None:
    """Plot simulated values with their intervals. One that has none is hollow and faint.

    On a `log` scale a rate of zero is shown as its upper bound.
    """
    places, value = np.asarray(places), rows["simulated"].to_numpy(float)
    low, high = (rows[end].to_numpy(float) for end in ("low", "high"))
    lacking = charts.lacks_interval(rows).to_numpy()
    bound = (value == 0) & log & ~lacking
    full = ~bound & ~lacking
    shared: Look = {"color": color, "rasterized": len(rows) > 1000}
    lines = axes.hlines if sideways else axes.vlines
    lines(places[full], low[full], high[full], linewidth=1.5 if sideways else 1, **shared)
    kinds: list[tuple[Any, Any, Look]] = [
        (full, value, {"marker": marker, "markersize": size}),
        (lacking, value, HOLLOW | {"marker": marker, "markersize": size + 1}),
        (bound, high, {"marker": "v", "markersize": size + 2, "fillstyle": "none"}),
    ]
    for chosen, values, look in kinds:
        if chosen.any():
            x, y = (values, places) if sideways else (places, values)
            axes.plot(x[chosen], y[chosen], linestyle="", **shared | look)


def points_key(rows: pd.DataFrame, pooling: str = "") -> Entries:
    """The legend's entries for the simulated values among some rows."""
    lacking, words = charts.lacks_interval(rows), ", ".join(filter(None, ["simulated", pooling]))
    entries = Entries()
    if (rows["simulated"].notna() & ~lacking).any():
        entries[f"{words}, 95% interval"] = POINT
    if lacking.any():
        entries[f"{words}, no interval"] = POINT | HOLLOW
    return entries


def points_caption(rows: pd.DataFrame) -> str:
    """Sentences that say how to read the simulated values among some rows."""
    lacking, said = charts.lacks_interval(rows), []
    if (rows["simulated"].notna() & ~lacking).any():
        which = "Filled points" if lacking.any() else "Points"
        said.append(f"{which} are simulated, with 95% intervals that may be too short to see.")
    if lacking.any():
        said.append("Hollow points are simulated and have no interval, so they may be far off.")
    return " ".join(said)


def handles(entries: Entries) -> list[Line2D]:
    """A line without points for each entry of a legend."""
    plain: Look = {"color": INK}
    return [Line2D([], [], label=label, **(plain | look)) for label, look in entries.items()]


def key(figure: Figure, entries: Entries) -> None:
    """A legend under the figure."""
    widths = sorted((len(label) + 7 for label in entries), reverse=True)
    across = max(1, int((np.cumsum(widths) < 90).sum()))
    figure.legend(handles(entries), list(entries), loc="outside lower center", ncols=across)


POINT: Look = {"marker": "o", "linestyle": "", "markersize": 4.5}
HOLLOW: Look = {"markerfacecolor": "none", "alpha": 0.6}
NO_INTERVAL: Look = {"facecolor": "white", "edgecolor": "#bbbbbb", "hatch": "///", "linewidth": 0.5}
STANDARD: Look = {"marker": "o", "markersize": 12, "mfc": "none", "linestyle": "", "color": INK}
STROKE: Look = {"marker": "|", "linestyle": "", "markersize": 12}
LEVEL: Look = {"color": "#666666", "linewidth": 1, "linestyle": ":"}
NO_HITS: Entries = {"no hits: upper bound": {"marker": "v", "linestyle": "", "fillstyle": "none"}}
