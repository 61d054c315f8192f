"""Finds the claims about a study with unsolved variants: no more than the intervals support."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from pipeline.analysis import changes, margins
from pipeline.analysis.duels import Tournament
from pipeline.analysis.findings import measures, seats
from pipeline.analysis.findings.claims import (
    Apart,
    Claim,
    Estimate,
    Estimates,
    NotApart,
    OpenRanking,
)
from pipeline.analysis.study import Study


def claims(study: Study) -> list[Claim]:
    """The most telling first."""
    if len(study.variants) == 1:
        return [Estimates({m.subject: _known(m.rows.iloc[0]) for m in measures.first_few(study)})]
    unsolved = [one for one in seats.leading_tournaments(study) if not one.is_solved]
    return [*(claim for one in unsolved for claim in _rankings(one)), _order(study)]


def _rankings(tournament: Tournament) -> Iterator[OpenRanking]:
    for seat, ranking in tournament.ranking().groupby("seat"):
        leaders = ranking[ranking["best_rank"] == 1]
        labels, names = list(tournament.pairings.index), list(leaders["strategy"])
        yield OpenRanking(labels, seat, len(ranking), names, _simulated(leaders.iloc[0]))


def _order(study: Study) -> Apart | NotApart:
    measure = changes.changing_first(study, study.variants.index)[0]
    rows = measure.rows.set_index("experiment")
    if pair := changes.apart(measure):
        return Apart(measure.subject, {label: _known(rows.loc[label]) for label in pair})
    return NotApart(measure.subject, len(rows), {rows.index[0]: _known(rows.iloc[0])})


def _known(row: Any) -> Estimate:
    exact = row["exact"]
    return _simulated(row) if pd.isna(exact) else Estimate(exact, exact, exact, is_exact=True)


def _simulated(row: Any) -> Estimate:
    why_none = margins.why_none(row) if pd.isna(row["low"]) else ""
    return Estimate(row["simulated"], row["low"], row["high"], why_none)
