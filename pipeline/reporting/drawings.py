"""Chooses a study's figures by the shape of its data, and names their files."""

import dataclasses
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from pipeline.analysis import charts, duels, policies, sweeps
from pipeline.analysis.study import Study
from pipeline.reporting import agreement, curves, details, grids
from pipeline.reporting.style import Drawing

MAX_TOURNAMENTS = 4


def drawings(study: Study, distributions: pd.DataFrame, with_game: bool = False) -> list[Drawing]:
    """The figures of a study, the main one first. `with_game` puts the game in their names."""
    found, times = [], Counter[str]()
    for drawing in filter(None, _drawings(study, distributions)):
        times[drawing.name] += 1
        name = drawing.name + (f"-{times[drawing.name]}" if times[drawing.name] > 1 else "")
        title = drawing.title
        if with_game:
            name, title = f"{study.game.name}-{name}", f"{study.game.name}: {title}"
        found.append(dataclasses.replace(drawing, name=name, title=title))
    return found


def _drawings(study: Study, distributions: pd.DataFrame) -> Iterator[Drawing | None]:
    yield from (of_sweeps := list(_of_sweeps(study)))
    if convergence := charts.convergence(study):
        yield from agreement.by_trials(convergence)
    # Without a sweep, the values themselves are the main figure, unless there is next to none.
    is_wanted = not of_sweeps and (
        len(study.variants) > 1 or len(study.game.outcomes) > 1 or not study.game.statistics
    )
    if is_wanted or len(study.unsolved):
        names = pd.Series({n: study.describe(n, study.swept) for n in study.variants.index})
        drawing = curves.dots(study, names, "intervals", "The chances and the means")
        yield dataclasses.replace(drawing, is_on_page=is_wanted)
    yield details.distributions(study, distributions)
    yield details.policy_maps(policies.distinct(study.tables.get("policy"), study.game))
    if chart := charts.agreement(study):
        yield agreement.against_exact(chart)


def _of_sweeps(study: Study) -> Iterator[Drawing]:
    tournaments = duels.tournaments(study)
    for tournament in charts.spread(tournaments, MAX_TOURNAMENTS):
        yield grids.tournament(study, tournament)
        yield grids.ranking(tournament, study.pooling)
    paired = [label for tournament in tournaments for label in tournament.pairings.index]
    for sweep in sweeps.sweeps(study, study.variants.index.difference(paired, sort=False)):
        if sweep.fits_curves:
            yield curves.of_sweep(study, sweep)
        changes = any(measure.changes(sweep.points.index) for measure in study.possible)
        if sweep.others and (changes or len(study.unsolved)):
            yield grids.heatmaps(study, sweep)
