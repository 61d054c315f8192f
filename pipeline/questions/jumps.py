"""How far a measure can jump from a typical trial, as `1000000 * (a == b == c)` does."""

import itertools
import math
from collections.abc import Mapping

from pipeline.support.expressions import TESTS, Expression, Operation

Span = tuple[float, float]
SWITCH: Span = 0, 1


def jump(measure: Expression, spans: Mapping[str, Span]) -> float:
    """The width of a measure's values, if every test in it can go either way.

    `min`, `max` and `//` can also hold a value still for long, so each may give 1 more.

    >>> from pipeline.questions.question import measure
    >>> jump(measure("100 * won / bets - 500 * (won > 90)", {}), {"won": (7, 7), "bets": (9, 9)})
    500.0
    """
    low, high = _span(measure, spans)
    return round(high - low, 9)


def _span(part: Expression, spans: Mapping[str, Span]) -> Span:
    if isinstance(part, str):
        return spans.get(part, SWITCH)
    if not isinstance(part, Operation):
        return float(part), float(part)
    if part.symbol in (*TESTS, "%"):
        return SWITCH
    operands = [_span(operand, spans) for operand in part.operands]
    lows, highs = zip(*operands, strict=True)
    match part.symbol:
        case "+":
            return sum(lows), sum(highs)
        case "-":
            return lows[0] - highs[1], highs[0] - lows[1]
        case "minus":
            return -highs[0], -lows[0]
        case "abs":
            return max(lows[0], -highs[0], 0), max(-lows[0], highs[0])
        case "min":
            return min(lows), min(highs) + 1
        case "max":
            return max(lows), max(highs) + 1
        case "/" | "//":  # a divisor of 0 is an error, and so gives no value
            operands[1] = 1 / (lows[1] or highs[1] or 1), 1 / (highs[1] or lows[1] or 1)
    corners = list(map(math.prod, itertools.product(*operands)))
    return min(corners), max(corners) + (part.symbol == "//")
