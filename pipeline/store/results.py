"""The results of one config, in memory."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from pipeline.description import Description
from pipeline.store import columns
from pipeline.support.limits import DEFAULT_ALPHA

TESTED = ("rates", "statistics")  # the tables with verdicts


@dataclass(frozen=True)
class Results:
    """Some tables of one config, with its games."""

    name: str
    tables: dict[str, pd.DataFrame]
    games: Mapping[str, Description]
    title: str = ""
    alpha: float = DEFAULT_ALPHA
    source: str = ""  # the config's file, as a command would name it

    @property
    def parameters(self) -> list[str]:
        """The columns of its games' parameters."""
        return list(dict.fromkeys(p.name for game in self.games.values() for p in game.parameters))

    @functools.cached_property
    def experiments(self) -> pd.DataFrame:
        """A row for each experiment, with the columns that say which it is.

        A game can lack outcomes or statistics, so neither table need have them all.
        """
        tables = [self.tables[name] for name in TESTED]
        keys = [name for name in (*columns.KEY, "game", *self.parameters) if name in tables[0]]
        parts = [table[keys] for table in tables if len(table)]
        parts.sort(key=lambda part: -part["experiment"].nunique())  # so that their order is kept
        rows = pd.concat(parts, ignore_index=True)
        return rows.drop_duplicates([n for n in columns.RUN if n in keys], ignore_index=True)

    @property
    def verdicts(self) -> pd.Series:
        """The verdict of every test."""
        return pd.concat([self.tables[name]["verdict"] for name in TESTED], ignore_index=True)
