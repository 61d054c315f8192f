"""Gaussian elimination with no subtraction (Grassmann, Taksar and Heyman, 1985).

A state's leak is its chance of leaving the set of states that is solved. When a state is
eliminated, the moves through it are added to the other states' moves and leaks.
A pivot is then the sum of its state's moves and its leak, and never 1 less the chance of staying.
So the answer keeps its digits however seldom a cycle is left.

While the matrix is sparse, an independent set of states is eliminated at once.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import solve_triangular

from pipeline.markov.dense import Vector

FEW_STATES, MAX_DENSE = 200, 2500
MAX_MOVES = 20_000_000


class Level(NamedTuple):
    """Some states that are eliminated together."""

    removed: Any  # a flag for each state that earlier levels have left
    pivots: Vector
    into: Any  # the moves from the other states to these, divided by the pivots
    out: Any  # the moves from these states to the others, divided by the pivots


class Factors(NamedTuple):
    """The sparse levels, and L and U of what is left, in one dense matrix."""

    levels: list[Level]
    dense: Vector


def factors(moves: Any, leak: Vector) -> Factors | None:
    """The factors of D − M, where a row of M has a state's moves. None if they are too large."""
    levels = []
    while len(leak) > FEW_STATES and moves.nnz < min(len(leak) ** 2 / 20, MAX_MOVES):
        removed = _independent(moves)
        pivots = moves[removed].sum(axis=1) + leak[removed]
        over, arriving = sparse.diags_array(1 / pivots), moves[~removed][:, removed]
        levels.append(
            level := Level(removed, pivots, arriving @ over, over @ moves[removed][:, ~removed])
        )
        moves = moves[~removed][:, ~removed] + arriving @ level.out
        moves = sparse.csr_array(sparse.triu(moves, 1) + sparse.tril(moves, -1))
        leak = leak[~removed] + level.into @ leak[removed]
    if len(leak) > MAX_DENSE:
        return None
    rest = np.column_stack([moves.toarray(), leak])
    with np.errstate(all="ignore"):
        for k in range(len(rest)):
            pivot = rest[k, k + 1 :].sum()
            rest[k + 1 :, k] /= pivot
            rest[k + 1 :, k + 1 :] += np.outer(rest[k + 1 :, k], rest[k, k + 1 :])
            rest[k, k] = -pivot
    return Factors(levels, -rest[:, :-1]) if (rest.diagonal() < 0).all() else None


def solve(factors: Factors, b: Vector, transposed: bool = False) -> Vector:
    """The x for which (D − M) x = b, or for which its transpose gives b."""
    set_aside = []
    for removed, _, into, out in factors.levels:
        set_aside.append(b[removed])
        b = b[~removed] + (out.T if transposed else into) @ b[removed]
    for lower in (not transposed, transposed) if len(b) else ():
        options = {"trans": int(transposed), "unit_diagonal": lower, "check_finite": False}
        b = solve_triangular(factors.dense, b, lower=lower, **options)
    for removed, pivots, into, out in reversed(factors.levels):
        x = np.empty(len(removed))
        x[~removed], x[removed] = b, set_aside.pop() / pivots + (into.T if transposed else out) @ b
        b = x
    return b


def _independent(moves: Any) -> Any:
    """The states that have fewer neighbours than any neighbour has. A fixed hash breaks ties."""
    links = sparse.coo_array(moves + moves.T)
    size = links.shape[0]
    rank = np.bincount(links.row, minlength=size) + np.arange(size) * 0.6180339887498949 % 1
    chosen = np.ones(size, bool)
    chosen[links.row[rank[links.row] >= rank[links.col]]] = False
    return chosen
