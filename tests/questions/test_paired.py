"""Variants on the same dice, against the differences of their single trials."""

import logging
import random

import numpy as np
import pytest
from scipy import stats

import pipeline
from pipeline.dice.kernel import Retracted
from pipeline.engine import plan
from tests.helpers import cli, write
from tests.questions.games import bet

BETS = {"stake": [2, 3, 4], "exact": False, "trials": 2000, "paired": True}
PIGS = "pig win_above=20 player1=hold_turn_9,hold_turn_10"


def differences(game, **keys):
    return pipeline.simulate(game, table="differences", **keys)


def columns(game, name, **keys):
    trials = pipeline.simulate(game, table="trials", **keys)
    rows = trials.pivot(index=["seed", "trial"], columns="experiment", values=name)
    return rows[trials["experiment"].unique()].to_numpy(float, na_value=np.nan).T


@pytest.mark.parametrize(("baseline", "at"), [(None, (1, 0)), ({"stake": 4}, (0, 2))])
def test_a_mean_has_the_paired_t_test_with_seeds_pooled(baseline, at):
    keys = BETS | {"seed": [0, 1]}
    ours, theirs = columns(bet, "money", **keys)[list(at)]
    row = differences(bet, baseline=baseline, where={"measure": "mean_money"}, **keys).iloc[0]
    test = stats.ttest_rel(ours, theirs)
    assert row["difference"] == pytest.approx((ours - theirs).mean())
    assert row["p_value"] == pytest.approx(test.pvalue, rel=1e-6, abs=0)
    width = np.ptp(test.confidence_interval())
    assert width <= row["ci_high"] - row["ci_low"] <= 1.05 * width
    assert width < np.ptp(stats.ttest_ind(ours, theirs).confidence_interval()) / 2


def test_rounding_is_not_taken_for_the_spread_of_differences():
    def prize(bonus=0):
        whole = random.randint(1, 6) + bonus
        return {"whole": whole, "thirds": whole / 3}

    rows = differences(prize, bonus=[0, 1], paired=True, trials=500).set_index("measure")
    width = rows["ci_high"] - rows["ci_low"]
    assert width["mean_thirds"] == pytest.approx(width["mean_whole"] / 3)


def test_a_chance_has_mcnemars_test():
    trials = pipeline.simulate(PIGS, table="trials", paired=True, trials=2000)
    theirs, ours = (trials["outcome"] == "player1_wins").to_numpy().reshape(2, -1)
    up, down = int((ours & ~theirs).sum()), int((~ours & theirs).sum())
    row = differences(PIGS, paired=True, trials=2000).iloc[0]
    assert row["difference"] == pytest.approx((up - down) / 2000)
    assert row["p_value"] == pytest.approx(stats.binomtest(up, up + down).pvalue, rel=1e-6, abs=0)
    error = (ours * 1.0 - theirs).std() / 2000**0.5
    assert row["ci_high"] - row["ci_low"] == pytest.approx(2 * 1.96 * error, rel=0.1)


def test_under_a_condition_the_interval_is_that_of_the_delta_method():
    keys = BETS | {"given": "money > 950"}
    influence = [
        np.nan_to_num(x - np.nanmean(x)) / np.isfinite(x).sum()
        for x in columns(bet, "money", **keys)
    ]
    error = np.linalg.norm(influence[1] - influence[0])
    row = differences(bet, where={"measure": "mean_money"}, **keys).iloc[0]
    assert row["ci_high"] - row["ci_low"] == pytest.approx(2 * 1.96 * error, rel=0.05)


def test_rows_that_share_trials_are_not_taken_as_independent():
    keys = {"given": ["rolls <= 2", "rolls >= 2"], "trials": 5000}
    own = pipeline.simulate("craps", where={"outcome": "win"}, **keys)
    row = differences("craps", **keys).iloc[0]
    assert row["ci_high"] - row["ci_low"] == pytest.approx((own["ci_high"] - own["ci_low"]).sum())


def test_a_ranking_does_not_take_paired_games_as_independent():
    seats = dict.fromkeys(["player1", "player2"], ("hold_turn_5", "hold_turn_9"))
    keys = seats | {"win_above": 20, "exact": False, "trials": 2000, "table": "ranking"}
    apart, paired = (pipeline.simulate("pig", paired=it, **keys).iloc[0] for it in (False, True))
    ratio = (paired["ci_high"] - paired["ci_low"]) / (apart["ci_high"] - apart["ci_low"])
    assert ratio == pytest.approx(2**0.5, rel=0.05)


def test_nor_does_a_ranking_of_three_seats():
    seats = dict.fromkeys(["player1", "player2", "player3"], ("steady", "random"))
    keys = seats | {"seats": 3, "target": 8, "exact": False, "trials": 200, "table": "ranking"}
    apart, paired = (pipeline.simulate("pig-party", paired=it, **keys) for it in (False, True))
    ratio = (paired["ci_high"] - paired["ci_low"]) / (apart["ci_high"] - apart["ci_low"])
    # The share is uncertain in the six variants in which both strategies sit.
    assert ratio.tolist() == pytest.approx([6**0.5] * 2, rel=0.1)


def test_no_worker_or_engine_changes_a_difference():
    words = [
        "simulate",
        PIGS,
        "--paired",
        "trials=300",
        "--table",
        "differences",
        "--format",
        "csv",
    ]
    ways = [], ["--engine", "die"], ["--workers", 1]
    assert len({cli(*words, *way).stdout for way in ways}) == 1


def test_a_paired_trial_can_be_replayed():
    trial = pipeline.simulate(PIGS, table="trials", paired=True, trials=5).iloc[-1]
    shown = cli("replay", trial["experiment"], "trial=4").stdout
    assert f"rounds={trial['rounds']} player1_score={trial['player1_score']} " in shown


def test_stored_results_keep_the_pairing_and_stay_valid_for_another_baseline(caplog):
    keys = {"win_above": 20, "player1": ["hold_turn_9", "hold_turn_10"], "trials": 2000}
    pipeline.run(write(str({"game": "pig", "paired": "yes"} | keys)))
    stored, fresh = pipeline.load(table="differences"), differences("pig", paired=True, **keys)
    assert stored["ci_low"].tolist() == fresh["ci_low"].tolist()
    with caplog.at_level(logging.INFO):
        turned = pipeline.load(table="differences", baseline={"player1": "hold_turn_10"})
    assert (turned["ci_high"] >= -stored["ci_low"]).all()
    assert "give the same --baseline" in caplog.text


def test_a_retracted_kernel_has_all_paired_variants_played_again(monkeypatch, caplog):
    wanted, play, calls = differences(bet, **BETS), plan.Players.play, iter(range(999))

    def retracting(self, *trials):
        if next(calls) == 3:
            raise Retracted("a planted fault")
        return play(self, *trials)

    monkeypatch.setattr(plan.Players, "play", retracting)
    with caplog.at_level(logging.INFO):
        assert differences(bet, workers=1, **BETS).equals(wanted)
    assert caplog.text.count("is played again") == 3
