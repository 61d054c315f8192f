"""Finds the claims about solved strategies and seats."""

from collections.abc import Iterator

import pandas as pd

from pipeline.analysis import duels
from pipeline.analysis.duels import Tournament
from pipeline.analysis.findings.claims import (
    BestAlone,
    BestReply,
    Claim,
    Duel,
    Extreme,
    Favoured,
    GoingFirst,
    Matchup,
    Ranking,
    TiedDuels,
    extremes,
)
from pipeline.analysis.measure import SAME
from pipeline.analysis.study import Study
from pipeline.description import SOLVED

MAX_TOURNAMENTS = 2
COMPLETE = (BestAlone, BestReply, Matchup, Favoured)  # a range of one chance adds nothing to these


def claims(study: Study) -> list[Claim]:
    """The most telling first."""
    pairings = duels.pairings(study)
    pairings["exact"] = pairings["exact"].mask(pairings["exact"].abs() <= SAME, 0.0)
    alike = pairings["first"] == pairings["second"]
    found: list[Claim] = [
        *_best_alone(study),
        *(claim for one in leading_tournaments(study) for claim in _rankings(one)),
        *_best_reply(study, pairings),
        *_matchup(study, pairings[~alike]),
    ]
    has_level = pd.Series({n: not duels.contested(study, n) for n in pairings.index}, dtype=bool)
    favoured = _favoured(study, pairings[~alike & has_level])
    return [*(found or favoured), *_going_first(study, pairings[alike & has_level])]


def leading_tournaments(study: Study) -> list[Tournament]:
    """The one under the standard rules is the one that a reader looks for."""
    every, usual = duels.tournaments(study), study.standard_rules
    return sorted(every, key=lambda one: not one.pairings.index.isin(usual).any())[:MAX_TOURNAMENTS]


def _best_alone(study: Study) -> Iterator[BestAlone]:
    """For a sweep of a lone player's strategy, and of nothing else."""
    measure = study.telling[0]
    if (sign := measure.sign(study.lone_goal)) and study.swept == list(study.game.seats[:1]):
        worst, best = extremes(measure.exact)[::sign]
        if len(best.names) < len(measure.exact) == len(study.variants):
            yield BestAlone(measure.subject, len(measure.exact), best, worst)


def _rankings(tournament: Tournament) -> Iterator[Ranking]:
    for seat, ranking in tournament.ranking().groupby("seat"):
        worst, best = extremes(ranking.set_index("strategy")["exact"], unit=1)
        yield Ranking(list(tournament.pairings.index), seat, len(ranking), best, worst)


def _best_reply(study: Study, pairings: pd.DataFrame) -> Iterator[BestReply]:
    """For a sweep of one seat's strategy, and of nothing else."""
    for seat, name in enumerate(study.game.seats[:2], 1):
        if study.swept == [name] and len(pairings) > 1:
            worst, best = extremes(pairings["exact"] * (1 if seat == 1 else -1), unit=1)
            yield BestReply(seat, best, worst)


def _matchup(study: Study, pairings: pd.DataFrame) -> Iterator[Matchup]:
    """Two strategies that have met in both seats: a solved one with its closest rival, if any."""
    rules = [study.describe(label, study.swept_rules) for label in pairings.index]
    rows = pairings.assign(rules=rules).rename_axis("label").reset_index()
    back = rows.rename(columns={"first": "second", "second": "first"})
    both = rows.merge(back, on=["rules", "first", "second"], suffixes=("", "_back"))
    if both.empty:
        return
    lead = (both["exact"] - both["exact_back"]) / 2
    lead = lead.mask(lead.abs() <= SAME, 0.0)
    solved = both["first"].isin(SOLVED) & ~both["second"].isin(SOLVED)
    if not solved.any() and duels.tournaments(study):
        return  # a ranking says more
    order = {
        "unsolved": ~solved,
        "unusual": ~both["label"].isin(study.standard_rules),
        "lead": lead.round(9).where(solved, -lead.round(9)),
    }
    at = pd.DataFrame(order).sort_values(list(order), kind="stable").index[0]
    first, second = (_duel(study, pairings, both[name][at]) for name in ("label", "label_back"))
    yield Matchup(first, second, lead[at] / (2 if duels.in_shares(study) else 1))


def _favoured(study: Study, pairings: pd.DataFrame) -> Iterator[Favoured]:
    """For the pairing with the most variants, and then for the next."""
    groups = [rows for _, rows in pairings.groupby(["first", "second"], sort=False)]
    for rows in sorted(groups, key=len, reverse=True)[:MAX_TOURNAMENTS]:
        edge = rows["exact"]
        first, second, neither = (int(side.sum()) for side in (edge > 0, edge < 0, edge == 0))
        low, high = (_tied(study, rows, end) for end in extremes(edge, unit=1))
        yield Favoured(first, second, neither, low, high)


def _going_first(study: Study, alike: pd.DataFrame) -> Iterator[GoingFirst]:
    if len(alike):
        edge = alike["exact"] * (-1 if alike["exact"].max() <= 0 else 1)
        least, most = (_tied(study, alike, end) for end in extremes(edge, unit=1))
        usual = alike.index.intersection(study.standard_rules)
        is_one = len(usual) == 1 and len(alike) > 1
        yield GoingFirst(len(alike), most, least, _duel(study, alike, usual[0]) if is_one else None)


def _tied(study: Study, pairings: pd.DataFrame, end: Extreme) -> TiedDuels:
    return TiedDuels(_duel(study, pairings, end.names[0]), len(end.names) - 1)


def _duel(study: Study, pairings: pd.DataFrame, label: str) -> Duel:
    if not duels.in_shares(study):
        return Duel(label, pairings.at[label, "exact"], None)
    chances = {m.name: m.exact.get(label, 0.0) for m in study.measures if m.kind == "chance"}
    first, second = (chances[goal] for goal in duels.goals_of(study, label))
    return Duel(label, pairings.at[label, "exact"], (first, second))
