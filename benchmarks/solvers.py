"""The time that exact answers take."""

import math
from collections.abc import Iterator

from benchmarks.measuring import PIPELINE, process, seconds, table
from pipeline.games.yahtzee import chain
from pipeline.games.yahtzee.params import Params
from tests.games.yahtzee.peer import icepool_yahtzee

CORNERS = (
    "yahtzee sides=10000 dice=200 rolls=1000",
    "pig players=optimal",
    "pig players=optimal win_above=250",
    "pig players=optimal win_above=250 sides=2",
    "pig players=optimal win_above=250 sides=100",
    "pig players='roll if turn_rolls < 3 or score <= opponent' win_above=250",
    "pig win_above=250 sides=20 bust_faces=2..18 player1=best_response "
    "player2='roll if turn_rolls < 3 and score <= opponent'",
    "two-bust players=optimal win_above=160",
    "two-bust player1=best_response player2=until_ahead dice=1 sides=20 win_above=250",
)


def against_icepool() -> None:
    """Print the time for a Yahtzee answer, from nothing, and icepool's for the same."""
    table(["Yahtzee", "milliseconds", "× icepool"], _icepool_rows())


def _icepool_rows() -> Iterator[list[str]]:
    for shape in ((20, 20, 3), (100, 30, 5), (20, 50, 10)):
        answers = []

        def ours(shape: tuple[int, int, int] = shape) -> float:
            chain._transitions.cache_clear()
            chain._largest_group.cache_clear()
            return chain.solve(Params(*shape)).chances[0]

        theirs = seconds(lambda s=shape, a=answers: a.append(icepool_yahtzee(*s)))
        assert math.isclose(ours(), answers[0].probability(shape[1]), rel_tol=1e-9)
        taken = min(seconds(ours) for _ in range(5))
        yield ["{1}d{0}×{2}".format(*shape), f"{1000 * taken:.1f}", f"{theirs / taken:,.0f}"]


def in_bulk() -> None:
    """Print the cost of a tournament's exact rates."""
    rows = []
    for size in (30, 100):
        seats = [f"player{seat}=hold_turn_1..{size}" for seat in (1, 2)]
        taken, peak = process(*PIPELINE, "exact", "pig", *seats, "--table", "rates")
        each = f"{1000 * taken / size**2:.1f}"
        rows.append([f"{size} × {size}", f"{taken:.1f}", f"{peak:,.0f}", each])
    table(["Pig, `hold_turn_N` in both seats", "seconds", "MB", "ms a pairing"], rows)


def corners() -> None:
    """Print the whole command's cost for the hardest settings known."""
    process(*PIPELINE, "exact", "pig players=optimal win_above=9")  # compiles
    rows = ((label, *process(*PIPELINE, "exact", label)) for label in CORNERS)
    table(
        ["`pipeline exact`", "seconds", "MB"],
        ([f"`{a}`", f"{s:.1f}", f"{m:,.0f}"] for a, s, m in rows),
    )
