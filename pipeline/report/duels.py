"""Games of two seats: the first seat's edge, and how strategies fare against each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipeline.report.study import Measure, Study
from pipeline.wording import figure, percent


@dataclass(frozen=True, eq=False)
class Tournament:
    """Lists of strategies in both seats, under the same rules.

    A score is the share of the games, which counts ties as half; or, where the goals are
    statistics, the mean lead.
    """

    rules: str  # what sets it apart from the study's other tournaments
    in_shares: bool
    pairings: pd.DataFrame  # `first`, `second`, and the first's `exact` and `simulated` score

    @property
    def even(self) -> float:
        """The score of a pairing in which neither leads."""
        return 0.5 if self.in_shares else 0.0

    @property
    def words(self) -> str:
        """What to call a score."""
        return "share of the games" if self.in_shares else "lead"

    @property
    def is_level(self) -> bool:
        """Whether every strategy has met every other, in both seats."""
        return len(self.pairings) == len(self.ranking()) ** 2

    def show(self, score: float, digits: int = 5) -> str:
        """A score."""
        return percent(score, digits) if self.in_shares else f"{score:+z.{digits}g}"

    def ranking(self) -> pd.DataFrame:
        """Each strategy's mean score over its pairings in either seat, by exact score."""
        scores = self.pairings.filter(["exact", "simulated"])
        names = pd.concat([self.pairings["first"], self.pairings["second"]]).to_numpy()
        by_name = pd.concat([scores, 2 * self.even - scores]).groupby(names, sort=False)
        rows = by_name.mean().assign(pairings=by_name.size()).rename_axis("strategy").reset_index()
        rank = rows["exact"].round(9).rank(method="min", ascending=False).astype(int)
        return rows.assign(rank=rank).sort_values("rank", kind="stable", ignore_index=True)


def goals_of(study: Study, label: str) -> Sequence[str]:
    """What the two seats of a variant play for."""
    return study.game.goals_by_label.get(label, study.game.goals)


def in_shares(study: Study) -> bool:
    """Whether the seats play for outcomes, and not for statistics."""
    goals = (study.game.goals, *study.game.goals_by_label.values())
    return all(goal in study.game.outcomes for pair in goals for goal in pair)


def show_edge(study: Study, edge: float) -> str:
    """An edge: in percentage points, where it is a difference of chances."""
    if in_shares(study):
        return f"{100 * edge:+z.3f}%"
    return f"{'+' * (edge > 0)}{figure(edge)}"


def edges(study: Study, measures: Sequence[Measure], key: list[str]) -> pd.DataFrame:
    """The worth of the first seat's goal less that of the second's, in rows with two seats."""
    columns = ["exact", "simulated"] if study.is_played else ["exact"]
    seated = study.variants[list(study.game.seats)].notna().sum(axis="columns")
    two_seats = seated.index[seated == 2] if len(study.game.goals) == 2 else []
    rows = study.runs.loc[study.runs["experiment"].isin(two_seats), key].drop_duplicates()
    total = np.zeros((len(rows), len(columns)))
    goals = [tuple(goals_of(study, label)) for label in rows["experiment"]]
    for measure in measures if len(rows) else ():
        weight = {pair: _sign(pair[0], measure) - _sign(pair[1], measure) for pair in set(goals)}
        if any(weight.values()):
            values = rows.merge(measure.rows, how="left", on=key)[columns].fillna(0).to_numpy(float)
            total += values * np.array([weight[pair] for pair in goals])[:, None]
    return rows.assign(**dict(zip(columns, total.T, strict=True)))


def _sign(goal: str, measure: Measure) -> int:
    """1 if a goal wants a measure high, -1 if low, and 0 if it is about another."""
    if measure.kind == "chance" and goal == measure.name:
        return 1
    return {f"max {measure.name}": 1, f"min {measure.name}": -1}.get(goal, 0)


def pairings(study: Study) -> pd.DataFrame:
    """By label, for each variant with two seats: `first`, `second`, and the first one's edge."""
    rows = edges(study, study.measures, ["experiment"]).set_index("experiment")
    if rows.empty:
        return rows.assign(first=None, second=None)
    first, second = (study.variants[seat] for seat in study.game.seats[:2])
    return rows.assign(first=first, second=second)


def tournaments(study: Study) -> list[Tournament]:
    """One for each set of rules under which both seats have several strategies."""
    every, shares = pairings(study), in_shares(study)
    if every.empty:
        return []
    scores = every.filter(["exact", "simulated"])
    every = every.assign(**(0.5 + scores / 2 if shares else scores))
    others = [name for name in study.swept if name not in study.game.seats]
    by = [study.variants.loc[every.index, name] for name in others]
    groups = [rows for _, rows in every.groupby(by, sort=False, dropna=False)] if by else [every]
    return [
        Tournament(study.describe(rows.index[0], others), shares, rows)
        for rows in groups
        if len(rows) > max(rows["first"].nunique(), rows["second"].nunique())
    ]
