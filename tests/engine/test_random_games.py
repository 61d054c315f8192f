"""Small random games: the kernel against the user's own step, and the chain against brute force."""

from collections import defaultdict
from unittest.mock import Mock

import icepool
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import pipeline
from pipeline import End, InputError
from pipeline.dice import stream
from pipeline.engine.solver import counters, elimination
from pipeline.markov import sparse
from tests.engine.helpers import playable
from tests.helpers import cases
from tests.rules.games import (
    SMALL_ROLLS,
    WIDE_ROLLS,
    assert_engines_agree,
    brute_force,
    game,
    random_game,
    solved,
)

SEEDS = st.integers(0, 10**6)
FIRSTS = st.sampled_from([0, 2**32 - 700, 10**12])
QUICK = SMALL_ROLLS[:-1]


def law(one, name):
    found = one.exact.distributions[one.setup.statistics.index(name)]
    return dict(zip(found.listed.tolist(), found.chances.tolist(), strict=True)), found


@settings(max_examples=cases(60))
@given(SEEDS, FIRSTS)
def test_the_kernel_plays_what_the_step_plays(seed, first):
    assert_engines_agree(solved(random_game(seed, SMALL_ROLLS), seed=seed), first)


@pytest.mark.parametrize("roll", WIDE_ROLLS, ids=str)
@pytest.mark.parametrize("mixed", [False, True])
def test_so_it_does_with_wide_rolls(roll, mixed):
    def step(at, play):
        faces = play.roll(**(SMALL_ROLLS[at] if at and mixed else roll)) if at < 2 else ()
        mix = sum(n * (ord(f) if isinstance(f, str) else f) for n, f in enumerate(faces, 1))
        play.count("mix", mix % 1009)
        return 1 if at == 0 and mixed else End()

    assert_engines_agree(playable(game(step)), count=4000, step=17)


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize("half", [0, 1])
def test_trials_in_which_a_word_is_rejected(mixed, half):
    def step(at, play):
        play.count("sum", play.roll(1, 6 if mixed and at != half else 1015)[0] * 2000**at)
        return End() if at else 1

    one = playable(game(step))
    key = stream.key_for(0, one.experiment.label, 0)
    words = ((n, stream.threefry((n, 0), key)[half]) for n in range(10**5))
    rejections = (n for n, word in words if not stream.unpack(word, 1015, 2))
    for _ in range(3):
        assert_engines_agree(one, next(rejections), count=2, step=1)


@settings(max_examples=cases(50))
@given(SEEDS)
@example(0)
def test_the_chain_gives_what_brute_force_gives(seed):
    kind = random_game(seed, QUICK, positions=3)
    one = solved(kind)
    for counter in {"laps", "steps"} & set(one.setup.statistics):
        ends = brute_force(kind, counter)
        for name, value_of in (
            (counter, lambda e, v: v),
            ("gain", lambda e, v: e.statistics["gain"]),
        ):
            expected = defaultdict(float)
            for (end, value), chance in ends.items():
                expected[value_of(end, value)] += chance
            chances, found = law(one, name)
            assert [chances.get(v, 0) for v in expected] == pytest.approx(
                [*expected.values()], abs=2e-12
            )
            assert found.chances.sum() + found.tail == pytest.approx(1, abs=1e-12)
            mean = sum(value * chance for value, chance in expected.items())
            assert found.mean == pytest.approx(mean, rel=1e-10, abs=1e-12)
    outcomes = [
        sum(p for (e, _), p in ends.items() if e.outcome == o) for o in ("win", "lose", None)
    ]
    assert one.exact.chances == pytest.approx(outcomes, abs=1e-12)
    assert [float(fraction) for fraction in one.exact.fractions] == pytest.approx(
        outcomes[:2], abs=1e-12
    )


@pytest.mark.parametrize(("count", "sides"), [(12, 6), (3, 100)])
def test_wide_rolls_against_icepool(count, sides):
    one = solved(game(lambda at, play: End(best=sum(play.roll(count, sides)[-2:]) - sides)))
    theirs = icepool.d(sides).highest(count, 2) - sides
    expected = {value: float(theirs.probability(value)) for value in theirs}
    assert law(one, "best")[0] == pytest.approx(expected, rel=1e-12, abs=0)


def uphill(at, play):
    """A walk that climbs one step in ten, and ends at the bottom or 105 steps up."""
    play.count("steps")
    at += play.roll(faces={1: 1, -1: 9})[0]
    return End("top") if at == 105 else End() if at < 0 else at


@pytest.mark.parametrize("envelope", [sparse.MAX_ENVELOPE, 0], ids=["factored", "iterated"])
def test_a_chance_of_1e_minus_100_keeps_its_digits(envelope, monkeypatch):
    monkeypatch.setattr(sparse, "MAX_ENVELOPE", envelope)
    monkeypatch.setattr(sparse, "STAGE", 10)
    monkeypatch.setattr(elimination, "MAX_PRODUCTS", 0)
    ruin = 8 / (9**106 - 1)  # the gambler's
    assert 1e-101 < ruin < 1e-99
    assert solved(game(uphill, outcomes=["top"])).exact.chances[0] == pytest.approx(
        ruin, rel=1e-11, abs=0
    )


def test_so_does_the_far_end_of_a_counter_that_has_one():
    def step(at, play):
        play.count("sixes", play.roll() == (6,))
        return End() if at == 129 else at + 1

    chances, found = law(solved(game(step)), "sixes")
    assert (chances[130], found.tail) == (pytest.approx(6.0**-130, rel=1e-12, abs=0), 0)


def fair_walk(half):
    def step(at, play):
        play.count("steps")
        at += play.roll(faces=[-1, 1])[0]
        return End("up" if at > 0 else None) if abs(at) == half else at

    return game(step, outcomes=["up"])


def test_a_game_of_thousands_of_steps_is_solved(monkeypatch):
    monkeypatch.setattr(elimination, "MAX_PRODUCTS", 0)
    monkeypatch.setattr(counters, "MAX_VALUES", 3000)
    one = solved(fair_walk(70))
    chances, steps = law(one, "steps")
    assert one.exact.chances[0] == pytest.approx(0.5, abs=1e-12)
    assert steps.mean == pytest.approx(70**2, rel=1e-11)
    assert chances[70] == pytest.approx(2.0**-69, rel=1e-12, abs=0)
    assert 0.1 < steps.tail == pytest.approx(1 - steps.chances.sum(), abs=1e-12)
    assert_engines_agree(one, count=600, step=300)


def test_one_that_floats_cannot_solve_is_refused():
    """It takes 1e331 rolls on average."""

    def step(at, play):
        return End("win") if at == 900 else at + 1 if play.roll(1, 7) < (4,) else 0

    with pytest.raises(InputError, match="cannot be solved accurately"):
        solved(game(step, outcomes=["win"]))


def test_a_large_tangled_component_is_iterated(monkeypatch):
    def step(at, play):
        (face,) = play.roll(1, 4)
        return End(last=at % 3) if at % 50 == face else (at * 7 + face**2) % 601

    monkeypatch.setattr(elimination, "MAX_PRODUCTS", 0)
    monkeypatch.setattr(sparse, "STAGE", 400)
    factored = solved(game(step)).exact.distributions[0].chances
    iterated = Mock(wraps=sparse._iterated)
    monkeypatch.setattr(sparse, "_iterated", iterated)
    monkeypatch.setattr(sparse, "MAX_ENVELOPE", 0)
    assert np.allclose(solved(game(step)).exact.distributions[0].chances, factored, 1e-12, 0)
    assert iterated.called


def test_a_trial_that_would_use_up_the_stream_is_refused():
    def step(at, play):
        return End("win") if at == 8 else at + 1 if play.roll(1, 8) == (1,) else 0

    slow = game(step, outcomes=["win"])
    assert pipeline.exact(slow)["exact"].item() == 1
    with pytest.raises(InputError, match="its dice would repeat"):
        pipeline.simulate(slow, trials=5)
