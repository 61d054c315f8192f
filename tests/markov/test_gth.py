"""Cycles that are seldom left keep their digits."""

import numpy as np
import pytest
from scipy import sparse

import pipeline
from pipeline import End
from pipeline.markov import gth
from tests.rules.games import game


def sixes(n, choosing):
    def step(run, play):
        sides = play.choose([8, 6]) if choosing else 6
        play.count("rolls")
        run = (run + 1) * (play.roll(1, sides) == (6,))
        return End("done") if run == n else run

    return game(step, outcomes=["done"], goals=["min rolls"] * choosing)


@pytest.mark.parametrize(("n", "choosing"), [(11, False), (22, False), (300, False), (11, True)])
def test_sixes_in_a_row(n, choosing):
    row = pipeline.exact(sixes(n, choosing), table="summary").iloc[0]
    assert row["done"] == 1
    assert row["mean_rolls"] == pytest.approx((6 ** (n + 1) - 6) / 5, rel=1e-12)


@pytest.mark.parametrize("transposed", [False, True])
def test_it_solves_what_numpy_solves(transposed):
    rng, size = np.random.default_rng(1), 600
    moves = rng.random((size, size)) * (rng.random((size, size)) < 0.005) * (1 - np.eye(size))
    leak, b = rng.random((2, size))
    factors = gth.factors(sparse.csr_array(moves), leak)
    matrix = np.diag(moves.sum(axis=1) + leak) - moves
    assert factors.levels
    expected = np.linalg.solve(matrix.T if transposed else matrix, b)
    assert gth.solve(factors, b, transposed) == pytest.approx(expected, rel=1e-10)
