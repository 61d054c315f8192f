"""Reads what a command is given. Heavy imports wait until one runs."""

import dataclasses
import itertools
import re
from collections.abc import Sequence, Sized
from typing import TYPE_CHECKING, Any

from typer.core import TyperCommand

from pipeline.cli.options import OF_PLAYERS, OF_TRIALS, Format, View
from pipeline.errors import InputError
from pipeline.support.limits import USUAL_CONDITIONS

if TYPE_CHECKING:
    from pipeline.cli.tables import Asked
    from pipeline.config.experiment import Config
    from pipeline.config.grid import Keys

_NUMBER = re.compile(r"-?[\d.,]+$")


class WithOptionalNumber(TyperCommand):
    """Typer has no option whose value may be left out, so `--simplify` is given its default."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [
            f"{word}={USUAL_CONDITIONS}"
            if word == "--simplify" and not _NUMBER.match(after)
            else word
            for word, after in itertools.pairwise([*args, ""])
        ]
        return super().parse_args(ctx, words)


def keys(game: str, pairs: list[str] | None) -> "Keys":
    """The keys of a command line."""
    from pipeline.config import arguments

    return arguments.from_words(game, pairs or [])


def config(game: str, pairs: list[str] | None, rows_of: str | None = None) -> "Config":
    """The config that a command line stands for."""
    from pipeline.config import arguments

    return arguments.read(keys(game, pairs), table=rows_of)


def names(configs: list[str] | None) -> list[str]:
    """The configs that `--config` names."""
    return [name.strip() for text in configs or () for name in text.split(",")]


def asked(
    table: View | None, format: Format, sort: str | None, *options: Any, also: Sequence[View] = ()
) -> "Asked":
    """`options` are where, levels, baseline, simplify and plot; `also` its rarer tables."""
    from pipeline.analysis import view_options
    from pipeline.cli.tables import Asked

    if table in OF_TRIALS and table not in also:
        raise InputError(
            f"the table {table} comes from `pipeline simulate`; a run stores trials with "
            "record_trials, for pipeline.load"
        )
    if table in OF_PLAYERS and table not in also:
        raise InputError(
            f"the table {table} comes from `pipeline strategy` and `pipeline exact`; a run stores "
            "it for pipeline.load"
        )
    given = zip(("where", "levels", "baseline", "simplify", "plot"), options, strict=False)
    return Asked(
        table, format, sort, options=view_options.read(table, **{n: v or None for n, v in given})
    )


def briefly(asked: "Asked", configs: Sized) -> "Asked":
    """The same, with few rows of a table that nobody has asked for."""
    return dataclasses.replace(asked, most_rows=120 if len(configs) == 1 else 12)
