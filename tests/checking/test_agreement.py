"""Claims that agree better than chance allows get a note, and honest ones none."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import pipeline
from pipeline.checking import agreement
from pipeline.checking.claims import Rate

YAHTZEE = 2_783_176 / 6**10  # the known chance with three rolls


def check(game="yahtzee", trials=10**6, **columns):
    return pipeline.check(game, data=pd.DataFrame(columns), trials=trials)


@pytest.mark.parametrize(
    ("hits", "with_what"),
    [
        ([46_029] * 4, "the exact value"),
        ([46_027, 46_028, 46_030, 46_031, 46_033], "the exact value"),
        ([46_300] * 4, "each other"),
    ],
)
def test_a_note_and_no_verdict(hits, with_what):
    rows = check(hits=hits)
    assert rows["note"].str.contains(f"agree with {with_what} far better").tolist() == [True] * len(
        hits
    )
    assert set(rows["verdict"]) == {"consistent"}


def test_only_those_who_agree_are_noted():
    honest = binom.ppf((np.arange(20) + 0.5) / 20, 10**6, YAHTZEE).astype(int)
    assert (
        check(hits=[*honest, *[46_029] * 4])["note"].notna().tolist() == [False] * 20 + [True] * 4
    )


def test_means():
    rows = check("chuck-a-luck", mean=["-0.078704"] * 4)  # -17/216
    assert rows["note"].notna().all()


def test_agreement_that_rounding_or_few_trials_explain():
    assert check(rate=["4.6%"] * 30)["note"].isna().all()
    assert check(trials=10, hits=[0] * 8)["note"].isna().all()
    assert check(hits=[46_029])["note"].isna().all()


@pytest.mark.parametrize(("pupils", "trials"), [(3, 10**6), (30, 1000)])
def test_false_alarms_keep_within_their_bound(monkeypatch, pupils, trials):
    monkeypatch.setattr(agreement, "FALSE_ALARM", level := 0.05)
    classes, alarms = 400, 0
    for counts in np.random.default_rng(0).binomial(trials, YAHTZEE, (classes, pupils)).tolist():
        rows = [{"experiment": "yahtzee", "exact": YAHTZEE, "hits": hits} for hits in counts]
        claims = [Rate(None, range(hits, hits + 1), trials, "") for hits in counts]
        agreement.add_notes([(claim, None, row) for claim, row in zip(claims, rows, strict=True)])
        alarms += any("note" in row for row in rows)
    assert alarms <= binom.ppf(0.999, classes, level)
