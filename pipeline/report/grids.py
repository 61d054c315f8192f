"""Two or more swept parameters: heatmaps, and for two lists of strategies a tournament."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from pipeline.description import Description
from pipeline.report import cells, style
from pipeline.report.style import BLUE, INK, Drawing

MAX_PANELS = 6
MAX_RANKED = 25


def heatmaps(rates: pd.DataFrame, x: str, y: str, others: Sequence[str]) -> Drawing:
    """The first outcome over `x` and `y`, with a panel for each mix of the `others`."""
    outcome = rates["outcome"].iloc[0]
    rows = rates[rates["outcome"] == outcome]
    every = [part for _, part in rows.groupby(list(others), sort=False)] if others else [rows]
    parts = style.spread(every, MAX_PANELS)
    chances = pd.concat(parts)["exact"]
    log = style.spans_decades(chances)
    norm = Normalize(chances.min(), chances.max())
    if log:
        norm = LogNorm(
            max(chances[chances > 0].min(), min(style.SMALLEST, chances.max() / 1e6)), chances.max()
        )
    # Panels stand side by side, unless that would leave no room for numbers that otherwise fit.
    across = 1 if len(parts) == 1 or 5 < rows[x].nunique() <= 10 else 2
    room = (10 // across, 6 if others else 12)

    def draw(figure: Figure) -> None:
        grid = style.panels(figure, len(parts), across)
        for axes, part in zip(grid, parts, strict=True):
            image = _cells(axes, part, _order(rows[x]), _order(rows[y]), norm, "viridis", room)
            axes.set_title(style.fitted(cells.describe(part.iloc[0], others), 64 // across))
        _scale(figure, image, grid, f"exact chance of {outcome}", log)

    some = f" These are {len(parts)} of {len(every):,} panels." if len(parts) < len(every) else ""
    panel = np.clip(1.1 + 0.32 * rows[y].nunique(), 1.7, 3.0 if others else 5.0) + _room(rows[x])
    return Drawing(
        "heatmap",
        f"The chance of {outcome} by {x} and {y}",
        "The colour is the exact chance. Where there is room, the simulated rate is written in, "
        f"with < before an upper bound if there were no hits. Blank cells were not run.{some}",
        0.7 + panel * -(-len(parts) // across),
        draw,
    )


def tournament(rates: pd.DataFrame, game: Description) -> list[Drawing]:
    """Every pairing's result, and the strategies ranked."""
    one, two = game.seats
    lead = rates["outcome"].map(dict(zip(game.goals, (0.5, -0.5), strict=True))).fillna(0.0)
    points = rates[["rate", "exact"]].mul(lead, axis="index")
    pairs = (0.5 + points.groupby([rates[one], rates[two]], sort=False).sum()).reset_index()
    as_second = pairs.assign(rate=1 - pairs["rate"], exact=1 - pairs["exact"], **{one: pairs[two]})
    means = pd.concat([pairs, as_second]).groupby(one, sort=False)[["rate", "exact"]].mean()
    ranking = means.sort_values("exact", ascending=False, kind="stable")
    first, second = (
        pd.Index([name for name in ranking.index if name in set(pairs[seat])], name=seat)
        for seat in game.seats
    )

    def matrix(figure: Figure) -> None:
        axes = figure.subplots()
        norm = CenteredNorm(0.5, max((pairs["exact"] - 0.5).abs().max(), 0.01))
        image = _cells(axes, pairs, second, first[::-1], norm, "PuOr", (11, 12))
        _scale(figure, image, [axes], "player 1's exact share", log=False)

    return [
        Drawing(
            "tournament",
            "Player 1's share of the games in each pairing",
            "A share is the wins plus half the ties. Purple favours player 1, and orange player 2. "
            "The colour is exact, and the numbers are simulated.",
            float(np.clip(1.6 + 0.42 * len(first), 3, 6)) + _room(pairs[two]),
            matrix,
        ),
        _ranking(ranking, level=len(pairs) == len(ranking) ** 2),
    ]


def _ranking(ranking: pd.DataFrame, level: bool) -> Drawing:
    best = ranking.head(MAX_RANKED)

    def draw(figure: Figure) -> None:
        axes, places = figure.subplots(), range(len(best))
        bars = axes.barh(places, best["rate"], 0.65, color=BLUE)
        axes.plot(best["exact"], places, "|", color=INK, markersize=18)
        axes.bar_label(bars, [f"{rate:.1%}" for rate in best["rate"]], padding=6)
        axes.set_yticks(places, [style.fitted(name, 30) for name in best.index])
        axes.set(xlabel="mean share of the games", ylabel="strategy", ylim=(len(best) - 0.5, -0.5))
        axes.margins(x=0.14)
        style.chance_axis(axes.xaxis, log=False)
        exact = {"marker": "|", "linestyle": "", "markersize": 14}
        style.key(figure, {"simulated": {"color": BLUE, "linewidth": 8}, "exact": exact})

    some = f" These are the best {len(best)} of {len(ranking)}." if len(best) < len(ranking) else ""
    if not level:
        some += " The two seats have different lists, so not all strategies met the same opponents."
    return Drawing(
        "ranking",
        "The strategies, ranked",
        f"Wins plus half the ties, averaged over a strategy's pairings in either seat.{some}",
        1.6 + 0.38 * len(best),
        draw,
    )


def _order(values: pd.Series) -> pd.Index:
    index = pd.Index(values.unique(), name=values.name)
    return index.sort_values() if values.dtype.kind in "if" else index


def _slanted(names: Sequence[Any]) -> bool:
    return max(len(cells.plain(name)) for name in names) > 5


def _room(values: pd.Series) -> float:
    """The height that slanted names need under a panel."""
    return 0.9 if _slanted(values.unique()) else 0.0


def _cells(
    axes: Axes,
    rows: pd.DataFrame,
    xs: pd.Index,
    ys: pd.Index,
    norm: Normalize,
    colors: str,
    room: tuple[int, int],
) -> AxesImage:
    """A heatmap of the exact values, with the simulated ones written in if there is `room`."""
    column, row = xs.get_indexer(rows[xs.name]), ys.get_indexer(rows[ys.name])
    values = np.full((len(ys), len(xs)), np.nan)
    values[row, column] = rows["exact"].clip(lower=norm.vmin)
    image = axes.imshow(
        values, colors, norm, aspect="auto", origin="lower", interpolation="nearest"
    )
    if len(xs) <= room[0] - 2 * _slanted(ys) and len(ys) <= room[1]:
        for x, y, (_, cell) in zip(column, row, rows.iterrows(), strict=True):
            red, green, blue, _ = image.cmap(norm(values[y, x]))
            ink = "black" if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white"
            axes.text(x, y, _short(cell), ha="center", va="center", color=ink, fontsize=8.5)
    for axis, names, most in zip((axes.xaxis, axes.yaxis), (xs, ys), room, strict=True):
        places = range(0, len(names), -(-len(names) // most))
        axis.set_ticks(places, [style.fitted(cells.plain(names[at]), 22, 1) for at in places])
        axis.set_label_text(str(names.name))
    if _slanted(xs):
        axes.tick_params("x", labelrotation=40, labelrotation_mode="xtick")
    return image


def _short(cell: pd.Series) -> str:
    bounded = cell["rate"] == 0 and "ci_high" in cell
    chance = cell["ci_high"] if bounded else cell["rate"]
    digits = 3 if chance >= 0.1 else 2
    text = (
        f"{100 * chance:#.{digits}g}".rstrip(".")
        if chance >= 1e-4
        else style.short(100 * chance, 1)
    )
    return f"{'<' * bounded}{text}%"


def _scale(figure: Figure, image: AxesImage, grid: list[Axes], label: str, log: bool) -> None:
    cut = "min" if log and image.get_clim()[0] <= style.SMALLEST else "neither"
    bar = figure.colorbar(image, ax=grid, label=label, aspect=30, pad=0.02, extend=cut)
    style.chance_axis(bar.ax.yaxis, log)
