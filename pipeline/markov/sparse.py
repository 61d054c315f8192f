"""Sparse linear systems of absorbing chains, solved so that a tiny chance keeps its digits.

The system is (D − M) x = b. M holds the moves between different states, and D the chance of moving
at all, which is a sum and never 1 − 0.999... Without pivoting, elimination then only adds numbers
of one sign, except on the diagonal. Where that one subtraction loses digits, in a cycle that is
seldom left, `gth` takes over.

The strongly connected components, in topological order, make the system block-triangular. So it is
solved a few components at a time, in time and memory linear in its size.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from pipeline.errors import InputError, PastLimit
from pipeline.markov import gth
from pipeline.markov.dense import UNSOLVABLE, Vector

Indices = NDArray[Any]
Solve = Callable[[Vector], Vector]

STAGE = 4000  # states that are solved together, unless a component is larger
MAX_ENVELOPE = 30_000_000  # bounds the size of a large component's factors
MAX_OPERATIONS = 1e10  # to find them; a chain that needs more has many dimensions, and mixes fast
KEPT_DIGITS, LEAST_DIGITS = 1e-12, 1e-9  # the error that is wanted, and that may be borne
MAX_REFINEMENTS, MAX_ITERATIONS = 60, 1000


def components(links: Any) -> Indices:
    """Each state's strongly connected component, numbered so that no link leads to a higher one."""
    _, component = csgraph.connected_components(links, connection="strong")
    # scipy numbers them so, but does not promise it. As one component they are solved just as well.
    if (np.repeat(component, np.diff(links.indptr)) < component[links.indices]).any():
        component[:] = 0
    return np.asarray(component)


def stages(component: Indices) -> Iterator[Indices]:
    """The states in groups of whole components. No link leads to a later group."""
    order = np.argsort(component, kind="stable")
    ends, start = np.cumsum(np.bincount(component)), 0
    while start < len(order):
        within = ends.searchsorted(start + STAGE, "right") - 1
        stop = ends[max(within, ends.searchsorted(start, "right"))]
        yield order[start:stop]
        start = stop


def without_loops(moves: Any) -> Any:
    """A transition matrix without its diagonal, which is M."""
    moves = sparse.csr_array(moves)
    source = np.repeat(np.arange(moves.shape[0], dtype=np.int32), np.diff(moves.indptr))
    moves.data[source == moves.indices] = 0
    moves.eliminate_zeros()
    return moves


class System:
    """(D − M) x = b, ready to be solved for any b."""

    def __init__(
        self,
        moves: Any,
        leaving: Vector,
        component: Indices | None = None,
        transposed: bool = False,
    ) -> None:
        """`leaving` is each state's chance of leaving them all.

        If `transposed`, a column of `moves` has the moves from a state, and not a row.
        """
        moves = sparse.csr_array(moves)
        diagonal = moves.sum(axis=0 if transposed else 1) + leaving
        component = components(moves) if component is None else component
        self._stages: list[tuple[Indices, Any, Solve]] = []
        place = np.full(len(diagonal), -1, np.int32)  # of a state within the present stage
        leak = np.array(leaving, float)  # becomes each state's chance of leaving its stage
        for states in reversed(list(stages(component))):
            rows = moves[states]
            local, size = np.arange(len(states), dtype=np.int32), len(states)
            row, place[states] = np.repeat(local, np.diff(rows.indptr)), local
            column = place[rows.indices]
            place[states], inside = -1, column >= 0
            entries = np.append(diagonal[states], -rows.data[inside])
            at = np.append(local, row[inside]), np.append(local, column[inside])
            matrix = sparse.csc_array((entries, at), (size, size))
            rows.data[inside] = 0  # what is left are the moves to earlier stages
            np.add.at(leak, rows.indices if transposed else states[row], rows.data)
            rows.eliminate_zeros()
            if component[states[-1]] - component[states[0]] + 1 < size:
                solve = _with_cycles(matrix, leak[states], transposed)
            else:
                solve = _factored(matrix, "NATURAL")
            self._stages.append((states, rows, solve))
        self._stages.reverse()

    def solve(self, b: Vector) -> Vector:
        """The solution x; one for each column, if b has several."""
        x = np.zeros_like(b)
        for states, earlier, solve in self._stages:
            if (arriving := b[states] + earlier @ x).any():
                x[states] = solve(arriving)
        if not np.isfinite(x).all():
            raise PastLimit(UNSOLVABLE)
        return x


def _with_cycles(matrix: Any, leak: Vector, transposed: bool) -> Solve:
    """Solve by LU factors. If they would be too large or too slow, try iterating first."""
    widths = _band_widths(matrix) if matrix.shape[0] > STAGE else np.zeros(1)
    factors = functools.cache(lambda: _checked_factors(matrix, leak, transposed))
    if widths.sum() <= MAX_ENVELOPE and widths @ widths <= MAX_OPERATIONS:
        return factors()
    iterated = _iterated(matrix)

    def solve(b: Vector) -> Vector:
        if not factors.cache_info().currsize:
            try:
                return np.apply_along_axis(iterated, 0, b)
            except PastLimit:
                if widths.sum() > MAX_ENVELOPE:
                    raise
        return factors()(b)

    return solve


def _checked_factors(matrix: Any, leak: Vector, transposed: bool) -> Solve:
    """LU factors if they give every state a chance of 1 of leaving, and otherwise GTH's."""
    error = np.inf
    with contextlib.suppress(InputError):
        solve: Any = _factored(matrix, "MMD_AT_PLUS_A")
        error = np.abs(solve(leak, "T" if transposed else "N") - 1).max()
    if not error <= KEPT_DIGITS:
        moves = without_loops(-matrix.T if transposed else -matrix)
        if factors := gth.factors(moves, leak):
            solve = functools.partial(gth.solve, factors, transposed=transposed)
            return functools.partial(np.apply_along_axis, solve, 0)
        if not error <= LEAST_DIGITS:
            raise PastLimit(UNSOLVABLE)
    return cast(Solve, solve)


def _factored(matrix: Any, ordering: str) -> Solve:
    options = {"SymmetricMode": True, "Equil": False}
    try:
        solve: Solve = splu(
            matrix, ordering, diag_pivot_thresh=0, relax=1, panel_size=1, options=options
        ).solve
    except RuntimeError:  # singular to the precision of a float
        raise PastLimit(UNSOLVABLE) from None
    return solve


def _band_widths(matrix: Any) -> Vector:
    """How many entries each row of a factor would have if the matrix were ordered as a band."""
    links = sparse.csr_array(abs(matrix) + abs(matrix.T))
    place = np.argsort(csgraph.reverse_cuthill_mckee(links, symmetric_mode=True))
    return np.asarray(place - np.minimum.reduceat(place[links.indices], links.indptr[:-1]), float)


def _iterated(matrix: Any) -> Solve:
    """For a component whose factors might not fit: BiCGSTAB, helped by Gauss–Seidel sweeps.

    Each refinement works on the equations that are not yet right in their own scale.
    """
    down, up = (
        _factored(half(matrix, format="csc"), "NATURAL") for half in (sparse.tril, sparse.triu)
    )
    diagonal = matrix.diagonal()
    sweeps = LinearOperator(matrix.shape, lambda b: up(diagonal * down(b)), dtype=float)

    def solve(b: Vector) -> Vector:
        x = np.asarray(sweeps @ b)
        for _ in range(MAX_REFINEMENTS):
            error = b - matrix @ x
            scale = np.abs(b) + 2 * diagonal * np.abs(x)
            error[np.abs(error) <= 4e-15 * scale + 1e-290] = 0
            if not (size := np.abs(error).max()):
                return x
            change, left = bicgstab(
                matrix, error / size, M=sweeps, rtol=1e-9, maxiter=MAX_ITERATIONS
            )
            if left > 0 or not np.isfinite(change).all():
                break
            x = x + size * change
        raise PastLimit(UNSOLVABLE)

    return solve
