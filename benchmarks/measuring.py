"""What the measurements share."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from pipeline.runner import schedule
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.pool import Cores
from tests.helpers import series

PIPELINE = (sys.executable, "-m", "pipeline")


def player(label: str) -> Callable[..., int]:
    """A function that plays trials as `pipeline run` does, and returns the first outcome's hits."""
    played = series(label)

    def play(trials: int, workers: int = 1) -> int:
        job, pool = schedule.Job(played, [trials], {}), Cores(workers)
        schedule.play([job], pool, Checkpoints())
        pool.close()
        return job.tallies[trials].outcomes[0]

    play(1)  # compiles
    return play


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """How long a call takes."""
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


# A child starts with its parent's peak memory, so a small process does the starting.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[2:], capture_output=True)
assert done.returncode == int(sys.argv[1]), done.stderr
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*command: str, cwd: Path | None = None, status: int = 0) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command."""
    launcher = sys.executable, "-c", _LAUNCHER, str(status)
    printed = subprocess.check_output([*launcher, *command], cwd=cwd)
    taken, peak = map(float, printed.split())
    return taken, peak / (1e6 if sys.platform == "darwin" else 1e3)


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
