"""The views summary and ranking, in Python and in the commands."""

import io
import json

import pandas as pd
import pytest

import pipeline
from pipeline import End
from tests.helpers import cli, write
from tests.rules.games import game

TOURNAMENT = "game: two-bust\ntrials: 1e4\nplayer1: &f [always_pass, always_roll]\nplayer2: *f"


def test_a_row_has_the_parameters_and_every_measure():
    rows = pipeline.simulate(
        "two-bust", player2=["always_pass", "hold_at_15"], trials=1e4, table="summary"
    )
    first = rows.iloc[0]
    assert len(rows) == 2
    assert first[["player1_wins", "tie", "mean_rounds", "edge"]].tolist() == pytest.approx(
        [0.697378705934, 0.009103913731, 2.420217744975, 0.697378705934 - 0.293517380335]
    )
    rates = pipeline.simulate("two-bust", player2="always_pass", trials=1e4)["rate"]
    assert first["simulated_edge"] == pytest.approx(rates[0] - rates[1])
    assert (first["simulated_tie"], first["verdict"]) == (rates[2], "consistent")
    assert "rolls" not in rows


def test_the_verdict_is_the_worst():
    assert (
        pipeline.simulate("yahtzee", trials=1000, table="summary")["verdict"].item()
        == "uninformative"
    )
    assert pipeline.simulate("yahtzee", trials=1000)["verdict"].item() == "consistent"


def test_a_name_that_is_shared_loses_nothing():
    kind = game(
        lambda at, play: End("edge", rolls=7),
        outcomes=["edge"],
        rolls=2,
        edge=3,
        __annotations__={"rolls": int, "edge": int},
    )
    row = pipeline.exact(kind, table="summary").iloc[0]
    assert row[["rolls", "mean_rolls", "edge", "chance_edge"]].tolist() == [2, 7, 3, 1]


@pytest.mark.parametrize("view", ["summary", "ranking"])
def test_run_load_and_compare_give_the_same(view):
    write("game: [yahtzee, tenzi]\ntrials: 1e4\ndice: 2", "other")
    ran = pipeline.run(write(TOURNAMENT).parent, table=view)
    pd.testing.assert_frame_equal(pipeline.load(table=view), ran)
    printed = pd.read_csv(io.StringIO(cli("compare", "--table", view, "--format", "csv").stdout))
    measure = "mean_rolls" if view == "summary" else "share"
    assert list(printed) == list(ran)
    assert printed[measure].dropna().tolist() == pytest.approx(ran[measure].dropna().tolist())


def test_a_sweep_prints_its_summary_and_a_program_still_gets_rates():
    words = ["exact", "two-bust", "win_above=10..13"]
    assert len(cli(*words).stdout.splitlines()) == 6
    assert len(json.loads(cli(*words, "--format", "json").stdout)) == 12
    for sort, first in (("tie", "13"), ("-Mean Rounds", "13"), ("rounds", "10")):
        assert cli(*words, "--sort", sort).stdout.splitlines()[2].split()[0] == first
    assert "did you mean edge" in cli(*words, "--sort", "egde", status=2).stderr


def test_a_tournament_prints_its_ranking():
    assert cli("run", write(TOURNAMENT)).stdout.splitlines()[-3].split()[:3] == [
        "1",
        "always_roll",
        "60.097%",
    ]
    assert (
        "needs several strategies" in cli("exact", "yahtzee", "--table", "ranking", status=2).stderr
    )


def test_a_goal_can_name_an_outcome_after_max():
    def step(at, play):
        return End("a" if play.roll(1, play.choose([4, 2])) == (1,) else "b")

    kind = game(step, outcomes=["a", "b"], goals=["max a", "max b"])
    row = pipeline.exact(kind, player1="random", table="summary").iloc[0]
    assert (row["a"], row["edge"]) == (3 / 8, -1 / 4)
