"""Gives each chart of a config its drawings, and each drawing a name of its own."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence

from pipeline.analysis import charts, policies
from pipeline.analysis.duels import Tournament
from pipeline.analysis.study import Study
from pipeline.reporting import agreement, curves, details, estimates, grids
from pipeline.reporting.style import Drawing


def drawings(study: Study, with_game: bool = False) -> list[Drawing]:
    """The figures of a study. Where a config has several games, they name theirs."""
    found, times = [], Counter[str]()
    for drawing in _drawings(study):
        times[drawing.name] += 1
        name = drawing.name + (f"-{times[drawing.name]}" if times[drawing.name] > 1 else "")
        title = drawing.title
        if with_game:
            name, title = f"{study.game.name}-{name}", f"{study.game.name}: {title}"
        found.append(dataclasses.replace(drawing, name=name, title=title))
    return found


def _drawings(study: Study) -> Iterator[Drawing]:
    for chart in charts.charts(study):
        yield from _of_chart(chart, study.pooling)
    distinct = policies.distinct(study.tables.get("policy"), study.game)
    yield from filter(None, [details.policy_maps(distinct)])


def _of_chart(chart: charts.Chart, pooling: str) -> Sequence[Drawing]:
    match chart:
        case Tournament():
            return [grids.tournament(chart), grids.ranking(chart, pooling)]
        case charts.Curves():
            return [
                (curves.along_number if chart.is_numeric else curves.along_names)(chart, pooling)
            ]
        case charts.Heatmaps():
            return [grids.heatmaps(chart)]
        case charts.Convergence():
            return [agreement.estimate(chart), agreement.convergence(chart)]
        case charts.Estimates():
            return [estimates.listed(chart, pooling)]
        case charts.Narrowing():
            return [estimates.narrowing(chart)]
        case charts.Agreement():
            return [agreement.against_exact(chart)]
    return [details.distributions(chart, pooling)]
