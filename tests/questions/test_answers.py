"""Conditions, measures and pairs: solved against brute force, and counted against single trials."""

import logging
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pipeline
from pipeline.engine.solver import counters
from pipeline.questions import counting, solving
from tests.helpers import cli
from tests.questions.games import Duel, Shares, duels, mean, pool, pools

DUELS = duels()
LOOP = """import random
total = 0
for _ in range(1000):
    total += random.randint(1, 6) + random.randint(1, 6)
print(total / 1000)
"""


def means(game, **keys):
    return pipeline.exact(game, table="statistics", **keys).set_index("statistic")["exact_mean"]


def test_the_published_figures_of_craps():
    """A won game lasts 9858/3355 rolls: Ethier, The Doctrine of Chances."""
    row = pipeline.exact("craps", given="win", table="statistics").iloc[0]
    assert (row["exact_fraction"], row["exact_given"]) == ("9858/3355", pytest.approx(244 / 495))
    points = [(ways / 36, (ways + 6) / 36) for ways in (3, 4, 5) * 2]
    long_win = sum(p * p / ends * (1 - ends) ** 4 for p, ends in points)
    found = means("craps", measure={"long_win": "win and rolls > 5"})["long_win"]
    assert found == pytest.approx(long_win, rel=1e-13)
    shown = cli("exact", "craps", "--measure", "long_win = win and rolls > 5").stdout
    assert "chance of long_win  7.1127%" in shown


@pytest.mark.parametrize(
    ("text", "condition", "solved"),
    [
        ("big_win", lambda r: r["outcome"] == "Big Win", "prize swings cost net"),
        ("not 'pass'", lambda r: r["outcome"] != "pass", "prize swings cost net"),
        ("prize == 1/3", lambda r: r["prize"] * 3 == 1, "prize swings cost net"),
        ("swings > 2 and prize < 1", lambda r: r["swings"] > 2 and r["prize"] < 1, "prize swings"),
        ("swings > 70", lambda r: r["swings"] > 70, "prize swings"),  # 1 in 2e12
        ("cost >= prize + 0.5", lambda r: r["cost"] >= r["prize"] + 0.5, "prize cost"),
        ("net < -2 or lose", lambda r: r["net"] < -2 or r["outcome"] == "lose", "prize net"),
    ],
)
def test_a_condition_is_solved_for_every_row_with_at_most_one_counter(text, condition, solved):
    found = means(Duel, given=text).dropna().to_dict()
    wanted = {name: mean(DUELS, lambda r, n=name: r[n], condition) for name in solved.split()}
    assert found == pytest.approx(wanted, rel=1e-10, abs=1e-13)
    for row in pipeline.exact(Duel, given=text).itertuples():
        chance = mean(DUELS, lambda r, o=row.outcome: r["outcome"] == o, condition)
        assert row.exact == pytest.approx(chance, rel=1e-10, abs=0)
        assert row.exact_given == pytest.approx(mean(DUELS, condition), rel=1e-10, abs=0)


def test_measures_are_solved_however_rare_and_may_name_each_other():
    measure = {"gain": "prize - cost", "up": "gain > 0", "far": "swings > 80", "two": "net + cost"}
    found = means(Duel, measure=measure)
    wanted = [
        mean(DUELS, lambda r: r["prize"] - r["cost"]),
        mean(DUELS, lambda r: r["prize"] > r["cost"]),
        (2 / 3) ** 80,
        math.nan,
    ]
    assert found[list(measure)].tolist() == pytest.approx(wanted, rel=1e-10, abs=0, nan_ok=True)


def test_a_measure_that_is_rarely_not_0_is_listed_as_far_as_a_rare_chance():
    measures = {"long": "rolls > 300", "prize": "1000 * long"}
    rows = pipeline.exact("craps", measure=measures, table="statistics").set_index("statistic")
    chance, prize = rows.loc[["long", "prize"], "exact_mean"]
    assert 0 < chance < 1e-30
    assert prize == pytest.approx(1000 * chance, rel=1e-9, abs=0)


def test_a_function_a_loop_and_a_formula_are_solved():
    found = means(pool, given="third * 3 == 10 or ones == 3", measure="half = highest / 2")
    wanted = mean(
        pools(), lambda r: r["highest"] / 2, lambda r: r["third"] * 3 == 10 or r["ones"] == 3
    )
    assert found["half"] == pytest.approx(wanted)
    Path("loop.py").write_text(LOOP)
    assert means("loop.py", given="total > 9")["total"] == pytest.approx(64 / 6)
    assert means("2d6", given="total > 9")["total"] == pytest.approx(64 / 6)
    assert means("1d6!", given="total > 6")["total"] == pytest.approx(6 + 4.2)


def test_what_cannot_be_listed_far_enough_is_not_called_exact(monkeypatch, caplog):
    monkeypatch.setattr(counters, "MAX_VALUES", 20)
    with pytest.raises(pipeline.InputError, match="no exact answer for this question"):
        pipeline.exact("craps", given="rolls > 3")
    with caplog.at_level(logging.INFO):
        rows = pipeline.simulate("craps", given="rolls > 3", trials=999)
    assert set(rows["verdict"]) == {"unsolved"}
    assert "That is simulated" in caplog.text


@pytest.mark.parametrize(
    ("game", "keys", "text", "formula"),
    [
        (Duel, {}, "swings > 1 and net < 1", "prize - cost"),
        (pool, {"exact": False}, "ones == 0", "third * highest"),
        ("pig win_above=20", {}, "rounds > 2", "player1_score - player2_score"),
        ("yahtzee", {}, "largest_group > 3", "rolls_used - 2.5"),
        ("3d6", {}, "total > 12", "total % 4"),
    ],
    ids=["rules", "function", "pig", "yahtzee", "formula"],
)
def test_the_same_dice_are_counted_as_pandas_would(game, keys, text, formula):
    keys = keys | {"trials": 3000}
    every = pipeline.simulate(game, table="trials", **keys)
    wanted = every.query(text).eval(f"own = {formula}")
    asked = keys | {"given": text, "measure": {"own": formula}}
    rows = pipeline.simulate(game, table="statistics", **asked)
    assert set(zip(rows["trials"], rows["trials_played"], strict=True)) == {(len(wanted), 3000)}
    assert rows["mean"].tolist() == pytest.approx(wanted[rows["statistic"]].mean().tolist())
    assert "inconsistent" not in set(rows["verdict"])
    kept = pipeline.simulate(game, table="trials", **asked)
    assert kept["trial"].tolist() == wanted["trial"].tolist()
    assert kept["own"].tolist() == pytest.approx(wanted["own"].tolist())


def test_a_wrong_answer_is_caught_by_the_trials(monkeypatch):
    monkeypatch.setattr(solving.Solution, "_own_law", lambda self, _, name, met: self.laws[name])
    cli("simulate", "craps", "given=win", "trials=1e4", status=1)


@pytest.mark.parametrize("table", ["summary", "distributions", "quantiles", "tails", "differences"])
@pytest.mark.parametrize("command", ["exact", "simulate"])
def test_every_view_shows_a_partly_solved_question(command, table):
    game = f"{Path(__file__).with_name('games.py')}:Duel"
    words = [command, game, "given=all,swings>2", "trials=999", "--table", table]
    assert "swings > 2" in cli(*words, "--measure", "up = net > cost").stdout


def test_views_are_about_the_trials_that_meet_the_condition():
    keys = {"given": "rolls > 3", "trials": 999}
    assert pipeline.simulate("craps", table="quantiles", levels=0.01, **keys)["exact"].item() == 4
    tails = pipeline.exact("craps", given="win", table="tails", where={"value": 6})
    assert tails["exact_at_least"].item() == pytest.approx(0.07112693 / (244 / 495))
    steps = pipeline.simulate("craps", given="rolls > 3", trials=30, table="steps")
    assert steps.groupby("trial").size().min() == 4
    bounded = pipeline.exact("craps", given="rolls < 3", table="distributions")
    assert bounded["value"].tolist() == [1, 2]


def test_exact_differences_have_no_row_for_what_is_not_solved():
    rows = pipeline.exact(Shares, lead=[0, 3], given="a > 0", table="differences")
    assert rows["measure"].tolist() == ["mean_a"]


def test_a_simulated_measure_leaves_the_edge_exact():
    keys = {"win_above": 20, "trials": 99, "table": "summary"}
    row = pipeline.simulate("pig", measure="lead = player1_score - player2_score", **keys).iloc[0]
    assert row["edge"] == pipeline.simulate("pig", **keys)["edge"].item()
    assert math.isnan(row["mean_lead"])


def test_a_sweep_leaves_out_a_variant_that_cannot_meet_the_condition():
    with pytest.warns(pipeline.PipelineWarning, match="dice=1 .*cannot hold"):
        rows = pipeline.exact(pool, dice=[1, 2], given="ones == 2")
    assert set(rows["dice"]) == {2}


@pytest.mark.parametrize("exact", ["auto", "no"])
def test_a_precision_holds_for_the_trials_that_meet_the_condition(exact):
    row = pipeline.simulate("craps", given="rolls > 5", precision=0.02, exact=exact).iloc[0]
    assert (row["ci_high"] - row["ci_low"]) / 2 == pytest.approx(0.02, rel=0.1)


@pytest.mark.parametrize("exact", ["auto", "no"])
def test_tune_aims_for_a_measure_under_a_condition(exact):
    keys = {"dice": range(1, 5), "given": "highest > 3", "exact": exact, "trials": 20_000}
    best = pipeline.tune(pool, "one near 0.26", measure={"one": "ones == 1"}, **keys).iloc[0]
    wanted = mean(pools(2), lambda r: r["ones"] == 1, lambda r: r["highest"] > 3)
    assert best["dice"] == 2
    assert best["ci_low"] - 1e-12 <= wanted <= best["ci_high"] + 1e-12


def test_tune_leaves_out_a_variant_that_never_meets_the_condition():
    keys = {"dice": [1, 2, 3], "exact": False, "trials": 3000}
    with pytest.warns(UserWarning, match="pool dice=1 .* no trial of 333 met the condition"):
        rows = pipeline.tune(pool, "max highest", given="ones > 1", **keys)
    assert rows["dice"].tolist() == [3, 2]
    with pytest.raises(pipeline.InputError, match=r"no trial of .* met the condition"):
        pipeline.tune(pool, "max highest", given="ones > 3", **keys)


def test_tune_races_a_measure_that_a_solved_game_leaves_open():
    keys = {"armour": [1, 5], "measure": "both = net + swings", "trials": 2000}
    rows = pipeline.tune(Duel, "max both", **keys)
    assert rows["armour"].tolist() == [1, 5]
    assert rows["trials"].sum() == 2000


def test_tune_races_a_seat_gap_that_the_condition_leaves_open():
    best = pipeline.tune(Shares, "min seat_gap", lead=[0, 3], given="b < 2", trials=8000).iloc[0]
    # Of 27 ways, 8 give b no point and 12 give it one: b has 0.6, and the others 1.2 each.
    assert best["lead"] == 0 and best["trials"]
    assert best["ci_low"] < 0.6 < best["ci_high"] < 0.8


def test_a_measure_of_an_unsampled_prize_has_no_interval():
    def lottery():
        import random

        return {"prize": 10**6 if random.random() < 1e-6 else random.randint(0, 2)}

    keys = {"exact": False, "trials": 999, "measure": {"net": "prize - 1.5", "up": "net > 0"}}
    rows = pipeline.simulate(lottery, **keys).set_index("statistic")
    assert rows["ci_low"].isna().to_dict() == {"prize": True, "net": True, "up": False}


def test_a_jackpot_that_too_few_kept_trials_have_missed_withholds_the_interval():
    def slot():
        import random

        bonus, wait = random.random() < 0.02, random.expovariate(1)
        gain = 10**5 if random.random() < 0.0005 else random.randint(-3, 1)
        return {"gain": gain, "wait": wait, "bonus": bonus}

    conditions = ["bonus and gain < 9", "gain < 9"]  # the first is sure to miss what chance may
    keys = {"exact": False, "trials": 30_000, "measure": {"net": "gain - 1"}}
    rows = pipeline.simulate(slot, given=conditions, **keys)
    withheld = rows.loc[rows["ci_low"].isna(), ["given", "statistic"]]
    assert withheld.to_numpy().tolist() == [[conditions[0], "gain"], [conditions[0], "net"]]


def three_reels():
    import random

    a, b, c = (random.randint(1, 100) for _ in range(3))
    flags = {"big": random.randrange(2000) == 0, "up": a > 50}
    return {"gain": random.randint(-3, 1), "a": a, "b": b, "c": c, **flags}


@pytest.mark.parametrize(
    ("expression", "given", "has_interval"),
    [
        ("gain + 1e7 * (a + b + c == 300)", "all", False),
        ("gain - 1e7 * max(0, a + b + c - 299)", "all", False),
        ("gain + (a + b + c) // 300 / 1e-7", "all", False),
        ("gain + 1e5 * big", "a < 4 and not big", False),  # which chance alone may leave out too
        ("gain + 1e5 * up", "up", True),
        ("gain + 1e5 * up", "a < 40", True),
        ("gain + 1e5 * (a > 90)", "all", True),
        ("gain + 5 * (a + b + c == 300)", "all", True),
        ("1000 * (a + gain) - 1000 * a", "all", True),
        ("100 * a / (a + b)", "all", True),
    ],
)
def test_a_jackpot_that_a_measure_makes_withholds_its_interval(expression, given, has_interval):
    keys = {"exact": False, "trials": 20_000, "given": given, "measure": {"net": expression}}
    rows = pipeline.simulate(three_reels, **keys).set_index("statistic")
    assert rows["ci_low"].notna()[["gain", "net"]].tolist() == [True, has_interval]


def test_the_joint_table_of_a_function():
    rows = pipeline.simulate(pool, table="joint", of=["highest", "ones"], trials=2000)
    pairs = [(r["highest"], r["ones"]) for r, _ in pools()]
    found = rows.set_index(["highest", "ones"])
    assert (found["exact"] * 6**4).to_dict() == pytest.approx(dict(Counter(pairs)))
    assert rows["exact_correlation"][0] == pytest.approx(np.corrcoef(np.transpose(pairs))[0, 1])
    trials = pipeline.simulate(pool, table="trials", trials=2000)[["highest", "ones"]]
    assert found["hits"][found["hits"] > 0].to_dict() == trials.value_counts().to_dict()
    assert rows["correlation"][0] == pytest.approx(trials.corr().iloc[0, 1])
    assert set(rows["verdict"]) == {"consistent", "uninformative"}


def test_the_joint_table_of_the_outcome_and_a_counter_under_a_condition():
    rows = pipeline.exact(Duel, table="joint", of="outcome,net", given="not lose")
    wanted = Counter()
    for result, chance in DUELS:
        wanted[result["outcome"], result["net"]] += chance * 6 / 5 * (result["outcome"] != "lose")
    found = rows.set_index(["outcome", "net"])["exact"].to_dict()
    assert found == pytest.approx({pair: wanted[pair] for pair in found}, rel=1e-9, abs=0)
    assert 1 - sum(found.values()) < 2e-12
    both = rows.groupby("outcome")["exact_correlation"].first()
    assert both["Big Win"] == pytest.approx(-both["pass"]) and both["Big Win"] > 0


def test_a_joint_table_that_is_not_solved_is_simulated_and_has_a_limit():
    pair = {"table": "joint", "of": "player1_score,player2_score"}
    assert set(pipeline.simulate("pig", trials=99, **pair)["verdict"]) == {"unsolved"}
    with pytest.raises(pipeline.InputError, match="no exact answer for the table joint"):
        pipeline.exact("pig", **pair)
    with pytest.raises(pipeline.InputError, match="over 10,000 different pairs"):
        pipeline.simulate("1d90000", table="joint", of="total,outcome", exact=False, trials=1e9)


def test_a_measure_with_too_many_values_is_binned_although_its_game_is_solved(monkeypatch):
    monkeypatch.setattr(counting, "MAX_VALUES", 20)
    keys = {"measure": "both = player1_score + player2_score", "trials": 999}
    rows = pipeline.simulate("pig", table="distributions", **keys)
    binned = rows.groupby("statistic")["value_to"].count()
    assert 0 < binned["both"] <= 20 and binned["player1_score"] == 0


@pytest.mark.parametrize("words", [["given=all,win", "trials=999"], ["exact=no", "trials=99"]])
def test_the_heat_map_is_drawn(words):
    cli("simulate", "craps", *words, "--table", "joint", "--of", "outcome,rolls", "--plot", "j.svg")
    assert "The chance of each pair of rolls and outcome" in Path("j.svg").read_text()


def test_returned_tables_can_be_plotted():
    from matplotlib.figure import Figure

    rows = pipeline.exact(pool, table="joint", of="highest,ones", dice=[2, 3])
    axes = pipeline.plot(rows.query("dice == 2"), ax=Figure().add_subplot())
    assert axes.images[0].get_array()[0, -1] == pytest.approx(9 / 36)
    with pytest.raises(pipeline.InputError, match="one experiment"):
        pipeline.plot(rows, ax=Figure().add_subplot())
    means = pipeline.simulate(pool, dice=[2, 3, 4], given="ones == 0", trials=99)
    axes = pipeline.plot(means.query("statistic == 'highest'"), ax=Figure().add_subplot())
    assert axes.get_xlabel() == "dice"


def test_a_label_with_a_condition_can_be_pasted():
    row = pipeline.simulate("craps", given="Win and(rolls>1)", trials=99)
    assert row["experiment"][0] == "craps given='win and rolls > 1'"
    pd.testing.assert_frame_equal(pipeline.simulate(row["experiment"][0], trials=99), row)
    shown = (cli("replay", label).stdout for label in ("craps", row["experiment"][0]))
    assert len({text.partition("\n")[2] for text in shown}) == 1
