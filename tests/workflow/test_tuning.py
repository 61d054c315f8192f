"""`tune`: what it picks, what it spends, and what it says."""

import json
import logging
import math

import pytest

import pipeline
from pipeline import End, Rules, strategy
from pipeline.analysis.aim import read
from pipeline.comparison.estimates import Estimate
from tests.helpers import cli

PIG = {"win_above": 29, "player1": "hold_turn_4..24:4", "player2": "hold_turn_10"}
WINS = "max player1_wins"


class Coin(Rules):
    """A biased coin, which is too large to solve from a luck of 0.5 on."""

    luck: float = 0.5
    outcomes = ("win", "lose")

    @property
    def too_large_to_solve(self):
        return self.luck >= 0.5

    def step(self, position, play):
        return End("win", prize=10) if play.chance(self.luck) else End("lose")


class Duel(Rules):
    """Each seat rolls a die, and the second wants few pips."""

    sides: int = 6
    goals = ("max pips", "min faults")
    default_strategy = "bold"

    def step(self, position, play):
        bonus = play.choose(range(10))
        return End(pips=play.roll(1, self.sides)[0] + bonus, faults=play.roll(1, 4)[0])

    @strategy
    def bold(self, position, options, bonus: int = 0):
        return bonus


@pytest.fixture
def notices(caplog):
    caplog.set_level(logging.INFO, "pipeline")
    return caplog


def test_solved_variants_are_exact_and_cost_no_trials():
    rows = pipeline.tune("pig", "edge near 0", **PIG)
    exact = pipeline.exact("pig", table="summary", **PIG).set_index("player1")["edge"]
    assert rows["player1"].tolist() == exact.abs().sort_values().index.tolist()
    assert rows["estimate"].tolist() == pytest.approx(exact[rows["player1"]].tolist())
    assert rows["standing"].tolist() == ["best"] + ["beaten"] * 5
    assert not rows["trials"].any()
    assert rows["ci_low"].equals(rows["estimate"])


def test_the_budget_goes_to_the_leaders_whatever_the_workers():
    one, two = (
        pipeline.tune("pig", WINS, **PIG, exact=False, trials=200_001, workers=n) for n in (1, 2)
    )
    assert one.equals(two)
    assert one["trials"].sum() == 200_001
    assert one["trials"].iloc[0] > 10 * one["trials"].iloc[-1]
    assert one["player1"][0] == pipeline.tune("pig", WINS, **PIG)["player1"][0]
    assert one["standing"].iloc[-1] == "beaten"


def test_the_winner_is_estimated_on_its_own_dice_alone():
    rows = pipeline.tune(Coin, "max win", luck=[0.5, 0.6], trials=2000, seed=3)
    alone = pipeline.simulate(Coin, luck=0.6, trials=1000, seed=3).iloc[0]
    assert rows["trials"].tolist() == [1500, 500]
    assert rows.loc[0, ["estimate", "ci_low", "ci_high"]].tolist() == pytest.approx(
        alone[["rate", "ci_low", "ci_high"]].tolist()
    )


def test_variants_race_on_the_same_dice_which_are_not_their_own(notices):
    keys = {"win_above": 9, "player1": "hold_turn_20..23", "player2": "hold_turn_4"}  # all alike
    rows = pipeline.tune("pig", WINS, **keys, exact=False, trials=12_000)
    assert rows.groupby("trials")["estimate"].nunique().max() == 1
    own_dice = pipeline.simulate(rows["experiment"][0], exact=False, trials=3000)["rate"][0]
    assert rows.loc[rows["trials"] == 3000, "estimate"].item() != own_dice
    assert set(rows["standing"][1:]) == {"close"}
    assert "cannot tell the best from 3 other variants" in notices.text


@pytest.mark.parametrize(
    ("aim", "luck"), [("max prize", 0.9), ("min win", 0.1), ("mean_prize near 6.5", 0.7)]
)
def test_solved_and_unsolved_variants_compete(aim, luck):
    rows = pipeline.tune(Coin, aim, luck="0.1..0.9:0.2", trials=3000)
    assert rows["luck"][0] == luck
    assert (rows["trials"] > 0).tolist() == (rows["luck"] >= 0.5).tolist()


@pytest.mark.parametrize("exact", [True, False])
def test_the_edge_between_statistics(exact):
    best = pipeline.tune(Duel, "max edge", sides=[4, 8], trials=2000, exact=exact).iloc[0]
    error = 0 if exact else math.sqrt((63 / 12 + 15 / 12) / 1000)
    assert best["sides"] == 8
    assert best["estimate"] == pytest.approx(4.5 + 2.5, abs=4 * error + 1e-9)
    assert best["ci_high"] - best["ci_low"] >= 2 * 1.96 * error


@pytest.mark.parametrize(
    ("game", "aim", "keys", "end"),
    [
        (Coin, "max win", {"luck": "0.1..0.3:0.1"}, "luck=0.3"),
        (Coin, "win near 90%", {"luck": "0.1..0.3:0.1"}, "luck=0.3"),
        (Coin, "win near 29%", {"luck": "0.1..0.3:0.1"}, None),
        (Duel, "min pips", {"player1": "bold(bonus=0..2)"}, "player1=bold(bonus=0)"),
        ("pig", WINS, PIG | {"player1": "hold_turn_2..6:2"}, "player1=hold_turn_6"),
        ("pig", WINS, PIG | {"win_above": 99, "player1": "hold_turn_5..45:20"}, None),
    ],
)
def test_it_says_when_the_best_lies_at_the_edge(game, aim, keys, end, notices, capsys):
    pipeline.tune(game, aim, **keys)
    said = [message for message in notices.messages if "edge of the range" in message]
    assert [f"at {end};" in message for message in said] == [True] * bool(end)
    assert capsys.readouterr() == ("", "")


def test_a_parameter_with_a_name_that_is_also_ours():
    class Guild(Rules):
        workers: int = 1
        estimate: int = 0
        standing: int = 0
        aim: int = 0

        def step(self, position, play):
            return End(made=self.workers * play.roll()[0])

    rows = pipeline.tune(Guild, "max made", my_workers=[1, 2], aim=5)
    with pytest.raises(pipeline.InputError, match="that is my_workers"):
        pipeline.tune(Guild, "max made", workers=2, aim=[4, 5])
    names = ["my_workers", "my_estimate", "my_standing", "aim", "estimate", "standing"]
    assert rows.loc[0, names].tolist() == [2, 0, 0, 5, pytest.approx(7), "best"]


@pytest.mark.parametrize(
    ("aim", "keys", "message"),
    [
        ("best win", {}, "not an aim; write 'max NAME'"),
        (None, {}, "not an aim"),
        ("win near half", {}, "'half' is not a number"),
        ("win near 50", {}, "such as 50%"),
        ("max wins", {}, "did you mean win?"),
        ("max prise", {"luck": [0.5, 0.6]}, "did you mean prize?"),
        ("max edge", {}, "needs two seats"),
        ("max win", {"luck": 0.1}, "only one variant"),
        ("max win", {"luck": [0.5, 0.6], "trials": 119}, "at least trials=120"),
        ("max win", {"trials": None, "precision": 0.01}, "precision: a search has a budget"),
        ("max win", {"seed": [1, 2]}, "seed: a search takes one value"),
        ("max win", {"workers": 0}, "workers: use a whole number"),
    ],
)
def test_bad_input_is_named(aim, keys, message):
    given = {"luck": [0.1, 0.2], "trials": 500} | keys
    with pytest.raises(pipeline.InputError) as caught:
        pipeline.tune(Coin, aim, **{key: v for key, v in given.items() if v is not None})
    assert message in str(caught.value)


def test_a_trial_that_fails_in_the_race_names_its_variant():
    class Slip(Coin):
        def step(self, position, play):
            return End("win", prize=1 // (play.roll(1, 500)[0] - 1))

    with pytest.raises(pipeline.InputError, match=r"(?s)^slip.*give this variant to"):
        pipeline.tune(Slip, "max prize", luck=[0.6, 0.7], trials=100_000)


def test_an_interval_around_the_number_may_hit_it():
    assert read("x near -1").merits(Estimate(0, -2, 2)) == (-3, 0)
    assert read("min x").merits(Estimate(0, -1, 2)) == (-2, 1)


def test_the_command_gives_what_the_function_gives():
    words = [f"{key}={value}" for key, value in PIG.items()]
    options = "exact=no", "trials=1e4", "--workers", 1, "--format", "json"
    printed = json.loads(cli("tune", "pig", WINS, *words, *options).stdout)
    assert printed == pipeline.tune("pig", WINS, **PIG, exact=False, trials=1e4).to_dict("records")
