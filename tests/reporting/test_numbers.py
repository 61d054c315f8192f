"""The numbers behind every figure and sentence, against values that are worked out apart."""

import math
import re
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import binomtest

import pipeline
from pipeline.analysis import cells, charts, contents, duels, played, quantiles, sentences, sweeps
from pipeline.analysis.claims import claims
from pipeline.analysis.study import studies
from pipeline.reporting import style
from pipeline.reporting.page import drawings as drawings_of
from pipeline.store import columns, reader
from tests.helpers import cli, write
from tests.rules.games import save, source

# From a separately written solver: always_roll's wins against always_pass, and their ties.
WINS, TIES = 0.697378705934, 0.009103913731
PAIR = "game: two-bust\nplayer1: &f [always_pass, always_roll]\nplayer2: *f"


def stored():
    return reader.read(Path("results"), [*columns.COMPARED, "policy"], slim=True)


def study(text):
    cli("run", write(text if "trials" in text else f"trials: 2000\n{text}"))
    return studies(stored()[0])[0]


def drawings(text):
    found = study(text)
    return {d.name: d for d in drawings_of(found, quantiles.distributions(found))}


def findings(found):
    return [sentences.sentence(found, claim) for claim in claims(found)]


def tournament_of(text):
    return duels.tournaments(study(text))[0]


def matrix(tournament):
    return charts.tournament_grid(tournament).map(tournament.score.known["value"].get)


def main_table(text):
    found = study(text)
    table = contents.main_table(found, quantiles.distributions(found))
    return {column.heading: column.texts for column in table.columns}, table


def test_the_table_has_every_outcome_and_each_statistic_in_four_figures():
    # One die less another: its variance is 35 / 6, and 35 of 36 throws give 4 or less.
    step = (
        "x = play.roll()[0] - play.roll()[0] + self.bonus; return End('up' if x > 0 else None, x=x)"
    )
    save(source(step, 'bonus: int = 0\noutcomes = ("up",)'), "configs/game.py")
    columns, table = main_table("game: game.py\nbonus: [0, 10]")
    assert columns == {
        "bonus": ["0", "10"],
        "chance of up": ["41.667%", "100%"],
        "mean x": ["0", "10.0000"],
        "sd of x": ["2.42", "2.42"],
        "median of x": ["0", "10"],
        "95th percentile of x": ["4", "14"],
    }
    assert (table.example, table.notes) == ("bonus=0", ["Every value is exact."])
    columns, _ = main_table("game: game.py\nexact: no\nseed: [1, 2]")
    assert columns["measure"] == ["chance of up", "mean x"]
    assert re.fullmatch(r"4\d\.\d% ± 1\.5%", columns["value"][0])
    assert (columns["median"], columns["95th percentile"]) == (["", "≈ 0"], ["", "≈ 4"])


def test_a_chance_of_so_many_or_more_counts_the_tail_that_is_not_listed():
    # The rolls until a six are k or more with the chance (5/6) ** (k - 1).
    found = study("game: tenzi\ndice: 1\nkeep: named_face")
    (entries,) = quantiles.at_least(found, quantiles.distributions(found))["rolls"].values()
    assert entries[:3] == [[1, "100%"], [2, "83.333%"], [3, "69.444%"]]
    value, chance, top = entries[-2]
    assert top is None
    assert float(chance[:-1]) == pytest.approx(100 * (5 / 6) ** (value - 1), rel=1e-4)


def test_measures_pool_the_longest_run_of_each_seed():
    found = study("game: yahtzee\nrolls: [3, 9]\nseed: 1..3\ntrials: [50, 200]")
    chance, groups = (measure.known.iloc[-1] for measure in found.measures[:2])
    hits = pd.read_parquet("results/rates").query("rolls == 9 and trials == 200")["hits"]
    assert hits.nunique() > 1
    assert chance["simulated"] == hits.sum() / 600
    assert (chance["low"], chance["high"]) == pytest.approx(
        binomtest(hits.sum(), 600).proportion_ci()
    )
    means = pd.read_parquet("results/statistics").query("rolls == 9 and trials == 200")[::2]
    assert groups["simulated"] == pytest.approx(means["mean"].mean())
    half = 1.96 * means["exact_sd"].iloc[0] / math.sqrt(600)
    assert groups["high"] - groups["simulated"] == pytest.approx(half, rel=1e-4)
    assert studies(stored()[0])[0].pooling == "pooled over 3 seeds"


def test_a_heatmap_has_the_exact_values_in_their_places():
    found = study("game: yahtzee\nsides: [6, 2]\nrolls: [3, 1, 2]")
    (labels,) = charts.sweep_grids(*sweeps.sweeps(found, found.variants.index)).values()
    grid = labels.map(found.measures[0].known["value"].get)
    assert (grid.index.tolist(), grid.columns.tolist()) == ([6, 2], [1, 2, 3])
    assert grid.loc[6].tolist() == pytest.approx([1 / 1296, 221 / 17496, 347897 / 7558272])
    assert grid.loc[2, 3] == 83 / 128


def test_a_tournament_and_its_ranking():
    tournament, share = tournament_of(PAIR), WINS + TIES / 2
    assert matrix(tournament).to_numpy().ravel() == pytest.approx([0.5, share, 1 - share, 0.5])
    best = tournament.ranking().iloc[0]
    assert (best["strategy"], best["exact"]) == ("always_roll", pytest.approx((share + 0.5) / 2))
    rates = pd.read_parquet("results/rates").set_index(["player1", "player2", "outcome"])["rate"]
    as_first, as_second = rates["always_roll", "always_pass"], rates["always_pass", "always_roll"]
    points = (
        as_first["player1_wins"] + as_second["player2_wins"] + (as_first + as_second)["tie"] / 2
    )
    assert best["simulated"] == pytest.approx((points + 1) / 4)


def test_two_rules_under_one_name_stay_apart():
    entry = "- {{strategies: {{mine: {}}}, player1: [mine, optimal], player2: [mine, optimal]}}\n"
    entries = entry.format("always_pass") + entry.format("hold_at_15")
    grid = matrix(tournament_of(f"game: two-bust\nexperiments:\n{entries}"))
    assert list(grid) == ["optimal", "mine (hold_at_15)", "mine (always_pass)"]
    assert grid.loc["optimal", "mine (always_pass)"] == pytest.approx(WINS + TIES / 2)


def test_seats_that_play_for_statistics_are_ranked_by_their_lead():
    step = "return End(a=position, b=play.choose([1, 5], 2)) if position else play.choose([1, 3])"
    save(source(step, 'outcomes = ()\ngoals = ("max a", "min b")'), "configs/game.py")
    tournament = tournament_of("game: game.py\nplayer1: &f [optimal, random]\nplayer2: *f")
    assert matrix(tournament).loc["optimal", ["optimal", "random"]].tolist() == [4, 6]
    assert pipeline.load(table="ranking")["lead"].tolist() == [0.75, -0.75]
    assert "the best strategy is optimal (0.750000)" in " ".join(cli("report").stderr.split())


def test_the_estimate_and_its_band():
    found = charts.convergence(study("game: yahtzee\nrolls: 1\nsides: 2\ntrials: [100, 1e4]"))
    rows = found.rows
    rates = pd.read_parquet("results/rates")["rate"]
    assert rows["band"].tolist() == pytest.approx(
        [1.96 * 15**0.5 / 16 / n for n in (10, 100)], rel=1e-4
    )
    assert rows["simulated"].tolist() == rates.tolist()
    assert rows["error"].tolist() == (rates - 1 / 16).abs().tolist()


def test_agreement_and_z_scores():
    found = study("game: yahtzee\ntrials: [500, 9000]")
    (row,) = charts.agreement(found, "chance").to_dict("records")
    rates = pd.read_parquet("results/rates")
    longest = rates.iloc[-1]
    errors = [100 * (longest[name] - 347897 / 7558272) for name in ("rate", "ci_low", "ci_high")]
    assert [row["error"], row["error_low"], row["error_high"]] == pytest.approx(errors)
    assert charts.z_scores(rates).tolist() == [longest["z"]]


def test_bars_are_pooled_shares_beside_exact_chances_with_negative_values():
    bars = charts.histograms(study("game: chuck-a-luck\nseed: [1, 2]"))["chuck-a-luck"]["gain"]
    hits = pd.read_parquet("results/distributions").groupby("value")["hits"].sum()
    assert bars.rows["value"].tolist() == [-1, 1, 2, 3]
    assert bars.rows["exact"].tolist() == pytest.approx([125 / 216, 75 / 216, 15 / 216, 1 / 216])
    assert bars.rows["simulated"].tolist() == (hits / 4000).tolist()


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        (
            "game: yahtzee\ntrials: 20",
            "There were too few trials to tell whether the simulations agree.",
        ),
        (
            "game: pig\ntrials: 2",
            "There were too few trials to tell whether the simulations agree.",
        ),
        ("game: yahtzee\ntrials: 500", "No simulation disagrees"),
        ("game: yahtzee\ntrials: 230", "to tell whether the simulations agree, in 2 tests."),
        ("game: yahtzee\ntrials: 1e5", "No simulation disagrees with its exact answer."),
    ],
)
def test_the_banner(text, headline):
    study(text)
    assert headline in contents.banner(stored()).headline


def test_a_column_has_one_unit():
    rates = study("game: yahtzee\nrolls: 1\ndice: [5, 9, 30]\ntrials: 2e6").tables["rates"]
    for column in cells.measures(rates)[1:4]:
        assert all(re.fullmatch(r"[\d.e-]+%( to [\d.e-]+%)?", text) for text in column.texts)


def test_how_many_rolls_is_on_a_linear_scale_and_vanishing_chances_are_not():
    assert not charts.wants_log(pipeline.exact("yahtzee", sides=[4, 6, 20], rolls="1..36")["exact"])
    assert charts.wants_log(pipeline.exact("yahtzee", dice="2..20")["exact"])


def test_seats_with_different_lists_are_ranked_apart():
    lists = "player1: [always_roll, always_pass]\nplayer2: [always_pass, hold_at_10]"
    tournament = tournament_of(f"game: two-bust\n{lists}")
    rows, grid = tournament.ranking(), matrix(tournament)
    assert rows[["seat", "rank", "strategy"]].to_numpy().tolist() == [
        ["first", 1, "always_roll"],
        ["first", 2, "always_pass"],
        ["second", 1, "hold_at_10"],
        ["second", 2, "always_pass"],
    ]
    assert rows["exact"].tolist() == pytest.approx([*grid.mean(axis=1), *(1 - grid.mean())])


def test_a_figure_names_the_values_that_it_holds_fixed():
    drawn = drawings("game: yahtzee\nsides: 8\nrolls: 1..3")
    assert drawn["curves"].title == "How the game changes with rolls, given sides=8"


def test_changed_rules_are_not_told_as_the_standard_ones():
    changed = study("game: two-bust\ndice: 1")
    assert played.summary(changed).startswith("The standard game: Two players")
    assert ("dice", "1", "number of dice; standard: 3") in played.parameters_played(changed)
    assert played.summary(study("game: two-bust")).startswith("Two players")


def test_means_of_different_units_are_set_against_their_own_errors():
    step = "return End(small=play.roll()[0], large=1000 * play.roll()[0])"
    save(source(step, "outcomes = ()"), "configs/game.py")
    rows = charts.agreement(study("game: game.py"), "mean")
    assert (rows["error_high"] - rows["error_low"]).tolist() == pytest.approx([3.92] * 2, abs=0.01)


def test_no_cell_is_marked_as_the_standard_game_if_all_are():
    step = "return End(x=position + play.choose([1, 5], 2)) if position else play.choose([1, 3])"
    save(source(step, 'outcomes = ()\ngoals = ("max x", "max x")'), "configs/game.py")
    found = drawings("game: game.py\nplayer1: &f [optimal, random]\nplayer2: *f")
    with style.drawn(found["heatmap"]) as figure:
        assert not figure.axes[0].patches
