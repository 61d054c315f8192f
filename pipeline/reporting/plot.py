"""The one figure of `--plot`: the distributions laid over each other, or the report's main one."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from pipeline.analysis import percentiles
from pipeline.analysis.study import Study, studies
from pipeline.description import OURS
from pipeline.errors import InputError
from pipeline.reporting import details, page, style
from pipeline.store.results import Results


def write(results: Results, path: Path) -> None:
    """Draw the results of one game, which must include its `distributions`."""
    study, *others = studies(results)
    if others:
        raise InputError("a plot shows one game; plot each in turn, or use `pipeline report`")
    count, game = len(study.variants), study.game
    is_laid_over = not study.is_played and len(game.outcomes) <= 1
    if count > 1:
        is_laid_over = count <= len(style.PALETTE) and not game.outcomes
    if is_laid_over and game.statistics:
        drawing = _laid_over(study)
    else:
        pooled = percentiles.distributions(study) if study.is_played else pd.DataFrame()
        drawing = next(d for d in page.in_order(study, pooled) if d and d.is_on_page)
    drawing.export(path, study.variants.index[0] if count == 1 else game.name)


def _laid_over(study: Study) -> style.Drawing:
    rows = study.tables["distributions"].query("not or_more")
    rows = rows.reindex(columns=rows.columns.union(["rate", OURS + "value_to"]))
    rows["rate"] /= (rows[OURS + "value_to"] - rows["value"] + 1).astype(float).fillna(1)  # a bin
    colors = dict(zip(study.variants.index, style.PALETTE, strict=False))
    statistics = list(study.game.statistics)[: details.MAX_STATISTICS]

    def draw(figure: Figure) -> None:
        for axes, name in zip(style.panels(figure, len(statistics), 2), statistics, strict=True):
            for label, part in rows[rows["statistic"] == name].groupby("experiment"):
                chances = part["exact"].fillna(part["rate"])
                part = part[chances > chances.max() / 1000].sort_values("value")
                axes.plot(part["value"], part["exact"], ".-", color=colors[label], markersize=4)
                axes.plot(part["value"], part["rate"], "o", color=colors[label], markersize=4.5)
            axes.set(xlabel=style.fitted(name, 40), ylabel="chance", ylim=(0, None))
            axes.locator_params(axis="x", integer=True)
            style.chance_axis(axes.yaxis, log=False)
        names = style.told_apart([study.describe(n, study.swept) or "exact" for n in colors], 38)
        key = {name: {"color": color} for name, color in zip(names, colors.values(), strict=True)}
        style.key(figure, key | (style.simulated("", False) if study.is_played else {}))

    height = 1.8 + 2.6 * ((len(statistics) + 1) // 2)
    return style.Drawing("distributions", "The chance of each value", "", height, draw)
