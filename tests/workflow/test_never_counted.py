"""A statistic that a variant never counts is 0, wherever it is shown."""

from pathlib import Path

import pandas as pd
import pytest

import pipeline
from tests.helpers import cli, rewrite, run_configs, write

# Two leaps, each a fall if a d4 shows more than the grip. So the mean is (4 - grip) / 2.
LEAPS = """\
from pipeline import End, Rules, strategy

class Leaps(Rules):
    grip: int = 2
    goals = ("min falls",)
    default_strategy = "bold"

    def start(self):
        return 2

    def step(self, left, play):
        if not left:
            return End({ending})
        if play.choose(("leap", "crawl")) == "leap" and play.roll(sides=4)[0] > self.grip:
            play.count({name})
        return left - 1

    @strategy
    def bold(self, left, options):
        return "leap"

    @strategy
    def shy(self, left, options):
        return "crawl"
"""
SOLVED_OR_NOT = pytest.mark.parametrize("exact", ["auto", "no"])
SWEEP = "{game: leaps.py, grip: 2..4, trials: 400, record_trials: 2, exact: %s}"


def leaps(ending="", name="'fa' + 'lls'"):
    """By default, only playing or exploring can find the statistic's name."""
    Path("leaps.py").write_text(LEAPS.format(ending=ending, name=name))
    return "leaps.py"


def assert_zero_in_every_table(table, exact):
    def sure(name, about="statistic == 'falls'"):
        return table(name).query(f"grip == 4 and {about}")

    means = sure("statistics")
    assert means[["mean", "sd", "greatest"]].values.tolist() == [[0, 0, 0]]
    assert means["verdict"].item() == ("consistent" if exact == "auto" else "unsolved")
    assert means["exact_mean"].dropna().tolist() == ([0] if exact == "auto" else [])
    assert sure("distributions")[["value", "hits"]].values.tolist() == [[0, 400]]
    assert set(sure("quantiles")["value"]) == {0}
    assert sure("tails")[["value", "at_most"]].values.tolist() == [[0, 1]]
    assert sure("summary", "trials > 0")["simulated_mean_falls"].item() == 0
    assert sure("differences", "measure == 'mean_falls'")["reading"].item() == "lower"
    assert set(table("trials").query("experiment.str.contains('grip=4')")["falls"]) == {0}


@SOLVED_OR_NOT
@pytest.mark.parametrize("ending", ["", "leaps=2"])
def test_it_is_zero_when_simulated(exact, ending):
    keys = {"game": leaps(ending), "grip": [2, 4], "trials": 400, "exact": exact}
    assert_zero_in_every_table(lambda name: pipeline.simulate(table=name, **keys), exact)


@SOLVED_OR_NOT
def test_it_is_stored_as_zero(exact):
    leaps()
    pipeline.run(write(SWEEP.replace("leaps.py", "../leaps.py") % exact))
    assert pd.read_parquet("results/statistics").query("grip == 4")["mean"].tolist() == [0]
    assert pd.read_parquet("results/trials")["falls"].notna().all()
    assert_zero_in_every_table(lambda name: pipeline.load(table=name), exact)
    cli("compare")


@SOLVED_OR_NOT
def test_it_is_zero_in_results_that_were_stored_without_it(exact):
    leaps("leaps=2")
    run_configs(write(SWEEP.replace("leaps.py", "../leaps.py") % exact))
    whole = pipeline.load(table="statistics").query("grip == 4 and statistic == 'falls'")
    for table in ("statistics", "distributions"):
        rewrite(
            f"results/{table}/test.parquet",
            lambda rows: rows.query("grip < 4 or statistic != 'falls'").reset_index(drop=True),
        )
    rewrite(
        "results/trials/test.parquet",
        lambda rows: rows.assign(falls=rows["falls"].mask(rows["experiment"].str.contains("=4"))),
    )
    assert_zero_in_every_table(lambda name: pipeline.load(table=name), exact)
    found = pipeline.load(table="statistics").tail(1)
    pd.testing.assert_frame_equal(found.set_axis(whole.index), whole)
    best = "at 0 (all trials alike)" if exact == "no" else "(0)"
    assert f"is with grip=4 {best}" in " ".join(cli("report").stderr.split())
    assert "altered" not in cli("compare").stderr


def test_exact_answers_have_it():
    rows = pipeline.exact(leaps(), grip=[2, 3, 4])
    assert rows["exact_mean"].tolist() == [1, 0.5, 0]
    assert rows["exact_fraction"].tolist() == ["1", "1/2", "0"]


@SOLVED_OR_NOT
def test_the_strategy_that_never_counts_it_ranks_first(exact):
    keys = {"player1": ["bold", "shy"], "trials": 400, "exact": exact}
    rows = pipeline.simulate(leaps(), table="ranking", **keys)
    assert rows["strategy"].tolist() == ["shy", "bold"]
    assert rows["simulated_worth"][0] == 0


@SOLVED_OR_NOT
def test_tune_finds_it_best(exact):
    rows = pipeline.tune(leaps(), "min falls", grip=[2, 3, 4], trials=3000, exact=exact)
    assert rows.loc[0, ["grip", "estimate", "standing"]].tolist() == [4, 0, "best"]


def test_a_variant_alone_has_it_if_the_source_names_it():
    game = leaps(name="'falls'")
    for player in ("bold", "optimal"):
        rows = pipeline.exact(game, grip=4, player1=player)
        assert rows[["statistic", "exact_mean"]].values.tolist() == [["falls", 0]]
    assert pipeline.simulate(game, grip=4, trials=9, exact="no")["mean"].tolist() == [0]
    assert set(pipeline.simulate(game, grip=4, trials=2, table="steps")["falls"]) == {0}
    checked = pipeline.check(game, grip=4, statistic="falls", mean="0.5", trials=100)
    assert checked[["exact_mean", "verdict"]].values.tolist() == [[0, "inconsistent"]]


def test_perfect_play_of_a_whole_game_can_have_it_as_its_goal():
    Path("whole.py").write_text(
        "from pipeline import Rules\n"
        "class Whole(Rules):\n"
        "    grip: int = 2\n"
        "    goals = ('min falls',)\n"
        "    def game(self, play):\n"
        "        if play.roll(sides=play.choose((3, 4), seeing=0))[0] > self.grip:\n"
        "            play.count('falls')\n"
        "        return 'over'\n"
    )
    rows = pipeline.exact("whole.py", grip=[2, 4], table="statistics")
    assert rows["exact_fraction"].tolist() == ["1/3", "0"]


@SOLVED_OR_NOT
def test_a_config_in_which_nothing_is_counted_or_named_is_refused(exact):
    with pytest.raises(pipeline.InputError, match=r"leaps\.py: the game has nothing to count"):
        pipeline.simulate(leaps(), grip=4, trials=9, exact=exact)


@SOLVED_OR_NOT
def test_a_formula_does_not_get_the_total_of_another(exact):
    rows = pipeline.simulate("roll", formula=["2d6", "2d6>7"], exact=exact, table="summary")
    assert rows.dropna(subset="simulated_mean_total")["formula"].tolist() == ["2d6"]
