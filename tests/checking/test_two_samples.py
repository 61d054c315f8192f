"""Claims about unsolved games, against trials of our own."""

from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import pipeline
from pipeline.checking import references
from pipeline.checking.claims import Counted, Mean, Rate
from pipeline.records import Tally
from tests.helpers import cli

WIN = 244 / 495  # the known chance at craps


def check(**keys):
    return pipeline.check("craps", exact=False, **keys)


def p_values(random, theirs, ours, chance=0.2):
    """Of a rate, a mean and a histogram, where a trial is geometric and ours have chance 0.2."""
    own, claimed = (
        Counter(random.geometric(p, n).tolist()) for p, n in ((0.2, ours), (chance, theirs))
    )
    tally = Tally(ours, Counter({0: own[1], 1: ours - own[1]}), {"wait": own})
    expected = SimpleNamespace(distributions=[references._shares(tally, "wait")])
    solved = SimpleNamespace(setup=SimpleNamespace(outcomes=["at_once"], statistics=["wait"]))
    total = sum(value * hits for value, hits in claimed.items())
    claims = [
        Rate(None, range(claimed[1], claimed[1] + 1), theirs, ""),
        Mean(None, range(total, total + 1), theirs, ""),
        Counted(None, claimed),
    ]
    reference = references.Simulated(solved, expected, tally)
    return [reference.tested(claim)["p_value"] for claim in claims]


@pytest.mark.parametrize(("theirs", "ours"), [(20, 1000), (500, 2000), (10_000, 1000)])
def test_false_alarms_stay_at_their_level(theirs, ours):
    random, checks = np.random.default_rng(0), 200
    found = np.array([p_values(random, theirs, ours) for _ in range(checks)])
    for level in (0.05, 0.01):
        assert ((found < level).sum(axis=0) <= binom.ppf(0.999, checks, level)).all()


def test_each_kind_of_wrong_claim_is_caught():
    assert max(p_values(np.random.default_rng(0), 4000, 16_000, chance=0.25)) < 0.001


def test_a_check_says_what_it_has_tested_against():
    rows = check(data=pd.DataFrame({"hits": [round(500 * WIN), 150]}), trials=500)
    assert rows["verdict"].tolist() == ["consistent", "inconsistent"]
    assert rows["note"].str.contains("our own simulation of 2,000 trials").all()
    assert rows[["exact", "pass_low", "hint"]].isna().all(axis=None)
    said = cli("check", "craps", "exact=no", "rate=49%", "trials=500").stdout
    assert "our own simulation of 2,000 trials, allowing for the error of both" in said


def test_our_trials_are_bounded_however_many_are_claimed(monkeypatch):
    monkeypatch.setitem(references.MOST_STEPS, True, 1)
    row = check(hits=round(10**12 * WIN), trials=10**12).iloc[0]
    assert (row["verdict"], "of 1,000 trials" in row["note"]) == ("consistent", True)


def test_single_trials_are_tested_and_drawn():
    trials = pd.DataFrame({"outcome": ["win", "lose"] * 200, "rolls": [1, 2] * 200})
    rows = check(data=trials, plot="check.svg")
    assert rows["verdict"].tolist() == ["consistent", "consistent", "inconsistent"]
    assert rows[["exact", "exact_mean", "exact_sd"]].isna().all(axis=None)
    assert "exact" not in Path("check.svg").read_text()


def test_binned_and_open_ended_histograms_are_compared_alike():
    tally = Tally(64, statistics={"n": Counter(range(64))}).binned(8)
    claim = Counted("n", Counter(range(40)) + Counter({40: 24}), or_more=True)
    theirs, ours = references.Simulated(None, None, tally).comparable(claim, "n")
    assert theirs.histogram == ours


def test_copies_are_noted_without_an_exact_value():
    rows = check(data=pd.DataFrame({"hits": [246] * 8}), trials=500)
    assert rows["note"].str.contains("agree with each other").all()
