"""The parameters in a table for Python: those of its own games, and in `trials` the swept ones."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from pipeline.config.experiment import Config
from pipeline.description import Description
from pipeline.games import registry
from pipeline.store import columns, frames, reader
from pipeline.store.frames import TESTED, Results
from pipeline.workflow import result_tables


def without_others(rows: pd.DataFrame, results: Results, table: str | None) -> pd.DataFrame:
    """A table without the empty columns that a stored one has for other games' parameters."""
    if table not in (None, *columns.COMPARED):
        return rows
    usual = {parameter.name for game in registry.described() for parameter in game.parameters}
    return rows.drop(columns=list(usual - set(results.parameters)), errors="ignore")


def of_config(trials: pd.DataFrame, config: Config) -> pd.DataFrame:
    """Rows of `trials`, with the parameters that their config sweeps."""
    variants = pd.DataFrame(map(result_tables.game_columns, config.experiments), dtype=object)
    games = {experiment.game.name: experiment.game.description for experiment in config.experiments}
    return _with_swept(trials, variants, games.values(), ["experiment"])


def of_folder(trials: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """Stored rows of `trials`, with the parameters that differ among the variants of a game."""
    configs = reader.read(folder, TESTED, list(trials["config"].unique()), slim=True)
    configs = [results for results in configs if set(TESTED) <= set(results.tables)]
    if not configs:
        return trials
    variants = pd.concat([results.experiments.astype(object) for results in configs])
    games = [game for results in configs for game in results.games.values()]
    return _with_swept(trials, variants, games, ["config", "experiment"])


def _with_swept(
    trials: pd.DataFrame, variants: pd.DataFrame, games: Iterable[Description], key: Sequence[str]
) -> pd.DataFrame:
    """The swept parameters stand before `trial`. One that is named like a column gets a prefix."""
    layout = {
        name: column
        for game in games
        for name, column in columns.of_game("rates", game)
        if variants.loc[variants["game"] == game.name, name].nunique(dropna=False) > 1
    }
    if not layout:
        return trials
    swept = frames.fit(variants.drop_duplicates(key)[[*key, *layout]], layout)
    swept = swept.rename(columns={name: f"parameter_{name}" for name in layout if name in trials})
    lined_up = trials[key].merge(swept, how="left").drop(columns=key).set_axis(trials.index)
    at = trials.columns.get_loc("trial")
    return pd.concat([trials.iloc[:, :at], lined_up, trials.iloc[:, at:]], axis="columns")
