"""The rules, line by line of the rule book."""

import pytest

from pipeline import Die
from pipeline.games.yahtzee_card import rules
from pipeline.games.yahtzee_card.params import Params
from pipeline.games.yahtzee_card.rules import BOXES, LOWER, Card

FOURS = (4,) * 5


def without(*boxes, **fields):
    return Card(tuple(box for box in BOXES if box not in boxes), **fields)


@pytest.mark.parametrize(
    ("dice", "points"),
    [
        ((2, 2, 5, 5, 5), [0, 4, 0, 0, 15, 0, 19, 0, 25, 0, 0, 0, 19]),
        ((1, 2, 3, 4, 4), [1, 2, 3, 8, 0, 0, 0, 0, 0, 30, 0, 0, 14]),
        ((2, 3, 4, 5, 6), [0, 2, 3, 4, 5, 6, 0, 0, 0, 30, 40, 0, 20]),
        ((1, 2, 3, 5, 6), [1, 2, 3, 0, 5, 6, 0, 0, 0, 0, 0, 0, 17]),
        ((1, 6, 6, 6, 6), [1, 0, 0, 0, 0, 24, 25, 25, 0, 0, 0, 0, 25]),
        (FOURS, [0, 0, 0, 20, 0, 0, 20, 20, 0, 0, 0, 50, 20]),
    ],
)
def test_points(dice, points):
    assert [rules.enter(Params(), Card(), box, dice).points for box in BOXES] == points


@pytest.mark.parametrize(
    ("joker", "card", "points", "bonus"),
    [
        ("free", without("yahtzee", "fours"), 40, 0),
        ("forced", without("yahtzee", "fours", yahtzee_box=50), 40, 100),
        ("free", without("yahtzee", yahtzee_box=50), 0, 100),
        ("free", without("fours"), 0, 0),
        ("none", without("yahtzee", "fours", yahtzee_box=50), 0, 100),
    ],
)
def test_five_alike_as_a_large_straight(joker, card, points, bonus):
    assert rules.enter(Params(joker=joker), card, "large_straight", FOURS)[1:3] == (points, bonus)


def test_where_the_forced_joker_goes():
    def allowed(*filled):
        return list(rules.boxes_allowed(Params(joker="forced"), without(*filled), FOURS))

    assert allowed() == list(BOXES)
    assert allowed("yahtzee") == ["fours"]
    assert allowed("yahtzee", "fours") == [box for box in LOWER if box != "yahtzee"]
    assert allowed("fours", *LOWER) == ["ones", "twos", "threes", "fives", "sixes"]


@pytest.mark.parametrize(("upper", "bonus"), [(42, 0), (43, 35), (62, 35), (63, 0)])
def test_the_upper_bonus_comes_once(upper, bonus):
    assert rules.enter(Params(), Card(upper=upper), "fours", FOURS).bonus == bonus


def test_the_highest_score():
    order = ["yahtzee", *(box for box in BOXES if box != "yahtzee")]
    faces = [face for face in (6, 1, 2, 3, 4, 5, 6, *[6] * 6) for _ in range(3)]
    dice = [Die(6, faces) for _ in range(5)]
    *_, ending = rules.game(Params(), dice, lambda card, dice, left: order[-len(card.open)])
    assert (ending.outcome, ending.statistics) == ("bonus", (1575, 13))
