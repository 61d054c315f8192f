"""The tables that say what solved players do."""

import re
from dataclasses import replace

import pandas as pd

from pipeline.analysis import conditions, view_options
from pipeline.analysis.view_options import ViewOptions
from pipeline.config import arguments
from pipeline.config.experiment import Config, Experiment
from pipeline.config.grid import Keys
from pipeline.description import BEST_RESPONSE, OPTIMAL, SOLVED
from pipeline.errors import InputError
from pipeline.games import registry
from pipeline.games.definition import Adviser
from pipeline.store import columns, frames
from pipeline.store.frames import Results
from pipeline.support.notation import word
from pipeline.workflow import result_tables

TABLES = (*columns.POLICIES, columns.RULE)
NONE_SOLVED = (
    "every seat is given a strategy; leave out that of the seat which is to play perfectly"
)


def solved(
    config: Config, keys: Keys, table: str | None, options: ViewOptions, seat_all: bool = False
) -> tuple[Results, str]:
    """The exact results with one of the `TABLES`, and its name: by default, the game's policy.

    The empty seats play perfectly if no solved player is named, and always with `seat_all`.
    """
    players = {player for e in config.experiments for player in e.game.players(e.params)}
    if seat_all or not players & set(SOLVED):
        config = _with_perfect_players(config, keys)
    wanted = [table] if table else columns.POLICIES
    results = result_tables.exact(config, wanted, options.conditions)
    found = [name for name in TABLES if name in results.tables]
    if table and table not in found:
        remedy = f"ask for {found[0]}" if found else "it needs a solved player who has a choice"
        raise InputError(f"this game has no {table} table; {remedy}")
    if not found:
        raise InputError(NONE_SOLVED)
    if not table and len(found) > 1:
        raise InputError("these games keep their policies in different tables; name one of them")
    return results, table or found[0]


def _with_perfect_players(config: Config, keys: Keys) -> Config:
    game = config.experiments[0].game
    if not (game.seats and (game.extras.policies or game.extras.adviser)):
        raise InputError(
            f"{game.name} gives a player no choices; for its odds use `pipeline exact`"
        )
    return replace(config, experiments=[_seated(e, keys) for e in config.experiments])


def _seated(experiment: Experiment, keys: Keys) -> Experiment:
    game, empty = experiment.game, arguments.empty_seats(experiment, keys)
    players, strategy = game.players(experiment.params), OPTIMAL
    if len(players) > 2:  # of which only one can play perfectly
        empty, strategy = [] if BEST_RESPONSE in players else empty[:1], BEST_RESPONSE
    seated = {p.name: p.read(strategy, {})[0] for p in game.parameters if p.name in empty}
    return replace(experiment, params=game.make(**game.values(experiment.params) | seated))


def adviser_of(keys: Keys) -> Adviser | None:
    """The adviser of the game that the keys name, if it has one."""
    name = keys["game"].value if "game" in keys else None
    game = registry.lookup(name) if isinstance(name, str) else None
    return game.extras.adviser if game else None


def advice(keys: Keys, adviser: Adviser, options: ViewOptions) -> pd.DataFrame:
    """Rows of `choices` at one position, which is given by keys or by conditions of `where`."""
    texts, where = {}, []
    for name in adviser.keys.keys() & keys.keys():
        value = keys[name].value
        parts = [node.value for node in value] if isinstance(value, list) else [value]
        texts[name] = ",".join(map(str, parts))
    for condition in options.where:
        name, _, text = condition.partition("=")
        if word(name) in adviser.keys.keys() - texts.keys():
            texts[word(name)] = text
        else:
            where.append(condition)
    config = _with_perfect_players(arguments.read(keys, [*adviser.keys, *view_options.KEYS]), keys)
    rows = [
        {"experiment": experiment.label, "player": seat, "strategy": OPTIMAL, **row}
        for experiment in {e.label: e for e in config.experiments}.values()
        for seat, strategy in enumerate(experiment.game.players(experiment.params), 1)
        if strategy == OPTIMAL
        for row in adviser.advise(experiment.params, texts)
    ]
    if not rows:
        raise InputError(NONE_SOLVED)
    return conditions.narrowed(frames.conform(pd.DataFrame(rows), "choices", ()), where)


def in_order(choices: pd.DataFrame) -> pd.DataFrame:
    """Rows of `choices`, by player and by the position's fields. Options keep their order."""
    fields = list(choices.loc[:, "position":"option"])[1:-1]
    keys = choices[["player", *fields, "position"]].apply(_ranks)
    keys.insert(0, "experiment", pd.factorize(choices["experiment"])[0])
    return choices.loc[keys.sort_values(list(keys), kind="stable", na_position="first").index]


def _ranks(cells: pd.Series) -> pd.Series:
    """Sort keys for a column, in which numbers inside text are compared as numbers."""
    if cells.dtype.kind in "iufb":
        return cells

    def key(cell: object) -> list[object]:
        parts = re.split(r"(-?\d+(?:\.\d+)?)", str(cell))
        return [float(part) if at % 2 else part for at, part in enumerate(parts)]

    in_order = sorted(cells.dropna().unique(), key=key)
    return cells.map(dict(zip(in_order, range(len(in_order)), strict=True)))
