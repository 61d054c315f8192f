"""How findings are worded, for values that are worked out apart."""

import dataclasses

import pytest

import pipeline
from pipeline.analysis import charts
from tests.reporting.test_numbers import PAIR, drawings, findings, main_table, study
from tests.rules.games import save, source

SAID = {
    "game: yahtzee": "The chance of yahtzee is 4.6029%, the mean largest_group is 3.07922",
    "game: yahtzee\nrolls: 8..12": "crosses 50% between rolls=9 (48.601%) and rolls=10 (55.553%).",
    "game: yahtzee\nrolls: 1..3": "standard game (rolls=3), the chance of yahtzee is 4.6029%",
    "game: yahtzee\nrolls: 1\ndice: 6\nsides: [2, 20]": "lowest with sides=20 (0.000031250%).",
    "game: tenzi\ndice: 1..2\nkeep: named_face": "The mean rolls is highest with dice=2 (8.72727). "
    "It is lowest with dice=1 (6.00000).",
    "game: two-bust\nplayer1: [always_roll, always_pass]\nplayer2: [hold_at_10, hold_at_12]": (
        "the best strategy in seat 2 is hold_at_12"
    ),
    "game: pig-party\nseats: 1\ntarget: 9\nplayer1: [random, optimal]": 'For the goal "min turns", '
    "the best mean turns is with player1=optimal",
    PAIR: "By the mean share of the games, the best strategy is always_roll (60.097%).",
    "game: two-bust\nplayer2: [optimal, always_pass, always_roll]": "is with player2=optimal "
    "(49.245%), tied with player2=always_roll.",
    "game: two-bust": "Neither seat has an edge: each wins 49.245%.",
    "game: yahtzee\nsides: [4, 6]\nrolls: 4..6": "between rolls=5 (40.058%) and rolls=6 (51.906%) "
    "with sides=4.",
    "game: yahtzee\nexperiments: [{}, {sides: 17}, {dice: 4, rolls: 9}]": "lowest with sides=17 (",
    "game: pig": "The seat that wins most is seat 1 with player1_wins (53.470%).",
    "game: two-bust\nequal_turns: [yes, no]": "Of 2 variants, neither seat has an edge in 1; "
    "seat 1 wins most in 1.",
}
TRIPLE = """
from pipeline import End, Rules

class Triple(Rules):
    triple: int = 3
    table_limit: int = 1
    stake: int = 1
    outcomes = ("win", "lose")

    def step(self, position, play):
        hits = play.roll(3).count(1)
        return End("win", gain=[0, 1, 2, self.triple][hits]) if hits else End("lose", gain=-1)
"""
TUG = """
from pipeline import End, Rules, strategy

class Tug(Rules):
    goals = ("max x", "min x")

    def step(self, position, play):
        pull = play.choose([0, 1], 2 if position else 1)
        return End(x=10 + position[0] - pull + play.roll()[0]) if position else (pull,)

    @strategy
    def idle(self, position, options):
        return 0
"""
HEAD_START = """
from pipeline import End, Rules

class HeadStart(Rules):
    extra: int = 0
    goals = ("max a", "max b")

    def step(self, position, play):
        return End(a=play.roll()[0], b=play.roll()[0] + self.extra)
"""


@pytest.mark.parametrize("text", SAID)
def test_findings(text):
    assert SAID[text] in " ".join(findings(study(text)))


def test_a_crossing_is_between_two_variants_and_only_what_changes_is_told():
    save(TRIPLE, "configs/game.py")
    # The mean gain is (triple - 20) / 216.
    for sweep in ("19..21", "18..20", "20..22"):
        said = findings(study(f"game: game.py\ntriple: {sweep}"))[0]
        assert said == "The mean gain is exactly 0 with triple=20."
    text = "game: game.py\ntriple: [3, 10, 38]"
    assert findings(study(text)) == [
        "The mean gain crosses 0 between triple=10 (-0.0462963) and triple=38 (0.0833333).",
        "In the standard game (triple=3), the mean gain is -0.0787037.",
        "The mean gain is highest with triple=38 (0.0833333). It is lowest with triple=3 "
        "(-0.0787037).",
    ]
    assert "heatmap" not in drawings("game: game.py\nstake: 1..2\ntable_limit: 1..2")


def test_every_measure_that_changes_has_a_panel_and_a_change_of_sign_has_a_line():
    step = "return End('win', gain=self.pay) if play.roll()[0] <= self.mark else End(gain=-1)"
    save(source(step, 'pay: int = 1\nmark: int = 1\noutcomes = ("win",)'), "configs/game.py")
    grid = study("game: game.py\npay: [2, 9]\nmark: [1, 2]")
    labels = grid.variants.index
    panels = charts.panels(grid, labels)
    assert [(p.title, list(p.levels)) for p in panels] == [
        ("chance of win", []),
        ("mean gain", [0]),
    ]
    one_mark = labels[grid.variants["mark"] == 2]
    assert [panel.title for panel in charts.panels(grid, one_mark)] == ["mean gain"]


@pytest.mark.parametrize("rolls", ["1..3", "1..2"])
def test_grey_cells_are_mentioned_only_if_there_are_any(rolls):
    found = drawings(f"game: yahtzee\nexperiments: [{{rolls: 1..3}}, {{dice: 4, rolls: {rolls}}}]")
    assert ("Grey" in found["heatmap"].description) == (rolls == "1..2")


def wheel(names, goals=""):
    """A game in which the outcome number `lucky` has two chances in seven, and the others one."""
    step = "return End(self.outcomes[[*range(6), self.lucky - 1][play.roll(1, 7)[0] - 1]])"
    outcomes = tuple(names.format(n) for n in range(1, 7))
    save(source(step, f"lucky: int = 5\noutcomes = {outcomes}\n{goals}"), "configs/game.py")


def test_every_seat_counts_and_all_share_a_panel():
    wheel("player{}_wins")
    said = findings(study("game: game.py"))[0]
    assert said == "The seat that wins most is seat 5 with player5_wins (28.571%)."
    sweep = study("game: game.py\nlucky: [2, 6]")
    assert "seat 2 wins most in 1; seat 6 wins most in 1" in " ".join(findings(sweep))
    (panel,) = charts.panels(sweep, sweep.variants.index)
    assert (len(panel.measures), panel.levels) == (6, [1 / 6])


def test_a_seat_has_the_number_in_its_name_whatever_the_order_of_the_outcomes():
    outcomes = 'outcomes = ("player3_wins", "player2_wins", "player1_wins")'
    save(source("return End(self.outcomes[min(play.roll()[0], 3) - 1])", outcomes), "configs/g.py")
    assert "is seat 1 with player1_wins (66.667%)" in findings(study("game: g.py"))[0]


def test_a_variant_whose_trials_are_alike_is_bounded_by_what_they_could_miss():
    text = "game: (d6>armour)*4d6\nexact: no\narmour: [1, 3, 6]\ntrials: "
    (said,) = findings(found := study(f"{text}2000"))
    assert said.endswith("). It is lowest with armour=6 at 0 (all trials alike).")
    assert "or armour" not in said
    greatest = found.tables["statistics"]["greatest"].max()
    missed = found.measures[0].known["missed"].iloc[-1]
    assert missed == pytest.approx((1 - 0.025 ** (1 / 2000)) * greatest)
    assert main_table(f"{text}2000")[0]["median of total"][-1] == "≈ 0"
    (said,) = findings(study(f"{text}20"))
    assert said.endswith("With no interval for 3 variants, the true order is not known.")


def test_a_variant_that_is_known_to_lack_an_outcome_is_neither_highest_nor_lowest():
    found = study("game: risk\nexact: no\ntrials: 500\nattackers: [1, 20]\ndefenders: 20")
    (said,) = (finding for finding in findings(found) if "attackers_left" in finding)
    assert said.endswith("With no interval for 1 variant, the true order is not known.")


def test_outcomes_are_seats_only_by_their_goals_or_their_names():
    wheel("colour{}", "goals = outcomes")
    found = study("game: game.py\nplayers: random")
    goals = dict.fromkeys(found.variants.index, found.game.outcomes)
    with_goals, without = (
        dataclasses.replace(found, game=dataclasses.replace(found.game, goals_by_label=stored))
        for stored in (goals, {})
    )
    assert "is seat 5 with colour5" in findings(with_goals)[0]
    assert findings(without)[0].startswith("The most likely outcome is colour5 (28.571%).")


def test_a_statistic_that_both_seats_fight_over_has_a_best_for_each():
    save(TUG, "configs/game.py")
    said = findings(study("game: game.py\nplayer1: idle\nplayer2: [idle, optimal]"))[0]
    assert said == 'For seat 2\'s goal "min x", the best mean x is with player2=optimal (12.5000).'


def test_the_edge_is_then_that_statistic():
    game = save(TUG)
    assert pipeline.exact(game, table="summary")["edge"].item() == pytest.approx(13.5)
    tuned = pipeline.tune(game, "edge near 14.5", player2=["optimal", "idle"])
    assert tuned[["player2", "estimate"]].iloc[0].tolist() == ["idle", pytest.approx(14.5)]


def test_the_edge_crosses_zero():
    save(HEAD_START, "configs/game.py")
    said = findings(study("game: game.py\nextra: [-2, 0, 2]"))[0]
    assert said == "The edge is exactly 0 with extra=0."
    said = findings(study("game: game.py\nextra: [-2, 2]"))[0]
    assert said == "The edge crosses 0 between extra=-2 (+2.00000) and extra=2 (-2.00000)."


def test_one_half_is_no_mark_among_three():
    step = 'return End("win" if play.chance(self.luck) else "lose")'
    save(source(step, 'luck: float = 0.5\ngoals = ("win", "lose", "lose")'), "configs/game.py")
    said = " ".join(findings(study("game: game.py\nluck: [0.2, 0.8]")))
    assert "highest with luck=0.8 (80.000%)" in said
    assert "crosses" not in said
