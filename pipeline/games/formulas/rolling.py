"""Rolls a pool, as docs/notation.md defines: on `Die` objects, and in many trials at once."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pipeline.dice.die import Die
from pipeline.dice.stream import TrialDice
from pipeline.games.formulas.pools import Pool


def once(pool: Pool, trial: TrialDice) -> tuple[int, str]:
    """A pool's value in a trial, and what its dice showed. Dropped dice are in brackets."""
    dice = trial.dice(pool.dice, len(pool.faces) - len(pool.barred), pool.first_roll)
    throws = sorted((list(_throws(pool, die)) for die in dice), key=sum)
    kept = [sum(throws[place]) for place in pool.kept]
    value = sum(kept if pool.successes is None else (die in pool.successes for die in kept))
    texts = ("+".join(map(str, faces)) for faces in throws)
    shown = " ".join(text if at in pool.kept else f"({text})" for at, text in enumerate(texts))
    return value, f"{pool.text}: {shown} -> {value}"


def _throws(pool: Pool, die: Die) -> Iterator[int]:
    for _ in range(pool.throws):
        first, second = pool.faces[die.roll() - 1], pool.faces[die.roll() - 1]
        face = second if first in pool.rerolled else first
        yield (face := face + len(pool.barred) if face >= pool.barred.start else face)
        if face != pool.faces[-1]:
            return


def many(pool: Pool, roll: Callable[..., Any]) -> Any:
    """Its value in each trial. `roll(number, dice, sides, dtype)` gives faces by die and trial."""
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
    if (dropped := pool.dice - len(pool.kept)) == 1 and pool.successes is None:  # needs no sort
        return np.sum(totals, 0, dtype) - (np.min if pool.kept.start else np.max)(totals, 0)
    kept: Any = np.sort(totals, 0)[pool.kept] if dropped else totals
    if pool.successes is not None:
        kept = (kept >= pool.successes.start) & (kept < pool.successes.stop)
    return kept.sum(0, dtype)
