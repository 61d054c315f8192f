"""Rankings of three seats and more, and the seat gap, against values worked out on paper."""

import json

import numpy as np
import pytest
from pytest import approx

import pipeline
from pipeline.analysis import contents, seats
from pipeline.comparison import binomial
from pipeline.comparison.estimates import Estimate
from pipeline.runner import schedule
from tests.helpers import cli, write
from tests.reporting.test_numbers import findings, main_table, study
from tests.rules.games import save

# Each seat puts in one ticket or two, the last has some extra, and the house has its blanks.
DRAW = """
from pipeline import End, Rules, strategy

class Draw(Rules):
    extra: int = 0
    blanks: int = 0
    outcomes = goals = ("a", "b", "c")
    default_strategy = "one"

    def start(self):
        return ()

    def step(self, bids, play):
        if len(bids) < 3:
            return (*bids, play.choose([1, 2], len(bids) + 1))
        hat = "a" * bids[0] + "b" * bids[1] + "c" * (bids[2] + self.extra) + "-" * self.blanks
        drawn = hat[play.roll(1, len(hat))[0] - 1]
        return End(None if drawn == "-" else drawn, x=bids[0], y=bids[1], z=bids[2])

    @strategy
    def one(self, bids, options):
        return 1

    @strategy
    def two(self, bids, options):
        return 2
"""
FIELD = {f"player{seat}": ["one", "two"] for seat in (1, 2, 3)}
TWO = (2 / 4 + 2 * 2 / 5 + 2 / 6) / 4  # the share of two tickets, against 1+1, 1+2, 2+1 and 2+2


def test_a_strategy_is_ranked_by_its_share_over_all_its_seats():
    rows = pipeline.exact(save(DRAW), table="ranking", **FIELD)
    assert rows[["seat", "rank", "strategy", "pairings"]].to_numpy().tolist() == [
        ["all", 1, "two", 12],
        ["all", 2, "one", 12],
    ]
    assert rows["share"].tolist() == approx([TWO, 2 / 3 - TWO])


def test_games_that_nobody_wins_are_shared_and_uneven_seats_are_named():
    rows = pipeline.exact(save(DRAW), table="ranking", blanks=[0, 6], player2="two")
    assert rows["seat"].tolist() == ["2", "1,3"] * 2
    assert rows["share"].tolist() == approx([0.5, 0.25, 0.2 + 0.2, 0.1 + 0.2])


def test_seats_that_play_for_statistics_are_ranked_by_their_lead():
    goals = 'goals = ("max x", "max y", "max z")\n    default_strategy'
    game = save(DRAW.replace("default_strategy", goals))
    assert pipeline.exact(game, table="ranking", **FIELD)["lead"].tolist() == approx([0.5, -0.5])


def test_a_simulated_ranking_has_intervals_and_the_report_names_the_best():
    save(DRAW, "configs/draw.py")
    field = "player1: &f [one, two]\nplayer2: *f\nplayer3: *f"
    found = study(f"game: draw.py\nexact: no\n{field}")
    best = pipeline.load(table="ranking").iloc[0]
    assert best["ci_low"] < TWO < best["ci_high"] < best["ci_low"] + 0.03
    assert (best["best_rank"], best["worst_rank"]) == (1, 1)
    assert "the best strategy is two (" in findings(found)[0]
    assert not contents.ranking(found).notes
    uneven = study("game: draw.py\nplayer1: [one, two]")
    assert findings(uneven)[0].startswith("For seat 1's goal")
    assert contents.ranking(uneven) is None
    asked = study("game: draw.py\nplayer1: [one, two]\nchief: max share")
    assert "different seats" in contents.ranking(asked).notes[0]


def test_a_ranking_of_uneven_seats_is_printed_only_on_request_and_says_so():
    command = ("exact", save(DRAW), "player1=one,two", "extra=3")
    assert "pairings" not in cli(*command).stdout
    assert "different seats" in cli(*command, "--table", "ranking").stdout


@pytest.mark.parametrize("count", [2, 3])
def test_a_finding_says_where_another_strategy_heads_the_ranking(count):
    # A second ticket brings 2 and costs `extra`. Half of a strategy's rivals play the other one.
    gains = "**{n: (b - 1) * (2 - self.extra) for n, b in zip('xyz', bids)}"
    goals = f'goals = ("max x", "max y", "max z")[:{count}]\n    default_strategy'
    game = DRAW.replace("x=bids[0], y=bids[1], z=bids[2]", gains).replace("default_strategy", goals)
    if count == 2:
        game = game.replace("len(bids) < 3", "len(bids) < 2").replace("bids[2]", "1")
    save(game, "configs/draw.py")
    field = "".join(f"\nplayer{seat + 1}: [one, two]" for seat in range(count))
    assert (
        "The highest mean lead passes from two at extra=1 (0.500000) to one at extra=3 (0.500000)."
        in findings(study(f"game: draw.py\nextra: [4, 0, 1, 2, 3]{field}"))
    )


def test_strategies_that_never_meet_have_no_ranking():
    with pytest.raises(pipeline.InputError, match="at one table"):
        pipeline.exact(save(DRAW), table="ranking", players=["one", "two"])


def test_the_seat_gap_is_an_aim_a_column_and_a_finding():
    game, gaps = save(DRAW, "configs/draw.py"), [0, 1 / 4, 2 / 5]
    assert pipeline.tune(game, "min seat_gap", extra="0..2")["estimate"].tolist() == approx(gaps)
    assert pipeline.exact(game, extra="0..2", table="summary")["seat_gap"].tolist() == approx(gaps)
    assert " 25.000%" in cli("tune", game, "min seat_gap", "extra=0..2").stdout
    raced = pipeline.tune(game, "min seat_gap", extra="0..2", exact="no", trials=9000)
    assert raced["standing"].tolist() == ["best", "beaten", "beaten"]
    assert raced["ci_low"].le(gaps).all() and raced["ci_high"].ge(gaps).all()
    text = "game: draw.py\nextra: [2, 1]"
    assert findings(study(text))[0] == "By the seat gap, the fairest variant is extra=1 (25.000%)."
    assert main_table(text)[0]["seat gap"] == ["40.000%", "25.000%"]


def test_the_seat_gap_needs_rivals_which_outcomes_can_stand_for():
    tuned = pipeline.tune("snakes-and-ladders", "min seat_gap", seats=[3, 4], trials=600)
    assert tuned["estimate"].between(0, 0.3).all()
    with pytest.raises(pipeline.InputError, match="has no seat_gap"):
        pipeline.tune("chuck-a-luck", "min seat_gap", dice=[2, 3])


def test_the_interval_of_eight_even_seats_holds_a_gap_of_zero():
    hits = np.random.default_rng(1).multinomial(800, [1 / 8] * 8, size=400)
    ends = np.stack([hits / 800, *binomial.interval(hits, 800)], axis=-1)
    lows = [seats.gap_between([Estimate(*seat) for seat in run]).low for run in ends]
    assert np.count_nonzero(lows) <= 0.05 * len(lows)


@pytest.mark.parametrize(
    ("game", "table", "keys"),
    [
        ("craps", "ranking", {}),
        ("pig-party", "ranking", {"seats": 3, "players": "steady,random"}),
        ("pig-party", "ranking", {"players": "steady,random"}),
        ("pig-party", "ranking", {"player1": "steady,random"}),
        ("pig-party", "ranking", {"seats": 1, "target": "5,6"}),
        ("craps", "differences", {"seed": "1,2"}),
    ],
)
def test_a_view_that_cannot_be_had_is_refused_before_any_play(game, table, keys, monkeypatch):
    monkeypatch.setattr(schedule, "play", lambda *_: pytest.fail("it was played"))
    with pytest.raises(pipeline.InputError, match=table):
        pipeline.simulate(game, table=table, exact="no", **keys)
    config = write(json.dumps({"game": game, "exact": "no", **keys}))
    with pytest.raises(pipeline.InputError, match=table):
        pipeline.run(config, table=table)
