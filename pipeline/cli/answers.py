"""Prints exact answers."""

from collections.abc import Sequence

import pandas as pd

from pipeline.cli import formulas, reports
from pipeline.cli.options import Format
from pipeline.cli.output import show_rows
from pipeline.cli.streams import show
from pipeline.cli.tables import Asked, show_results
from pipeline.config.experiment import Config, Experiment
from pipeline.config.names import is_roll
from pipeline.description import Origin
from pipeline.errors import InputError
from pipeline.support.wording import listing
from pipeline.workflow import result_tables

MAX_NOTES = 12


def show_exact(config: Config, asked: Asked, chain: bool) -> None:
    """Print the exact answers. With no table named, a person also gets a game's notes."""
    games = list({experiment.label: experiment for experiment in config.experiments}.values())
    if chain and asked.format is not Format.TABLE:
        raise InputError("--chain prints for a person; leave out --format")
    matrices = [_chain(experiment) for experiment in games] if chain else []
    is_plain = asked.table is None and asked.format is Format.TABLE
    is_one_roll = is_plain and len(games) == 1 and is_roll(games[0].game)
    wanted = ["distributions"] if is_one_roll else asked.wanted
    results = result_tables.exact(config, wanted, where=asked.options.where)
    reports.write_plot(results, asked.options.plot)
    if is_one_roll and len(results.tables["statistics"]) and not asked.options.where:
        formulas.show_distribution(results)
    else:
        show_results([results], asked)
    if is_plain:
        _show_notes(games)
        if len(games) == 1 and games[0].game.description.origin is Origin.USER:
            _show_impossible(results.tables["rates"])
    for experiment, matrix in zip(games, matrices, strict=False):
        show(f"\nThe chain of {experiment.label}, one roll at a time:")
        show_rows(matrix, [False] + [True] * (len(matrix[0]) - 1), indent="  ")


def _chain(experiment: Experiment) -> Sequence[Sequence[str]]:
    if not (matrix := experiment.game.extras.matrix):
        raise InputError(f"the chain of {experiment.game.name} is too large to print; omit --chain")
    return matrix(experiment.params)


def _show_notes(games: list[Experiment]) -> None:
    if len(games) > MAX_NOTES:
        return
    every = {e.label: tell(e.params) for e in games if (tell := e.game.extras.notes)}
    notes = {label: " ".join(said) for label, said in every.items() if said}
    if len(set(notes.values())) == 1:
        show("\n" + notes.popitem()[1])
    elif notes:
        show("\n" + "\n".join(f"{label}: {note}" for label, note in notes.items()))


def _show_impossible(rates: pd.DataFrame) -> None:
    """In a game that has just been written, that is mostly a slip."""
    if never := rates.loc[rates["exact"] == 0, "outcome"].unique().tolist():
        show(
            f"\nNo game ends in {listing(never, 'or')}. If that is a slip, `pipeline replay` "
            "may show it:\nplay.roll gives a tuple, in ascending order; and an End needs a return."
        )
