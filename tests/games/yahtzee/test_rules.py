import random
import re

import pytest

from pipeline import Die
from pipeline.games.yahtzee import console, rules
from tests.helpers import cli


def dice(*throws):
    return [Die(6, faces) for faces in zip(*throws, strict=True)]


def test_dice_that_are_set_aside_keep_their_faces():
    rolls = list(rules.attempt(dice([4, 4, 1, 2, 3], [1, 1, 4, 4, 6], [1, 1, 1, 1, 4]), 3))
    assert [roll.faces for roll in rolls] == [(4, 4, 1, 2, 3), (4, 4, 4, 4, 6), (4, 4, 4, 4, 4)]


@pytest.mark.parametrize(("keep", "kept"), [("most_common", 5), ("first_choice", 2)])
def test_a_new_triple_displaces_a_pair_unless_the_first_choice_stays(keep, kept):
    *_, last = rules.attempt(dice([2, 2, 1, 3, 4], [1, 1, 5, 5, 5]), 2, keep)
    assert last.kept == kept


def test_an_attempt_stops_at_a_yahtzee():
    assert rules.simulate(dice([3, 3, 3])) is True
    assert rules.simulate(dice([1, 2], [1, 3], [1, 4])) is False


def test_dice_left_from_an_earlier_attempt_are_all_rolled():
    reused = dice([6, 6], [1, 2])
    assert [rules.simulate(reused, 1), rules.simulate(reused, 1)] == [True, False]


@pytest.mark.parametrize(("constants", "exact"), [((6, 5, 3), 0.046029), ((20, 4, 9), 0.075126)])
def test_the_program_follows_the_constants(constants, exact, monkeypatch, capsys):
    for name, value in zip(("SIDES", "DICE", "ROLLS"), constants, strict=True):
        monkeypatch.setattr(rules, name, value)
    monkeypatch.setattr(console, "TRIALS", 10_000)
    random.seed(0)
    console.main()
    rate = float(re.search(r"([\d.]+)%", capsys.readouterr().out)[1]) / 100
    assert rate == pytest.approx(exact, abs=4 * (exact / 10_000) ** 0.5)


def test_play_marks_the_dice_that_are_set_aside():
    assert cli("play", "yahtzee", "sides=1", "dice=2").stdout.splitlines()[1:] == [
        "Roll 1: [1] [1]",
        "Yahtzee! All dice match after 1 roll.",
    ]
    assert cli("play", "yahtzee", "seed=4").stdout == cli("play", "yahtzee", "seed=4").stdout


@pytest.mark.parametrize("unrolled", [0, None])
def test_a_die_needs_only_roll_and_get_value(unrolled):
    class Plain:
        def __init__(self, *faces):
            self.faces, self.value = iter(faces), unrolled

        def roll(self):
            self.value = next(self.faces)

        def get_value(self):
            return self.value

    assert rules.simulate([Plain(3), Plain(3), Plain(1, 2, 3)]) is True
