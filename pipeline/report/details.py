"""Figures that look inside single experiments: distributions, and solved policies."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from pipeline.description import PolicyWords
from pipeline.report import policies, style
from pipeline.report.style import INK, PALE, Drawing

MAX_EXPERIMENTS = 2
MAX_MAPS = 4
MAX_BARS = 60
SHOWN_MASS = 0.9995


def distributions(rows: pd.DataFrame) -> Drawing:
    """Every statistic of two of these experiments, preferring those with something to show."""
    labels, names = list(rows["experiment"].unique()), list(rows["statistic"].unique())
    likeliest = rows.groupby(["experiment", "statistic"], sort=False)["exact"].max()
    varied = (likeliest < 0.999).groupby("experiment", sort=False).sum()
    shown = style.spread(list(varied.index[varied == varied.max()]), MAX_EXPERIMENTS)

    def draw(figure: Figure) -> None:
        for part, label in zip(
            figure.subfigures(len(shown), squeeze=False).ravel(), shown, strict=True
        ):
            own = rows[rows["experiment"] == label]
            part.suptitle(style.fitted(label, 80, 3), fontsize=10)
            for axes, name in zip(
                part.subplots(1, len(names), squeeze=False)[0], names, strict=True
            ):
                _bars(axes, own[own["statistic"] == name])
                axes.set(xlabel=name, ylabel="share of trials" if name == names[0] else "")
        exact = {"marker": "o", "markersize": 3, "linewidth": 1}
        style.key(
            figure, {"simulated": {"color": style.PALETTE[5], "linewidth": 8}, "exact": exact}
        )

    some = f" These are {len(shown)} of {len(labels):,} games." if len(shown) < len(labels) else ""
    return Drawing(
        "distributions",
        "What happens in a game: each statistic's distribution",
        f"Bars are simulated, with the exact chances laid over them. Far tails are left out.{some}",
        0.9 + 2.5 * len(shown),
        draw,
    )


def _bars(axes: Axes, rows: pd.DataFrame) -> None:
    if len(rows) > 12:
        before = rows[["rate", "exact"]].cumsum().shift(fill_value=0).min(axis="columns")
        rows = rows[before < SHOWN_MASS]
    listed = rows[~rows["or_more"]]
    x, color = listed["value"].to_numpy(), style.PALETTE[5]
    if len(listed) <= MAX_BARS:
        axes.bar(x, listed["rate"], color=color)
        axes.plot(x, listed["exact"], "o", color=INK, markersize=3 if len(listed) < 20 else 2)
    else:
        every = listed.set_index("value")[["rate", "exact"]].reindex(
            range(x[0], x[-1] + 1), fill_value=0
        )
        axes.fill_between(every.index, every["rate"], step="mid", color=color, rasterized=True)
        axes.plot(every.index, every["exact"], color=INK, linewidth=0.7, drawstyle="steps-mid")
    if (pooled := rows.loc[rows["or_more"], "exact"].sum()) > 1 - SHOWN_MASS:
        axes.set_title(f"{pooled:.1%} lie further right", fontsize=9)
    axes.locator_params(axis="x", integer=True, nbins=5, min_n_ticks=1)
    style.chance_axis(axes.yaxis, log=False)


def policy_maps(distinct: list[tuple[str, pd.DataFrame]], words: PolicyWords) -> Drawing | None:
    """Where the solved players stop, for those who ever do."""
    *_, action = words.columns
    stopping = [(name, rows) for name, rows in distinct if (rows[action] == words.stop).any()]
    maps = [(n, policies.first_stop(rows, words)) for n, rows in style.spread(stopping, MAX_MAPS)]
    if not maps:
        return None

    def draw(figure: Figure) -> None:
        grid, colors = (
            style.panels(figure, len(maps), 2),
            colormaps["viridis"].with_extremes(bad=PALE),
        )
        norm = Normalize(0, max(np.nanmax(totals) for _, totals in maps))
        for axes, (name, totals) in zip(grid, maps, strict=True):
            mesh = axes.pcolormesh(
                totals.columns, totals.index, totals, cmap=colors, norm=norm, rasterized=True
            )
            axes.set(xlabel=words.other, ylabel=words.own)
            axes.set_title(style.fitted(name, 64 if len(maps) == 1 else 34, 4), fontsize=9.5)
            axes.locator_params(integer=True, nbins=6)
        figure.colorbar(
            mesh, ax=grid, label=f"{words.total} at which to {words.stop}", aspect=30, pad=0.02
        )
        style.key(figure, {f"never {words.stop}": {"color": PALE, "linewidth": 8}})

    some = (
        f" These are {len(maps)} of {len(stopping):,} policies."
        if len(maps) < len(stopping)
        else ""
    )
    return Drawing(
        "policy",
        f"Perfect play: when to {words.stop}",
        f"Find both scores; the colour is the lowest value of {words.total} at which it is best to "
        f"{words.stop}.{some}",
        5.6 if len(maps) == 1 else 0.9 + 3.4 * -(-len(maps) // 2),
        draw,
    )
