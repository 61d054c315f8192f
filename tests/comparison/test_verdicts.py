"""The verdicts are calibrated, have power, and hold at the edges."""

import numpy as np
import pytest
from scipy.stats import binom

import pipeline
from tests.comparison.planted import BUST, FAULTS, alarms, coverage, simulated

SEEDS = 2000


@pytest.fixture(scope="module", params=["yahtzee", BUST])
def many_seeds(request):
    return simulated(request.param, [10_000], SEEDS)


def most(level):
    """The share of seeds that a calibrated test exceeds once in 10,000 such experiments."""
    return binom.isf(1e-4, SEEDS, level) / SEEDS


def test_calibration(many_seeds):
    rates, statistics = many_seeds["rates"], many_seeds["statistics"]
    for _, rows in rates.groupby("outcome"):
        assert 1 - coverage(rows) <= most(0.05)
    for level in (0.2, 0.05, 0.01):
        for _, rows in (*rates.groupby("outcome"), *statistics.groupby("statistic")):
            assert (rows["p_value"] < level).mean() <= most(level)
        assert alarms([rates, statistics], ["seed"], level).mean() <= most(level)
    assert set(rates["verdict"]) == set(statistics["verdict"]) == {"consistent"}
    # A test that could never fail would pass all of the above.
    assert (rates["p_value"] < 0.2).mean() > 0.1
    assert (statistics["p_value"] < 0.2).mean() > 0.1


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_inconsistent(fault):
    label, plant = FAULTS[fault]
    tables = simulated(label, [10**7], 1, plant)
    assert "inconsistent" in set(tables["statistics"]["verdict"])
    rates_are_right = fault == "counting on after a Yahtzee"
    assert ("inconsistent" not in set(tables["rates"]["verdict"])) == rates_are_right


def test_holm_is_over_all_tests_of_a_config():
    rates, statistics = (
        pipeline.simulate("pig", seed="1..20", trials=1e4, table=t) for t in ("rates", "statistics")
    )
    p_values, adjusted = (np.append(rates[c], statistics[c]) for c in ("p_value", "p_adjusted"))
    assert adjusted.min() == min(1, p_values.min() * 120)


def test_alpha_sets_the_alarm():
    keys = {"hits": 70, "trials": 1000}
    assert pipeline.check("yahtzee", **keys)["verdict"].item() == "inconsistent"
    assert pipeline.check("yahtzee", **keys, alpha=1e-6)["verdict"].item() == "consistent"


@pytest.mark.parametrize(
    ("label", "verdict"),
    [
        ("yahtzee sides=1 trials=1000", "consistent"),
        ("yahtzee dice=1 trials=1", "consistent"),
        ("yahtzee trials=1", "uninformative"),
        ("yahtzee sides=100 dice=200 rolls=1 trials=1000", "uninformative"),
        ("yahtzee rolls=200 trials=1000", "uninformative"),
        ("two-bust bust_faces=none equal_turns=no trials=10", "consistent"),
    ],
)
def test_edges_give_finite_numbers(label, verdict):
    for table in ("statistics", "distributions", "rates"):
        rows = pipeline.simulate(label, table=table)
        withheld = ["ci_low", "ci_high"] * (table == "statistics")  # if the trials are too few
        assert np.isfinite(rows.drop(columns=withheld).select_dtypes("float64")).all(axis=None)
    assert set(rows["verdict"]) == {verdict}
    assert rows["exact"].between(rows["ci_low"], rows["ci_high"]).all()


@pytest.mark.parametrize("table", ["rates", "statistics"])
def test_trials_needed_is_where_a_test_becomes_informative(table):
    needed = int(pipeline.simulate("yahtzee", trials=1, table=table)["trials_needed"].iloc[-1])
    verdicts = [
        pipeline.simulate("yahtzee", trials=n, table=table)["verdict"].iloc[-1]
        for n in (needed - 1, needed)
    ]
    assert verdicts == ["uninformative", "consistent"]


@pytest.mark.parametrize("game", ["yahtzee", "two-bust", "pig"])
def test_precision_gives_the_width_that_was_asked_for(game):
    for precision, relative in ((0.001, False), ("2%", True)):
        rates = pipeline.simulate(game, precision=precision, seed=[1, 2]).query("exact > 0")
        assert rates["trials"].nunique() == 1  # so they do not depend on the results
        wanted = 0.02 * rates["exact"] if relative else 0.001
        # The width follows the root of the rate, which is itself within some percent.
        assert ((rates["ci_high"] - rates["ci_low"]) / 2 / wanted).max() == pytest.approx(
            1, abs=0.025
        )


def test_a_precision_beyond_reach_is_refused():
    with pytest.raises(pipeline.InputError, match=r"over the limit of 1e\+13"):
        pipeline.simulate("yahtzee", sides=100, dice=200, precision="1%")
