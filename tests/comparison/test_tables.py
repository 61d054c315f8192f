"""A tally keeps all that was observed, however little of it has an exact answer."""

import io
import math

import numpy as np
import pandas as pd
import pytest

import pipeline
from pipeline.comparison import tables
from pipeline.comparison.tables import Answered
from pipeline.engine.solver import counters
from pipeline.records import Distribution, Exact, Histogram, Tally
from tests.contract.test_outside_game import edited
from tests.helpers import cli, run_configs, write
from tests.rules.games import save, source

KEY = {"experiment": "coin", "seed": 0, "trials": 100}
TALLY = Tally(
    100,
    Histogram({0: 50, 1: 50}),
    {"heads": Histogram({0: 50, 1: 50}), "length": Histogram({3: 50, 9: 25, 40: 25})},
)
COIN = Distribution.of([0.5, 0.5])
LENGTH = 13.75, math.sqrt((50 * 10.75**2 + 25 * 4.75**2 + 25 * 26.25**2) / 99 / 100)


def rows_of(answer, statistic):
    rows = pd.concat(tables.distribution_rows([answer]))
    return rows[rows["statistic"] == statistic]


def test_a_test_without_a_p_value_is_unsolved_and_not_of_holms_family():
    first, second = (
        pd.DataFrame({"p_value": p_values, "trials": 100, "trials_needed": needed})
        for p_values, needed in (([math.nan, 0.02], 1), ([0.5, math.nan], [1, 999]))
    )
    tables.judge([first, second], alpha=0.05)
    both = pd.concat([first, second])
    assert both["p_adjusted"].tolist() == pytest.approx(
        [math.nan, 0.04, 0.5, math.nan], nan_ok=True
    )
    assert both["verdict"].tolist() == ["unsolved", "inconsistent", "consistent", "unsolved"]


def test_a_statistic_without_an_exact_distribution_is_kept():
    answer = Answered(KEY, ["win"], {"heads": COIN}, Exact([0.5, 0.5], [COIN]), TALLY)
    rows = tables.compared_tables([answer], 0.05)["statistics"].set_index("statistic")
    assert rows.loc["heads", "p_adjusted"] == 1
    assert rows.loc["length", "verdict"] == "unsolved"
    assert rows.loc["length", ["mean", "std_error"]].tolist() == pytest.approx(LENGTH)
    assert rows.loc["length", ["exact_mean", "p_value", "p_adjusted"]].isna().all()
    values = rows_of(answer, "length")
    assert values[["value", "hits"]].to_numpy().tolist() == [[3, 50], [9, 25], [40, 25]]
    assert values["exact"].isna().all()


def test_estimates_need_no_solution_at_all():
    found = tables.compared_tables([Answered(KEY, ["win"], {}, None, TALLY)], 0.05)
    rate = found["rates"].iloc[0]
    assert rate[["hits", "rate", "verdict"]].tolist() == [50, 0.5, "unsolved"]
    assert 0.39 < rate["ci_low"] < 0.41 < 0.59 < rate["ci_high"] < 0.61  # 0.5 ± 2 × 0.05
    assert rate[["exact", "z", "p_value"]].isna().all()
    assert found["statistics"]["mean"].tolist() == [0.5, LENGTH[0]]
    assert set(found["statistics"]["verdict"]) == {"unsolved"}


def test_values_beyond_the_listing_keep_their_rows_and_are_tested_as_one_cell():
    law = Distribution(np.array([0.5]), mean=14, tail=0.5, values=np.array([3]))
    answer = Answered(KEY, [], {"length": law}, Exact([1.0], [law]), TALLY)
    rows = rows_of(answer, "length")
    assert rows[["value", "hits"]].to_numpy().tolist() == [[3, 50], [9, 25], [40, 25]]
    assert rows["exact"].tolist() == pytest.approx([0.5, math.nan, math.nan], nan_ok=True)
    assert not rows["or_more"].any()
    assert tables.tested_histogram(TALLY.histogram("length"), law) == (1, 0.5)


def test_and_they_survive_compare(monkeypatch):
    monkeypatch.setattr(counters, "MAX_VALUES", 4)
    until_a_six = 'play.count("rolls")\nreturn End("win") if play.roll() == (6,) else 0'
    save(source(until_a_six, "def start(self): return 0"), "configs/game.py")
    run_configs(write("game: game.py\ntrials: 500\nrecord_trials: all"))
    observed = pipeline.load(table="trials")["rolls"].value_counts().to_dict()
    assert max(observed) > 10
    for table in ("statistics", "distributions"):
        stored = pipeline.load(table=table)
        again = pd.read_csv(io.StringIO(cli("compare", "--table", table, "--format", "csv").stdout))
        for name in {"mean", "p_value", "value", "hits", "exact"}.intersection(stored):
            assert again[name].to_numpy() == pytest.approx(
                stored[name].to_numpy(float, na_value=math.nan), nan_ok=True
            )
    assert dict(zip(again["value"], again["hits"], strict=True)) == observed
    assert again["exact"].isna().tolist() == (again["value"] > 3).tolist()


def test_a_hand_written_game_without_outcomes_gives_its_statistics():
    edited(
        ('["a_six"]', "[]"),
        ('"a_six" if 6 in faces else NO_OUTCOME', "NO_OUTCOME"),
        ("sixes > 0, 0, 1", "sixes > 0, 0, 0"),
        ("(chances[1:].sum(), chances[0])", "(1.0,)"),
    )
    rows = pipeline.exact("mere", throws=3)
    assert rows[["statistic", "exact_mean"]].to_numpy().tolist() == [["sixes", pytest.approx(0.5)]]
