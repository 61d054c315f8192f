"""Rolls a formula in many trials at once, as docs/notation.md defines."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pipeline.games.formulas.notation import Pool, Term

Roll = Callable[[int, int, int, Any], Any]  # (its number, dice, sides, dtype) to faces[die, trial]


def value(term: Term, roll: Roll) -> Any:
    """A term's value in each trial."""
    if term.operands:
        function: Any = {max: np.maximum, min: np.minimum}.get(term.function, term.function)
        return np.int64(function(*(np.int64(value(operand, roll)) for operand in term.operands)))
    if not (pool := term.pool):
        return term.low
    dice = thrown(pool, roll)
    if (dropped := pool.dice - len(pool.kept)) == 1 and pool.successes is None:  # needs no sort
        return dice.sum(0, dice.dtype) - (dice.min(0) if pool.kept.start else dice.max(0))
    kept = np.sort(dice, 0)[pool.kept] if dropped else dice
    if pool.successes is not None:
        kept = (kept >= pool.successes.start) & (kept < pool.successes.stop)
    return kept.sum(0, dice.dtype)


def thrown(pool: Pool, roll: Roll) -> Any:
    """What each die comes to after its rerolls and explosions, by die and trial."""
    dtype = np.int16 if max(pool.dice, 1) * pool.throws * len(pool.faces) < 2**15 else np.int64

    def throw(number: int) -> Any:
        faces = roll(number, pool.dice, len(pool.faces) - len(pool.barred), dtype)
        faces += pool.faces[0] - 1
        return faces + len(pool.barred) * (faces >= pool.barred.start) if pool.barred else faces

    totals, goes_on = 0, np.True_
    for number in range(pool.first_roll, pool.first_roll + 2 * pool.throws, 2):
        faces = throw(number)
        if pool.rerolled:
            faces = np.where(np.isin(faces, pool.rerolled), throw(number + 1), faces)
        totals = faces if number == pool.first_roll else totals + faces * goes_on
        if pool.throws == 1 or not (goes_on := goes_on & (faces == pool.faces[-1])).any():
            break
    return totals
