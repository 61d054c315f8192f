"""The kernels against the rules on `Die` objects, trial for trial."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.dice import stream
from pipeline.runner import Engine
from tests.helpers import SCRIPTED, bust_rules, cases, rows_of, series, trials

SEEDS = st.integers(0, 2**63 - 1)
FIRSTS = st.sampled_from([0, 2**32 - 700, 10**12])


def assert_same(label, seed, first, step):
    """The kernel plays enough trials to fill its lanes and refill them; the rules play a sample."""
    played = trials(label, range(first, first + 1400), seed)
    rules = series(label, seed, Engine.DIE)
    for at in range(0, 1400, step):
        assert [played[at]] == rows_of(rules, range(first + at, first + at + 1))


@settings(max_examples=cases(80))
@given(
    st.integers(1, 24) | st.sampled_from([100, 255, 256, 1015, 1025, 10_000]),
    st.integers(1, 30),
    st.integers(1, 25),
    st.sampled_from(["most_common", "first_choice", "named_face"]),
    SEEDS,
    FIRSTS,
)
def test_yahtzee(sides, dice, rolls, keep, seed, first):
    assert_same(f"yahtzee sides={sides} dice={dice} rolls={rolls} keep={keep}", seed, first, 67)


@pytest.mark.parametrize(
    "shape", ["dice=200 sides=2 rolls=30", "dice=200 sides=10000", "rolls=1000"]
)
def test_yahtzee_at_the_limits(shape):
    assert_same(f"yahtzee {shape}", 0, 0, 199)


@settings(max_examples=cases(120))
@given(
    bust_rules(), SCRIPTED | st.just("optimal"), SCRIPTED | st.just("best_response"), SEEDS, FIRSTS
)
def test_two_bust(rules, player1, player2, seed, first):
    assert_same(f"two-bust {rules} player1={player1} player2={player2}", seed, first, 41)


def test_pig_played_perfectly():
    assert_same("pig players=optimal", 0, 0, 29)


@pytest.mark.parametrize(
    ("label", "sides", "group"),
    [
        ("yahtzee sides=1015 dice=2 rolls=2", 1015, 0),
        ("two-bust sides=100 win_above=150 players=always_pass", 100, 0),
        ("two-bust players=random_0.5", stream.LUCK_SIDES, stream.LUCK_GROUP),
    ],
)
@pytest.mark.parametrize("half", [0, 1])
def test_trials_in_which_a_word_is_rejected(label, sides, group, half):
    key, per_word = stream.key_for(0, series(label).label, 0), stream.faces_per_word(sides)
    words = ((trial, stream.threefry((trial, group << 4), key)[half]) for trial in range(10**5))
    rejections = (trial for trial, word in words if not stream.unpack(word, sides, per_word))
    for trial in (next(rejections) for _ in range(4)):
        around = range(max(trial - 3, 0), trial + 3)
        assert trials(label, around) == trials(label, around, engine=Engine.DIE)
