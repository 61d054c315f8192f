"""Tables, findings and figures of games that are simulated and not solved."""

import math

import pandas as pd
import pytest

from pipeline.analysis import cells, charts, contents, duels, footnotes, views
from pipeline.reporting import style
from tests.helpers import cli
from tests.reporting.test_numbers import drawings, findings, main_table, stored, study
from tests.rules.games import save, source

DUEL = "game: pig-party\nexact: no\ntarget: 15\nplayer1: &f [steady, random]\nplayer2: *f"
GRID = "game: risk\nexact: no\ntrials: [20, 200]\nattackers: [2, 6]\ndefenders: [1, 3]"


def test_a_mean_has_its_interval_or_says_why_not():
    assert "too few trials" in cli("simulate", "craps", "exact=no", "trials=20").stdout
    *_, mean, closing = cli("simulate", "craps", "exact=no", "trials=2000").stdout.splitlines()
    assert " to " in mean
    assert "%" not in mean
    assert closing.endswith("simulated and not solved, so nothing is tested.")


def test_a_ranking_goes_by_the_simulation():
    found = study(f"trials: 300\n{DUEL}")
    ranking, summary = views.ranking(found), views.summary(found)
    assert ranking[["strategy", "worst_rank"]].to_numpy().tolist() == [["steady", 1], ["random", 2]]
    assert ranking["share"].isna().all()
    assert summary[["edge", "player1_wins"]].isna().all(axis=None)
    assert views.in_order(summary, "-edge")["simulated_edge"].is_monotonic_decreasing
    assert "the best strategy is steady (" in findings(found)[0]
    assert contents.banner(stored()).state == "unsolved"
    assert not contents.needing_attention(stored())


def test_overlapping_intervals_leave_ranks_open():
    strength = {"a": 1, "b": 0.9, "c": -2}
    leads = [(x, y, strength[x] - strength[y]) for x in strength for y in strength]
    rows = pd.DataFrame(leads, columns=["first", "second", "simulated"])
    rows = rows.assign(exact=math.nan, low=rows["simulated"] - 1, high=rows["simulated"] + 1)
    ranking = duels.Tournament("", in_shares=False, pairings=rows).ranking()
    assert ranking[["best_rank", "worst_rank"]].to_numpy().tolist() == [[1, 2], [1, 2], [3, 3]]
    assert (ranking["high"] - ranking["simulated"]).tolist() == pytest.approx([4**0.5 / 6] * 3)


def test_a_finding_claims_no_order_that_few_trials_cannot_show():
    found = study("game: risk\nexact: no\ntrials: 3\nattackers: [2, 3]")
    assert all("too close to tell" in said or "not known" in said for said in findings(found))


@pytest.mark.parametrize("config", [f"trials: 30\n{DUEL}", GRID], ids=["duel", "grid"])
def test_no_figure_calls_a_simulation_exact(config):
    every = drawings(config).values()
    assert len(every) >= 4
    for drawing in every:
        with style.drawn(drawing) as figure:
            texts = [text.get_text() for text in figure.findobj(lambda o: hasattr(o, "get_text"))]
        assert "exact" not in " ".join([drawing.description, *texts])
        assert "interval" in drawing.description


def test_an_unsolved_row_is_no_test():
    experiments = pd.DataFrame({"experiment": ["a", "b"], "seed": 0, "trials": 5})
    said = footnotes.outcome_of_tests(
        experiments, pd.Series(["consistent", "unsolved", "unsolved"])
    )
    assert said.endswith("1 of 1 test consistent; 2 rows unsolved, and not tested.")


def test_bins_are_ranges_and_make_bars_of_one_width():
    rows = pd.DataFrame({"value": [1, 2, 4, 8], "value_to": [1, 3, 7, 11]})
    rows = rows.assign(or_more=False, hits=5, exact=math.nan, trials=20)
    assert cells.measures(rows)[0][:2] == ("values (binned)", ["1", "2 to 3", "4 to 7", "8 to 11"])
    drawn = charts.bars(rows, 20, is_solved=False)
    assert (drawn.width, drawn.rows["simulated"].tolist()) == (4, [0.5, 0.25, 0.25])


RAFFLE = """
from pipeline import End, Rules

class Raffle(Rules):
    outcomes = ("grand_prize", "token")

    def step(self, position, play):
        dice = play.roll(3, 100)
        if max(dice) == 1:
            return End("grand_prize", prize=1_000_000)
        return End("token", prize=0)
"""


def test_means_say_that_they_leave_out_an_outcome_that_never_came_up():
    game, warning = (
        save(RAFFLE, "configs/raffle.py"),
        "The mean of prize has no interval: no trial ended in grand_prize (raffle.py:10)",
    )
    assert warning in cli("simulate", game, "exact=no", "trials=400").stdout
    assert warning in main_table("game: raffle.py\nexact: no\ntrials: 400")[1].notes[0]
    assert "no interval" not in cli("simulate", "craps", "exact=no", "trials=400").stdout


def test_a_solved_mean_has_the_error_of_its_exact_distribution():
    printed = cli("simulate", save(RAFFLE), "trials=400", "--table", "statistics").stdout
    name, simulated, error, exact, sd, *_ = printed.splitlines()[2].split()
    # The variance is 1e12 / 1e6, near enough, so the error of 400 trials is 1,000 / 20.
    assert (name, error, exact, sd) == ("prize", "50.0", "1.00000", "1,000")
    assert simulated == "0"
    assert "No trial ended in grand_prize, so the simulated means leave" in printed


def test_a_histogram_that_would_be_one_spike_is_spread_out():
    step = "return End(prize=[1_000_000, 30, 1, *[0] * 97][play.roll(1, 100)[0] - 1])"
    save(source(step, "outcomes = ()"), "configs/game.py")
    with style.drawn(drawings("game: game.py")["distributions"]) as figure:
        (axes,) = figure.axes
    assert axes.get_yscale() == "log"
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0", "1", "30", "1,000,000"]
