"""Prints exact answers and solved strategies."""

import math
from collections.abc import Sequence

import pandas as pd

from pipeline.cli.options import Format, View
from pipeline.cli.output import show_cells, show_data, show_rows
from pipeline.cli.streams import show
from pipeline.config.experiment import Config, Experiment
from pipeline.description import PolicyWords
from pipeline.errors import InputError
from pipeline.report import cells, policies
from pipeline.wording import percent
from pipeline.workflow import tabulating

MAX_NOTES = 12
GRID_STEPS = 10


def show_exact(config: Config, table: View | None, format: Format, chain: bool) -> None:
    """Print the exact answers. With no table named, a person gets chances, means and notes."""
    games = list({experiment.label: experiment for experiment in config.experiments}.values())
    if chain and format is not Format.TABLE:
        raise InputError("--chain prints for a person; leave out --format")
    matrices = [_matrix(experiment) for experiment in games] if chain else []
    results = tabulating.exact(config, [table] if table else [])
    tables = results.tables
    if format is not Format.TABLE:
        show_data(tables[table or View.RATES], format)
        return
    keys = cells.varying(results.experiments)
    if common := cells.in_common(results.experiments):
        show(common)
    show_cells(cells.columns(tables[table or View.RATES], keys))
    if table is None:
        show()
        show_cells(cells.columns(tables["statistics"], keys))
        _show_notes(games)
    for experiment, matrix in zip(games, matrices, strict=False):
        show(f"\nThe chain of {experiment.label}, one roll at a time:")
        show_rows(matrix, [False] + [True] * (len(matrix[0]) - 1), indent="  ")


def _matrix(experiment: Experiment) -> Sequence[Sequence[str]]:
    if experiment.game.extras.matrix is None:
        raise InputError(f"the chain of {experiment.game.name} is too large to print; omit --chain")
    return experiment.game.extras.matrix(experiment.params)


def _show_notes(games: list[Experiment]) -> None:
    if len(games) > MAX_NOTES:
        return
    notes = {e.label: " ".join(tell(e.params)) for e in games if (tell := e.game.extras.notes)}
    if len(set(notes.values())) == 1:
        show("\n" + notes.popitem()[1])
    elif notes:
        show("\n" + "\n".join(f"{label}: {note}" for label, note in notes.items()))


def show_strategy(config: Config, format: Format) -> None:
    """Print what the solved players do."""
    results = tabulating.exact(config, ["policy"])
    if (policy := results.tables.get("policy")) is None:
        raise InputError("both seats are given a strategy; leave one out for it to be solved")
    if format is not Format.TABLE:
        show_data(policy, format)
        return
    for number, (label, rates) in enumerate(
        results.tables["rates"].groupby("experiment", sort=False)
    ):
        show("\n" * bool(number) + label)
        words = results.games[rates["game"].iloc[0]].policy_words
        rows = policy[policy["experiment"] == label]
        if rows.empty or words is None:
            show("No solved player ever has a choice to make.")
        else:
            for players, seat_rows in policies.by_player(rows, words):
                _show_policy(players, seat_rows, words)
        chances = (f"{row.outcome} {percent(row.exact)}" for row in rates.itertuples())
        show(f"Exact chances: {', '.join(chances)}.")


def _show_policy(players: str, rows: pd.DataFrame, words: PolicyWords) -> None:
    if sentence := policies.in_a_sentence(rows, words):
        show(f"{players}: {sentence}.")
        return
    sample, stop = _sample(policies.first_stop(rows, words)), words.stop
    show(f"{players}: {stop} when {words.total} reaches this (- means never {stop}).")
    heading = [f"{sample.index.name} \\ {sample.columns.name}", *map(str, sample.columns)]
    body = [
        [str(own), *("-" if pd.isna(total) else f"{total:.0f}" for total in totals)]
        for own, totals in sample.iterrows()
    ]
    show_rows([heading, *body], [True] * len(heading), indent="  ")
    show(f"This is a sample of first places to {stop}; --format csv gives the whole policy.")


def _sample(grid: pd.DataFrame) -> pd.DataFrame:
    """Round scores such as 0, 10 and 20; or, if those miss every stop, some places to stop."""
    down, across = (math.ceil(size / GRID_STEPS) for size in grid.shape)
    sample = grid.loc[grid.index % down == 0, grid.columns % across == 0]
    if sample.notna().any(axis=None):
        return sample
    stopping = grid.dropna(how="all").dropna(how="all", axis="columns")
    down, across = (math.ceil(size / GRID_STEPS) for size in stopping.shape)
    return stopping.iloc[::down, ::across]
