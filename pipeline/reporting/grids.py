"""Draws grids of values: heatmaps, and a tournament with its ranking. They grow to fit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from pipeline.analysis import charts, duels
from pipeline.analysis.charts import Panel
from pipeline.analysis.duels import Tournament
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study, given, plain
from pipeline.analysis.sweeps import Sweep
from pipeline.reporting import curves, style
from pipeline.reporting.style import INK, WIDTH, Drawing
from pipeline.support.wording import percent, significant

MAX_WRITTEN, MAX_NAMED = 40, 120  # cells along a side, for each to have a number, and a name
MAX_GRIDS, MAX_PANELS, MAX_CELLS = 6, 12, 2000  # grids of one measure; panels; written cells
MAX_RANKED = 120
MAX_WIDTH, LETTER, LINE, SMALL_CELL = 14.5, 0.085, 0.15, 0.17  # inches
MISSING = "#999999"
STANDARD = "#ff3b30"
HATCHED = "Hatched cells are simulated and have no interval, so they may be far off."
FADED = 0.25  # the opacity of their colour


def heatmaps(study: Study, sweep: Sweep) -> Drawing:
    """Each measure that changes, over two parameters, with a panel for each mix of any others."""
    panels = charts.panels(study, sweep.points.index, with_half=False)
    grids = charts.sweep_grids(sweep)
    title = f"How the game changes with {sweep.x} and {sweep.others[0]}{given(sweep.held)}"
    return _drawing(study, "heatmap", title, "", panels, grids)


def tournament(study: Study, chart: Tournament) -> Drawing:
    """The first seat's score in every pairing, and then the other measures that change."""
    score, labels = chart.score, chart.pairings.index
    others = [
        panel
        for panel in charts.panels(study, labels)
        if len(panel.measures) == 1 and panel.measures[0].changes(labels)
    ]
    panels = [Panel(score.words, [score], [chart.even], "an even score"), *others]
    note = "A share is the wins plus half the ties. " if chart.in_shares else ""
    grids = {"": charts.tournament_grid(chart)}
    return _drawing(study, "tournament", f"Each pairing{given(chart.rules)}", note, panels, grids)


def _drawing(
    study: Study,
    name: str,
    title: str,
    note: str,
    panels: list[Panel],
    grids: dict[str, pd.DataFrame],
) -> Drawing:
    """Each measure on each grid of labels. The measures of a panel share their colours."""
    first = next(iter(grids.values()))
    labels = pd.Index(np.concatenate([grid.to_numpy().ravel() for grid in grids.values()]))
    measures = [(panel, measure) for panel in panels for measure in panel.measures]
    places = charts.spread(list(grids), min(max(MAX_PANELS // len(measures), 2), MAX_GRIDS))
    every = [(panel, measure, place) for panel, measure in measures for place in places]
    is_written = max(first.shape) <= (MAX_WRITTEN if len(places) == 1 else MAX_PANELS)
    is_small = not is_written and first.columns.dtype.kind in "if"
    shown = every[: 2 * MAX_PANELS if is_small else max(MAX_CELLS // first.size, len(places))]
    texts = {m: cell_texts(m, labels) for _, m, _ in shown} if is_written else {}
    width, height = (4.0, 2.6) if is_small else _size(first, list(texts.values()))
    across = max(min(int(MAX_WIDTH / width), max(len(places), round(len(shown) ** 0.5))), 1)
    standard = list(charts.standard(study))

    def draw(figure: Figure) -> None:
        entries: style.Entries = {}
        for axes, (panel, measure, place) in zip(
            style.panels(figure, len(shown), across), shown, strict=True
        ):
            grid = grids[place]
            grid_panel(axes, grid, panel, measure, labels, texts.get(measure), is_small)
            axes.set_title(style.fitted(", ".join(filter(None, [measure.words, place])), 36, 3))
            for y, x in np.argwhere(grid.isin(standard).to_numpy()):
                axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, ec=STANDARD, lw=2.5))
                entries["the standard game"] = style.STANDARD | {"marker": "s", "color": STANDARD}
        if entries:
            style.key(figure, entries)

    drawn = (m.among(pd.Index(grids[place].stack().unique())) for _, m, place in shown)
    is_unsure = pd.concat(map(charts.is_unsure, drawn))
    if centres := [p.level_name for p, _, _ in shown if len(p.levels) == 1]:
        level = " or ".join(dict.fromkeys(centres))
        parted = "" if is_unsure.all() else ", and a line parts them"
        note += f"Purple is above {level}; orange is below it{parted}. "
    unsolved = labels[labels != ""].isin(study.unsolved)
    if unsolved.any():
        which = "Cells with ±" if is_written else "All cells" if unsolved.all() else "Some"
        said = [f"{which} are simulated; the table gives their 95% intervals.", HATCHED]
        note += " ".join(said[int(is_unsure.all()) : 1 + int(is_unsure.any())])
    else:
        note += "Every cell is exact."
    note += " Grey cells have no result." if "" in labels else ""
    return Drawing(
        name,
        title,
        note + style.some_of(len(shown), len(measures) * len(grids), "panel"),
        0.9 + max(height + 0.5, 2.0) * -(-len(shown) // across),
        draw,
        max(WIDTH, min(across, len(shown)) * width + 0.3),
    )


def cell_texts(measure: Measure, labels: pd.Index) -> pd.Series:
    """By label, a short exact value, or a simulated one over its margin."""

    def short(value: float) -> str:
        digits = 3 if value >= 1e-3 else 2
        return significant(value) if measure.kind == "mean" else percent(value, digits)

    rows = measure.among(labels.unique())
    simulated = rows["text"].str.replace(" ± ", "\n±").str.replace(r" \(.*", "\n±?", regex=True)
    exact = rows["value"].map(short)
    if exact.nunique() == 1 and measure.changes(rows.index):  # they differ only in later digits
        exact = rows["text"]
    return simulated.where(rows["exact"].isna(), exact)


def grid_panel(
    axes: Axes,
    grid: pd.DataFrame,
    panel: Panel,
    measure: Measure,
    labels: pd.Index,
    texts: pd.Series | None,
    is_small: bool,
) -> None:
    """Draw one grid with its names, and with a scale of colours unless it has `texts`."""
    image = _cells(axes, grid, panel, measure, labels, texts)
    _names(axes, grid, texts is not None, 8 if is_small else MAX_NAMED)
    if texts is None:
        bar = axes.figure.colorbar(image, ax=axes, pad=0.02, label=measure.kind)
        if measure.kind == "chance":
            style.chance_axis(bar.ax.yaxis, isinstance(image.norm, LogNorm), ticks=4)


def _cells(
    axes: Axes,
    grid: pd.DataFrame,
    panel: Panel,
    measure: Measure,
    labels: pd.Index,
    texts: pd.Series | None,
) -> AxesImage:
    """A measure on a grid of labels, as colours, and with `texts` as numbers too."""
    cells = grid.to_numpy()
    values = measure.known["value"].reindex(cells.ravel()).to_numpy(float).reshape(cells.shape)
    is_unsure = grid.isin(list(measure.known.index[charts.is_unsure(measure.known)])).to_numpy()
    every = pd.concat([member.among(labels.unique())["value"] for member in panel.measures])
    norm, colors = Normalize(every.min(), every.max()), "GnBu"
    if len(panel.levels) == 1:
        (level,) = panel.levels
        norm, colors = CenteredNorm(level, max((every - level).abs().max(), 0.01)), "PuOr"
        _boundary(axes, np.where(is_unsure, np.nan, np.sign((values - level).round(9))))
    elif measure.kind == "chance" and charts.wants_log(every):
        floor = min(style.SMALLEST, every.max() / 1e6)
        norm = LogNorm(max(every[every > 0].min(), floor), every.max())
    values = values.clip(min=norm.vmin)
    axes.set_facecolor(MISSING)
    image = axes.imshow(values, colors, norm, aspect="auto", interpolation="nearest")
    veil: style.Look = style.NO_INTERVAL | {"facecolor": (1, 1, 1, 1 - FADED), "zorder": 0.5}
    if is_unsure.any():
        squares = [Rectangle((x - 0.5, y - 0.5), 1, 1) for y, x in np.argwhere(is_unsure)]
        axes.add_collection(PatchCollection(squares, **veil), autolim=False)
    if texts is not None:
        for y, x in np.argwhere(~np.isnan(values)):
            red, green, blue, _ = image.cmap(norm(values[y, x]))
            is_light = is_unsure[y, x] or 0.3 * red + 0.59 * green + 0.11 * blue > 0.5
            ink = "black" if is_light else "white"
            text = axes.text(x, y, texts[cells[y, x]], ha="center", va="center", color=ink, size=9)
            text.set_in_layout(False)
    return image


def _boundary(axes: Axes, signs: np.ndarray) -> None:
    """A line between the cells that are below a level and their neighbours that are not."""
    below = np.where(np.isnan(signs), np.nan, signs < 0)
    y, x = np.nonzero(np.abs(np.diff(below, axis=1)) == 1)
    axes.vlines(x + 0.5, y - 0.5, y + 0.5, INK, linewidth=1.5)
    y, x = np.nonzero(np.abs(np.diff(below, axis=0)) == 1)
    axes.hlines(y + 0.5, x - 0.5, x + 0.5, INK, linewidth=1.5)


def _names(axes: Axes, grid: pd.DataFrame, is_written: bool, most: int) -> None:
    for axis, names in ((axes.xaxis, grid.columns), (axes.yaxis, grid.index)):
        places, labels = range(0, len(names), -(-len(names) // most)), _labels(names)
        axis.set_ticks(places, [labels[at] for at in places], fontsize=9.5)
        axis.set_label_text(str(names.name))
    if _needs_rotating(grid.columns, is_written):
        for label in axes.get_xticklabels():
            label.set(rotation=45 if is_written else 90, ha="right", rotation_mode="anchor")
            label.set_verticalalignment("top" if is_written else "center")


def _labels(names: Sequence[object]) -> list[str]:
    return style.told_apart([plain(name) for name in names], 44, lines=1)


def _size(grid: pd.DataFrame, texts: Sequence[pd.Series]) -> tuple[float, float]:
    """The inches that a grid needs, with its names and with these texts in its cells."""
    down, across = (max(map(len, _labels(names))) for names in (grid.index, grid.columns))
    rows, columns = (min(size, MAX_NAMED) for size in grid.shape)
    wide = high = SMALL_CELL
    if cells := [text.splitlines() for column in texts for text in column]:
        wide = 0.1 + LETTER * max(5, *(len(line) for lines in cells for line in lines))
        high += LINE * max(map(len, cells))
    under = 0.2
    if _needs_rotating(grid.columns, bool(cells)):
        under = LETTER * across * (0.75 if cells else 1)
    return 0.6 + LETTER * down + max(wide * columns, 2.8), 0.4 + under + high * rows


def _needs_rotating(names: pd.Index, is_written: bool) -> bool:
    """Whether the names of the columns have to be turned to fit."""
    longest = max(map(len, _labels(names)))
    return longest > 6 or (not is_written and names.dtype.kind not in "if")


def ranking(chart: Tournament, pooling: str) -> Drawing:
    """The strategies, best first."""
    scores = chart.mean_scores
    every = pd.concat([score.known for score in scores.values()])
    best, words = every.head(MAX_RANKED), next(iter(scores.values())).words
    best = best.reindex(columns=[*curves.DRAWN, "seat", "text"])
    is_unsure = charts.is_unsure(best)
    labels = style.told_apart(list(best.index), 34)
    if duels.BOTH not in scores:
        labels = [f"{name} ({seat})" for name, seat in zip(labels, best["seat"], strict=True)]

    def draw(figure: Figure) -> None:
        axes, places = figure.subplots(), range(len(best))
        curves.bars(axes, places, best, 0.65, style.BAR_COLOR)
        style.with_intervals(axes, places, best, INK, size=4, sideways=True)
        axes.set_yticks(places, labels)
        axes.set(xlabel=words, ylabel="strategy", ylim=(len(best) - 0.5, -0.5))
        axes.secondary_yaxis("right").set_ticks(places, list(best["text"]))
        if chart.in_shares:
            style.chance_axis(axes.xaxis, log=False, ticks=4)
        bars: style.Entries = {chart.basis: {"color": style.BAR_COLOR, "linewidth": 8}}
        style.key(figure, ({} if is_unsure.all() else bars) | style.points_key(best, pooling))

    note = f"The {words} is the average over a strategy's pairings."
    if duels.BOTH not in scores:
        note += " The two seats have different lists, and are ranked apart."
    if not chart.is_solved and not is_unsure.all():
        note += " Where 95% intervals overlap, the order is not settled."
    if is_unsure.any():
        note += " A hatched bar has no interval, so its place may be far off."
    return Drawing(
        "ranking",
        f"The strategies, ranked by their {chart.basis} {words}{given(chart.rules)}",
        note + style.some_of(len(best), len(every), "rank"),
        1.7 + (0.3 + 0.12 * max(label.count("\n") for label in labels)) * len(best),
        draw,
    )
