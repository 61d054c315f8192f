"""The columns of every table. Within a format version they can only be added to."""

from typing import NamedTuple

import pandas as pd

from pipeline.games import registry

FORMAT_VERSION = 1
METADATA_KEY = b"dice-pipeline"

# Types are pandas' own. "Int64" and "boolean" are those that can be null.
_STORED_AS = {int: "Int64", str: "str", bool: "boolean"}


class Column(NamedTuple):
    """A column's type and meaning."""

    dtype: str
    description: str


COLUMNS = {
    "config": Column("str", "the config file's name, without its ending"),
    "experiment": Column("str", "the label: the game and its parameters"),
    "seed": Column("int64", "with the label, decides the dice"),
    "trials": Column("int64", "how many games were played"),
    "game": Column("str", "the game's name"),
    "trial": Column("int64", "the trial's number, from 0"),
    "outcome": Column("str", "how a game can end"),
    "statistic": Column("str", "a whole number that every game yields"),
    "value": Column("int64", "a value of the statistic"),
    "or_more": Column("bool", "true on a last row that pools this value and all higher ones"),
    "hits": Column("int64", "the trials in which it happened"),
    "rate": Column("float64", "hits / trials"),
    "mean": Column("float64", "the statistic's mean over the trials"),
    "std_error": Column("float64", "the estimated standard error of the rate or mean"),
    "ci_low": Column("float64", "lower end of the 95% Clopper-Pearson interval"),
    "ci_high": Column("float64", "upper end of the 95% Clopper-Pearson interval"),
    "exact": Column("float64", "the chance, from the Markov chain; 0 only if impossible"),
    "exact_fraction": Column("str", "the same as a fraction, where one is short enough"),
    "exact_mean": Column("float64", "the statistic's mean, from the Markov chain"),
    "z": Column("float64", "standard deviations by which the hits exceed what is expected"),
    "p_value": Column("float64", "from the exact binomial test, or the distribution's G-test"),
    "p_adjusted": Column("float64", "after Holm's correction over all tests of the config"),
    "verdict": Column("str", "consistent, uninformative or inconsistent"),
    "trials_needed": Column("float64", "with fewer trials than this, the test is uninformative"),
    "seat": Column("int64", "1 for the first player, 2 for the second"),
    "strategy": Column("str", "optimal or best_response"),
    "opponent": Column("int64", "the other player's score"),
    "banked": Column("int64", "the player's score when the turn began"),
    "turn_total_from": Column("int64", "the lowest turn total that the row is about"),
    "turn_total_to": Column("int64", "the highest turn total that the row is about"),
    "action": Column("str", "roll or pass"),
}

_TEST = "p_value p_adjusted verdict trials_needed"
_MEASURES = {
    "rates": f"outcome hits rate std_error ci_low ci_high exact exact_fraction z {_TEST}",
    "statistics": f"statistic mean std_error exact_mean {_TEST}",
    "distributions": "statistic value or_more hits rate exact",
}
COMPARED = tuple(_MEASURES)
TABLES = (*COMPARED, "trials", "policy")
RUN = ["experiment", "seed", "trials"]  # tells the experiments of one config apart
KEY = ["config", *RUN]


def fixed_columns(table: str) -> list[str]:
    """The columns that a table has whichever games there are."""
    if table == "trials":
        return ["config", "experiment", "seed", "trial", "outcome"]
    if table == "policy":
        names = (
            "config experiment seat strategy opponent banked turn_total_from turn_total_to action"
        )
        return names.split()
    return [*KEY, "game", *_MEASURES[table].split()]


def columns(table: str) -> dict[str, Column]:
    """All columns of a table, in order."""
    fixed = [(name, COLUMNS[name]) for name in fixed_columns(table)]
    if table == "policy":
        return dict(fixed)
    if table == "trials":
        statistics = (item for game in registry.GAMES.values() for item in game.statistics.items())
        return dict(fixed) | {name: Column("Int64", meaning) for name, meaning in statistics}
    parameters = [
        (name, Column(_STORED_AS[parameter.stored_as], parameter.help))
        for name, parameter in registry.parameter_columns().items()
    ]
    return dict(fixed[: len(KEY) + 1] + parameters + fixed[len(KEY) + 1 :])


def conform(frame: pd.DataFrame, table: str) -> pd.DataFrame:
    """Give a frame the table's order and types, and a column for every game's parameters."""
    known, fixed = columns(table), fixed_columns(table)
    names = [name for name in known if name in frame or name not in fixed]
    whole = frame.reindex(columns=[*names, *(name for name in frame if name not in known)])
    return whole.astype({name: known[name].dtype for name in names})
