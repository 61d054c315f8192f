"""The parameters in a table for Python: those of its own games, and in `trials` the swept ones."""

import pandas as pd

from pipeline.config.experiment import Config
from pipeline.games import registry
from pipeline.store import columns, frames
from pipeline.store.frames import Results
from pipeline.workflow import result_tables


def without_others(rows: pd.DataFrame, results: Results, table: str | None) -> pd.DataFrame:
    """A table without the empty columns that a stored one has for other games' parameters."""
    if table not in (None, *columns.COMPARED):
        return rows
    usual = {parameter.name for game in registry.described() for parameter in game.parameters}
    return rows.drop(columns=list(usual - set(results.parameters)), errors="ignore")


def with_swept(trials: pd.DataFrame, config: Config) -> pd.DataFrame:
    """Rows of `trials`, with the swept parameters before `trial`.

    One that is named like a statistic gets a prefix.
    """
    variants = pd.DataFrame(map(result_tables.game_columns, config.experiments), dtype=object)
    variants = variants.drop_duplicates("experiment")
    games = {experiment.game.name: experiment.game.description for experiment in config.experiments}
    layout = {
        name: column
        for game in games.values()
        for name, column in columns.of_game("rates", game)
        if variants.loc[variants["game"] == game.name, name].nunique(dropna=False) > 1
    }
    swept = frames.fit(variants.set_index("experiment")[list(layout)], layout)
    swept = swept.rename(columns={name: f"parameter_{name}" for name in layout if name in trials})
    lined_up = swept.reindex(trials["experiment"]).set_axis(trials.index)
    at = trials.columns.get_loc("trial")
    return pd.concat([trials.iloc[:, :at], lined_up, trials.iloc[:, at:]], axis="columns")
