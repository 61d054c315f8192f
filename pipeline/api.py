"""The Python entry points. Each returns a DataFrame, prints nothing, and raises `InputError`.

Keywords mean what they mean in a config: a list, a `range` or text such as "2..6" is a sweep. In
place of the game's name, a row's whole `experiment` label will do.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from pipeline.config import arguments
from pipeline.errors import InputError, quote, unknown
from pipeline.games import registry
from pipeline.limits import MAX_WORKERS
from pipeline.store import columns, reading
from pipeline.workflow import checking, tabulating

Place = str | os.PathLike[str]


def exact(game: str, *, table: str = "rates", **keys: object) -> pd.DataFrame:
    """Solve a game's Markov chain.

    >>> exact("yahtzee", rolls=[1, 2, 3])[["rolls", "exact", "exact_fraction"]]
       rolls     exact  exact_fraction
    0      1  0.000772          1/1296
    1      2  0.012631       221/17496
    2      3  0.046029  347897/7558272
    """
    _check_table(table, columns.COMPARED)
    return tabulating.exact(arguments.read(arguments.from_python(game, keys)), [table]).tables[
        table
    ]


def simulate(game: str, *, table: str = "rates", **keys: object) -> pd.DataFrame:
    """Play a game many times, and compare the result with the exact answer. Nothing is written.

    >>> rates = simulate("two-bust", player2="hold_at_15", trials=1e5)
    >>> rates[["outcome", "exact", "verdict"]]
            outcome     exact     verdict
    0  player1_wins  0.546541  consistent
    1  player2_wins  0.439603  consistent
    2           tie  0.013856  consistent
    """
    from pipeline.workflow import running

    _check_table(table, columns.COMPARED)
    config = arguments.read(arguments.from_python(game, keys))
    return running.simulate(config, [table]).tables[table]


def check(game: str, *, table: str = "rates", **keys: object) -> pd.DataFrame:
    """Test somebody else's `hits` in so many `trials`, of the game's first or a given `outcome`.

    >>> row = check("yahtzee", hits=452_941, trials=1e7).iloc[0]
    >>> row["verdict"], row["hint"]
    ('inconsistent', 'the count fits keep=first_choice (4.5294%)')
    """
    _check_table(table, ["rates"])
    return checking.check(arguments.from_python(game, keys))


def run(
    config: Place | Iterable[Place],
    out: Place = "results",
    table: str = "rates",
    *,
    fresh: bool = False,
    workers: int | None = None,
) -> pd.DataFrame:
    """Run config files, or folders of them; store all tables in `out`, and return one.

    `fresh` discards the checkpoints and plays every trial again. `workers` is the number of
    threads, by default one for each core.

    >>> _ = Path("odds.yaml").write_text("{game: yahtzee, dice: 2..4, trials: 1e4}")
    >>> run("odds.yaml")["dice"].tolist()
    [2, 3, 4]
    """
    from pipeline.workflow import running

    _check_table(table, columns.COMPARED)
    several = isinstance(config, Iterable) and not isinstance(config, str | bytes | dict)
    places = [_path(place) for place in (config if several else [config])]  # type: ignore[union-attr]
    if not places:
        raise InputError("no config is given; name a file or a folder")
    if workers is not None and (type(workers) is bool or workers not in range(1, MAX_WORKERS + 1)):
        raise InputError(f"workers: use a whole number from 1 to {MAX_WORKERS:,}, not {workers!r}")
    options = running.Options(workers and int(workers), fresh=bool(fresh))
    return reading.joined(running.run(places, _path(out), options, [table]), table)


def load(results: Place = "results", table: str = "rates") -> pd.DataFrame:
    """Read a stored table: rates, statistics, distributions, trials or policy.

    >>> _ = Path("odds.yaml").write_text("{game: pig, trials: 1000}")
    >>> _ = run("odds.yaml")
    >>> load(table="statistics")["statistic"].tolist()
    ['rounds', 'player1_score', 'player2_score']
    """
    _check_table(table, columns.TABLES)
    return reading.load(_path(results), table, registry.described())


def _check_table(table: object, known: Sequence[str]) -> None:
    if table not in known:
        raise unknown("table", str(table), known)


def _path(place: object) -> Path:
    if not isinstance(place, str | os.PathLike) or "\0" in str(place):
        raise InputError(f"expected the path of a file or folder, not {quote(repr(place))}")
    return Path(place).expanduser()
