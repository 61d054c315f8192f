"""The exact distribution of a formula, from icepool."""

import functools
import operator
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import icepool
import numpy as np

from pipeline.errors import PastLimit
from pipeline.games.formulas.pools import Pool, bounds
from pipeline.games.formulas.syntax import Formula
from pipeline.records import TINY, Distribution, Exact

MAX_WORK = 5e6  # in products of two weights, of which icepool forms about a million a second
MAX_SORTED = 400  # values of a die that is kept or dropped; icepool recurses over them
MAX_DENOMINATOR = 10**11  # of a fraction that is worth showing


def solve(formula: Formula, atoms: Mapping[int, Pool | int]) -> Exact:
    """The chances of yes and no, or else the distribution of the total."""
    if formula.fold({at: _cost(atom) for at, atom in atoms.items()}, _joint_cost)[-1] > MAX_WORK:
        raise PastLimit("the formula has too many dice or sides to solve")
    dice = {at: _die(atom) for at, atom in atoms.items()}
    die = formula.fold(dice, lambda sign, a, b: a.binary_operator(b, sign).map(int, star=False))
    chances = {value: max(weight / die.denominator(), TINY) for value, weight in die.items()}
    mean = Fraction(die.mean())
    short = [mean, 1 - mean] if mean.denominator < MAX_DENOMINATOR else []
    if formula.is_comparison:
        return Exact([chances.get(1, 0.0), chances.get(0, 0.0), 0.0], [], short)
    shares, values = np.array(list(chances.values())), np.array(list(chances))
    return Exact([1.0], [Distribution(shares, float(mean), 0.0, values, mean if short else None)])


def _die(pool: Pool | int) -> Any:
    if isinstance(pool, int) or not pool.kept:
        return icepool.Die([pool if isinstance(pool, int) else 0])
    die = icepool.Die(pool.faces).reroll(pool.barred, depth="inf")
    die = die.map(lambda face: die if face in pool.rerolled else face)
    die, wins = die.explode([pool.faces[-1]], depth=pool.throws - 1).simplify(), pool.successes
    if len(pool.kept) < pool.dice:
        kept = die.pool(pool.dice)[pool.kept.start : pool.kept.stop]
        return kept.sum() if wins is None else kept.keep_outcomes(wins).size()
    die = die if wins is None else die.map(lambda face: int(face in wins))
    return functools.reduce(operator.add, [die] * pool.dice)  # icepool's own sum recurses


def _cost(pool: Pool | int) -> tuple[tuple[int, int], int, float]:
    """An atom's bounds, at most how many values it has, and about how much work they take."""
    if isinstance(pool, int):
        return (pool, pool), 1, 0
    width, kept = len(pool.faces) * pool.throws, len(pool.kept)
    span = pool.bounds[1] - pool.bounds[0] + 1
    work = 40 * width + (kept - 1) * span * (width / 2 if pool.successes is None else 1)
    if kept < pool.dice:
        work = (
            span * width * kept * (1 + kept / 30) + pool.dice**2 if width <= MAX_SORTED else np.inf
        )
    return pool.bounds, span, work * (1 + pool.dice * pool.throws / 1000)  # for the long weights


def _joint_cost(function: Any, left: Any, right: Any) -> tuple[tuple[int, int], int, float]:
    (low, high), pairs = bounds(function, left[0], right[0]), left[1] * right[1]
    values = min(high - low + 1, pairs)
    return (low, high), values, left[2] + right[2] + pairs + 20 * values
