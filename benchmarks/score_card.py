"""The whole game of Yahtzee: solving it, and playing it perfectly."""

import math
import subprocess
import tempfile
from pathlib import Path

from loky import cpu_count

from benchmarks.measuring import PIPELINE, player, process, seconds, table
from pipeline import Die
from pipeline.games.yahtzee_card import rules, worths
from pipeline.games.yahtzee_card.params import Params

ROUNDS, TRIALS, IN_PYTHON = 3, 10**7, 3000
CONFIGS = ("", "bonus_at: 105, yahtzee_bonus: 1000, rolls: 10")


def measure() -> None:
    """Print the solver's time beside scalar C's, the kernel's speed, and whole runs."""
    table(["the table of worths", "seconds", "× scalar C"], _solving())
    table(["playing", "games/s", "× Python"], _playing())
    table(["`pipeline run --fresh`, 1,000 trials", "seconds", "MB"], _runs())


def _solving():
    expected, times = worths.solve(Params())[-2, 0], {}
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "card"), Path(__file__).with_name("card_baseline.c")
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)

        def in_c() -> None:
            assert math.isclose(float(subprocess.check_output([program])), expected, rel_tol=1e-10)

        contestants = {
            "scalar C": in_c,
            "one core": lambda: worths.solve(Params(), 1),
            f"{cpu_count()} cores": lambda: worths.solve(Params()),
        }
        for name, work in [*contestants.items()] * ROUNDS:
            times[name] = min(seconds(work), times.get(name, math.inf))
    return (
        [name, f"{taken:.2f}", f"{times['scalar C'] / taken:.1f}"] for name, taken in times.items()
    )


def _by_thumb(card: rules.Card, dice: rules.Faces, left: int) -> rules.Option:
    face = max(dice, key=dice.count)
    if left and dice.count(face) < 5:
        return (face,) * dice.count(face)
    return max(card.open, key=lambda box: rules.points(box, dice))


def _playing():
    def in_python() -> None:
        for _ in range(IN_PYTHON):
            list(rules.game(Params(), [Die() for _ in range(5)], _by_thumb))

    play, loop = player("yahtzee-card"), IN_PYTHON / min(seconds(in_python) for _ in range(ROUNDS))
    yield ["a rule of thumb in Python, with `random`", f"{loop:,.0f}", "1"]
    for workers in sorted({1, cpu_count()}):
        speed = TRIALS / min(seconds(play, TRIALS, workers) for _ in range(2))
        yield [f"perfect play, workers: {workers}", f"{speed:,.0f}", f"{speed / loop:,.0f}"]


def _runs():
    with tempfile.TemporaryDirectory() as folder:
        process(*PIPELINE, "simulate", "yahtzee-card", "bonus_at=0", "trials=9")  # compiles
        for keys in CONFIGS:
            Path(folder, "card.yaml").write_text(f"{{game: yahtzee-card, trials: 1000, {keys}}}")
            cost = process(*PIPELINE, "run", "card.yaml", "--fresh", cwd=Path(folder))
            yield [
                f"`{keys}`" if keys else "the standard game",
                f"{cost[0]:.1f}",
                f"{cost[1]:,.0f}",
            ]
