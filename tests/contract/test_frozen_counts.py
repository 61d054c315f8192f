"""A seed gives these counts in every release. If this fails, mend the code and not the numbers."""

import pytest

import pipeline
from tests.helpers import trials

COUNTS = {
    "yahtzee sides=6 dice=5 rolls=3": [46151],
    "yahtzee sides=20 dice=4 rolls=9": [74661],
    "yahtzee sides=6 dice=30 rolls=20 keep=first_choice": [495734],
    "two-bust player1=always_roll player2=hold_at_15": [545602, 440533, 13865],
    "two-bust player1=random_0.5 player2='roll if score < 15 or score <= opponent'": [
        406160,
        580270,
        13570,
    ],
    "two-bust sides=8 dice=2 bust_faces=1,2 win_above=30 bust_loses=turn equal_turns=false "
    "player1=max_rolls_2 player2=until_ahead": [587540, 412460, 0],
    "pig player1=optimal player2=hold_turn_20": [570965, 429035, 0],
    "yahtzee sides=6 dice=5 rolls=3 keep=named_face": [13217],
    "yahtzee sides=6 dice=5 rolls=20": [916528],
    "yahtzee-card player1=optimal": [681667, 318333],
    "yahtzee-card player1=greedy": [31459, 968541],
    "yahtzee-card player1=commonest": [33239, 966761],
    "craps": [492513, 507487],
    "chuck-a-luck dice=12": [888254, 111746],
    "risk attackers=4 defenders=3": [641344, 358656],
    "shut-the-box player1=optimal": [71950],
    "yahtzee-turn pattern=full_house rolls=2 player1=optimal": [191278],
    "pig-party seats=3 target=10 player1=best_response player2=random player3=steady": [
        680955,
        99801,
        219244,
    ],
}


@pytest.mark.parametrize(("label", "hits"), COUNTS.items())
def test_a_million_trials(label, hits):
    rates = pipeline.simulate(label, seed=1, trials=10**6)
    assert set(rates["experiment"]) == {label}
    assert rates["hits"].tolist() == hits


@pytest.mark.parametrize(
    ("label", "hits"),
    [
        ("snakes-and-ladders", [126, 116, 110, 148]),
        ("farkle player1=steady player2=steady", [264, 236]),
        ("blackjack player1=basic", [229, 42, 229]),
        ("volley", [46]),
    ],
)
def test_games_that_are_played_by_their_step(label, hits):
    assert pipeline.simulate(label, seed=1, trials=500, exact=False)["hits"].tolist() == hits


def test_trials_under_a_later_key():
    assert trials("two-bust", range(10**12, 10**12 + 2), seed=1) == [(0, 4, 28, 0), (0, 4, 26, 0)]
