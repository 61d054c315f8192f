"""Games of two seats: the first seat's edge, and how strategies fare against each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipeline.analysis.study import Measure, Study
from pipeline.support.wording import figure, percent

BOTH = "both"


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
        return len(self.pairings) == len({*self.pairings["first"], *self.pairings["second"]}) ** 2

    def show(self, score: float, digits: int = 5) -> str:
        """A score."""
        return percent(score, digits) if self.in_shares else f"{score:+z.{digits}g}"

    def ranking(self) -> pd.DataFrame:
        """Each strategy's mean score over its pairings, by exact score.

        Where the seats have different lists, they meet different opponents and are ranked apart.
        """
        scores = self.pairings.filter(["exact", "simulated"])
        seats = (BOTH, BOTH) if self.is_level else ("first", "second")
        sides = [
            scores.assign(seat=seats[0], strategy=self.pairings["first"]),
            (2 * self.even - scores).assign(seat=seats[1], strategy=self.pairings["second"]),
        ]
        by_name = pd.concat(sides).groupby(["seat", "strategy"], sort=False)
        rows = by_name.mean().assign(pairings=by_name.size()).reset_index()
        rank = rows["exact"].round(9).groupby(rows["seat"]).rank(method="min", ascending=False)
        rows = rows.assign(rank=rank.astype(int))
        return rows.sort_values(["seat", "rank"], kind="stable", ignore_index=True)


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
    return f"{'+' if edge > 0 else ''}{figure(edge)}"


def edges(study: Study, measures: Sequence[Measure], key: list[str]) -> pd.DataFrame:
    """The worth of the first seat's goal less that of the second's, in rows with two seats."""
    columns = ["exact", "simulated"] if study.is_played else ["exact"]
    seated = study.variants[list(study.game.seats)].notna().sum(axis="columns")
    two_seats = seated.index[seated == 2] if len(study.game.goals) == 2 else []
    rows = study.runs.loc[study.runs["experiment"].isin(two_seats), key].drop_duplicates()
    total = np.zeros((len(rows), len(columns)))
    goals = [tuple(goals_of(study, label)) for label in rows["experiment"]]
    for measure in measures if len(rows) else ():
        weight = {pair: measure.sign(pair[0]) - measure.sign(pair[1]) for pair in set(goals)}
        if any(weight.values()):
            values = rows.merge(measure.rows, how="left", on=key)[columns].fillna(0).to_numpy(float)
            total += values * np.array([weight[pair] for pair in goals])[:, None]
    return rows.assign(**dict(zip(columns, total.T, strict=True)))


def pairings(study: Study) -> pd.DataFrame:
    """By label, for each variant with two seats: `first`, `second`, and the first one's edge."""
    rows = edges(study, study.measures, ["experiment"]).set_index("experiment")
    if rows.empty:
        return rows.assign(first=None, second=None)
    first, second = (study.variants[seat] for seat in study.game.seats[:2])
    return rows.assign(first=first, second=second)


def tournaments(study: Study) -> list[Tournament]:
    """One for each set of rules under which both seats have several strategies."""
    if len(set(study.swept) & set(study.game.seats)) < 2:
        return []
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
