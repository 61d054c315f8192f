"""The linear algebra of absorbing Markov chains, shared by all games."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular
from scipy.sparse.linalg import LinearOperator, gmres

from pipeline.errors import PastLimit

Vector = NDArray[np.float64]

UNSOLVABLE = "the chain of these rules cannot be solved accurately; try a shorter game"


def steps_to_end(matrix: Vector) -> Vector:
    """The mean number of steps to the last state, in a chain that never moves back.

    With Q the moves among the other states, the means t solve (I − Q) t = 1.

    >>> steps_to_end(np.array([[0.5, 0.5], [0.0, 1.0]]))
    array([2., 0.])
    """
    moves = np.triu(matrix, 1)
    system = (np.diag(moves.sum(axis=1)) - moves)[:-1, :-1]  # I - Q, with no 1 - 0.999...
    return np.append(solve_triangular(system, np.ones(len(system))), 0.0)


def fixed_point(step: Callable[[Vector], Vector], guess: Vector) -> Vector:
    """The x for which `step(x) == x`, where `step` is linear plus a constant."""
    size, constant = len(guess), step(np.zeros_like(guess))
    system = LinearOperator((size, size), lambda x: x - (step(x) - constant), dtype=float)
    x = guess
    # Solvers report success too readily, so the test is our own: does x satisfy the equation?
    for _ in range(4):
        error = step(x) - x
        if np.abs(error).max() <= 1e-14 * max(1.0, np.abs(x).max()):
            return x
        scale = np.abs(error).max()  # or the error would be lost in rounding beside `constant`
        x = x + scale * gmres(system, error / scale, rtol=1e-8, restart=100, maxiter=1)[0]
    raise PastLimit(UNSOLVABLE)
