import json

import pytest

import pipeline
from tests.helpers import cli


def test_a_count_from_the_other_keep_gets_a_hint():
    printed = cli("check", "yahtzee", "hits=452,941", "trials=1e7", status=1).stdout
    assert "inconsistent" in printed
    assert "keep=first_choice" in printed


@pytest.mark.parametrize(
    ("game", "change"),
    [
        ("yahtzee", "rolls=4"),
        ("yahtzee", "rolls=2"),
        ("two-bust", "equal_turns=false"),
        ("two-bust player2=hold_at_15", "bust_loses=turn"),
    ],
)
def test_other_neighbours(game, change):
    hits = round(1e6 * pipeline.exact(f"{game} {change}")["exact"].iloc[0])
    assert change in pipeline.check(game, hits=hits, trials=1e6)["hint"].item()


def test_a_count_that_fits_nothing_gets_no_hint():
    assert "Hint" not in cli("check", "yahtzee", "hits=700", "trials=1000", status=1).stdout


def test_a_small_sample_passes_and_proves_little():
    printed = cli("check", "yahtzee", "hits=45", "trials=1000").stdout
    assert "From 26 to 69 hits would pass" in printed
    assert "proves little" in printed
    assert "proves little" not in cli("check", "yahtzee", "hits=460286", "trials=1e7").stdout


def test_an_impossible_outcome_that_occurs_is_inconsistent():
    words = ["check", "pig", "outcome=tie", "trials=1e13", "--format", "json"]
    assert json.loads(cli(*words, "hits=0").stdout)[0]["verdict"] == "consistent"
    assert json.loads(cli(*words, "hits=1", status=1).stdout)[0]["p_value"] == 0


@pytest.mark.parametrize(
    "words",
    [
        "sides=1 hits=1 trials=1",
        "sides=2 dice=2 rolls=1 hits=0 trials=1",
        "sides=100 dice=200 hits=0 trials=1e13",
    ],
)
def test_edges_are_explained(words):
    assert "would pass" in cli("check", "yahtzee", *words.split()).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("hits=11 trials=10", "more than the 10 trials"),
        ("hits=-1 trials=10", "hits: '-1' is outside"),
        ("hits=1", "needs hits and trials"),
        ("hits=1 trials=10 outcome=yatzee", "did you mean yahtzee"),
        ("hits=1 trials=10 rolls=1,2", "not a sweep"),
    ],
)
def test_bad_input(words, message):
    assert message in cli("check", "yahtzee", *words.split(), status=2).stderr
