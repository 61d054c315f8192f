"""Statistics that are not whole numbers, from a game's code to the stored tables and the checks."""

import math
import random
import shutil
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import pipeline
from pipeline import End, InputError, Rules
from pipeline.analysis import charts, quantiles
from pipeline.comparison import estimates, means
from pipeline.engine import plan
from pipeline.engine.plain.player import PlainPlayer
from pipeline.engine.traces.player import LearntPlayer
from pipeline.engine.traces.shapes import Unlearnable
from pipeline.records import Distribution, Tally
from pipeline.rules import seats, validation
from pipeline.support import reals
from tests.helpers import ROOT, cli, run_configs, write
from tests.rules.games import source

BET = "import random\ndef bet():\n    return 1.5 if random.randint(1, 6) >= 5 else -1\n"


def game(step, extra=""):
    names = {"__name__": __name__}
    exec(source(step, extra), names)
    return names["Game"]


def thirds():
    return random.randint(1, 6) / 3


def noise():
    return random.gauss(0, 1)


class Toll(Rules):
    """Pay for each roll until a 5 or a 6: the rolls have the mean 3 and the variance 6."""

    def step(self, position, play):
        play.count("paid", 0.1)
        play.count("rolls")
        if (face := play.roll()[0]) < 5:
            return 1
        play.count("fee", Fraction(1, 3))
        return End(prize=face / 2)


@pytest.mark.parametrize(
    ("given", "value"),
    [
        (0.1 + 0.2, 0.3),
        (Fraction(2, 3), 0.666666666667),
        (Decimal("-0.35"), -0.35),
        (np.float32(0.1), 0.1),
        (np.float64(2.5), 2.5),
        (np.uint8(7), 7),
        (0.1 * 3 * 10, 3),
        (-0.0, 0),
        (123456789012345.0, 123456789012345),
    ],
)
def test_a_value_has_12_digits_unless_it_is_whole(given, value):
    assert repr(validation.statistic("x", given)) == repr(value)


@pytest.mark.parametrize("value", ["float('nan')", "-float('inf')", "Decimal('sNaN')"])
def test_nan_and_infinity_are_errors_with_their_line(value):
    head = "import random\nfrom decimal import Decimal\ndef f():\n"
    body = f"    if random.randint(1, 6) == 6:\n        return {value}\n    return 0.5\n"
    Path("bad.py").write_text(head + body)
    with pytest.raises(InputError, match=r"bad.py:5: the statistic result must be a finite"):
        pipeline.simulate("bad.py:f", trials=100)


def test_a_function_and_a_loop_are_solved_in_fractions():
    Path("field.py").write_text(BET)
    assert pipeline.exact("field.py:bet")["exact_fraction"].item() == "-1/6"
    assert pipeline.exact(thirds)["exact_fraction"].item() == "7/6"
    loop = "import random\ns = 0.0\nfor _ in range(9):\n    s += random.randint(1, 6) {}\n"
    Path("tenths.py").write_text(loop.format("* 0.1"))
    assert pipeline.exact("tenths.py")["exact_fraction"].item() == "7/20"
    Path("roots.py").write_text(loop.format("** 0.5"))
    (row,) = pipeline.exact("roots.py").itertuples()
    assert pd.isna(row.exact_fraction)
    assert row.exact_mean == pytest.approx(sum(map(math.sqrt, range(1, 7))) / 6, rel=1e-11)


def test_a_counter_has_its_mean_and_sd_and_adds_up_exactly():
    rows = pipeline.simulate(Toll, trials=2000, table="statistics").set_index("statistic")
    assert rows["exact_fraction"].to_dict() == {
        "prize": "11/4",
        "paid": "3/10",
        "rolls": "3",
        "fee": "1/3",
    }
    assert list(rows["exact_sd"]) == pytest.approx([0.25, 0.1 * 6**0.5, 6**0.5, 0])
    assert set(rows["verdict"]) == {"consistent"}
    trials = pipeline.simulate(Toll, trials=200, table="trials")
    assert list(trials["paid"]) == list(trials["rolls"] / 10)
    assert (trials["paid"].dtype, trials["rolls"].dtype) == ("float64", "Int64")
    ends = pipeline.simulate(Toll, trials=200, table="steps").dropna(subset="outcome")
    assert all(list(ends[name]) == list(trials[name]) for name in ("paid", "fee", "prize"))


def test_a_counters_wrong_mean_is_caught():
    histogram = Counter({0.5: 5200, 1.5: 4800})
    right, wrong = (Distribution.unlisted(mean, 0.5, is_whole=False) for mean in (0.98, 1.01))
    assert means.p_value_by_moments(histogram, right) > 0.99
    assert means.p_value_by_moments(histogram, wrong) < 1e-7


def test_the_kernel_gives_the_trials_of_the_step():
    halves = game("return End(prize=sum(play.roll(2)) / 4)")
    by_graph, by_step = (
        pipeline.simulate(halves, trials=300, exact=how, table="trials") for how in (True, False)
    )
    pd.testing.assert_frame_equal(by_graph, by_step)
    assert (by_graph["prize"] % 1).any()


def test_perfect_play_goes_by_the_fractions():
    body = 'play.count("gain", play.choose([0.25, 0.75, 0.5]))\nreturn End()'
    kind = game(body, 'goals = ("max gain",)')
    assert pipeline.exact(kind, table="statistics")["exact_mean"].item() == 0.75


def test_learnt_paths_give_way_to_python_and_never_truncate(monkeypatch):
    def seated(kind):
        return seats.unseated(kind, {})

    rare = seated(game("return End(x=0.5 if play.roll(1, 50) == (1,) else 2)"))
    with pytest.raises(Unlearnable, match="x is not always a whole number"):
        LearntPlayer(rare).play((1, 2), 0, 1000)
    always = seated(game("return End(x=play.roll()[0] + 0.5)"))
    stopped = LearntPlayer(always).play((1, 2), 0, 1000, should_stop=lambda done: True)
    assert list(stopped.statistics["x"]) == list(PlainPlayer(always).play((1, 2), 0, 1)[1]["x"])
    monkeypatch.setattr(plan, "ALONE_SECONDS", 0)
    walk = (
        'play.count("x", 0.5)\nreturn End() if position > 9 else position + play.roll(3, 30)[0] % 2'
    )
    rows = pipeline.exact(game(walk, "def start(self): return 0"), table="statistics")
    odd = sum((31 - low) ** 3 - (30 - low) ** 3 for low in range(1, 31, 2)) / 30**3
    assert rows["exact_mean"].item() == pytest.approx(0.5 * (1 + 10 / odd))


def test_binned_sums_are_exact_in_any_order():
    rng = random.Random(1)
    parts = [[rng.randint(-999, 999) for _ in range(300)], [0, -8, 0.5]]
    parts += [[reals.rounded(rng.gauss(0, 10**power)) for _ in range(300)] for power in (-2, 3, 11)]

    def tally(values):
        return Tally(len(values), Counter({0: len(values)}), {"x": Counter(values)}).binned(200)

    values = [value for part in parts for value in part]
    whole = tally(values)
    for order in (parts, parts[::-1]):
        total = Tally()
        for part in order:
            total = Tally.from_json(total.trials, total.to_json())
            total = (total + tally(part)).binned(200)
        assert total.to_json() == whole.to_json()
    assert estimates.summary(whole, "x").mean == float(sum(map(Fraction, values)) / len(values))
    keys, hits = zip(*sorted(whole.statistics["x"].items()), strict=True)
    ends = zip(*whole.bins["x"].ends(reals.array(keys)), strict=True)
    assert tuple(sum(low <= value <= top for value in values) for low, top in ends) == hits


def test_the_views_have_the_values():
    levels = pipeline.exact(thirds, table="quantiles", levels=[0.1, 0.5])
    assert list(levels["value"]) == [0.333333333333, 1]
    tails = pipeline.exact(thirds, table="tails", where={"value": "2/3,1.5"})
    assert list(tails["exact_at_least"]) == pytest.approx([5 / 6, 2 / 6])


def test_bars_hold_equally_many_evenly_spaced_values():
    rows = pd.DataFrame({"value": np.arange(200) * 2.5, "hits": 1, "or_more": False})
    drawn = charts.bars(rows.assign(exact=math.nan, value_to=math.nan), 200, is_solved=False)
    assert (drawn.width, set(drawn.rows["simulated"])) == (10, {4 / 200})
    assert drawn.middles[0] == 3.75


def test_a_folder_is_widened_when_a_fractional_statistic_arrives():
    def types():
        asked = ("distributions", "value"), ("statistics", "least"), ("trials", "result")
        return [
            {str(pd.read_parquet(path)[name].dtype) for path in Path("results", table).iterdir()}
            for table, name in asked
        ]

    shutil.copytree(ROOT / "tests/fixtures/format-2", "results")
    Path("field.py").write_text(BET + "def whole():\n    return 10**15 - random.randint(1, 2)\n")
    config = "{{game: '../field.py:{}', trials: 50, record_trials: 5}}"
    run_configs(write(config.format("whole"), "a"))
    assert types() == [{"int64"}, {"Int64"}, {"Int64"}]
    before = pipeline.load(table="distributions")
    run_configs(write(config.format("bet"), "b"))
    run_configs(write(config.format("whole").replace("50", "50, seed: 1"), "c"))
    assert types() == [{"float64"}] * 3
    after = pipeline.load(table="distributions").query("config not in ('b', 'c')")
    assert list(after["value"]) == list(before["value"])
    assert list(pd.read_parquet("results/distributions").query("config == 'b'")["value"]) == [
        -1,
        1.5,
    ]
    shown = cli("compare", "--table", "distributions").stdout
    assert " 999,999,999,999,999 " in shown and " 1.5 " in shown and " -1.0 " in shown


def test_a_claimed_mean_is_tested_by_the_exact_distribution():
    Path("field.py").write_text(BET)
    rows = pipeline.check("field.py:bet", mean="-0.0500000", trials=1000)  # 380 wins
    assert rows["p_value"].item() == pytest.approx(2 * binom.sf(379, 1000, 1 / 3), rel=0.01)
    assert pipeline.check(thirds, mean="1.2345", trials=3)["mean"].item() == pytest.approx(1.23445)


@pytest.mark.parametrize(("mean", "verdict"), [("0.30", "consistent"), ("0.40", "inconsistent")])
def test_a_claim_about_a_counter_is_tested_by_simulation(mean, verdict):
    rows = pipeline.check(Toll, statistic="paid", mean=mean, trials=1000)
    assert rows["verdict"].item() == verdict


def test_claimed_values_are_tested_as_a_histogram():
    rng = np.random.default_rng(0)

    def verdict(rules, values):
        data = pd.DataFrame({"result": values})
        return pipeline.check(rules, data=data)["verdict"].item()

    faces = rng.integers(1, 7, 1000)
    assert verdict(thirds, faces / 3) == "consistent"
    assert verdict(thirds, faces.clip(2) / 3) == "inconsistent"
    with pytest.raises(InputError, match="rounded; give the values with 12 digits"):
        verdict(thirds, np.round(faces / 3, 2))
    values = rng.normal(size=3000)
    assert verdict(noise, values.round(6)) == "consistent"
    assert verdict(noise, 1.2 * values) == "inconsistent"


def test_a_fair_bet_in_thirds_breaks_even():
    step = 'play.count("net", 2 / 3 if play.chance(1 / 3) else -1 / 3)\n'
    fair = game(step + "return End() if position == 2 else (position or 0) + 1")
    rows = pipeline.simulate(fair, trials=3000, table="tails").set_index("value")
    assert list(rows.index) == [-1, 0, 1, 2]
    assert rows.loc[0, "at_most"] == pytest.approx(20 / 27, abs=4 * math.sqrt(0.2 / 3000))


@pytest.mark.parametrize("pot", ["1", "0.1", "2**0.5", "-1000 * 3**0.5"])
@pytest.mark.parametrize(
    "between",
    ["play.roll()\n    return at + 1", "return at + 1", "pass"],
    ids=["roll", "step", "no"],
)
def test_amounts_that_cancel_leave_nothing(pot, between):
    shared = game(
        f"for at in range(position or 0, 4):\n"
        f'    play.count("net", {pot} / 3 if at else -({pot}))\n'
        f"    {between}\nreturn End()"
    )
    (row,) = pipeline.simulate(shared, trials=100, table="statistics").itertuples()
    assert (row.mean, row.exact_mean, row.exact_sd, row.verdict) == (0, 0, 0, "consistent")


def test_a_small_amount_outlasts_large_ones_that_cancel():
    amounts = [1e6 + 0.5, 1e-9, -1e6 - 0.5]
    total = sum(validation.counted("c", amount) for amount in amounts)
    assert validation.statistic("c", total) == 1e-9


def test_a_hint_for_a_counter_names_only_a_mean_that_fits():
    step = 'play.count("c", self.by)\nreturn End() if play.chance(0.5) else 1'
    kind = game(step, "by: float = 1")
    far, near = (
        pipeline.check(kind, by=0.5, statistic="c", mean=mean, trials=10_000)["hint"].item()
        for mean in ("5.000", "1.200")
    )
    assert pd.isna(far)
    assert near == "the mean fits by=0.6 (a mean of 1.20000)"


def test_a_value_inside_a_bin_is_given_its_bounds():
    rows = pd.DataFrame({"value": [0.25, 0.5, 1], "value_to": [0.4, 0.9, 1.5], "hits": [2, 3, 5]})
    listing = quantiles.Distribution.of(rows.assign(or_more=False))
    found = pd.DataFrame(quantiles._tails(listing, [0.6, 0.9])).set_index("value")
    note = "inside the bin from 0.5 to 0.9, so at_least is from 50.000% to 80.000%"
    assert found.loc[0.6, "note"] == note
    assert found.loc[0.9, "below"] == 5


def test_figures_have_the_digits_in_which_their_values_differ():
    body = "import random\ndef f():\n    return 1234567 + random.randint(1, 6) * 0.01\n"
    Path("cents.py").write_text(body)
    assert "1,234,567.0350" in cli("exact", "cents.py:f").output
    values = [reals.rounded(1234567 + cents / 100) for cents in range(1, 7)]
    rows = pd.DataFrame({"value": values, "top": values, "chance": 1 / 6, "is_exact": True})
    rows = rows.assign(experiment="cents", statistic="result")
    ends = [quantiles.percentile(rows, level)["text"].item() for level in (0.05, 0.95)]
    assert ends == ["1,234,567.01", "1,234,567.06"]


def test_a_statistic_too_small_for_its_deviation_is_refused():
    body = "import random\ndef f(by=1.0):\n    return random.randint(1, 6) * by\n"
    Path("tiny.py").write_text(body)
    sd = pipeline.exact("tiny.py:f", by=1e-30)["exact_sd"].item()
    assert sd * 1e30 == pytest.approx(math.sqrt(35 / 12))
    Path("tinier.py").write_text(body.replace("* by", "* 1e-200"))
    for solved in (True, False):
        with pytest.raises(InputError, match="result is never further from 0 than 6e-200"):
            pipeline.simulate("tinier.py:f", trials=100, exact=solved)
