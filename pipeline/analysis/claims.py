"""The kinds of claim. Each only points at cells of a table on the page.

An exact value is an interval of no width, so solved and unsolved games take the same path.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from pipeline.analysis import seats, sweeps
from pipeline.analysis.aim import Aim
from pipeline.analysis.crossings import (
    Crossings,
    Handovers,
    crossings,
    handovers,
    handovers_in_rankings,
)
from pipeline.analysis.leaders import LOWEST, Cell, Leaders, leaders_of
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study

MAX_MEASURES = 4  # that a study's sentences mention, apart from those of the seats
MAX_RULES = 2  # sets of rules for which the best strategy is named


class Values(NamedTuple):
    """Some values of one variant."""

    cells: list[Cell]


class Extremes(NamedTuple):
    """The highest and the lowest: of one measure's variants, or of one variant's outcomes."""

    highest: Leaders
    lowest: Leaders


class Best(NamedTuple):
    """The best for a declared goal, among variants that differ only in some parameters."""

    goal: str  # empty for a tournament, whose cells are those of its ranking
    seat: str  # whose goal or ranking it is, if that needs saying
    labels: pd.Index
    varied: Sequence[str]
    leaders: Leaders


class Seats(NamedTuple):
    """The seat that wins most, in each variant. The standard game is first."""

    leaders: dict[str, Leaders]


class Fairest(NamedTuple):
    """The variants with the smallest gap between the seats."""

    leaders: Leaders


Claim = Values | Extremes | Best | Seats | Fairest | Crossings | Handovers


def claims(study: Study) -> list[Claim]:
    """At least one claim. Those about declared goals come first."""
    labels = study.variants.index
    of_goals: list[Claim] = [*_best(study), *_fairest(study), *_seats(study)]
    changing = [measure for measure in study.possible if measure.changes(labels)]
    if not changing:
        return of_goals + _of_one_variant(study, labels[0])
    rivals = {measure for measures in study.rivals.values() for measure in measures}
    others = [measure for measure in changing if measure not in rivals]
    chosen = [m for m in changing if m in rivals or m in others[:MAX_MEASURES]]
    extremes = [_extremes([Cell(row, m) for row in m.known.index]) for m in chosen]
    extremes.sort(key=lambda claim: not claim.highest.is_settled and not claim.lowest.is_settled)
    standard = [Cell(row, m) for row in study.standard for m in chosen if row in m.known.index]
    values = [Values(standard)] if standard else []
    every = [sweep for sweep in sweeps.sweeps(study, labels) if sweep.is_numeric]
    of_sweeps = (claim for sweep in every for claim in handovers(study, sweep, changing[0]))
    passes = itertools.chain(handovers_in_rankings(study), of_sweeps)
    along: list[Claim] = [*itertools.islice(passes, MAX_RULES), *crossings(study, every)]
    return [*of_goals, *along, *values, *extremes]


def _first_few(measures: Sequence[Measure]) -> list[Measure]:
    chances, means = ([m for m in measures if m.kind == kind] for kind in ("chance", "mean"))
    return [m for m in measures if m in chances[:MAX_MEASURES] or m in means[:MAX_MEASURES]]


def _of_one_variant(study: Study, label: str) -> list[Claim]:
    """Its values. Of many outcomes, only a goal's is given, with the most and the least likely."""
    measures = [measure for measure in study.possible if label in measure.known.index]
    chances = [measure for measure in measures if measure.is_outcome]
    if len(chances) <= MAX_MEASURES:
        return [Values([Cell(label, measure) for measure in _first_few(measures)])]
    extremes = _extremes([Cell(label, measure) for measure in chances])
    kept = _first_few([m for m in measures if not m.is_outcome or m.sign(study.lone_goal)])
    values = [Values([Cell(label, measure) for measure in kept])] if kept else []
    return [*values, extremes] if study.lone_goal else [extremes, *values]


def _extremes(cells: Sequence[Cell]) -> Extremes:
    return Extremes(leaders_of(cells), leaders_of(cells, LOWEST))


def _best(study: Study) -> Iterator[Best]:
    """The best strategy: in a tournament, or else for each seat. Failing that, the best variant."""

    def standard_first(groups: Sequence[pd.Index]) -> list[int]:
        is_usual = [labels.isin(study.standard_rules).any() for labels in groups]
        return sorted(range(len(groups)), key=lambda at: not is_usual[at])[:MAX_RULES]

    if tournaments := seats.fair_rankings(study):
        for at in standard_first([tournament.labels for tournament in tournaments]):
            tournament = tournaments[at]
            for seat, score in tournament.mean_scores.items():
                leaders = leaders_of([Cell(strategy, score) for strategy in score.known.index])
                whose = {"first": "1", "second": "2"}.get(seat, "")
                yield Best("", whose, tournament.labels, study.game.seats, leaders)
        return
    found: list[Best] = []
    for number, seat in enumerate(study.game.seats):
        held = [study.variants[name] for name in study.swept if name != seat]
        by_rules = study.variants.groupby(held or (lambda _: 0), sort=False, dropna=False)
        groups = [rows.index for _, rows in by_rules if rows[seat].nunique() > 1]
        for at in standard_first(groups):
            found += _best_among(study, groups[at], number, [seat])
    if not found and study.lone_goal:
        found += _best_among(study, study.variants.index, 0, study.swept)
    yield from found


def _best_among(study: Study, labels: pd.Index, seat: int, varied: Sequence[str]) -> list[Best]:
    goals, *others = {tuple(study.goals_of(label)) for label in labels}
    goal = study.lone_goal or (goals[seat] if goals and not others else "")
    measure = study.measure_of(goal)
    if not measure or len(rows := measure.among(labels)) < 2:
        return []
    leaders = leaders_of([Cell(n, measure) for n in rows.index], Aim("", measure.sign(goal)))
    return [Best(goal, "" if study.lone_goal else str(seat + 1), rows.index, varied, leaders)]


def _seats(study: Study) -> Iterator[Seats]:
    labels = [label for label, measures in study.rivals.items() if measures[0].kind == "chance"]
    labels.sort(key=lambda label: label not in study.standard)
    if labels:
        yield Seats({n: leaders_of([Cell(n, m) for m in study.rivals[n]]) for n in labels})


def _fairest(study: Study) -> Iterator[Fairest]:
    """Only where the same strategies play every variant, since theirs is another kind of gap."""
    if (study.variants[list(study.game.seats)].nunique() > 1).any():
        return
    for gap in seats.of_seats(study):
        if not gap.is_difference and gap.changes(study.variants.index):
            yield Fairest(leaders_of([Cell(row, gap) for row in gap.known.index], LOWEST))
