"""How findings are worded, for values that are worked out apart."""

import pandas as pd
import pytest

import pipeline
from pipeline.analysis import charts, findings
from pipeline.reporting.drawings import drawings
from tests.reporting.test_numbers import PAIR, chart, study
from tests.rules.games import save, source

SAID = {
    "game: yahtzee": "With sides=6, dice=5, rolls=3, keep=most_common, the chance of yahtzee is "
    "4.6029% (1 in 21.73) and the mean largest_group is 3.07922.",
    "game: yahtzee\nsides: [6, 20]\nrolls: 8..34": "passes one half at rolls=10 for sides=6; at "
    "rolls=33 for sides=20.",
    "game: yahtzee\nrolls: [1, 5, 20]": "passes one half between rolls=5 and rolls=20.",
    "game: yahtzee\nsides: 2..5": "falls below one half at sides=3.",
    "game: yahtzee\nexperiments: [{sides: 8, dice: 4, rolls: 1..15}, {rolls: 9, sides: 2..9}]": (
        "With sides=8, dice=4, keep=most_common, the chance of yahtzee passes one half at rolls=11."
        " With dice=5, rolls=9, the chance of yahtzee falls below one half at sides=6."
    ),
    "game: yahtzee\nrolls: 1..3": "runs from 0.077160% (rolls=1) to 4.6029% (rolls=3). In the "
    "standard game it is 4.6029%.",
    "game: yahtzee\nrolls: 1\ndice: 6\nsides: [2, 20]": "from 1 in 3,200,000 (sides=20) to",
    "game: risk\nattackers: 2..6\ndefenders: [1, 3, 12]": "it is always above one half for "
    "defenders=1; it never reaches one half for defenders=12.",
    "game: risk\nattackers: 9..10": "With defenders=10, the chance of attacker_wins passes",
    "game: tenzi\ndice: 1..2\nkeep: named_face": "runs from 6.00000 (dice=1) to 8.72727 (dice=2).",
    "game: two-bust\nplayer1: [always_roll, always_pass]\nplayer2: [hold_at_10, hold_at_12]": (
        "Of 2 strategies in the second seat, the best is hold_at_12"
    ),
    "game: pig-party\nseats: 1\ntarget: 9\nplayer1: [random, optimal]": "of 2 strategies, the best "
    "is optimal, with a mean turns of",
    PAIR: "the best is always_roll, with a mean share of the games of 60.097%; the worst is "
    "always_pass, with 39.903%.",
    "game: two-bust\nplayer2: [optimal, always_pass, always_roll]": "in the second seat against "
    "always_roll, optimal and always_roll are tied for best, level with it; the worst is "
    "always_pass, behind by 40.386 points.",
    "game: two-bust": "With the standard rules, when both play always_roll, going first is worth "
    "nothing (49.245% against 49.245%, and 1.5108% draws).",
    "game: pig": "going first is worth 6.940 points (53.470% against 46.530%, and no draws).",
    "game: two-bust\nequal_turns: [yes, no]": "going first is worth nothing (49.245% against "
    "49.245%, and 1.5108% draws) in the standard game. It matters most with equal_turns=false, "
    "where it is worth 18.522 points",
    "game: two-bust\nexperiments: [{players: always_roll}, {players: until_ahead}]": "matters most "
    "with both playing until_ahead, where it is a handicap of 20.352 points",
    "game: two-bust\nplayer1: &f [optimal, always_roll]\nplayer2: *f": "the 2 strategies are tied.",
    "game: two-bust\nexperiments: [{player1: always_pass, player2: optimal}, {player1: optimal, "
    "player2: always_pass}]": "optimal is favoured against always_pass, with 70.193% of the games "
    "(a draw counts half): perfect play gains 20.193 points. Going first, optimal is ahead by "
    "40.386 points (69.738% against 29.352%, and 0.91039% draws); going second, it is ahead by",
    "game: two-bust\nplayer1: always_pass": "when always_pass goes first against always_roll, "
    "always_roll is favoured by 40.386 points (69.738% against 29.352%, and 0.91039% draws).",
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
    assert SAID[text] in " ".join(findings.findings(study(text)))


def test_the_measure_that_changes_leads():
    save(TRIPLE, "configs/game.py")
    text = "game: game.py\ntriple: [3, 5, 10, 20]"
    assert findings.findings(study(text)) == [
        "With table_limit=1, stake=1, the mean gain is exactly 0 at triple=20. As a bet, that is "
        "where it becomes fair.",
        "The mean gain runs from -0.0787037 (triple=3) to 0 (triple=20). In the standard game it "
        "is -0.0787037.",
    ]
    assert next(iter(chart(charts.Curves, text).panels)).name == "gain"
    assert chart(charts.Heatmaps, f"{text}\nstake: 1..2").measure.name == "gain"
    flat = study("game: game.py\nstake: 1..2\ntable_limit: 1..2")
    assert "heatmap" not in [drawing.name for drawing in drawings(flat)]


@pytest.mark.parametrize("rolls", ["1..3", "1..2"])
def test_grey_cells_are_mentioned_only_if_there_are_any(rolls):
    every = drawings(
        study(f"game: yahtzee\nexperiments: [{{rolls: 1..3}}, {{dice: 4, rolls: {rolls}}}]")
    )
    (heatmap,) = (drawing for drawing in every if drawing.name == "heatmap")
    assert ("Grey" in heatmap.description) == (rolls == "1..2")


def test_how_far_off_a_simulation_is():
    said = findings.findings(study("game: yahtzee\ntrials: [100, 1e4]\nseed: 1..3"))[0]
    rates = pd.read_parquet("results/rates")
    few, many = (100 * (rates["rate"] - rates["exact"]).abs()).groupby(rates["trials"]).mean()
    assert f"{few:.2g} points after 100 trials and by {many:.2g} points after 10,000" in said


@pytest.mark.parametrize(
    ("players", "said"),
    [
        ("", "the mean x is 13.5000."),
        (
            "player1: &f [optimal, idle]\nplayer2: *f",
            "perfect play gains 1.00000. Going first, optimal is at a mean x of 14.5000; going "
            "second, it is at a mean x of 12.5000.",
        ),
        (
            "player1: idle\nplayer2: [optimal, idle]",
            "the best is optimal, at a mean x of 12.5000; the worst is idle, at a mean x of 13.5",
        ),
        (
            "player1: [idle, random]\nplayer2: [optimal, idle]",
            "in the second seat, the best is optimal, with a mean x of 12.7500; the worst is idle",
        ),
    ],
)
def test_a_statistic_that_both_seats_fight_over_has_no_even_value(players, said):
    save(TUG, "configs/game.py")
    found = " ".join(findings.findings(study(f"game: game.py\n{players}")))
    assert said in found
    assert not any(words in found for words in ("ahead by", "behind by", "first is worth"))


def test_the_edge_is_then_that_statistic():
    game = save(TUG)
    assert pipeline.exact(game, table="summary")["edge"].item() == pytest.approx(13.5)
    tuned = pipeline.tune(game, "edge near 14.5", player2=["optimal", "idle"])
    assert tuned[["player2", "estimate"]].iloc[0].tolist() == ["idle", pytest.approx(14.5)]


def test_an_advantage_is_not_tied_with_a_handicap():
    save(HEAD_START, "configs/game.py")
    assert findings.findings(study("game: game.py\nextra: [-2, 0, 2]"))[0].endswith(
        "It helps most with extra=-2, where it is worth 2.00000. It hurts most with extra=2, "
        "where it is a handicap of 2.00000."
    )


def test_one_half_is_no_mark_among_three():
    step = 'return End("win" if play.chance(self.luck) else "lose")'
    save(source(step, 'luck: float = 0.5\ngoals = ("win", "lose", "lose")'), "configs/game.py")
    (said,) = findings.findings(study("game: game.py\nluck: [0.2, 0.8]"))
    assert "runs from 20.000% (luck=0.2) to 80.000% (luck=0.8)" in said
