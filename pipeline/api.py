"""The Python entry points. They print nothing, and raise `InputError` for bad input.

All but `plot` and `report` return a DataFrame.

Keywords mean what they mean in a config: a list, a `range` or text such as "2..6" is a sweep. In
place of the game's name, a row's whole `experiment` label will do; so will a .py file, a function,
or a subclass of `Rules`. `where={"dice": 5}` narrows any table; `levels`, `baseline` and
`simplify` are for the tables `quantiles`, `differences` and `rule`. `plot` names a figure's file.
`of` names the two columns of the table `joint`.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from pipeline.analysis import conditions, returned, view_options, views
from pipeline.analysis.view_options import ViewOptions
from pipeline.checking import checks
from pipeline.config import arguments
from pipeline.config.experiment import Config
from pipeline.config.grid import Keys
from pipeline.errors import InputError, unknown
from pipeline.games import registry
from pipeline.rules.interface import Rules
from pipeline.store import columns, reader
from pipeline.store.frames import TESTED, Results
from pipeline.support.files import as_path
from pipeline.support.limits import MAX_WORKERS
from pipeline.support.notation import word
from pipeline.workflow import audit, best_play, own_columns, result_tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Place = str | os.PathLike[str]
GameName = Place | type[Rules] | Callable[..., object]

_PLAYED = (*columns.COMPARED, *views.NAMES)


def exact(game: GameName, *, table: str | None = None, **keys: object) -> pd.DataFrame:
    """Solve a game's Markov chain. Without a `table`, a game with no outcomes gives `statistics`.

    >>> exact("yahtzee", rolls=[1, 2, 3])[["rolls", "exact", "exact_fraction"]]
       rolls     exact  exact_fraction
    0      1  0.000772          1/1296
    1      2  0.012631       221/17496
    2      3  0.046029  347897/7558272
    """
    wanted = _wanted(table, (*_PLAYED, *best_play.TABLES))
    given = arguments.from_python(game, keys)
    if table == "choices" and (adviser := best_play.adviser_of(given)):
        options = view_options.read(table, **keys)
        return best_play.advice(given, adviser, options).reset_index(drop=True)
    config, options = _read(given, keys, table)
    if table in best_play.TABLES:
        results, name = best_play.solved(config, given, table, options)
        return _narrowed(results.tables[name], options)
    wanted += ["distributions"] if options.plot else []
    results = result_tables.exact(config, wanted, where=options.where, pair=options.pair)
    return own_columns.without_others(_table([results], table, options), results, table)


def simulate(game: GameName, *, table: str | None = None, **keys: object) -> pd.DataFrame:
    """Play a game many times, and compare the result with the exact answer. Nothing is written.

    `workers` is the number of cores to use, by default all.

    >>> rates = simulate("two-bust", player2="hold_at_15", trials=1e5)
    >>> rates[["outcome", "exact", "verdict"]]
            outcome     exact     verdict
    0  player1_wins  0.546541  consistent
    1  player2_wins  0.439603  consistent
    2           tie  0.013856  consistent
    """
    from pipeline.workflow import runs, single_trials

    wanted = _wanted(table, (*_PLAYED, *single_trials.TABLES))
    config, options = _read(arguments.from_python(game, keys), keys, table, also=["workers"])
    workers = _workers_in(keys, config)
    if table in single_trials.TABLES:
        rows = single_trials.rows(config, table, workers=workers)
        return _narrowed(
            own_columns.with_swept(rows, config) if table == "trials" else rows, options
        )
    wanted += ["distributions"] if options.plot else []
    how = runs.Options(workers, baseline=options.baseline, pair=options.pair)
    results = runs.simulate(config, wanted, how)
    return own_columns.without_others(_table([results], table, options), results, table)


def check(game: GameName = "", *, table: str = "rates", **keys: object) -> pd.DataFrame:
    """Test what somebody else's simulation has found in so many `trials`.

    That is `hits` or a `rate`, of the game's first or a given `outcome`; or the `mean` of a
    `statistic`. `data` is a DataFrame or a file of such claims, of a histogram, or of single
    trials, and `plot` a file to draw them in. `columns` says which of its columns is which, as in
    {"trials": "Games played"}.

    >>> row = check("yahtzee", hits=452_941, trials=1e7).iloc[0]
    >>> row["verdict"], row["hint"]
    ('inconsistent', 'the count fits keep=first_choice (4.5294%)')
    >>> check("yahtzee", rate="4.6%", trials=1e9)["verdict"].item()
    'consistent'
    """
    _wanted(str(table), ["rates"])
    known = registry.lookup(game.partition(" ")[0]) if isinstance(game, str) else None
    parameters = [parameter.name for parameter in known.parameters] if known else []
    data, plot = (None if name in parameters else keys.pop(name, None) for name in ("data", "plot"))
    if data is not None and not isinstance(data, pd.DataFrame):
        data = as_path(data)
    headings: dict[str, str] = {}
    given = keys.get("columns")  # for a user's game, only a dict is taken as headings
    if "columns" not in parameters and (known or given is None or isinstance(given, dict)):
        keys.pop("columns", None)
        if given is not None and (data is None or not isinstance(given, dict)):
            raise InputError('columns: give data, and a dict such as {"trials": "Games played"}')
        if isinstance(given, dict):
            headings = {str(name): str(heading) for name, heading in given.items()}
    return checks.check(arguments.from_python(game, keys), data, headings, plot).table


def run(
    config: Place | Iterable[Place],
    out: Place = "results",
    table: str | None = None,
    *,
    fresh: bool = False,
    workers: int | None = None,
    levels: object = None,
    baseline: object = None,
    where: object = None,
    of: object = None,
) -> pd.DataFrame:
    """Run config files, or folders of them; store all tables in `out`, and return one.

    `fresh` solves every game and plays every trial again. `workers` is the number of
    cores to use, by default all.

    >>> _ = Path("odds.yaml").write_text("{game: yahtzee, dice: 2..4, trials: 1e4}")
    >>> run("odds.yaml")["dice"].tolist()
    [2, 3, 4]
    """
    from pipeline.workflow import runs

    wanted = _wanted(table, _PLAYED)
    asked = view_options.read(table, levels=levels, baseline=baseline, where=where, of=of)
    several = isinstance(config, Iterable) and not isinstance(config, str | bytes | dict)
    places = [as_path(place) for place in (config if several else [config])]  # type: ignore[union-attr]
    if not places:
        raise InputError("no config is given; name a file or a folder")
    options = runs.Options(
        _workers(workers), fresh=bool(fresh), baseline=asked.baseline, pair=asked.pair
    )
    return _table(runs.run(places, as_path(out), options, wanted), table, asked)


def load(
    results: Place = "results",
    table: str = "rates",
    *,
    levels: object = None,
    baseline: object = None,
    where: object = None,
) -> pd.DataFrame:
    """Read a stored table: rates, statistics, distributions, trials, policy, choices or rule.

    The views summary, ranking, quantiles, tails and differences are worked out from those.

    >>> _ = Path("odds.yaml").write_text("{game: pig, trials: 1000}")
    >>> _ = run("odds.yaml")
    >>> load(table="statistics")["statistic"].tolist()
    ['rounds', 'player1_score', 'player2_score']
    """
    wanted = _wanted(str(table), (*columns.TABLES, *views.NAMES))
    options = view_options.read(table, levels=levels, baseline=baseline, where=where)
    if table in views.NAMES:
        needed = [*TESTED, *(name for name in wanted if name in columns.TABLES)]
        return _table(reader.read(as_path(results), needed), table, options)
    return _narrowed(reader.load(as_path(results), table, registry.described()), options)


def report(results: Place = "results", *, single_file: bool = False) -> Path:
    """Write the report of a folder of results, and return the path of its page.

    With `single_file`, the page holds its figures, and so can be mailed.

    >>> _ = Path("odds.yaml").write_text("{game: chuck-a-luck, trials: 1000}")
    >>> _ = run("odds.yaml")
    >>> report().as_posix()
    'results/report/index.html'
    """
    from pipeline.reporting import page  # late, as matplotlib takes a second to load

    return page.write(as_path(results), (), audit.with_readings, single_file).path


def plot(table: pd.DataFrame, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
    """Draw a table, or some of its rows, and return matplotlib's Axes: `ax`, or else new ones.

    Without a `kind`, the table gets its usual figure. The kinds are "bars", and for a distribution
    also "at_least" and "cumulative".

    >>> plot(exact("yahtzee", rolls=range(1, 11))).get_xlabel()
    'rolls'
    """
    from pipeline.reporting import one_table  # late, as matplotlib takes a second to load

    return one_table.plot(table, kind, ax, registry.described())


def _read(
    given: Keys, keys: dict[str, object], table: str | None, also: Sequence[str] = ()
) -> tuple[Config, ViewOptions]:
    """A call's config and view options. A keyword that names a parameter is not an option."""
    config = arguments.read(given, [*view_options.KEYS, *also], table)
    theirs = {word(p.name) for e in config.experiments for p in e.game.parameters}
    ours = {name: keys.get(name) for name in view_options.KEYS if name not in theirs}
    return config, view_options.read(table, **ours)


def _narrowed(rows: pd.DataFrame, options: ViewOptions) -> pd.DataFrame:
    return conditions.narrowed(rows, options.where).reset_index(drop=True)


def _table(configs: Sequence[Results], table: str | None, options: ViewOptions) -> pd.DataFrame:
    if options.plot:
        from pipeline.reporting import page

        page.plot(configs[0], options.plot)
    rows = views.table(configs, table or views.usual(configs), options)
    if table == views.SUMMARY:  # whose measures are columns, like its parameters
        rows.attrs[returned.PARAMETERS] = [n for results in configs for n in results.parameters]
    return rows


def _wanted(table: str | None, known: Sequence[str]) -> list[str]:
    """Refuse an unknown table, and return those that have to be made for it."""
    if table is not None and table not in known:
        raise unknown("table", str(table), known)
    return views.needs(table)


def tune(game: GameName, aim: str, /, **keys: object) -> pd.DataFrame:
    """Search a sweep for the variant that best meets an aim, and return all of them, best first.

    The aim is "max NAME", "min NAME" or "NAME near NUMBER", of an outcome, a statistic or `edge`.
    A variant that can be solved has 0 `trials` and an exact `estimate`. The others share `trials`
    as their whole budget. `workers` is the number of cores to use, by default all.

    >>> tune("yahtzee", "yahtzee near 10%", rolls=range(3, 6))[["rolls", "estimate", "standing"]]
       rolls  estimate standing
    0      4  0.100575     best
    1      3  0.046029   beaten
    2      5  0.170507   beaten
    """
    from pipeline.analysis.aim import read
    from pipeline.workflow import tuning

    wanted = read(aim)
    config = arguments.read(arguments.from_python(game, keys), also=["workers"])
    return tuning.table(tuning.search(config, wanted, _workers_in(keys, config)))


def _workers_in(keys: dict[str, object], config: Config) -> int | None:
    parameters = (p for experiment in config.experiments for p in experiment.game.parameters)
    if "workers" in keys and any(word(parameter.alias) == "workers" for parameter in parameters):
        raise InputError("workers could be the cores, or the game's parameter; that is my_workers")
    return _workers(keys.get("workers"))


def _workers(given: object) -> int | None:
    allowed = range(1, MAX_WORKERS + 1)
    if given is not None and (type(given) is bool or given not in allowed):
        raise InputError(f"workers: use a whole number from 1 to {MAX_WORKERS:,}, not {given!r}")
    return next((count for count in allowed if count == given), None)
