"""Games of two seats: the first seat's edge, and how strategies fare against each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipeline.analysis import margins
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study
from pipeline.support.wording import figure, percent

BOTH = "both"
SCORES = ["exact", "simulated", "low", "high"]


@dataclass(frozen=True, eq=False)
class Tournament:
    """Lists of strategies in both seats, under the same rules.

    A score is the share of the games, which counts ties as half; or, where the goals are
    statistics, the mean lead.
    """

    rules: str  # what sets it apart from the study's other tournaments
    in_shares: bool
    pairings: pd.DataFrame  # `first`, `second`, and the first's `SCORES`

    @property
    def even(self) -> float:
        """The score of a pairing in which neither leads."""
        return 0.5 if self.in_shares else 0.0

    @property
    def words(self) -> str:
        """What to call a score."""
        return score_words(self.in_shares)

    @property
    def is_level(self) -> bool:
        """Whether every strategy has met every other, in both seats."""
        return len(self.pairings) == len({*self.pairings["first"], *self.pairings["second"]}) ** 2

    @property
    def is_solved(self) -> bool:
        """Whether every pairing has an exact score."""
        return bool(self.pairings["exact"].notna().all())

    @property
    def basis(self) -> str:
        """The score by which it is ranked."""
        return "exact" if self.is_solved else "simulated"

    def show(self, score: float, digits: int = 5) -> str:
        """A score."""
        return percent(score, digits) if self.in_shares else f"{score:+z.{digits}g}"

    def ranking(self) -> pd.DataFrame:
        """Each strategy's mean score over its pairings, by the score of its `basis`.

        Where the seats have different lists, they meet different opponents and are ranked apart.
        Unsolved, it has the interval `low` to `high`, and the `best_rank` and `worst_rank` that the
        intervals leave open.
        """
        scores = self.pairings.filter(["exact", "simulated"])
        seats = (BOTH, BOTH) if self.is_level else ("first", "second")
        sides = [
            scores.assign(seat=seats[0], strategy=self.pairings["first"]),
            (2 * self.even - scores).assign(seat=seats[1], strategy=self.pairings["second"]),
        ]
        by_name = pd.concat(sides).groupby(["seat", "strategy"], sort=False)
        rows = by_name.mean().assign(pairings=by_name.size())
        if not self.is_solved:
            rows["exact"] = rows["exact"].where(by_name["exact"].count() == rows["pairings"])
            rows = _with_open_ranks(self._with_intervals(rows, seats))
        rows = rows.reset_index()
        score = rows[self.basis].round(9).groupby(rows["seat"])
        rows = rows.assign(rank=score.rank(method="min", ascending=False).astype(int))
        return rows.sort_values(["seat", "rank"], kind="stable", ignore_index=True)

    def _with_intervals(self, rows: pd.DataFrame, seats: Sequence[str]) -> pd.DataFrame:
        """Pairings have dice of their own, so their margins add up in squares."""
        every = self.pairings
        cancels = (every["first"] == every["second"]) & self.is_level  # it counts for both seats
        squares = (margins.of(every) ** 2).fillna(np.inf).mask(cancels, 0.0)
        sides = [
            pd.DataFrame({"seat": seat, "strategy": every[side], "square": squares})
            for seat, side in zip(seats, ("first", "second"), strict=True)
        ]
        total = pd.concat(sides).groupby(["seat", "strategy"])["square"].sum().reindex(rows.index)
        margin = np.sqrt(total.replace(np.inf, np.nan)) / rows["pairings"]
        low, high = rows["simulated"] - margin, rows["simulated"] + margin
        if self.in_shares:
            low, high = low.clip(lower=0), high.clip(upper=1)
        return rows.assign(low=low, high=high)


def _with_open_ranks(rows: pd.DataFrame) -> pd.DataFrame:
    """One strategy is ahead of another only if their intervals do not overlap."""
    seat = rows.index.get_level_values("seat").to_numpy()
    rivals = seat[:, None] == seat
    is_ahead = rivals & (rows["low"].to_numpy()[:, None] > rows["high"].to_numpy())
    best, worst = 1 + is_ahead.sum(axis=0), rivals.sum(axis=1) - is_ahead.sum(axis=1)
    return rows.assign(best_rank=best, worst_rank=worst)


def score_words(in_shares: bool) -> str:
    """What to call a tournament's score."""
    return "share of the games" if in_shares else "lead"


def goals_of(study: Study, label: str) -> Sequence[str]:
    """What the two seats of a variant play for."""
    return study.game.goals_by_label.get(label, study.game.goals)


def in_shares(study: Study) -> bool:
    """Whether the seats play for outcomes, and not for statistics."""
    goals = (study.game.goals, *study.game.goals_by_label.values())
    return all(goal in study.game.outcomes for pair in goals for goal in pair)


def contested(study: Study, label: str) -> str:
    """The statistic that one seat wants high and the other low, if there is one.

    Its mean is the edge, but may be far from 0 in an even game, so it says nothing of who is ahead.
    """
    goals = goals_of(study, label)
    name = goals[0].partition(" ")[2]
    return name if {*goals} == {f"max {name}", f"min {name}"} else ""


def show_edge(study: Study, edge: float) -> str:
    """An edge: in percentage points, where it is a difference of chances."""
    if edge == 0:
        return "0%" if in_shares(study) else "0"
    if in_shares(study):
        return f"{100 * edge:+{'.3f' if abs(edge) >= 5e-6 else '.2g'}}%"
    return f"{'+' if edge > 0 else ''}{figure(edge)}"


def edges(study: Study, measures: Sequence[Measure], key: list[str]) -> pd.DataFrame:
    """The worth of the first seat's goal less that of the second's, in rows with two seats.

    Its interval runs between the far ends of the two goals' own, whatever their correlation.
    """
    columns = SCORES if study.is_played else ["exact"]
    two_seats = study.variants.index[study.seated == 2] if len(study.game.goals) == 2 else []
    rows = study.runs.loc[study.runs["experiment"].isin(two_seats), key].drop_duplicates()
    total, size = np.zeros((len(rows), len(columns))), np.zeros(len(rows))
    goals = [tuple(goals_of(study, label)) for label in rows["experiment"]]
    for measure in measures if len(rows) else ():
        weight = {pair: measure.sign(pair[0]) - measure.sign(pair[1]) for pair in set(goals)}
        if any(weight.values()):
            own = rows.merge(measure.rows, how="left", on=key, indicator=True)
            weights = np.sign([weight[pair] for pair in goals])[:, None]  # a contested one, once
            counts = (own[["_merge"]] == "both").to_numpy() & (weights != 0)
            terms = np.where(counts, own[columns].to_numpy(float) * weights, 0.0)
            terms[:, 2:] = np.sort(terms[:, 2:])  # a negative weight swaps an interval's ends
            total, size = total + terms, size + np.abs(terms[:, 0])
    total[np.abs(total[:, 0]) <= 1e-12 * size, 0] = 0  # it is rounding
    total[rows["experiment"].isin(study.unsolved), 0] = np.nan
    return rows.assign(**dict(zip(columns, total.T, strict=True)))


def pairings(study: Study) -> pd.DataFrame:
    """By label, for each variant with two rivals: `first`, `second`, and the first one's edge."""
    rows = edges(study, study.measures, ["experiment"]).set_index("experiment")
    rows = rows.loc[[label for label in rows.index if len(set(goals_of(study, label))) == 2]]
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
    scores = every.filter(SCORES)
    every = every.assign(**(0.5 + scores / 2 if shares else scores))
    others = study.swept_rules
    by = [study.variants.loc[every.index, name] for name in others]
    groups = [rows for _, rows in every.groupby(by, sort=False, dropna=False)] if by else [every]
    return [
        Tournament(study.describe(rows.index[0], others), shares, rows)
        for rows in groups
        if len(rows) > max(rows["first"].nunique(), rows["second"].nunique())
    ]
