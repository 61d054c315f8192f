"""Finds the claims about exact chances and means."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from pipeline.analysis import changes, sweeps
from pipeline.analysis.findings.claims import (
    ClosingIn,
    Constant,
    Course,
    Crossing,
    Line,
    Range,
    Values,
    extremes,
)
from pipeline.analysis.measure import SAME, Measure
from pipeline.analysis.study import Study
from pipeline.description import OURS

MAX_TOLD = 3


def values(study: Study) -> Values:
    """The first few chances, with one mean; or else the first few means."""
    return Values({m.subject: m.exact.item() for m in first_few(study)})


def first_few(study: Study) -> list[Measure]:
    """The measures that a sentence about one variant has room for."""
    chances = [m for m in study.telling if m.kind == "chance"][: MAX_TOLD + 1]
    means = [m for m in study.telling if m.kind == "mean"][: 1 if chances else MAX_TOLD]
    return [m for m in study.telling if m in chances or m in means]


def span(study: Study) -> Range | Constant:
    """The ends of the first measure that changes."""
    measure = changes.changing_first(study, study.variants.index)[0]
    exact = measure.exact
    if not changes.is_changing(measure):
        return Constant(measure.subject, len(exact), exact.iloc[0])
    usual = exact.reindex(study.standard).dropna()
    standard = usual.item() if len(usual) == len(study.standard) == 1 else None
    return Range(measure.subject, len(exact), *extremes(exact), standard)


def crossings(study: Study) -> Iterator[Crossing]:
    """Along each sweep: where the leading chance crosses one half, and where a mean crosses 0."""
    # Between rivals one half is not even, since they may draw, or be more than two.
    has_rivals = study.seated.max() > 1 and not study.lone_goal
    for sweep in sweeps.sweeps(study, study.variants.index):
        if not (sweep.is_numeric and sweep.fits_curves):
            continue
        changing = changes.changing_first(study, sweep.points.index)
        chances = [m for m in changing[:1] if m.kind == "chance" and not has_rivals]
        means = [m for m in changing if m.kind == "mean" and _can_be_negative(study, m)]
        rules = [n for n in study.swept if study.variants[n][sweep.points.index].nunique() == 1]
        for measure in (*chances, *means[:1]):
            level = 0.5 if measure.kind == "chance" else 0.0
            lines = [
                _line(name, points[sweep.x], measure.exact.reindex(points.index), level)
                for name, points in sweep.lines.items()
                if points.index.isin(measure.exact.index).any()
            ]
            if any(line.course in (Course.MEETS, Course.RISES, Course.FALLS) for line in lines):
                yield Crossing(measure.subject, level, sweep.x, rules, lines)


def _can_be_negative(study: Study, measure: Measure) -> bool:
    rows = study.tables["statistics"]
    least = rows.loc[rows["statistic"] == measure.name].filter([OURS + "least"])
    return bool((measure.exact < 0).any() or (least < 0).any(axis=None))


def _line(name: str, places: pd.Series, exact: pd.Series, level: float) -> Line:
    gaps = exact.dropna() - level
    sides = np.sign(gaps.mask(gaps.abs() <= SAME * level, 0)).tolist()
    events = [
        at
        for at, (before, side) in enumerate(itertools.pairwise([0, *sides]))
        if side == 0 or side == -before
    ]
    if not events or not any(sides):
        course = {1: Course.ABOVE, -1: Course.BELOW, 0: Course.LEVEL}[sides[0]]
        return Line(name, places[gaps.index].to_dict(), course, 0, again=False)
    course = {1: Course.RISES, -1: Course.FALLS, 0: Course.MEETS}[sides[events[0]]]
    return Line(name, places[gaps.index].to_dict(), course, events[0], again=len(events) > 1)


def closing_in(study: Study) -> Iterator[ClosingIn]:
    """For a variant that was played to several lengths."""
    measure = next(m for m in study.by_run if m.subject == study.telling[0].subject)
    if study.is_played and measure.rows["trials"].nunique() > 1:
        errors = (measure.rows["simulated"] - measure.rows["exact"]).abs()
        by_trials = errors.groupby(measure.rows["trials"]).mean()
        yield ClosingIn(measure.subject, by_trials.iloc[[0, -1]].to_dict())
