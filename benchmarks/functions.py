"""Plain functions beside their own loops. For others: python -m benchmarks.functions F.py:NAME"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.measuring import PIPELINE, process, table
from pipeline.config import arguments
from pipeline.dice.stream import key_for
from pipeline.engine.plain.player import PlainPlayer

NAMES = "chatty_dice", "fair", "race", "rallies", "snap"
SCRIPTS = [f"{Path(__file__).with_name('scripts') / name}.py:play" for name in NAMES]
SECONDS, ROUNDS, SHORT_RUN = 0.5, 3, 2000

# Defines the function with the real `random`, and leaves out whatever follows it in the file.
_OWN_LOOP = """
import ast
tree = ast.parse(open({file!r}, "rb").read())
end = max(at for at, node in enumerate(tree.body) if isinstance(node, ast.FunctionDef))
names = dict(__name__="script", print=lambda *values, **options: None)
exec(compile(ast.Module(tree.body[: end + 1], []), {file!r}, "exec"), names)
def loop(trials, function=names[{name!r}]):
    for _ in range(trials):
        function()
"""


def measure(games: Sequence[str] = SCRIPTS) -> None:
    """Print each function's speed in plain Python on one core, and the time of a short run."""
    heading = ["function", "own loop, trials/s", "plain Python", "ratio"]
    table([*heading, f"{SHORT_RUN:,} trials, s", "own loop + `exact craps`, s"], _rows(games))


def _rows(games: Sequence[str]) -> Iterator[list[str]]:
    craps = min(process(*PIPELINE, "exact", "craps")[0] for _ in range(ROUNDS))
    for game in games:
        source, loops = _source(game), (own_loop(game), _plain_loop(game))
        trials = int(SECONDS * _rate(loops[0], 200))
        rounds = [[_rate(loop, trials) for loop in loops] for _ in range(ROUNDS)]
        theirs, ours = map(max, zip(*rounds, strict=True))
        short = process(*PIPELINE, "simulate", game, f"trials={SHORT_RUN}")[0]
        allowed = craps + process(sys.executable, "-c", f"{source}\nloop({SHORT_RUN})")[0]
        rates = f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.2f}"
        yield [Path(game).name, *rates, f"{short:.1f}", f"{allowed:.1f}"]


def _source(game: str) -> str:
    file, _, name = game.rpartition(":")
    return _OWN_LOOP.format(file=file, name=name)


def own_loop(game: str) -> Callable[[int], object]:
    """Plays trials as the script itself would, but silently."""
    exec(_source(game), names := dict[str, Callable[..., None]]())
    return names["loop"]


def _plain_loop(game: str) -> Callable[[int], object]:
    experiment = arguments.only(arguments.read(arguments.from_words(game, [])))
    player = PlainPlayer(experiment.game.unexplored(experiment.params).kernel.data.game)
    return lambda trials: player.play(key_for(0, experiment.label, 0), 0, trials)


def _rate(loop: Callable[[int], object], trials: int) -> float:
    start = time.process_time()
    loop(trials)
    return trials / (time.process_time() - start)


if __name__ == "__main__":
    measure(sys.argv[1:] or SCRIPTS)
