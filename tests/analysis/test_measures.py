"""Verdicts, pooled seeds, edges and ranks, against what can be worked out on paper."""

import itertools
import math

import pandas as pd
import pytest

import pipeline
from pipeline import End
from pipeline.analysis import duels, views
from pipeline.analysis.study import studies
from tests.helpers import run_configs, write
from tests.reporting.test_numbers import stored, study
from tests.rules.games import game


def test_of_any_two_verdicts_the_summary_gives_the_worse():
    run_configs(write("game: yahtzee\ntrials: 9"))
    (results,) = stored()
    worst_first = ["inconsistent", "unsolved", "uninformative", "consistent"]
    for pair in itertools.permutations(worst_first, 2):
        results.tables["rates"]["verdict"], results.tables["statistics"]["verdict"] = pair
        (study,) = studies(results)
        assert views.summary(study)["verdict"].item() == min(pair, key=worst_first.index)


def test_a_pooled_mean_weighs_the_longest_run_of_each_seed():
    runs = "[{seed: 1, trials: [50, 100]}, {seed: 2, trials: 300}]"
    measures = study(f"game: yahtzee\nexperiments: {runs}").measures
    (pooled,) = (m.rows.iloc[0] for m in measures if m.name == "rolls_used")
    rows = pd.read_parquet("results/statistics").query("statistic == 'rolls_used'")
    short, long = (rows.set_index("trials").loc[trials] for trials in (100, 300))
    assert pooled["trials"] == 400
    assert pooled["simulated"] == pytest.approx(short["mean"] / 4 + long["mean"] * 3 / 4)
    error = math.hypot(short["std_error"] / 4, long["std_error"] * 3 / 4)
    assert pooled["std_error"] == pytest.approx(error)


def test_the_edge_of_seats_that_want_less():
    def step(at, play):
        play.choose("ab", at + 1)
        return End(mine=2, theirs=7) if at else 1

    kind = game(step, goals=["min mine", "min theirs"])
    assert pipeline.exact(kind, table="summary")["edge"].item() == 5


def test_equal_strategies_share_a_rank_and_the_next_is_left_out():
    strength = {"a": 1, "b": 1, "c": -2}
    pairings = pd.DataFrame(
        [(x, y, strength[x] - strength[y]) for x in strength for y in strength],
        columns=["first", "second", "exact"],
    )
    ranking = duels.Tournament("", in_shares=False, pairings=pairings).ranking()
    assert ranking[["strategy", "rank", "exact"]].to_numpy().tolist() == [
        ["a", 1, 1],
        ["b", 1, 1],
        ["c", 3, -2],
    ]
