import itertools
from collections import Counter
from fractions import Fraction

import pytest

from pipeline import Die
from pipeline.games.yahtzee import chain, rules
from pipeline.games.yahtzee.params import Params
from tests.games.yahtzee.peer import icepool_yahtzee

# 347897/7558272 is published (OEIS A096256). The others come from a separately written solver.
REFERENCE = [
    ((6, 5, 1), 0.0007716049382716049, "1/1296"),
    ((6, 5, 2), 0.01263145861911294, "221/17496"),
    ((6, 5, 3), 0.04602864252569899, "347897/7558272"),
    ((6, 5, 3, "first_choice"), 0.04529407206656054, "4108139/90699264"),
    ((17, 5, 3), 0.0013307240080766974, "775309398721/582622237229761"),
    ((2, 5, 3), 0.6484375, "83/128"),
    ((1, 5, 1), 1.0, "1"),
    ((6, 1, 1), 1.0, "1"),
    ((100, 5, 3), 1.4874807316944885e-06, "1452617902045399/976562500000000000000"),
    ((20, 4, 9), 0.0751262118948932, None),
    ((6, 10, 20), 0.8142255802140484, None),
    ((20, 20, 3), 2.340360002363252e-16, None),
    ((100, 30, 5), 4.894616385294849e-38, None),
    ((100, 100, 10), 1.1122058068338561e-100, None),
    ((6, 100, 20), 0.08390411399297867, None),
]


@pytest.mark.parametrize(("shape", "chance", "fraction"), REFERENCE)
def test_reference_values(shape, chance, fraction):
    exact = chain.solve(Params(*shape))
    assert exact.hit_and_miss(0)[0] == pytest.approx(chance, rel=1e-12, abs=0)
    if fraction:
        assert exact.fractions == (Fraction(fraction),)


def test_the_published_matrix():
    """From mathforum.org/library/drmath/view/52174.html."""
    _, matrix = chain.in_fractions(Params(6, 5, 3))
    assert [" ".join(map(str, row)) for row in matrix[1:, 1:]] == [
        "5/54 25/36 125/648 25/1296 1/1296",
        "0 5/9 10/27 5/72 1/216",
        "0 0 25/36 5/18 1/36",
        "0 0 0 5/6 1/6",
        "0 0 0 0 1",
    ]


def test_the_published_mean_of_rolls_in_fractions_and_in_floats(monkeypatch):
    """From paperzz.com/doc/7021380/potw-%2312-15-yahtzee."""
    assert chain.mean_rolls(Params(6, 5, 3)) == Fraction(191283, 17248)
    monkeypatch.setattr(chain, "FRACTION_DIGITS", 0)
    assert chain.mean_rolls(Params(6, 5, 3)) == pytest.approx(191283 / 17248, rel=1e-13)


@pytest.mark.parametrize("keep", ["most_common", "first_choice", "named_face"])
@pytest.mark.parametrize(("sides", "dice", "rolls"), [(2, 4, 3), (3, 3, 3), (3, 4, 2), (5, 6, 1)])
def test_against_every_possible_throw(sides, dice, rolls, keep):
    groups, used = Counter(), Counter()
    one_die = list(itertools.product(range(1, sides + 1), repeat=rolls))
    for faces in itertools.product(one_die, repeat=dice):
        *_, last = rules.attempt([Die(sides, own) for own in faces], rolls, keep)
        groups[last.set_aside] += 1
        used[last.number] += 1
    exact = chain.solve(Params(sides, dice, rolls, keep))
    assert exact.fractions == (Fraction(groups[dice], groups.total()),)
    for counts, law in zip((groups, used), exact.distributions, strict=True):
        expected = [counts[value] / counts.total() for value in range(len(law.chances))]
        assert law.chances == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("shape", [(6, 5, 3), (20, 4, 9), (17, 7, 4), (4, 12, 5)])
def test_against_icepool(shape):
    theirs = icepool_yahtzee(*shape)
    expected = [float(theirs.probability(group)) for group in range(shape[1] + 1)]
    assert chain.solve(Params(*shape)).distributions[0].chances == pytest.approx(
        expected, rel=1e-12, abs=0
    )


def test_a_chance_too_small_for_a_float_is_still_possible():
    assert 0 < chain.solve(Params(100, 200, 1)).hit_and_miss(0)[0] < 1e-300


def test_a_near_certainty_keeps_its_chance_of_a_miss():
    hit, miss = chain.solve(Params(6, 2, 1000)).hit_and_miss(0)
    assert 1 - 1e-15 < hit < 1
    assert miss == pytest.approx((5 / 6) ** 1000, rel=1e-11, abs=0)


def test_going_for_a_face_that_is_named_beforehand():
    groups = chain.solve(Params(6, 5, 3, "named_face")).distributions[0].chances
    assert groups[5] == pytest.approx((91 / 216) ** 5, rel=1e-13)
    assert round(groups[3:].sum(), 5) == 0.35485
    assert chain.mean_rolls(Params(6, 1, 3, "named_face")) == 6
    assert chain.mean_rolls(Params(6, 10, 3, "named_face")) == pytest.approx(16.564849, abs=5e-7)
