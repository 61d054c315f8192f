"""A statistic that is true or false is shown as a chance, and stored as a mean."""

from pathlib import Path

import pytest
from scipy.stats import binomtest

import pipeline
from tests.helpers import cli, run_configs, write

FIGHT = """
import random

def fight(bonus=0):
    roll = random.randint(1, 20) + bonus
    return {"hit": roll > 12, "parried": int(roll < 3)}
"""
LOOP = """
import random

STAKE = 1
sixes = 0
for _ in range(100):
    if random.randint(1, 6) == 6:
        sixes += STAKE
"""


@pytest.fixture(autouse=True)
def scripts():
    Path("duel.py").write_text(FIGHT)
    Path("loop.py").write_text(LOOP)


def words(*command):
    return " ".join(cli(*command).stdout.split())


def test_a_truth_value_is_a_chance_and_a_number_is_not():
    shown = words("exact", "duel.py:fight")
    assert "chance of hit 40.000% 2/5" in shown
    assert "parried 0.100000" in shown and "chance of parried" not in shown
    assert "chance of hit mean_parried" in words("exact", "duel.py:fight", "bonus=0,1")
    differences = words("exact", "duel.py:fight", "bonus=0,1", "--table", "differences")
    assert "chance of hit 5.0000%" in differences
    assert "chance of hit standing 1 45.000%" in words(
        "tune", "duel.py:fight", "max hit", "bonus=0,1"
    )


def test_a_chance_can_stand_beside_a_large_mean():
    shown = words("exact", "duel.py:fight", "--measure", "prize = 5000 * hit")
    assert "chance of hit 40.000%" in shown and "prize 2,000.00" in shown


def test_the_differences_of_outcomes_and_of_truth_values_have_one_unit():
    Path("duel.py").write_text(
        FIGHT.replace('{"hit"', '{"end": "win" if roll > 8 else "no", "hit"')
    )
    shown = words("exact", "duel.py:fight", "bonus=0,1", "--table", "differences")
    assert "1 win 5.0000%" in shown and "chance of hit 5.0000%" in shown
    assert "mean_parried -0.0500000" in shown


def test_tune_says_that_its_trials_are_not_only_those_that_met_the_condition():
    search = "tune", "duel.py:fight", "max hit", "bonus=0,1", "trials=2000", "exact=no"
    assert "counts all its trials" in words(*search, "given=not parried")
    assert "counts all its trials" not in words(*search)


@pytest.mark.parametrize("solving", ["exact=auto", "exact=no"])
def test_an_accumulator_is_a_chance_only_if_no_variant_gives_it_more_than_1(solving):
    assert "chance of sixes" in words("simulate", "loop.py", "trials=300", solving)
    assert "chance of" not in words("simulate", "loop.py", "stake=1,2", "trials=300", solving)


def test_stored_results_know_it_and_keep_their_columns():
    run_configs(write("{game: '../duel.py:fight', bonus: [0, 12], trials: 200, exact: no}"))
    Path("duel.py").unlink()
    assert "chance of hit" in words("compare")
    assert "simulated_mean_hit" in pipeline.load(table="summary")
    rows = pipeline.load(table="statistics").query("statistic == 'hit'")
    for row in rows.itertuples():
        expected = binomtest(round(row.mean * 200), 200).proportion_ci()
        assert (row.ci_low, row.ci_high) == pytest.approx(tuple(expected))
    page = Path(cli("report").stdout.strip()).read_text()
    assert "chance of hit" in page and "mean hit" not in page


@pytest.mark.parametrize(
    ("rarely", "is_chance"),
    [
        ("won += 1", True),
        ("won += 2.5", False),
        ("won = won - 1", False),
        ("won += PRIZE", False),
        ("prize = 2 if x > 41 else 1; won += prize", False),
    ],
)
def test_an_accumulator_that_may_get_another_constant_is_a_mean(rarely, is_chance):
    Path("lots.py").write_text(
        "import random\nPRIZE = 3\nwon = low = 0\nfor _ in range(9):\n"
        f"    x = random.expovariate(1)\n    if x > 40:\n        {rarely}\n"
        "    elif x > 1:\n        won += 1\n    else:\n        low += 1\n"
    )
    shown = cli("simulate", "lots.py", "trials=2000").output
    assert "chance of low" in shown
    assert ("chance of won" in shown) == is_chance


@pytest.mark.parametrize("claim", [{"hits": 4010}, {"rate": "40.10%"}, {"mean": "40.10%"}])
def test_check_takes_a_chance_as_a_rate(claim):
    Path("duel.py").write_text(FIGHT)
    (row,) = pipeline.check("duel.py:fight", statistic="hit", trials=10_000, **claim).itertuples()
    assert (row.outcome, row.hits, row.exact_fraction) == ("hit", 4010, "2/5")
    assert row.p_value == pytest.approx(2 * binomtest(4010, 10_000, 0.4, "greater").pvalue)


def test_check_needs_no_name_for_the_only_chance():
    Path("sixes.py").write_text(LOOP)
    Path("duel.py").write_text(FIGHT)
    for solved in (True, False):
        rows = (pipeline.check("sixes.py", hits=n, trials=600, exact=solved) for n in (100, 200))
        assert [row["verdict"].item() for row in rows] == ["consistent", "inconsistent"]
    with pytest.raises(pipeline.InputError, match="statistic=hit or statistic=parried"):
        pipeline.check("duel.py:fight", hits=400, trials=1000)


def test_check_reads_true_and_false():
    Path("duel.py").write_text(FIGHT)
    Path("hits.csv").write_text("hit\n" + "True\n" * 400 + "FALSE\n" * 600)
    (row,) = pipeline.check("duel.py:fight", data="hits.csv").itertuples()
    assert (row.mean, row.verdict) == (0.4, "consistent")
