"""Draws the table `joint` as a heat map, with a panel for each variant."""

import functools
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from pipeline.analysis import joint
from pipeline.analysis.study import Study
from pipeline.errors import InputError
from pipeline.questions.question import OUTCOME
from pipeline.reporting import style
from pipeline.reporting.style import INK, Drawing
from pipeline.support.reals import written
from pipeline.support.wording import significant

MAX_PANELS = 6
MAX_SIDE = 60  # cells; more values are grouped
MAX_WRITTEN, MAX_NAMED = 14, 12  # cells along a side, for each to have a number, and a name
FAR_TAIL = 1e-3  # values beyond it share the last cell


def heat_map(study: Study, rows: pd.DataFrame) -> Drawing:
    """The chance of each pair: exact where it is known, and otherwise that of the longest run."""
    pair = _sides(rows)
    if study.is_played:
        longest = study.runs.sort_values("trials").drop_duplicates("experiment", keep="last")
        rows = rows.merge(longest[study.key])
    labels = rows["experiment"].unique()
    rows = rows[rows["experiment"].isin(labels[:MAX_PANELS])]
    shown = min(len(labels), MAX_PANELS)
    title = f"The chance of each pair of {' and '.join(pair)}"
    title += f", for {shown} of {len(labels):,} variants" if shown < len(labels) else ""
    each = min(1.6 + 0.45 * rows[pair[1]].nunique(), 5.0 if shown == 1 else 3.3)
    draw = functools.partial(_on_figure, study, rows, pair)
    return Drawing("joint", title, "A white cell has no chance.", each * -(-shown // 2), draw)


def on_axes(rows: pd.DataFrame, axes: Axes) -> tuple[style.Entries, list[str]]:
    """Draw the rows of one experiment, as `pipeline.plot` does. It has no legend and no notes."""
    pair = _sides(rows)
    if rows.duplicated(pair).any():
        raise InputError("plot: a heat map shows one experiment; pick the rows of one")
    _draw(rows, pair, np.zeros(len(rows), int), [axes])
    axes.set_title(_basis(rows, pair))
    return {}, []


def _sides(rows: pd.DataFrame) -> list[str]:
    """The columns across and down. Words read best down the side."""
    return sorted(joint.pair_in(rows), key=OUTCOME.__eq__)


def _on_figure(study: Study, rows: pd.DataFrame, pair: Sequence[str], figure: Figure) -> None:
    numbers, labels = pd.factorize(rows["experiment"])
    panels = style.panels(figure, len(labels), 2)
    _draw(rows, pair, numbers, panels)
    for axes, label in zip(panels, labels, strict=True):
        variant = style.fitted(study.describe(label, study.swept), 36)
        basis = _basis(rows[rows["experiment"] == label], pair)
        axes.set_title(f"{variant}\n{basis}".strip())


def _draw(rows: pd.DataFrame, pair: Sequence[str], panel: Any, panels: Sequence[Axes]) -> None:
    """Draw each row on its `panel`. All have the same cells and colours."""
    chances = rows["exact"].fillna(rows.get("rate", 0.0))
    (x, across), (y, down) = (_cells(rows[name], chances) for name in pair)
    grids = np.zeros((len(panels), len(down), len(across)))
    np.add.at(grids, (panel, y, x), chances)
    scale, abreast = Normalize(0, grids.max()), min(len(panels), 2)
    for axes, grid in zip(panels, grids, strict=True):
        possible = np.ma.masked_equal(grid, 0)
        image = axes.imshow(possible, cmap="YlGnBu", norm=scale, origin="lower", aspect="auto")
        _name(axes.xaxis, pair[0], across, MAX_NAMED // abreast)
        _name(axes.yaxis, pair[1], down, MAX_NAMED)
        if max(len(across) * abreast, len(down)) <= MAX_WRITTEN:
            _write_chances(axes, grid, scale)
    bar = panels[0].figure.colorbar(image, ax=panels, label="chance")
    style.chance_axis(bar.ax.yaxis, log=False)


def _cells(values: pd.Series, chances: pd.Series) -> tuple[Any, list[str]]:
    """The cell of each value along one side, and the names of the cells."""
    if values.name == OUTCOME:
        codes, words = pd.factorize(values)
        return codes, [style.fitted(word, 20) for word in words]
    different, codes = np.unique(values.to_numpy(), return_inverse=True)
    if len(different) > MAX_WRITTEN:
        shares = np.bincount(codes, chances).cumsum() / chances.sum()
        codes = codes.clip(*shares.searchsorted([FAR_TAIL, 1 - FAR_TAIL]))
        codes = (codes - codes.min()) // -(-(np.ptp(codes) + 1) // MAX_SIDE)
    ends = values.groupby(codes).agg(["min", "max"]).to_numpy().tolist()
    names = _short_names({end for both in ends for end in both})
    return codes, ["..".join(map(names.__getitem__, dict.fromkeys(both))) for both in ends]


def _short_names(values: Collection[float]) -> dict[float, str]:
    """Each value with three decimal places at most, unless it needs more.

    >>> _short_names([2, 8 / 3]), _short_names([0.0001, 0.5])
    ({2: '2', 2.6666666666666665: '2.667'}, {0.0001: '0.0001', 0.5: '0.5'})
    """
    short = {value: round(value, 3) for value in values}
    are_apart = len({0, *short.values()}) == len({0, *values})
    return {value: written(short[value] if are_apart else value) for value in values}


def _basis(rows: pd.DataFrame, pair: Sequence[str]) -> str:
    """Where one experiment's chances come from, and its correlation."""
    first = rows.iloc[0]
    is_exact = pd.notna(first["exact"])
    words = ["exact" if is_exact else f"{first['trials']:,} trials"]
    r = first["exact_correlation" if is_exact else "correlation"]
    words += [f"correlation {r:z.3f}"] if OUTCOME not in pair and pd.notna(r) else []
    return ", ".join(words)


def _name(axis: Axis, title: str, names: Sequence[str], most: int) -> None:
    if isinstance(axis, XAxis):
        most = max(min(most, 5 * most // max(map(len, names))), 2)
    step = 1 if title == OUTCOME else -(-len(names) // most)
    axis.set_ticks(range(0, len(names), step), names[::step])
    axis.set_label_text(style.fitted(title, 40))


def _write_chances(axes: Axes, grid: Any, scale: Normalize) -> None:
    for y, x in zip(*grid.nonzero(), strict=True):
        text = f"{significant(100 * grid[y, x], 2)}%" if grid[y, x] >= 1e-3 else "<0.1%"
        color = "white" if scale(grid[y, x]) > 0.55 else INK
        axes.text(x, y, text, color=color, fontsize=8, ha="center", va="center")
