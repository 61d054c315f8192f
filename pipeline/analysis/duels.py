"""Games of two seats: the first seat's edge, and how strategies fare against each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from pipeline.analysis import margins
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study
from pipeline.description import PAIRED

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
    is_paired: bool = False  # then the pairings are not independent

    @property
    def even(self) -> float:
        """The score of a pairing in which neither leads."""
        return 0.5 if self.in_shares else 0.0

    @property
    def labels(self) -> pd.Index:
        """Its variants."""
        return self.pairings.index

    @property
    def score(self) -> Measure:
        """The first seat's score in each pairing."""
        rows = self.pairings.rename_axis("experiment").reset_index()
        return _score(rows, "player 1's", self.in_shares)

    @property
    def mean_scores(self) -> dict[str, Measure]:
        """Each seat's part of the ranking, as a measure with strategies in the place of labels."""
        parts = self.ranking().groupby("seat")
        return {seat: mean_score(part, self.in_shares) for seat, part in parts}

    @property
    def is_solved(self) -> bool:
        """Whether every pairing has an exact score."""
        return bool(self.pairings["exact"].notna().all())

    @property
    def basis(self) -> str:
        """Whether the strategies are ranked by their `exact` or their `simulated` score."""
        return "exact" if self.is_solved else "simulated"

    def ranking(self) -> pd.DataFrame:
        """Each strategy's mean score over its pairings, by the score of its `basis`.

        Where the seats have different lists, they meet different opponents and are ranked apart.
        Unsolved, it has the interval `low` to `high`, and the `best_rank` and `worst_rank` that the
        intervals leave open.
        """
        first, second = self.pairings["first"], self.pairings["second"]
        is_round_robin = len(self.pairings) == len({*first, *second}) ** 2
        seats = (BOTH, BOTH) if is_round_robin else ("first", "second")
        scores = self.pairings.filter(["exact", "simulated"])
        sides = [
            scores.assign(seat=seats[0], strategy=first),
            (2 * self.even - scores).assign(seat=seats[1], strategy=second),
        ]
        by_name = pd.concat(sides).groupby(["seat", "strategy"], sort=False)
        rows = by_name.mean().assign(pairings=by_name.size())
        if self.is_solved:
            return ranked(rows, None, self.in_shares)
        rows["exact"] = rows["exact"].where(by_name["exact"].count() == rows["pairings"])
        # Pairings are independent, so their margins add up in squares. A strategy that meets
        # itself scores for both seats, and so that error cancels.
        squares = (margins.of(self.pairings) ** 2).fillna(np.inf)
        squares = squares.mask((first == second) & is_round_robin, 0.0)
        total = np.bincount(by_name.ngroup(), np.tile(squares, 2))
        if self.is_paired:  # the sum of the margins holds for any correlation
            total = np.bincount(by_name.ngroup(), np.tile(np.sqrt(squares), 2)) ** 2
        margin = np.sqrt(np.where(np.isinf(total), np.nan, total)) / rows["pairings"]
        return ranked(rows, margin, self.in_shares)


def ranked(rows: pd.DataFrame, margin: Any, in_shares: bool) -> pd.DataFrame:
    """Scores by seat and strategy, in order. With a margin, they go by the simulated score."""
    if margin is not None:
        low, high = rows["simulated"] - margin, rows["simulated"] + margin
        if in_shares:
            low, high = low.clip(lower=0), high.clip(upper=1)
        rows = _with_open_ranks(rows.assign(low=low, high=high))
    rows = rows.reset_index()
    score = rows["exact" if margin is None else "simulated"].round(9).groupby(rows["seat"])
    rows = rows.assign(rank=score.rank(method="min", ascending=False).astype(int))
    return rows.sort_values(["seat", "rank"], kind="stable", ignore_index=True)


def mean_score(ranking: pd.DataFrame, in_shares: bool) -> Measure:
    """Rows of a ranking, as a measure with strategies in the place of labels."""
    unused = ["exact"] if "low" in ranking else ["low", "high"]
    rows = ranking.rename(columns={"strategy": "experiment"})
    return _score(rows.assign(**dict.fromkeys(unused, np.nan)), "mean", in_shares)


def _score(rows: pd.DataFrame, whose: str, in_shares: bool) -> Measure:
    if in_shares:
        return Measure("chance", "share", rows, f"{whose} share of the games")
    return Measure("mean", "lead", rows, f"{whose} lead")


def _with_open_ranks(rows: pd.DataFrame) -> pd.DataFrame:
    """One strategy is ahead of another only if their intervals do not overlap."""
    seat = rows.index.get_level_values("seat").to_numpy()
    rivals = seat[:, None] == seat
    is_ahead = rivals & (rows["low"].to_numpy()[:, None] > rows["high"].to_numpy())
    best, worst = 1 + is_ahead.sum(axis=0), rivals.sum(axis=1) - is_ahead.sum(axis=1)
    return rows.assign(best_rank=best, worst_rank=worst)


def goals_of(study: Study, label: str) -> Sequence[str]:
    """What the seats of a variant play for, unless there are more than two."""
    goals = study.game.goals_by_label.get(label, study.game.goals)
    return goals if len(goals) <= 2 else ()


def in_shares(study: Study) -> bool:
    """Whether the seats play for outcomes, and not for statistics."""
    goals = (study.game.goals, *study.game.goals_by_label.values())
    return all(goal in study.game.outcomes for pair in goals for goal in pair)


def edge(study: Study, by_run: bool = False) -> Measure:
    """The value of the first seat's goal less the second's, for each variant or run of two seats.

    Its interval runs between the far ends of the two goals' intervals, whatever their correlation.
    """
    measures, key = (study.by_run, study.key) if by_run else (study.measures, ["experiment"])
    columns = SCORES if study.is_played else ["exact"]
    two_seats = study.variants.index[study.seated == 2] if len(study.game.goals) == 2 else []
    rows = study.runs.loc[study.runs["experiment"].isin(two_seats), key].drop_duplicates()
    total, size = np.zeros((len(rows), len(columns))), np.zeros(len(rows))
    goals = [tuple(goals_of(study, label)) for label in rows["experiment"]]
    for measure in measures if len(rows) else ():
        weight = {pair: measure.sign(pair[0]) - measure.sign(pair[1]) for pair in set(goals)}
        if any(weight.values()):
            lined_up = rows.merge(measure.rows, how="left", on=key, indicator=True)
            weights = np.sign([weight[pair] for pair in goals])[:, None]  # max x, min x: x once
            counts = (lined_up[["_merge"]] == "both").to_numpy() & (weights != 0)
            terms = np.where(counts, lined_up[columns].to_numpy(float) * weights, 0.0)
            terms[:, 2:] = np.sort(terms[:, 2:])  # a negative weight swaps an interval's ends
            total, size = total + terms, size + np.abs(terms[:, 0])
    total[np.abs(total[:, 0]) <= 1e-12 * size, 0] = 0  # a rounding error
    solved = {label for m in measures for label in m.rows.dropna(subset="exact")["experiment"]}
    total[~rows["experiment"].isin(solved), 0] = np.nan
    rows = rows.assign(**dict(zip(columns, total.T, strict=True)))
    kind: Literal["chance", "mean"] = "chance" if in_shares(study) else "mean"
    return Measure(kind, "edge", rows, "edge", is_difference=True)


def tournaments(study: Study) -> list[Tournament]:
    """A tournament for each set of rules under which both seats have several strategies."""
    if len(set(study.swept) & set(study.game.seats)) < 2:
        return []
    every = edge(study).rows.set_index("experiment")
    every = every.loc[[label for label in every.index if len(set(goals_of(study, label))) == 2]]
    variants = study.variants.loc[every.index]
    first, second = (variants[seat] for seat in study.game.seats[:2])
    every = (0.5 + every / 2 if in_shares(study) else every).assign(first=first, second=second)
    is_paired = PAIRED in study.game.asked_with
    by_rules = [variants[name] for name in study.swept_rules] or (lambda _: 0)
    return [
        Tournament(
            study.describe(rows.index[0], study.swept_rules), in_shares(study), rows, is_paired
        )
        for _, rows in every.groupby(by_rules, sort=False, dropna=False)
        if len(rows) > max(rows["first"].nunique(), rows["second"].nunique())
    ]
