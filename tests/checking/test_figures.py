"""Rounded rates and means."""

import numpy as np
import pytest
from scipy.signal import fftconvolve

import pipeline
from pipeline.comparison import means
from tests.helpers import cli, solved

UNTIL = "yahtzee rolls=1000"


def verdict(game="yahtzee", **keys):
    return pipeline.check(game, **keys)["verdict"].item()


@pytest.mark.parametrize("rate", ["4.6%", "4,6 %", 0.046, "0,046", "5%", 0.05, "4.603%", "4.6e-2"])
def test_a_rounded_rate_stands_for_every_count_that_rounds_to_it(rate):
    assert verdict(rate=rate, trials=1e9) == "consistent"


@pytest.mark.parametrize("rate", ["4.7%", "4.5%", "4.62%", "4.600%", 0.0, "0%", "0.046%", 1])
def test_and_for_no_other(rate):
    assert verdict(rate=rate, trials=1e9) == "inconsistent"


def test_counts_that_come_out_of_floats():
    assert pipeline.check("yahtzee", hits=0.0459 * 10000, trials=1e4)["hits"].item() == 459
    assert pipeline.check("yahtzee", hits=0.0029 * 10000, trials=1e4)["hits"].item() == 29
    assert pipeline.check("yahtzee", rate=np.float64(137) / 3000, trials=3000)["hits"].item() == 137
    assert pipeline.check("pig", rate="66.6%", trials=3)["hits"].item() == 2


def test_a_mean():
    assert verdict(UNTIL, statistic="rolls_used", mean=11.1, trials=1e9) == "consistent"
    assert verdict(UNTIL, statistic="rolls_used", mean="11.10", trials=1e9) == "inconsistent"
    assert verdict("chuck-a-luck", mean="−0.079", trials=1e6) == "consistent"
    row = pipeline.check("chuck-a-luck", mean="0.0000", trials=1e4).iloc[0]
    deviation = ((125 + 75 + 60 + 9) / 216 - (17 / 216) ** 2) ** 0.5
    assert (row["std_error"], row["z"]) == pytest.approx((deviation / 100, 1700 / 216 / deviation))
    assert (
        "11.0500 to 11.1500"
        in cli("check", UNTIL, "statistic=rolls_used", "mean=11.1", "trials=1e5").stdout
    )


def test_too_few_trials_for_the_skew_are_uninformative_unless_the_mean_is_far_off():
    assert verdict(statistic="rolls_used", mean="3.000", trials=200) == "uninformative"
    assert verdict(statistic="rolls_used", mean="2.500", trials=200) == "inconsistent"
    assert verdict(statistic="rolls_used", mean="3.005", trials=200) == "inconsistent"
    assert (
        verdict("yahtzee rolls=1", statistic="rolls_used", mean="1.00", trials=100) == "consistent"
    )


@pytest.mark.parametrize(
    ("label", "at"), [("yahtzee", 1), ("craps", 0), ("chuck-a-luck", 0), ("two-bust", 1)]
)
@pytest.mark.parametrize("share", [0.1, 1, 4])
def test_the_false_alarms_of_a_mean_by_the_exact_distribution_of_the_sum(label, at, share):
    law = solved(label).exact.distributions[at]
    trials, lowest = int(share * means.shape(law).trials_needed), int(law.listed[0])
    one, sums = np.bincount(law.listed - lowest, law.chances), np.ones(1)
    for bit in f"{trials:b}":
        sums = fftconvolve(sums, sums)
        sums = np.convolve(sums, one) if bit == "1" else sums
    (likely,) = (sums > 1e-9).nonzero()
    p_values = np.array([means.p_value(int(n) + trials * lowest, trials, law) for n in likely])
    for alpha in (0.05, 0.001):
        alarms = sums[likely][p_values < alpha].sum()
        assert alarms <= 1.05 * alpha  # the formula's own error falls as 1 / trials
        assert alarms > alpha / 3 or share < 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rate=4.6 trials=1000", "for a percentage write 4.6%"),
        ("rate=120% trials=1000", "from 0 to 1"),
        ("rate=4.63% trials=100", "no result of 100 trials rounds to '4.63%'"),
        ("hits=45.5 trials=100", "not a whole number"),
        ("mean=3 trials=100", "say which statistic this is: largest_group or rolls_used"),
        ("mean=2,987 statistic=rolls_used trials=1e4", "could mark decimals or thousands"),
        ("mean=3 statistic=rols_used trials=100", "did you mean rolls_used"),
        ("rate=0.5", "needs hits and trials"),
    ],
)
def test_bad_input(words, message):
    assert message in cli("check", "yahtzee", *words.split(), status=2).stderr
