"""Draws histograms of statistics, and maps of solved policies."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from pipeline.analysis import charts, policies, quantiles
from pipeline.analysis.study import Study
from pipeline.reporting import histograms, style
from pipeline.reporting.style import PALE, Drawing

MAX_MAPS, MAX_STATISTICS = 4, 6
RESUMES: dict[str, Any] = {"marker": "o", "linestyle": "", "color": "#ff3b30", "markeredgewidth": 0}


def distributions(study: Study, pooled: pd.DataFrame) -> Drawing | None:
    """Each statistic's histogram, in a few variants. `pooled` gives the percentiles."""
    if not (chart := charts.histograms(study)):
        return None
    most = max(map(len, chart.values()))
    across, down = min(most, 3), 1 if most <= 3 else 2
    solved = {bool(d.rows["exact"].notna().any()) for each in chart.values() for d in each.values()}
    has_far = any(drawn.far for variant in chart.values() for drawn in variant.values())
    ends = [quantiles.percentile(pooled, level)["text"] for level in (0.5, 0.05, 0.95)]
    means = {m.name: m.known["text"] for m in study.measures if m.kind == "mean"}

    def draw(figure: Figure) -> None:
        parts = figure.subfigures(len(chart), squeeze=False).ravel()
        for part, (label, statistics) in zip(parts, chart.items(), strict=True):
            part.suptitle(style.fitted(label, 80, 3), fontsize=10)
            grid = style.panels(part, min(len(statistics), MAX_STATISTICS), across)
            for axes, (name, histogram) in zip(grid, statistics.items(), strict=False):
                histograms.titled(axes, histogram, 96 // across)
                middle = "median {}\n5% to 95%: {} to {}".format(*(e[label, name] for e in ends))
                mean = style.fitted(f"mean {means[name][label]}", 32)
                axes.set_title(f"{mean}\n{middle}\n{axes.get_title()}".strip(), fontsize=9)
                axes.set_xlabel(style.fitted(name, 24))
            for axes in grid[::across]:
                axes.set_ylabel("share of trials")
        simulated = ", ".join(filter(None, ["simulated", study.pooling]))
        entries = histograms.bars_key(simulated, "exact" if True in solved else "")
        style.key(figure, entries | ({"95% interval": style.STROKE} if False in solved else {}))

    marks = {True: "the exact chances laid over them", False: "their 95% intervals"}
    over = ", or else ".join(words for is_solved, words in marks.items() if is_solved in solved)
    return Drawing(
        "distributions",
        "What happens in a game: each statistic's distribution",
        f"Bars are simulated, with {over}. Far tails are left out."
        + style.some_of(len(chart), len(study.variants), "variant")
        + style.some_of(MAX_STATISTICS, most, "statistic"),
        0.9 + (0.4 + (2.6 + 0.4 * has_far) * down) * len(chart),
        draw,
    )


def laid_over(study: Study) -> Drawing:
    """Each statistic's distribution in a few variants: exact lines, and simulated points."""
    rows = study.tables["distributions"].assign(hits=lambda rows: rows.get("hits", 0))
    labels = list(study.variants.index)
    names = style.told_apart([study.describe(label, study.swept) or label for label in labels], 38)
    name_of = dict(zip(labels, names, strict=True))
    colors = dict(zip(names, style.PALETTE, strict=False))
    statistics = charts.listed_statistics(study)[:MAX_STATISTICS]

    def draw(figure: Figure) -> None:
        for axes, name in zip(style.panels(figure, len(statistics), 2), statistics, strict=True):
            parts = rows[rows["statistic"] == name].groupby("experiment", observed=True)
            every = {
                name_of[label]: charts.bars(part, part["hits"].sum(), label not in study.unsolved)
                for label, part in parts
            }
            notes = histograms.several(axes, every, colors)
            axes.set_xlabel(style.fitted(name, 40))
            width = 80 if len(statistics) == 1 else 38
            axes.set_title(style.fitted("; ".join(notes), width, 6), fontsize=9)
        key: style.Entries = {name: {"color": color} for name, color in colors.items()}
        style.key(figure, key | ({histograms.SIMULATED: style.POINT} if study.is_played else {}))

    height = 1.8 + 2.6 * ((len(statistics) + 1) // 2)
    return Drawing("distributions", "The chance of each value", "", height, draw)


def policy_maps(distinct: list[policies.Thresholds]) -> Drawing | None:
    """Where the solved players stop, for those who ever do."""
    stopping = [policy for policy in distinct if policy.first_stop.notna().any(axis=None)]
    if not (shown := charts.spread(stopping, MAX_MAPS)):
        return None
    words = stopping[0].words
    resumes = any(policy.resumes.notna().any(axis=None) for policy in shown)

    def draw(figure: Figure) -> None:
        grid = style.panels(figure, len(shown), 2)
        style.key(figure, maps_panels(grid, shown))
        for axes, policy in zip(grid, shown, strict=True):
            axes.set_title(style.fitted(policy.players, 64 if len(shown) == 1 else 34, 4), size=9.5)

    some = style.some_of(len(shown), len(stopping), "policy map")
    again = f" At a dot, it is best to {words.go} again at some higher totals."
    return Drawing(
        "policy",
        f"Perfect play, solved exactly: when to {words.stop}",
        f"For each pair of scores, the colour is the first value of {words.total} at which to "
        f"{words.stop}.{again if resumes else ''}{some}",
        5.6 if len(shown) == 1 else 0.9 + 3.4 * -(-len(shown) // 2),
        draw,
    )


def maps_panels(grid: list[Axes], shown: list[policies.Thresholds]) -> style.Entries:
    """Draw a map of each policy, with one scale of colours, and return the legend."""
    words, maps = shown[0].words, [policy.first_stop for policy in shown]
    colors = colormaps["viridis"].with_extremes(bad=PALE)
    norm = Normalize(0, max(totals.fillna(1).to_numpy().max() for totals in maps))
    entries: style.Entries = {f"never {words.stop}": {"color": PALE, "linewidth": 8}}
    for axes, policy, totals in zip(grid, shown, maps, strict=True):
        mesh = axes.pcolormesh(
            totals.columns, totals.index, totals, cmap=colors, norm=norm, rasterized=True
        )
        down, across = np.argwhere(policy.resumes.notna().to_numpy()).T
        size = min(4, (160 if len(maps) == 1 else 90) / max(totals.shape))
        dot: dict[str, Any] = RESUMES | {"markersize": size, "rasterized": True}
        axes.plot(totals.columns[across], totals.index[down], **dot)
        axes.set(xlabel=words.other, ylabel=words.own)
        axes.locator_params(integer=True, nbins=6)
        entries |= {f"{words.go} again higher up": RESUMES} if len(down) else {}
    label = f"{words.total} at which first to {words.stop}"
    grid[0].figure.colorbar(mesh, ax=grid, label=label, aspect=30, pad=0.02)
    return entries
