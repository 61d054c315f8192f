"""Claims about a numeric sweep: where a measure crosses a level, and where the lead passes."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pipeline.analysis import duels, seats, sweeps
from pipeline.analysis.aim import Aim
from pipeline.analysis.leaders import Cell, bounds, leaders_of
from pipeline.analysis.measure import SAME, Measure
from pipeline.analysis.study import Study
from pipeline.comparison.binomial import Z_95

MAX_MEASURES = 4  # whose crossings of 0 are told


class Crossings(NamedTuple):
    """Where, along a sweep, a measure reaches a level."""

    level: float
    pairs: list[tuple[Cell, Cell]]  # between which it crosses the level
    exactly: Sequence[Cell] = ()  # at which it has the level


class Lead(NamedTuple):
    """A variant that is clearly the best at one point of a sweep."""

    cell: Cell
    who: str  # what sets it apart from the others at that point
    where: str


class Handovers(NamedTuple):
    """Where, along a sweep, the lead passes from one variant to another."""

    goal: str  # empty if the lead is only the highest value, or with a `sign` of -1 the lowest
    sign: int
    held: str
    pairs: list[tuple[Lead, Lead]]


def crossings(study: Study, every: Sequence[sweeps.Sweep]) -> Iterator[Crossings]:
    """Where the means and the edge cross 0; and, if there are no rivals, one chance crosses 50%."""
    lines = [points.index for sweep in every for points in sweep.lines.values()]

    def crossing(measures: Sequence[Measure], level: float) -> list[Crossings]:
        found = (_crossings_of(measure, lines, level) for measure in measures)
        return [claim for claim in found if claim.pairs or claim.exactly]

    chances, means = ([m for m in study.possible if m.kind == k] for k in ("chance", "mean"))
    edge = [duels.edge(study)] if study.rivals else []
    of_zero = sorted(crossing([*edge, *means], 0.0), key=lambda claim: not claim.pairs)
    yield from of_zero[:MAX_MEASURES]
    if not study.rivals and (study.lone_goal or study.seated.max() <= 1):
        yield from crossing(chances, 0.5)[:1]


def _crossings_of(measure: Measure, lines: Sequence[pd.Index], level: float) -> Crossings:
    """Variants that have the level exactly, and neighbours that lie clearly on its two sides.

    Among many variants some intervals miss by luck, so all are widened by Bonferroni's rule.
    """
    wider = ndtri(1 - 0.025 / max(len(measure.known), 1)) / Z_95
    pairs: list[tuple[str, str]] = []
    exactly: dict[str, Cell] = {}
    is_reached = False
    for line in lines:
        rows = measure.among(line)
        gap, radius = rows["value"] - level, bounds(rows) * wider + SAME * level
        is_clear = gap.abs() > radius
        is_at = ~is_clear & (rows["margin"] == 0)
        is_reached |= is_at.any() and not is_at.all()  # and does not just lie there
        exactly |= {label: Cell(label, measure) for label in rows.index[is_at]}
        side = np.sign(gap).mask(is_at, 0)[is_clear | is_at]
        neighbours = itertools.pairwise(side.index)
        pairs += [(a, b) for a, b in neighbours if side[a] * side[b] < 0]
    cells = [(Cell(a, measure), Cell(b, measure)) for a, b in pairs]
    return Crossings(level, cells, list(exactly.values()) if pairs or is_reached else [])


def handovers(study: Study, sweep: sweeps.Sweep, usual: Measure) -> Iterator[Handovers]:
    """The strategies of one seat compete; or else the formulas, or other rules that are names."""
    points = sweep.filled.points
    seat_of = {
        axis: number
        for axis in points
        for number, seat in enumerate(study.game.seats)
        if axis == seat or f" in {seat}=" in axis
    }
    rivals = list(seat_of) or [name for name in points if not sweeps.is_number(points[name])]
    rivals = rivals or sweep.others
    axes = (name for name in (sweep.x, *sweep.others) if name not in rivals)
    numbers = [name for name in axes if sweeps.is_number(points[name])]
    if not rivals or not numbers or len(seat_of) > 1:
        return
    goals, *others = {tuple(study.goals_of(label)) for label in sweep.points.index}
    seat = next(iter(seat_of.values()), None)
    has_own_goal = seat is not None and len(goals) > seat and not others
    goal = study.lone_goal or (goals[seat or 0] if has_own_goal else "")
    if not goal and (study.seated.max() > 1):  # what one seat gains, another loses
        return
    measure = study.measure_of(goal) or usual
    is_chief = measure is study.measure_named(study.chief_aim.name)
    sign = measure.sign(goal) or (study.chief_aim.sign if is_chief else 0) or 1
    held = [name for name in points if name not in (*rivals, numbers[0])]
    for words, rows in sweep.filled.split(held).items():
        known = rows[rows.index.isin(measure.known.index)]
        leads = _leads(known, numbers[0], rivals, measure, sign)
        if pairs := _changes(leads):
            yield Handovers(goal, sign, words, pairs)


def handovers_in_rankings(study: Study) -> Iterator[Handovers]:
    """Where, along the longest numeric rule, another strategy comes first in the ranking."""
    variants = study.variants
    numbers = [name for name in study.swept_rules if sweeps.is_number(variants[name])]
    if not numbers:
        return
    x = max(numbers, key=lambda name: variants[name].nunique())
    others = [name for name in study.swept_rules if name != x]
    lines = defaultdict(list)
    for ranking in sorted(seats.fair_rankings(study), key=lambda r: variants.at[r.labels[0], x]):
        label = ranking.labels[0]
        for seat, score in ranking.mean_scores.items():
            best, *close = leaders_of([Cell(name, score) for name in score.known.index]).cells
            whose = "" if seat in (duels.BOTH, seats.ALL) else f"the {seat} seat"
            held = ", ".join(filter(None, [study.describe(label, others), whose]))
            if not close:
                lead = Lead(best, best.row, study.describe(label, [x]))
                lines[held, frozenset(score.known.index)].append(lead)
    for (held, _), leads in lines.items():
        if pairs := _changes(leads):
            yield Handovers("", 1, held, pairs)


def _changes(leads: Iterable[Lead]) -> list[tuple[Lead, Lead]]:
    return [(a, b) for a, b in itertools.pairwise(leads) if a.who != b.who]


def _leads(
    points: pd.DataFrame, x: str, rivals: list[str], measure: Measure, sign: int
) -> Iterator[Lead]:
    """The clear leader at each value of x at which there is one, and all rivals have a value."""
    field = len(points[rivals].drop_duplicates())
    for value, rows in points.groupby(x):
        best, *others = leaders_of([Cell(n, measure) for n in rows.index], Aim("", sign)).cells
        if len(rows) == field and not others:
            who = (sweeps.assignment(name, rows.at[best.row, name]) for name in rivals)
            yield Lead(best, " ".join(filter(None, who)), sweeps.assignment(x, value))
