"""Compiled functions beside their own loops and numba.

For others, with no numba beside them: python -m benchmarks.compiled FILE.py:NAME ...
"""

import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import functions, large_games
from benchmarks.large_games import SECONDS
from benchmarks.measuring import table
from benchmarks.scripts.compiled import by_numba

FILE = Path(by_numba.__file__).with_name("games.py")
NAMES = "pass_line", "board", "martingale", "deepest_fall", "pontoon", "side_out"


def measure(games: Sequence[str] = [f"{FILE}:{name}" for name in NAMES]) -> None:
    """Print the speed of whole runs on one core, with the compiling in them."""
    heading = ["function", "trials/s", "× its own loop", "numba, × the loop", "× numba", "played"]
    table(heading, _rows(games))


def _rows(games: Sequence[str]) -> Iterator[list[str]]:
    for game in games:
        loop = max(large_games.speed(functions.own_loop(game), SECONDS / 10) for _ in range(2))
        ours, tally = large_games.for_so_long(large_games.unsolved(game).series())
        file, _, name = game.rpartition(":")
        beside = ["", ""]
        if file == str(FILE):
            mean = by_numba.loop_of(getattr(by_numba, name))
            _assert_same_game(mean, tally)
            numba = max(large_games.speed(mean, SECONDS / 10) for _ in range(2))
            beside = [f"{numba / loop:.0f}", f"{ours / numba:.2f}"]
        yield [f"`{name}`", f"{ours:,.0f}", f"{ours / loop:.0f}", *beside, tally.engine]


def _assert_same_game(mean, tally, trials=100_000) -> None:
    counts = tally.statistics.get("result") or {1: tally.outcomes[0], 0: tally.outcomes[1]}
    first, second = (sum(x**k * n for x, n in counts.items()) / tally.trials for k in (1, 2))
    assert abs(mean(trials) - first) < 6 * math.sqrt((second - first**2) / trials)


if __name__ == "__main__":
    measure(*filter(None, [sys.argv[1:]]))
