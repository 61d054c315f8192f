"""Solves a linear system that is given as a function and not as a matrix."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, gmres

from pipeline.errors import PastLimit

Vector = NDArray[np.float64]

UNSOLVABLE = "the chain of these rules cannot be solved accurately; try a shorter game"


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
