"""Advice on a typed position, and the game at the terminal."""

import re

import pytest

import pipeline
from pipeline.checking import hints
from pipeline.games import registry
from pipeline.games.yahtzee_card.params import Params
from pipeline.games.yahtzee_card.rules import BOXES
from tests.helpers import cli


def advice(**keys):
    return pipeline.exact("yahtzee-card", table="choices", **keys).set_index("option")


def test_the_last_turn_can_be_worked_out_on_paper():
    rows = advice(open="chance", dice=[6, 5, 4, 2, 1])
    assert rows.loc["keep 5 6", ["worth", "cost", "chosen"]].tolist() == [11 + 3 * 4.25, 0, True]
    assert rows.loc["chance", ["worth", "cost"]].tolist() == pytest.approx([18, 5.75])
    assert len(rows) == 32
    rows = advice(open="sixes", upper=45, dice="16666", rolls_left=1, yahtzee_box=50)
    assert rows["worth"]["keep 6 6 6 6"] == pytest.approx(24 + 35 + 106 / 6)


def test_a_tie_goes_to_a_box_and_then_to_the_most_and_highest_dice():
    assert advice(open="yahtzee", dice="22335", rolls_left=1)["chosen"].idxmax() == "keep 3 3"
    assert advice(open="small_straight", dice="12346")["chosen"].idxmax() == "small_straight"


@pytest.mark.parametrize(
    "words",
    [
        ["open=Aces,3 of a kind,FH", "dice=6 1 3 3 4", "upper=30"],
        ["open=[full house, ones, three_kind]", "dice=[1,3,3,4,6]", "upper=30", "rolls-left=2"],
        ["open=1,3k,fh", "dice=13346", "upper=30"],
        ["--where", "open=1s,3k,full", "--where", "dice=1,3,3,4,6", "upper=30"],
    ],
)
def test_a_position_as_people_type_it(words):
    clean = ["open=ones,three_of_a_kind,full_house", "dice=13346", "upper=30"]
    assert (
        cli("strategy", "yahtzee-card", *words).stdout
        == cli("strategy", "yahtzee-card", *clean).stdout
    )


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("dice=1234", "dice: a throw has five dice, and not 4"),
        ("dice=12347", "dice: no die shows '7'"),
        ("upper=10", "with every upper box open the subtotal is 0"),
        (
            "open=lower,ones,twos,threes,fours upper=7",
            "fives and sixes cannot make 7; the nearest subtotals are 5 and 6",
        ),
        ("open=ones,aces", "ones is named twice"),
        ("open=", "the game is over"),
        ("open=t", "could be twos, threes, or three_of_a_kind"),
        ("open=chancy", "did you mean chance"),
        ("yahtzee_box=50", "an open box holds nothing"),
        ("open=ones yahtzee_box=25", "cannot hold '25'; use 0 or 50"),
        ("open=ones yahtzee_box=yes", "cannot hold 'yes'; use 0 or 50"),
        ("open=chance --simplify", "it gives a position, for `pipeline strategy` without"),
        ("roll=2", "rolls_left is what a position has left"),
        ("rolls_left=3", "rolls_left: "),
        ("dcie=12345", "did you mean dice"),
        ("player1=greedy", "every seat is given a strategy"),
    ],
)
def test_an_impossible_position_is_named(words, said):
    assert said in cli("strategy", "yahtzee-card", *words.split(), status=2).stderr


def account(printed):
    found = re.search(
        r"score is (\d+).*averages (\S+)\. .* cost (\S+), and luck (\w+) (\S+)\.", printed, re.S
    )
    score, expected, cost, verb, luck = found.groups()
    return int(score), float(expected), float(cost), float(luck) * (1 if verb == "gave" else -1)


def test_a_person_is_told_what_the_choices_cost_and_what_luck_gave():
    slips = ["", "?", "7", "111111", "banana", "none", "keep none", "none"]
    printed = cli(
        "play", "yahtzee-card", "seed=1", input="\n".join([*slips, "ones", *BOXES])
    ).stdout
    for said in (
        "The best is",
        "no die shows",
        "unknown box 'banana'",
        "you do not have",
        "no roll is left",
        "ones is filled",
    ):
        assert said in printed
    score, expected, cost, luck = account(printed)
    assert cost > 100
    assert score == pytest.approx(expected - cost + luck, abs=0.02)
    assert re.search(rf"score +{score}\n", printed)


def test_each_cost_is_that_of_the_advice():
    printed = cli("play", "yahtzee-card", "seed=2", "player1=commonest").stdout
    assert account(printed)[2] > 0
    assert account(cli("play", "yahtzee-card", "seed=2", "player1=optimal").stdout)[2] == 0
    printed = cli("play", "yahtzee-card", "seed=2", input="\n".join(BOXES)).stdout
    turns = re.findall(r"Turn \d+: ([\d ]+): (\d+) in (\w+)", printed)
    upper, costs = 0, []
    for at, (dice, points, box) in enumerate(turns):
        costs.append(advice(open=BOXES[at:], upper=upper, dice=dice)["cost"][box])
        upper += int(points) * (at < 6)
    assert account(printed)[2] == pytest.approx(sum(costs), abs=0.005)


def test_the_input_may_end():
    assert "The input has ended" in cli("play", "yahtzee-card", input="chance\n").stdout


def test_the_listing_has_the_rules_and_the_keys_of_a_position():
    printed = cli("games", "yahtzee-card").stdout
    assert all(word in printed for word in (*BOXES[6:], "joker=forced", "rolls_left"))


def test_no_error_advises_copying_what_has_no_file():
    assert "pipeline init" in cli("exact", "craps", "colour=red", status=2).stderr
    assert "pipeline init" not in cli("exact", "yahtzee-card", "colour=red", status=2).stderr
    assert "yahtzee-card" not in cli("init", "--game", "nope", status=2).stderr
    assert "`game: yahtzee-card`" in cli("init", "--game", "yahtzee-card", status=2).stderr


def test_another_strategy_is_the_first_suspect():
    first, second, *_ = hints.suspects(registry.find("yahtzee-card"), Params())
    assert [first.changes, second.changes] == [{"player1": "greedy"}, {"player1": "commonest"}]
