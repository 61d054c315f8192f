"""The exact distribution of a formula, from icepool."""

from fractions import Fraction
from typing import Any

import icepool
import numpy as np

from pipeline.errors import PastLimit
from pipeline.games.formulas.notation import Term
from pipeline.records import TINY, Distribution, Exact

MAX_WORK = 5e6  # in products of two weights, of which icepool forms about a million a second
MAX_SORTED = 400  # values of a die that is kept or dropped; icepool recurses over them
MAX_DENOMINATOR = 10**11  # of a fraction that is worth showing


def solve(term: Term, is_comparison: bool, depth: object) -> Exact:
    """The chances of yes and no, or else the distribution of the total."""
    if _cost(term)[1] > MAX_WORK:
        raise PastLimit("the formula has too many dice or sides to solve")
    die = _die(term)
    chances = {value: max(weight / die.denominator(), TINY) for value, weight in die.items()}
    mean = Fraction(die.mean())
    short = [mean, 1 - mean] if mean.denominator < MAX_DENOMINATOR else []
    if is_comparison:
        return Exact([chances.get(1, 0.0), chances.get(0, 0.0), 0.0], [], short)
    shares, values = np.array(list(chances.values())), np.array(list(chances))
    return Exact([1.0], [Distribution(shares, float(mean), 0.0, values, mean if short else None)])


def _die(term: Term) -> Any:
    if term.operands:
        left, right = map(_die, term.operands)
        return left.binary_operator(right, term.function).map(int, star=False)
    if not (pool := term.pool) or not pool.kept:
        return icepool.Die([term.low])
    die = icepool.Die(pool.faces).reroll(set(pool.barred), depth="inf")
    if pool.rerolled != pool.faces:  # which would change no chance
        die = die.reroll(set(pool.rerolled), depth=1)
    die, wins = die.explode([pool.faces[-1]], depth=pool.throws - 1).simplify(), pool.successes
    if len(pool.kept) < pool.dice:
        kept = die.pool(pool.dice)[pool.kept.start : pool.kept.stop]
        return kept.sum() if wins is None else kept.keep_outcomes(wins).size()
    die = die if wins is None else die.map(lambda face: int(face in wins))
    return sum([die] * (pool.dice - 1), die)  # icepool's own sum recurses


def _cost(term: Term) -> tuple[int, float]:
    """At most how many values a term has, and about how much work they take."""
    span = term.high - term.low + 1
    if term.operands:
        (left, first), (right, second) = map(_cost, term.operands)
        return (values := min(span, left * right)), first + second + left * right + 20 * values
    if not (pool := term.pool):
        return 1, 0
    width, kept = len(pool.faces) * pool.throws, len(pool.kept)
    work = 40 * width + (kept - 1) * span * (width / 2 if pool.successes is None else 1)
    if kept < pool.dice:
        work = span * width * kept * (1 + kept / 30) if width <= MAX_SORTED else np.inf
        work += pool.dice**2
    return span, work * (1 + pool.dice * pool.throws / 1000)  # for the long weights
