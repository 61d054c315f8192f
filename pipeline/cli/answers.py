"""Prints exact answers and solved strategies."""

import math
from collections.abc import Sequence

import pandas as pd

from pipeline.cli.options import Format, Table
from pipeline.cli.output import show_cells, show_data, show_rows, show_text
from pipeline.config.experiment import Config, Experiment
from pipeline.errors import InputError
from pipeline.report import cells, policies
from pipeline.wording import percent
from pipeline.workflow import extras, solving

MAX_NOTES = 12
GRID_STEPS = 10


def show_exact(config: Config, table: Table | None, format: Format, chain: bool) -> None:
    """Print the exact answers. With no table named, a person gets chances, means and notes."""
    games = list({experiment.label: experiment for experiment in config.experiments}.values())
    if chain and format is not Format.TABLE:
        raise InputError("--chain prints for a person; leave out --format")
    matrices = [_matrix(experiment) for experiment in games] if chain else []
    tables = solving.exact(config)
    if format is not Format.TABLE:
        show_data(tables[table or Table.RATES], format)
        return
    keys = cells.varying(tables["rates"])
    if common := cells.in_common(tables["rates"]):
        show_text(common)
    show_cells(cells.columns(tables[table or Table.RATES], keys))
    if table is None:
        show_text()
        show_cells(cells.columns(tables["statistics"], keys))
        _show_notes(games)
    for experiment, matrix in zip(games, matrices, strict=False):
        show_text(f"\nThe chain of {experiment.label}, one roll at a time:")
        show_rows(matrix, [False] + [True] * (len(matrix[0]) - 1), indent="  ")


def _matrix(experiment: Experiment) -> Sequence[Sequence[str]]:
    if experiment.game.matrix is None:
        raise InputError(f"the chain of {experiment.game.name} is too large to print; omit --chain")
    return experiment.game.matrix(experiment.params)


def _show_notes(games: list[Experiment]) -> None:
    if len(games) > MAX_NOTES:
        return
    notes = {e.label: " ".join(e.game.notes(e.params)) for e in games if e.game.notes}
    if len(set(notes.values())) == 1:
        show_text("\n" + notes.popitem()[1])
    elif notes:
        show_text("\n" + "\n".join(f"{label}: {note}" for label, note in notes.items()))


def show_strategy(config: Config, format: Format) -> None:
    """Print where the solved players pass."""
    solved = solving.solve(config)
    policy = extras.policy_table(solved, None)
    if policy is None:
        raise InputError("both seats are given a strategy; leave one out for it to be solved")
    if format is not Format.TABLE:
        show_data(policy.drop(columns="config"), format)
        return
    for number, one in enumerate(solved):
        show_text("\n" * bool(number) + one.experiment.label)
        rows = policy[policy["experiment"] == one.experiment.label]
        if rows.empty:
            show_text("No solved player ever has a choice to make.")
        for players, seat_rows in policies.by_player(rows):
            _show_policy(players, seat_rows)
        outcomes = enumerate(one.experiment.game.outcomes)
        chances = (f"{name} {percent(one.exact.hit_and_miss(at)[0])}" for at, name in outcomes)
        show_text(f"Exact chances: {', '.join(chances)}.")


def _show_policy(players: str, rows: pd.DataFrame) -> None:
    if sentence := policies.in_a_sentence(rows):
        show_text(f"{players}: {sentence}.")
        return
    sample = _sample(policies.first_pass(rows))
    show_text(f"{players}: pass when the turn's total reaches this (- means never pass).")
    heading = ["banked \\ opponent", *map(str, sample.columns)]
    body = [
        [str(banked), *("-" if pd.isna(total) else f"{total:.0f}" for total in totals)]
        for banked, totals in sample.iterrows()
    ]
    show_rows([heading, *body], [True] * len(heading), indent="  ")
    show_text("This is a sample of first places to pass; --format csv gives the whole policy.")


def _sample(grid: pd.DataFrame) -> pd.DataFrame:
    """Round scores such as 0, 10 and 20; or, if those miss every pass, some places that pass."""
    down, across = (math.ceil(size / GRID_STEPS) for size in grid.shape)
    sample = grid.loc[grid.index % down == 0, grid.columns % across == 0]
    if sample.notna().any(axis=None):
        return sample
    passing = grid.dropna(how="all").dropna(how="all", axis="columns")
    down, across = (math.ceil(size / GRID_STEPS) for size in passing.shape)
    return passing.iloc[::down, ::across]
