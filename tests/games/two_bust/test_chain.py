import icepool
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipeline
from pipeline import InputError
from pipeline.games.two_bust import chain, turns
from pipeline.markov import dense
from tests.games.two_bust.enumeration import final_scores
from tests.helpers import SCRIPTED, bust_rules, conditions, solved

CAUTIOUS = "'roll if score < 15 or score <= opponent'"

# From a separately written solver: player 1's wins, ties, and the mean of rounds.
REFERENCE = {
    "two-bust": (0.492445824676, 0.015108350649, 1.896070434848),
    "two-bust player2=always_pass": (0.697378705934, 0.009103913731, 2.420217744975),
    "two-bust player2=hold_at_10": (0.661123246858, 0.010234384072, 2.322727015617),
    "two-bust player2=hold_at_15": (0.546541372399, 0.013855672925, 2.026185626022),
    "two-bust player2=max_rolls_2": (0.51366146609, 0.014630012376, 1.947122530051),
    "two-bust player2=until_ahead": (0.598816250549, 0.023340729744, 2.420217744975),
    "two-bust player2=random_0.5": (0.601991705664, 0.0119095016, 2.176009190619),
    f"two-bust player2={CAUTIOUS}": (0.510911094387, 0.016757262612, 2.026185626022),
    "two-bust players=always_pass": (0.494016926647, 0.011966146705, 3.315741176627),
    "two-bust player1=hold_at_10 player2=hold_at_15": (
        0.376815312448,
        0.010576696465,
        2.523073316136,
    ),
    "two-bust equal_turns=no player2=hold_at_15": (0.633275578589, 0.0, 2.026185626022),
    "two-bust bust_loses=turn win_above=50 player1=hold_turn_20 player2=always_pass": (
        0.624677305599,
        0.006099847808,
        6.118526372589,
    ),
    "two-bust sides=8 dice=2 bust_faces=1,2 win_above=30 player1=hold_at_15 player2=until_ahead": (
        0.466800422521,
        0.010810105884,
        5.768898442252,
    ),
    "pig": (0.534698326165, 0.0, 10.200659359259),
}


@pytest.mark.parametrize(("label", "expected"), REFERENCE.items())
def test_reference_values(label, expected):
    exact = solved(label).exact
    found = exact.chances[0], exact.chances[2], exact.distributions[0].mean
    assert found == pytest.approx(expected, abs=2e-12)


def test_pig_as_published():
    """From Neller's nifty.stanford.edu/2010/neller-pig and cs.gettysburg.edu/~tneller."""
    pig = solved("pig")
    assert round(pig.exact.chances[0], 4) == 0.5347
    passes = turns.turn(pig.setup.kernel.data.policies[0], pig.experiment.params.base).passes[
        0, :, 0
    ]
    published = [0.099713, 0.094991, 0.074189, 0.054196, 0.035198, 0.017173]
    assert passes[20:26] == pytest.approx(published, abs=5e-7)
    assert 1 - passes.sum() == pytest.approx(0.624541, abs=5e-7)


@given(
    st.sampled_from(
        [
            "sides=4 dice=1 win_above=5",
            "sides=2 dice=2 win_above=4 bust_faces=none",
            "sides=4 dice=1 win_above=2 bust_faces=1,4",
        ]
    ),
    st.sampled_from(["score", "turn"]),
    st.booleans(),
    SCRIPTED,
    SCRIPTED,
)
def test_against_enumeration_of_every_roll(rules, loses, equal, player1, player2):
    one = solved(
        f"two-bust {rules} bust_loses={loses} equal_turns={equal} "
        f"player1={player1} player2={player2}"
    )
    ends = final_scores(one.experiment.params)
    wins = [sum(p for (_, a, b), p in ends.items() if np.sign(a - b) == s) for s in (1, -1, 0)]
    assert one.exact.chances[:3] == pytest.approx(wins, abs=1e-10)
    for at, law in enumerate(one.exact.distributions):
        listed = [
            sum(p for end, p in ends.items() if end[at] == v) for v in range(len(law.chances))
        ]
        assert law.chances == pytest.approx(listed, abs=1e-10)


def test_against_icepool():
    throw = 2 @ icepool.d(4).map(lambda face: -100 if face == 2 else face)

    def turn(score, hold):
        return throw.map(
            lambda n: 0 if n < 0 else score + n if score + n >= hold else turn(score + n, hold)
        )

    def one_round(first, second):
        if max(first, second) > 7:
            return first, second
        return icepool.tupleize(turn(first, 8), turn(second, 5))

    ends = icepool.Die([(0, 0)]).map(one_round, star=True, repeat="inf")
    margin = ends.map(lambda a, b: (a > b) - (a < b), star=True)
    exact = solved("two-bust sides=4 dice=2 win_above=7 player2=hold_at_5").exact
    assert exact.chances[:3] == pytest.approx(
        [float(margin.probability(s)) for s in (1, -1, 0)], abs=1e-13
    )


@given(bust_rules(equal_turns=st.just(True)), conditions(("score", "turn_total", "turn_rolls")))
def test_equal_strategies_with_equal_turns_win_equally_often(rules, condition):
    chances = solved(f"two-bust {rules} players='roll if {condition}'").exact.chances
    assert sum(chances) == pytest.approx(1, abs=1e-10)
    assert chances[0] == pytest.approx(chances[1], abs=1e-10)


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("two-bust bust_faces=1..6", "cannot end"),
        (
            "two-bust sides=2 dice=1 win_above=60 players=always_pass",
            "would last at least 2.31e.18",
        ),
        ("two-bust win_above=250 players=optimal", "would last at least"),
        ("pig sides=100 dice=10 bust_faces=2..100", "would last at least"),
        ("pig sides=2 win_above=250 players=always_roll", "over 100,000 rolls"),
        ("pig sides=2 win_above=27 players=always_roll", "would last about"),
        (
            "pig win_above=250 players='roll if score + opponent > turn_total * turn_rolls'",
            "budget",
        ),
        ("pig win_above=250 players='roll if turn_rolls * 2 < opponent'", "budget"),
        ("pig players=best_response", "cannot take both seats"),
    ],
)
def test_rules_that_are_refused(label, cause):
    with pytest.raises(InputError, match=cause):
        pipeline.exact(label)


def test_a_long_game_is_solved_and_its_rounds_end_in_a_geometric_tail():
    exact = solved("two-bust win_above=150").exact
    rounds = exact.distributions[0]
    assert exact.chances[0] == pytest.approx(exact.chances[1], abs=1e-10)
    assert rounds.chances @ np.arange(len(rounds.chances)) == pytest.approx(rounds.mean, rel=1e-8)


def test_rounds_that_are_too_costly_to_list_are_pooled_and_still_tested(monkeypatch):
    monkeypatch.setattr(chain, "ROUNDS_BUDGET", 1e6)
    rows = pipeline.simulate("two-bust players=always_pass", table="distributions").query(
        "statistic == 'rounds'"
    )
    beyond = rows[rows["exact"].isna()]  # each value that came up keeps its row
    assert beyond["value"].min() > rows.drop(beyond.index)["value"].max()
    assert beyond["rate"].sum() > 0.1
    assert rows["hits"].sum() == 10**6
    assert 1 - rows["exact"].sum() == pytest.approx(beyond["rate"].sum(), abs=0.002)  # 4 errors
    assert set(
        pipeline.simulate("two-bust players=always_pass", table="statistics")["verdict"]
    ) == {"consistent"}


def test_rounds_that_are_all_pooled_are_uninformative(monkeypatch):
    monkeypatch.setattr(chain, "ROUNDS_BUDGET", 1e6)
    rows = pipeline.simulate("pig players=always_pass", trials=1e4, table="statistics")
    assert rows["verdict"].tolist() == ["uninformative", "consistent", "consistent"]


def test_an_equation_with_no_solution_is_refused():
    with pytest.raises(InputError, match="cannot be solved"):
        dense.fixed_point(lambda x: x + 1, np.zeros(2))
