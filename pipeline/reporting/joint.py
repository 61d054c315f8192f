"""Draws the table `joint` as a heat map, with a panel for each variant."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from pipeline.analysis import joint
from pipeline.analysis.study import Study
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
    pair = joint.pair_in(rows)
    if study.is_played:
        longest = study.runs.sort_values("trials").drop_duplicates("experiment", keep="last")
        rows = rows.merge(longest[study.key]).assign(chance=lambda r: r["exact"].fillna(r["rate"]))
    else:
        rows = rows.assign(chance=rows["exact"])
    labels = rows["experiment"].unique()
    rows = rows[rows["experiment"].isin(labels[:MAX_PANELS])]
    if pair[0] == OUTCOME:  # words read best down the side
        pair.reverse()
    shown = min(len(labels), MAX_PANELS)
    title = f"The chance of each pair of {' and '.join(pair)}"
    title += f", for {shown} of {len(labels):,} variants" if shown < len(labels) else ""
    each = min(1.6 + 0.45 * rows[pair[1]].nunique(), 5.0 if shown == 1 else 3.3)
    draw = functools.partial(_draw, study, rows, pair)
    return Drawing("joint", title, "A white cell has no chance.", each * -(-shown // 2), draw)


def _draw(study: Study, rows: pd.DataFrame, pair: Sequence[str], figure: Figure) -> None:
    (x, across), (y, down) = (_cells(rows[name], rows["chance"]) for name in pair)
    parts = dict(list(rows.assign(_x=x, _y=y).groupby("experiment", sort=False)))
    grids = {label: np.zeros((len(down), len(across))) for label in parts}
    for label, part in parts.items():
        np.add.at(grids[label], (part["_y"], part["_x"]), part["chance"])
    scale = Normalize(0, max(grid.max() for grid in grids.values()))
    panels = style.panels(figure, len(grids), 2)
    for axes, (label, grid) in zip(panels, grids.items(), strict=True):
        chances = np.ma.masked_equal(grid, 0)
        image = axes.imshow(chances, cmap="YlGnBu", norm=scale, origin="lower", aspect="auto")
        axes.set_title(_title(study, label, parts[label], pair))
        _name(axes.xaxis, pair[0], across, MAX_NAMED // min(len(grids), 2))
        _name(axes.yaxis, pair[1], down, MAX_NAMED)
        if max(len(across) * min(len(grids), 2), len(down)) <= MAX_WRITTEN:
            _write_chances(axes, grid, scale)
    style.chance_axis(figure.colorbar(image, ax=panels, label="chance").ax.yaxis, log=False)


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
    return codes, ["..".join(map(written, dict.fromkeys(both))) for both in ends]


def _title(study: Study, label: str, rows: pd.DataFrame, pair: Sequence[str]) -> str:
    first = rows.iloc[0]
    is_exact = pd.notna(first["exact"])
    words = ["exact" if is_exact else f"{first['trials']:,} trials"]
    r = first["exact_correlation" if is_exact else "correlation"]
    words += [f"correlation {r:z.3f}"] if OUTCOME not in pair and pd.notna(r) else []
    variant = style.fitted(study.describe(label, study.swept), 36)
    return "\n".join(filter(None, [variant, ", ".join(words)]))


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
