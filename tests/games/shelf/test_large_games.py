"""The real games on the shelf, against published figures and independent calculations."""

import functools
import itertools
from fractions import Fraction
from pathlib import Path

import pytest
from scipy.stats import binom

import pipeline
from pipeline.games.shelf import cant_stop, farkle
from tests.helpers import cli


def means(label, **keys):
    return pipeline.exact(label, **keys, table="statistics").set_index("statistic")["exact_mean"]


def test_snakes_and_ladders():
    """One and two seats are from possiblywrong.wordpress.com, 2015-03-11. For four, Broman (2013)
    simulated 76 spins and 25.9%; the digits are those of a separate solver."""
    assert means("snakes-and-ladders", seats="1,2").round(4).tolist() == [39.5984, 52.5188]
    spins = pipeline.simulate("snakes-and-ladders", trials=4000, table="statistics").iloc[0]
    first = pipeline.simulate("snakes-and-ladders", trials=4000).iloc[0]
    assert spins["mean"] == pytest.approx(75.8646, abs=4 * spins["std_error"])
    assert first["rate"] == pytest.approx(0.259948, abs=4 * first["std_error"])


@pytest.mark.parametrize(("showing", "busts"), [(7, 0.259854), (8, 0.238627)])
def test_the_blackjack_dealer(showing, busts):
    """From the Wizard of Odds, blackjack appendix 2b. A player who stands changes nothing."""
    found = means("blackjack", showing=showing, player1="fixed(stand_at=0)", exact=True)
    assert found["dealer_busts"] == pytest.approx(busts, abs=5e-7)


def test_farkle_to_the_first_points():
    """Six dice score nothing if they are 2, 3, 4 and 6 as two pairs and two singles."""
    nothing = Fraction(6 * 720 // 4, 6**6)
    assert means("farkle seats=1 target=50")["turns"] == pytest.approx(1 / (1 - nothing), abs=1e-12)
    worth = {(1, 5, 5): 200, (1, 1, 1, 1): 2000, (2, 2, 2, 5): 250, (2, 2, 3, 3, 6, 6): 1500}
    assert {dice: farkle.points(dice) for dice in worth} == worth


def test_cant_stop():
    throws = list(itertools.product(range(1, 7), repeat=4))
    running = cant_stop.Climb(steps=(6, 7, 8))
    can_climb = functools.cache(lambda t: cant_stop.CantStop().climbs(running._replace(showing=t)))
    for throw in throws:  # any two of the dice can be a pair
        sums = {a + b for a, b in itertools.combinations(throw, 2)}
        assert {c for columns in can_climb(throw) for c in columns} == sums & {6, 7, 8}
    # With columns of one step, the first roll finishes one.
    assert means("cant-stop columns=1 shortest=1 longer_by=0 exact=yes")["turns"] == 1


def test_a_volleys_unsaved_shots_are_binomial():
    rows = pipeline.exact("volley", table="distributions").query("statistic == 'unsaved'")
    expected = binom.pmf(rows["value"], 40, 4 / 6 * 3 / 6 * 4 / 6)
    assert rows["exact"].tolist() == pytest.approx(expected, rel=1e-9)
    fragile = pipeline.exact("volley", health=1)["exact"].item()
    assert fragile == pytest.approx(binom.sf(9, 40, 2 / 9), rel=1e-12)


def test_pig_party_holds_and_seats_eight():
    assert "chose 'hold'" in cli("replay", "pig-party", "seats=8").stdout
    assert len(pipeline.simulate("pig-party", seats=8, trials=50)) == 8


def test_one_game_is_described():
    said = cli("games", "farkle").stdout
    for part in ("Three pairs", "target=10000", "steady(bank_at=300)", "steady is the default"):
        assert part in said
    assert "hold_turn_20 is the default" in cli("games", "pig").stdout


def test_a_slow_game_has_its_own_number_of_trials():
    cli("init", "--game", "volley")
    assert "trials: 10000\n" in Path("configs/my-volley.yaml").read_text()
    assert pipeline.simulate("configs/my_volley.py", shots=1)["trials"].item() == 10_000
    assert pipeline.simulate("configs/my_volley.py", shots=1, trials=7)["trials"].item() == 7
    wrong = type("Wrong", (cant_stop.CantStop,), {"default_trials": "many"})
    with pytest.raises(pipeline.InputError, match="default_trials must be a whole number"):
        pipeline.simulate(wrong)
