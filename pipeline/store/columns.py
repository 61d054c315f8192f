"""The columns of every table. A later release can add to them, and never takes one away."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline.description import GIVEN, PAIRED, Description, ParameterColumn
from pipeline.errors import InputError
from pipeline.support.notation import word

# The types are pandas dtypes. "Int64" and "boolean" are those that can be null.
STORED_AS = {"int": "Int64", "str": "str", "bool": "boolean", "float": "float64"}
_IN_WORDS = {
    "Int64": "a whole number",
    "str": "text",
    "boolean": "true or false",
    "float64": "a float",
}


class Column(NamedTuple):
    """A column's type and meaning."""

    dtype: str
    description: str


Layout = dict[str, Column]  # all columns of a table, in order

COLUMNS = {
    "config": Column("str", "the config file's name, without its ending"),
    "experiment": Column("str", "the label: the game and its parameters"),
    "seed": Column("int64", "with the label, decides the dice"),
    "trials": Column("int64", "how many games were played, and met any condition"),
    "game": Column("str", "the game's name"),
    "trial": Column("int64", "the trial's number, from 0"),
    "outcome": Column("str", "how a game can end"),
    "statistic": Column("str", "a number that every game yields"),
    "value": Column("int64", "a value of the statistic"),
    "or_more": Column("bool", "true on a last row that pools this value and all higher ones"),
    "hits": Column("int64", "the trials in which it happened"),
    "rate": Column("float64", "hits / trials"),
    "mean": Column("float64", "the statistic's mean over the trials"),
    "std_error": Column("float64", "the estimated standard error of the rate or mean"),
    "ci_low": Column("float64", "lower end of the 95% interval"),
    "ci_high": Column("float64", "upper end of the 95% interval"),
    "exact": Column("float64", "the chance, from the Markov chain; 0 only if impossible"),
    "exact_fraction": Column("str", "the exact value as a fraction, where one is short enough"),
    "exact_mean": Column("float64", "the statistic's mean, from the Markov chain"),
    "z": Column("float64", "standard deviations by which the hits exceed what is expected"),
    "p_value": Column("float64", "from the exact binomial test, or the distribution's G-test"),
    "p_adjusted": Column("float64", "after Holm's correction over all tests of the config"),
    "verdict": Column("str", "consistent, uninformative, inconsistent or unsolved"),
    "trials_needed": Column("float64", "with fewer trials than this, the test is uninformative"),
    "sd": Column("float64", "the statistic's standard deviation over the trials"),
    "exact_sd": Column("float64", "its standard deviation, from the Markov chain"),
    "least": Column("Int64", "its lowest value in any trial"),
    "greatest": Column("Int64", "its highest value in any trial"),
    "value_to": Column("Int64", "where values are binned, the highest that the row holds"),
    "seat": Column("int64", "1 for the first player, 2 for the second"),
    "strategy": Column("str", "how the player is solved"),
    "player": Column("int64", "the seat that chooses, from 1"),
    "position": Column("str", "the position, as Python writes it"),
    "option": Column("str", "one of the options there"),
    "worth": Column("float64", "what the player plays for, after it: a chance or a further mean"),
    "cost": Column("float64", "what it gives up against the best option"),
    "chosen": Column("bool", "true for the option that is taken"),
    "fields": Column("str", "the position's named fields, as JSON"),
    "rule": Column("str", "a short rule that comes close to perfect play, in words"),
    "conditions": Column("Int64", "how many conditions the rule has"),
    "measure": Column("str", "what the player plays for"),
    "rule_worth": Column("float64", "its exact value when the rule is played"),
    "perfect_worth": Column("float64", "its exact value in perfect play"),
    "code": Column("str", "the rule as a strategy, to paste"),
    "next_best": Column("str", "the option that gives up least, of those that give up anything"),
    "visits": Column("float64", "how often a game of perfect play comes there, on average"),
    "rule_worth_vs_random": Column("float64", "the rule's exact worth against a random rival"),
    "best_worth_vs_random": Column("float64", "the best possible worth against that rival"),
    "positions": Column("Int64", "at how many positions the player has a choice"),
    "mistakes": Column("Int64", "at how many of them the rule takes an option that is not best"),
    "variables": Column("str", "what the names in the rule mean"),
}

# A parameter may have one of these names in the code, in a key and in a label. Its column gets my_.
SHARED_NAMES = {
    *("sd", "exact_sd", "least", "greatest", "value_to", "level", "note"),
    *("at_least", "at_most", "at_most_ci_low", "at_most_ci_high"),
    *("exact_at_least", "exact_at_most", "baseline", "measure", "difference", "reading"),
    *("worth", "simulated_worth", "estimate", "standing", "workers"),
}
RULE, JOINT = "rule", "joint"  # the latter is never stored

# A game that is asked with one of these keys has it as a further parameter. A condition also brings
# the columns `OF_CONDITION`, and `trials` then counts only those that met it.
ASKED_WITH = {
    GIVEN: ParameterColumn(GIVEN, "str", "all", "the condition on the trials"),
    PAIRED: ParameterColumn(PAIRED, "bool", True, "whether the variants play the same dice"),
}
PLAYED, EXACT_GIVEN = "trials_played", "exact_given"
OF_CONDITION = {
    PLAYED: Column("Int64", "how many games were played, whether they met the condition or not"),
    EXACT_GIVEN: Column("float64", "the chance of the condition, from the Markov chain"),
}
RUN = ["experiment", "seed", "trials"]  # tells the experiments of one config apart
KEY = ["config", *RUN]

# A game's parameters stand between these columns and a table's measures.
_HEAD = [*KEY, "game"]
_TEST = "p_value p_adjusted verdict trials_needed"
MEASURES = {
    "rates": f"outcome hits rate std_error ci_low ci_high exact exact_fraction z {_TEST}".split(),
    "statistics": [
        *f"statistic mean std_error exact_mean {_TEST} exact_fraction ci_low ci_high".split(),
        *("sd", "exact_sd", "least", "greatest"),
    ],
    "distributions": ["statistic", "value", "or_more", "hits", "rate", "exact", "value_to"],
}
SINCE_FORMAT_5 = (
    "rule_worth_vs_random",
    "best_worth_vs_random",
    "positions",
    "mistakes",
    "variables",
)
# The columns that each table has whichever games there are.
FIXED = {name: [*_HEAD, *measures] for name, measures in MEASURES.items()} | {
    "trials": ["config", "experiment", "seed", "trial", "outcome"],
    "policy": ["config", "experiment", "seat", "strategy"],
    "choices": [
        *("config", "experiment", "player", "strategy", "position"),
        *("option", "worth", "cost", "chosen", "fields"),
    ],
    RULE: [
        *("config", "experiment", "player", "strategy", "rule", "conditions"),
        *("measure", "rule_worth", "perfect_worth", "code"),
        *("position", "option", "next_best", "cost", "visits"),
        *SINCE_FORMAT_5,
    ],
}
COMPARED = tuple(MEASURES)
POLICIES = ("policy", "choices")
TABLES = tuple(FIXED)
_VALUES = {"statistics": ("least", "greatest"), "distributions": ("value", "value_to")}
RESERVED = {name for table in COMPARED for name in FIXED[table]} - SHARED_NAMES


def layout(table: str, games: Iterable[Description], existing: Layout | None = None) -> Layout:
    """The columns of a table with rows of these games, and the `existing` ones in their order.

    Where games give one column different types, the last decides. A column of values is of floats
    if it already is, or if one of its statistics is fractional.
    """
    games, existing = list(games), existing or {}
    fractional = [name for game in games for name in game.fractional]
    wanted = fractional if table == "trials" else _VALUES.get(table, ()) if fractional else ()
    return _widened(table, _layout(table, games, existing), [*wanted, *_of_floats(existing)])


def holds_values(table: str, name: str) -> bool:
    """Whether a column holds values of statistics, and so may be of whole numbers or of floats."""
    return name not in FIXED[table] if table == "trials" else name in _VALUES.get(table, ())


def _of_floats(*layouts: Layout) -> set[str]:
    return {name for part in layouts for name, column in part.items() if column.dtype == "float64"}


def _widened(table: str, layout: Layout, names: Collection[str]) -> Layout:
    """The layout with floats in those of these columns that hold values."""
    wide = (name for name in names if name in layout and holds_values(table, name))
    return layout | {name: layout[name]._replace(dtype="float64") for name in wide}


def _layout(table: str, games: Iterable[Description], existing: Layout) -> Layout:
    names = FIXED[table]
    of_games = dict(column for game in games for column in of_game(table, game))
    others = {name: column for name, column in (existing | of_games).items() if name not in names}
    fixed = {name: COLUMNS[name] for name in names}
    if table not in COMPARED:
        return fixed | others
    later = _after(MEASURES[table][0], existing)  # a later release's measures stay at the end
    parameters = {name: column for name, column in others.items() if name not in later}
    return {name: fixed[name] for name in _HEAD} | parameters | fixed | others


def with_prefix(names: Iterable[str], ours: Collection[str] = SHARED_NAMES) -> list[str]:
    """The names of some parameters, with `my_` before any that is among `ours`.

    >>> with_prefix(["sides", "Level", "sd", "my_sd"])
    ['sides', 'my_Level', 'my_my_sd', 'my_sd']
    """
    found = list(names)
    for at, name in enumerate(found):
        if word(name) in ours:
            while word(name) in {*ours, *map(word, found)}:
                name = f"my_{name}"
            found[at] = name
    return found


def current_names(stored: Sequence[str]) -> list[str]:
    """A file's columns. Up to format 5 a parameter kept a shared name, and ours got `pipeline_`."""
    if "game" not in stored:
        return list(stored)
    first = next((at for at, n in enumerate(stored) if n in ("outcome", "statistic")), len(stored))
    measures = (name.removeprefix("pipeline_") for name in stored[first:])
    return [*with_prefix(stored[:first]), *measures]


def merged(table: str, *layouts: Layout) -> Layout:
    """All columns of several layouts. The last decides a type, but values stay floats."""
    every = {name: column for part in layouts for name, column in part.items()}
    every = _widened(table, every, _of_floats(*layouts))
    if table not in COMPARED:
        return every
    measures = {name for part in layouts for name in _after(MEASURES[table][0], part)}
    return dict(sorted(every.items(), key=lambda item: item[0] in measures))


def _after(first: str, names: Iterable[str]) -> set[str]:
    return set(itertools.dropwhile(first.__ne__, names))


def of_game(table: str, game: Description) -> Iterator[tuple[str, Column]]:
    """The columns that a game brings to a table."""
    if table in COMPARED:
        for parameter in game.parameters:
            yield parameter.name, Column(STORED_AS[parameter.kind], parameter.meaning)
        if GIVEN in game.asked_with:
            yield from OF_CONDITION.items()
    elif table == "trials":
        for name, meaning in game.statistics.items():
            yield name, Column("Int64", meaning)
    elif table == "policy" and game.policy_words:
        dtypes = ("int64", "int64", "int64", "int64", "str")
        meanings = game.policy_words["columns"]
        for (name, meaning), dtype in zip(meanings.items(), dtypes, strict=True):
            yield name, Column(dtype, meaning)


def refuse_clashes(games: Iterable[Description]) -> None:
    """Refuse games whose rows cannot stand in one table."""
    games = list(games)
    for table in ("rates", "trials"):
        first: dict[str, tuple[str, str, str]] = {}
        for game in games:
            for name, column in of_game(table, game):
                mine = (game.name, name, column.dtype)
                if (theirs := first.setdefault(name.casefold(), mine))[1:] != mine[1:]:
                    raise clash(theirs, mine)


def clash(*owners: tuple[str, str, str]) -> InputError:
    """The error for two games, each with the name and the type that it gives one column."""
    uses = (f"in {game}, {name} is {_IN_WORDS.get(dtype, dtype)}" for game, name, dtype in owners)
    return InputError(
        f"{', and '.join(uses)}; they would share a column, which has one type and one spelling, "
        "so rename one of them"
    )
