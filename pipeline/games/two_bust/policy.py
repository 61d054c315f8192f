"""Policies: strategies worked out for every situation, as the kernel and the chain read them."""

import functools
import math
import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.dice.stream import LUCK_SIDES
from pipeline.errors import InputError, pointing, quote
from pipeline.games.two_bust import conditions
from pipeline.games.two_bust.conditions import Expression, Operation, Situation
from pipeline.games.two_bust.params import BaseParams, Params
from pipeline.games.two_bust.strategies import RollStrategy

AXES = ("score", "opponent", "turn_total", "turn_rolls")
MAX_CELLS = 70_000_000
MAX_WORK = 1_500_000_000  # cells times the parts of the condition

Choices = NDArray[np.bool_]


@dataclass(frozen=True)
class Policy:
    """A strategy's choice in every situation, by the four `AXES`.

    An index beyond the end of an axis reads its last cell, so a variable that makes no difference
    takes no room. The cells are kept compressed, which makes a policy small to send and to hash.
    """

    shape: tuple[int, ...]
    packed: bytes
    odds: int = LUCK_SIDES

    @classmethod
    def of(cls, rolls_on: Choices, odds: int = LUCK_SIDES) -> Self:
        """A policy with these cells: true to roll again."""
        for axis in range(rolls_on.ndim):
            others = tuple(other for other in range(rolls_on.ndim) if other != axis)
            changes = np.flatnonzero(np.diff(rolls_on, axis=axis).any(axis=others))
            rolls_on = rolls_on[(slice(None),) * axis + (slice(changes.max(initial=-1) + 2),)]
        return cls(rolls_on.shape, zlib.compress(np.packbits(rolls_on).tobytes()), odds)

    @property
    def rolls_on(self) -> Choices:
        """The choices as an array: true to roll again."""
        return _unpack(self)


@functools.lru_cache(maxsize=4)
def _unpack(policy: Policy) -> Choices:
    bits = np.frombuffer(zlib.decompress(policy.packed), np.uint8)
    return np.unpackbits(bits, count=math.prod(policy.shape)).view(bool).reshape(policy.shape)


@dataclass(frozen=True)
class Pairing:
    """The parameters, with the policy of each seat."""

    params: Params
    policies: tuple[Policy, Policy]


ALWAYS_ROLL = Policy.of(np.ones((1, 1, 1, 1), bool))


def look_up(policy: Policy, situation: Situation, luck: int) -> bool:
    """The policy's choice in one situation."""
    index = tuple(min(at, size - 1) for at, size in zip(situation, policy.shape, strict=False))
    return bool(policy.rolls_on[index]) and luck <= policy.odds


@functools.lru_cache(maxsize=256)
def tabulate(strategy: RollStrategy, params: BaseParams, seat: int) -> Policy:
    """Work out a scripted strategy for every situation at once."""
    condition, least, mark = strategy.condition, params.least_gain, params.win_above
    assert condition is not None
    if least > mark:  # every roll ends the turn
        return ALWAYS_ROLL
    read = conditions.variables(condition)
    read |= {"score", "turn_total"} if "banked" in read else set()
    scores, *others = axes = _axes(read, params, seat)
    _check_size(strategy, math.prod(map(len, axes)))
    occurs = np.arange(params.top_score + 1) > mark
    occurs[params.attainable] = True
    rolls_on = np.empty([len(axis) for axis in axes], bool)
    for row, score in enumerate(scores):  # one score at a time, to bound the memory
        seen: dict[str, Any] = dict(
            zip(Situation._fields, [score, *np.ix_(*others), seat, mark], strict=True)
        )
        seen["banked"] = (score - seen["turn_total"]).clip(0)
        points = score if "score" in read else mark
        total = seen["turn_total"] if "turn_total" in read else points
        possible = (total <= points) & (seen["turn_rolls"] * least <= total)
        for name in read & {"score", "opponent", "turn_total", "banked"}:
            possible = possible & occurs[seen[name]]
        rolls_on[row] = _values(condition, seen, possible, strategy)
    return Policy.of(rolls_on, strategy.odds)


def _axes(read: set[str], params: BaseParams, seat: int) -> list[NDArray[np.int_]]:
    """The value of each index of each axis. An index too low to occur gets the lowest that can."""
    least, mark = params.least_gain, params.win_above
    spans = {
        "score": (least, mark),
        "opponent": (0, params.top_score if seat == 2 and params.equal_turns else mark),
        "turn_total": (least, mark),
        "turn_rolls": (1, mark // least),
    }
    return [
        np.arange(spans[name][1] + 1 if name in read else 1).clip(spans[name][0]) for name in AXES
    ]


def _check_size(strategy: RollStrategy, cells: int) -> None:
    budget = min(MAX_CELLS, MAX_WORK // len(strategy.rule.split()))
    if cells > budget:
        raise InputError(
            f"{quote(strategy.rule)} needs a table of {cells:,} states, over the budget of "
            f"{budget:,}; lower win_above, or write a shorter rule with fewer variables"
        )


def _values(
    expression: Expression, seen: dict[str, Any], asked: Any, strategy: RollStrategy
) -> Any:
    """Evaluate an expression on arrays. Dividing by zero is an error only where `asked` is true."""
    if not isinstance(expression, Operation):
        return seen[expression] if isinstance(expression, str) else expression
    symbol, (first, *second) = expression.symbol, expression.operands
    a = _values(first, seen, asked, strategy)
    if not second:
        return np.logical_not(a) if symbol == "not" else conditions.FUNCTIONS[symbol](a)
    if symbol in ("min", "max"):
        others = (_values(operand, seen, asked, strategy) for operand in second)
        return functools.reduce(np.minimum if symbol == "min" else np.maximum, others, a)
    if symbol == "and":
        return a & _values(second[0], seen, asked & a, strategy)
    if symbol == "or":
        return a | _values(second[0], seen, asked & np.logical_not(a), strategy)
    b = _values(second[0], seen, asked, strategy)
    if symbol == "//":
        if np.any(asked & (b == 0)):
            raise _division_by_zero(expression, strategy)
        b = np.where(b == 0, 1, b)
    return conditions.FUNCTIONS[symbol](a, b)


def _division_by_zero(division: Operation, strategy: RollStrategy) -> InputError:
    text, divisor = conditions.spell(division), conditions.spell(division.operands[1])
    start = strategy.rule.find(text)
    message = f"this can divide by zero; guard it, as in: {divisor} == 0 or ..."
    return pointing(message, strategy.rule, start, start + len(text))
