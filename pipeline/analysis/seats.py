"""Games of any number of seats: the gap between the seats, and the ranking of three and more."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pipeline.analysis import duels, margins
from pipeline.analysis.aim import SEAT_GAP
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study
from pipeline.comparison import binomial
from pipeline.comparison.binomial import Z_95
from pipeline.comparison.estimates import Estimate
from pipeline.description import PAIRED

ALL = "all"  # the seats of a strategy that sat equally often in each
UNEVEN = "The strategies sat in different seats, so any advantage of a seat counts too."


def spread(values: Sequence[float]) -> float:
    """The largest value less the smallest. A mere rounding error is 0."""
    gap = float(np.ptp(values))
    return 0.0 if gap <= 1e-12 * np.abs(values).max() else gap


def gap_between(seats: Sequence[Estimate]) -> Estimate:
    """The largest value less the smallest, with its 95% interval.

    Any pair of seats may be the widest, so the intervals are widened by Bonferroni's rule.
    """
    value, low, high = np.array(seats, float).T
    wider = ndtri(1 - 0.025 / math.comb(len(seats), 2)) / Z_95
    low, high = value - wider * (value - low), value + wider * (high - value)
    least = np.maximum(low.max() - high.min(), 0)
    most = (high[:, None] - low)[~np.eye(len(seats), dtype=bool)].max()
    return Estimate(spread(value.tolist()), float(least), float(most))


def gap(study: Study, by_run: bool = False) -> Measure:
    """The best seat's value less the worst seat's, for each variant or run that has rivals."""
    measures, key = (study.by_run, study.key) if by_run else (study.measures, ["experiment"])
    scores = {(m.kind, m.name): _scores(m, key) for m in measures if study.rivals}
    runs = study.runs.loc[study.runs["experiment"].isin(list(study.rivals)), key].drop_duplicates()
    found = []
    for run in runs.itertuples(index=False, name=None):
        rivals, goals = study.rivals[run[0]], study.goals_of(run[0])
        signs = [m.sign(goal) for m, goal in zip(rivals, goals, strict=False)] or [1] * len(rivals)
        seats = [
            sign * scores[m.kind, m.name].get(run, np.zeros(4))
            for m, sign in zip(rivals, signs, strict=True)
        ]
        simulated = [Estimate(value, *sorted(ends)) for _, value, *ends in seats]
        found.append([spread([seat[0] for seat in seats]), *gap_between(simulated)])
    values = pd.DataFrame(found, runs.index, duels.SCORES, dtype=float)
    rows = runs.join(values if study.is_played else values[["exact"]])
    kind = next(iter(study.rivals.values()))[0].kind if study.rivals else "chance"
    return Measure(kind, SEAT_GAP, rows, "seat gap")


def of_seats(study: Study, by_run: bool = False) -> list[Measure]:
    """The edge, if some variant has two seats; and the seat gap, if one has three rivals."""
    has_many = any(len(rivals) > 2 for rivals in study.rivals.values())
    found = [duels.edge(study, by_run), *([gap(study, by_run)] if has_many else [])]
    return [measure for measure in found if len(measure.rows)]


def _scores(measure: Measure, key: list[str]) -> dict[tuple[Any, ...], Any]:
    keys = measure.rows[key].itertuples(index=False, name=None)
    return dict(zip(keys, measure.rows.reindex(columns=duels.SCORES).to_numpy(float), strict=True))


@dataclass(frozen=True, eq=False)
class Party:
    """Strategies that meet in three seats or more, under the same rules."""

    labels: pd.Index
    in_shares: bool
    # By strategy, as `Tournament.ranking` has them. `seat` is `ALL`, or the seats in which it sat.
    rows: pd.DataFrame

    def ranking(self) -> pd.DataFrame:
        """Each strategy's mean score over all the seats in which it sat."""
        return self.rows

    @property
    def is_balanced(self) -> bool:
        """Whether no strategy gains by the seats that it was given."""
        return bool((self.rows["seat"] == ALL).all())

    @property
    def mean_scores(self) -> dict[str, Measure]:
        """The ranking, as a measure with strategies in the place of labels."""
        return {ALL: duels.mean_score(self.rows, self.in_shares)}


def rankings(study: Study) -> list[duels.Tournament | Party]:
    """All sets of variants whose strategies can be ranked against each other."""
    return [*duels.tournaments(study), *parties(study)]


def is_uneven(study: Study) -> bool:
    """Whether some ranking of three seats or more is also about who was given which seat."""
    return not all(party.is_balanced for party in parties(study))


def fair_rankings(study: Study) -> list[duels.Tournament | Party]:
    """The `rankings` that compare only strategies, and not also the seats that they were given."""
    return [*duels.tournaments(study), *(party for party in parties(study) if party.is_balanced)]


def parties(study: Study) -> list[Party]:
    """A party for each set of rules under which different strategies play against each other."""
    labels = [n for n in study.variants.index[study.seated > 2] if len(set(study.goals_of(n))) > 1]
    variants = study.variants.loc[labels]
    by_rules = [variants[name] for name in study.swept_rules] or (lambda _: 0)
    found = []
    for _, rows in variants.groupby(by_rules, sort=False, dropna=False):
        seating = rows[list(study.game.seats)].dropna(axis="columns")
        measures = [study.measure_of(goal) for goal in study.goals_of(rows.index[0])]
        kinds = {measure and measure.is_outcome for measure in measures}
        if kinds in ({True}, {False}) and (seating.nunique(axis="columns") > 1).any():
            found.append(_party(study, seating, in_shares=kinds == {True}))
    return found


def _party(study: Study, seating: pd.DataFrame, in_shares: bool) -> Party:
    by_label = (_sums(study, label, seating.loc[label], in_shares) for label in seating.index)
    parts = list(itertools.chain(*by_label))
    by_name = pd.DataFrame(parts).set_index("strategy").groupby(level=0, sort=False)
    sums = by_name.agg(lambda values: values.sum(skipna=False))
    rows = sums.filter(["exact", "simulated"]).div(sums["pairings"], axis="index")
    times = seating.apply(pd.Series.value_counts).reindex(rows.index).fillna(0)
    rows["pairings"] = sums["pairings"]
    seat = [_seats_in_words(row) for row in times.to_numpy()]
    is_solved = rows["exact"].notna().all()
    margin = None
    if not is_solved:  # the sum of the margins holds for any correlation of paired variants
        total = sums["margin"] if PAIRED in study.game.asked_with else sums["squares"] ** 0.5
        margin = total / sums["pairings"]
    rows = pd.concat({ALL: rows}, names=["seat"])  # all are ranked together
    ranked = duels.ranked(rows, None if margin is None else margin.to_numpy(), in_shares)
    ranked["seat"] = ranked["strategy"].map(dict(zip(sums.index, seat, strict=True)))
    return Party(seating.index, in_shares, ranked)


def _seats_in_words(times: Sequence[float]) -> str:
    sat_in = [str(number) for number, count in enumerate(times, 1) if count]
    return ALL if len(set(times)) == 1 else ",".join(sat_in)


def _sums(study: Study, label: str, seated: pd.Series, in_shares: bool) -> Iterator[dict[str, Any]]:
    """For each strategy of a variant, the sum of its seats' scores, and that sum's margin.

    A share is the chance of the seat's goal, and an equal part of the games that no seat wins.
    A lead is the mean of its goal less the average of the other goals.
    """
    goals = study.goals_of(label)
    sides = list(dict.fromkeys(goals))
    values = _side_values(study, label, sides, in_shares)
    weights_of: dict[str, Any] = defaultdict(float)
    for strategy, goal in zip(seated, goals, strict=True):
        is_own = np.array([side == goal for side in sides], float)
        share, lead = np.append(is_own, 1 / len(sides)), is_own - (1 - is_own) / (len(sides) - 1)
        weights_of[strategy] = weights_of[strategy] + (share if in_shares else lead)
    for strategy, weights in weights_of.items():
        sums = {name: weights @ values[name] for name in values.filter(["exact", "simulated"])}
        if study.is_played:
            # The chances add up to 1, so a weight that all of them have brings no error.
            shifts = weights if in_shares else [0]
            errors = (np.abs(weights - shift) @ values["margin"] for shift in shifts)
            sums["margin"] = min(errors)
            sums["squares"] = sums["margin"] ** 2
        yield {"strategy": strategy, "pairings": int((seated == strategy).sum()), **sums}


def _side_values(study: Study, label: str, goals: list[str], in_shares: bool) -> pd.DataFrame:
    """A row for each goal, with more for better. Shares get a last row, for all other endings."""
    measures = [(m, m.sign(goal)) for goal in goals if (m := study.measure_of(goal))]
    rows = pd.concat([measure.known.reindex([label]) for measure, _ in measures], ignore_index=True)
    values = rows.filter(["exact", "simulated"]).mul([sign for _, sign in measures], axis="index")
    if study.is_played:
        values["margin"] = margins.of(rows)
    if in_shares:
        rest = 1 - values.sum(skipna=False)
        if study.is_played:
            trials = rows["trials"].iloc[0]
            low, high = binomial.interval(trials - rows["hits"].sum(), trials)
            rest["margin"] = max(high - rest["simulated"], rest["simulated"] - low)
        values.loc[len(values)] = rest
    return values
