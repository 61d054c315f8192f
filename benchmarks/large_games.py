"""Games that are played by their own step, beside the loop that their author would write.

For other games than these: python -m benchmarks.large_games "game.py players=careful" ...
"""

import contextlib
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measuring import PIPELINE, process, seconds, table
from pipeline import End
from pipeline.games.definition import SolveOptions
from pipeline.runner import Engine, schedule
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.pool import Cores
from pipeline.support import progress
from tests.helpers import solved

GAMES = ["snakes-and-ladders", "farkle", "cant-stop", "blackjack", "volley", "craps"]
OTHERS = [
    f"{Path(__file__).parent}/games.py:{name}" for name in ("Duel", "Bankroll", "Trail", "Session")
]
SECONDS = float(os.getenv("BENCH_SECONDS", "15"))


class Loop:
    """The least that will play a step with `random`. It checks nothing."""

    def __init__(self, game, players):
        self.rules, self.counts = game, Counter()
        self.players = [getattr(game, name, None) for name in players]

    def roll(self, count=1, sides=6, *, faces=None):
        if faces is None:
            return tuple(sorted([random.randint(1, sides) for _ in range(count)]))
        weights = list(faces.values()) if isinstance(faces, dict) else None
        return tuple(random.choices(list(faces), weights, k=count))

    def draw(self, cards, count=1):
        rest = [c for c, n in cards.items() for _ in range(n)] if type(cards) is dict else [*cards]
        return tuple([rest.pop(random.randrange(len(rest))) for _ in range(count)]), tuple(rest)

    def chance(self, p):
        return random.random() < p

    def choose(self, options, player=1):
        strategy = self.players[player - 1]
        return strategy(self.position, options) if strategy else random.choice(options)

    def count(self, name, by=1):
        self.counts[name] += by

    def play(self, trials):
        step, outcomes = self.rules.step, Counter()
        for _ in range(trials):
            position = self.rules.start()
            while type(position) is not End:
                self.position = position
                position = step(position, self)
            outcomes[position.outcome] += 1


def unsolved(label):
    return solved(f"{label} exact=no", SolveOptions(to_be_played=True))


def loop_of(one):
    params = one.experiment.params
    players = [getattr(params, seat) or "" for seat in one.experiment.game.seats]
    return Loop(one.setup.kernel.data.game.rules, players).play


def ours(label, engine, workers=1):
    """A function that plays trials as a whole run does, knowing nothing of earlier ones."""

    def play(trials):
        job = schedule.Job(unsolved(label).series(engine), [trials], {})
        with contextlib.closing(Cores(workers)) as pool:
            schedule.play([job], pool, Checkpoints())

    return play


def speed(play, length):
    """Trials a second, in a run of about so many seconds."""
    trials = 16
    while (taken := seconds(play, trials)) < 0.6 * length:
        trials = int(trials * min(length / taken, 30 if taken < 1 else 100))
    return trials / taken


def plain(labels: Sequence[str] = GAMES) -> None:
    """Print the speed of the plain engine."""

    def rows() -> Iterator[list[str]]:
        for label in labels:
            contestants = loop_of(unsolved(label)), ours(label, Engine.DIE)
            rounds = [[speed(play, SECONDS / 8) for play in contestants] for _ in range(2)]
            loop, one = map(max, zip(*rounds, strict=True))
            yield [f"`{label}`", f"{one:,.0f}", f"{one / loop:.2f}"]

    table(["game", "trials/s", "× the loop"], rows())
    one, two = (speed(ours(labels[0], Engine.DIE, n), 2 * SECONDS) for n in (1, 2))
    table(["game", "two workers, × one"], [[f"`{labels[0]}`", f"{two / one:.2f}"]])


def learnt(labels: Sequence[str] = (*GAMES[:-1], *OTHERS)) -> None:
    """Print the speed of whole runs on one core, with the learning in them."""

    def rows() -> Iterator[list[str]]:
        for label in labels:
            loop = speed(loop_of(unsolved(label)), SECONDS / 10)
            plainly = speed(ours(label, Engine.DIE), SECONDS / 10)
            whole, tally = for_so_long(unsolved(label).series())
            ratios = (f"{whole / other:,.3g}" for other in (loop, plainly))
            yield [f"`{Path(label).name}`", f"{whole:,.0f}", *ratios, tally.engine]

    table(["game", "trials/s", "× the loop", "× plain", "played"], rows())


def for_so_long(series):
    """The trials a second of a run that is stopped after SECONDS, and its tally."""
    job, began = schedule.Job(series, [10**13], {}), time.perf_counter()
    with contextlib.closing(Cores(1)) as pool, progress.until(time.monotonic() + SECONDS):
        schedule.play([job], pool, Checkpoints())
    return (10**13 - job.to_play) / (time.perf_counter() - began), job.latest


def against_c() -> None:
    """Print the learnt Snakes and Ladders beside hand-written scalar C."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("snakes.c"), f"{folder}/snakes"
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)
        began, spins = time.perf_counter(), float(subprocess.check_output([program, "3000000"]))
        c = 3e6 / (time.perf_counter() - began)
    assert abs(spins - 75.8646) < 0.1
    whole, _ = for_so_long(unsolved(GAMES[0]).series())
    row = [GAMES[0], f"{whole:,.0f}", f"{c:,.0f}", f"{whole / c:.2f}"]
    table(["trials/s", "learnt", "C", "× C"], [row])


def first_answers(labels: Sequence[str] = GAMES) -> None:
    """Print how long `simulate` takes for 100 trials."""
    craps = min(process(*PIPELINE, "exact", "craps")[0] for _ in range(3))

    def rows() -> Iterator[list[str]]:
        for label in labels:
            command = *PIPELINE, "simulate", *shlex.split(label), "trials=100"
            with tempfile.TemporaryDirectory() as cache:
                in_empty_cache = "env", f"NUMBA_CACHE_DIR={cache}", *command
                times = [process(*in_empty_cache, *keys)[0] for keys in (["exact=no"], [], [])]
            yield [f"`{label}`", *(f"{taken:.1f} ({taken / craps:.1f} ×)" for taken in times)]

    table(["seconds (× `exact craps`)", "`exact=no`", "`auto`, first", "`auto`, again"], rows())


if __name__ == "__main__":
    for name in os.getenv("BENCH_PARTS", "plain learnt first_answers").split():
        globals()[name](sys.argv[1:] or GAMES)
