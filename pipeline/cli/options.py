"""The arguments and options that several commands share."""

import enum
from pathlib import Path
from typing import Annotated

import typer

from pipeline.runner import Engine


class View(enum.StrEnum):
    """What `--table` can name."""

    SUMMARY = "summary"
    RANKING = "ranking"
    RATES = "rates"
    STATISTICS = "statistics"
    DISTRIBUTIONS = "distributions"
    QUANTILES = "quantiles"
    TAILS = "tails"
    DIFFERENCES = "differences"
    TRIALS = "trials"
    STEPS = "steps"
    POLICY = "policy"
    CHOICES = "choices"
    RULE = "rule"


OF_TRIALS = (View.TRIALS, View.STEPS)
OF_PLAYERS = (View.POLICY, View.CHOICES, View.RULE)


class Format(enum.StrEnum):
    """How results are printed."""

    TABLE = "table"
    CSV = "csv"
    JSON = "json"


GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="One from `pipeline games`, a .py file, or a label.")
]
Pairs = Annotated[
    list[str] | None,
    typer.Argument(metavar="KEY=VALUE", help="As in a config: sides=6,8 rolls=1..10"),
]
ResultsFolder = Annotated[Path, typer.Argument(help="The folder that `pipeline run` wrote.")]
TableOption = Annotated[
    View | None, typer.Option("--table", case_sensitive=False, help="Print this table in full.")
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="For a person, or for a program.")
]
SortOption = Annotated[
    str | None,
    typer.Option(
        "--sort", metavar="COLUMN", help="Order the rows; -COLUMN puts the highest first."
    ),
]
ConfigOption = Annotated[
    list[str] | None,
    typer.Option(
        "--config", metavar="NAME", help="Only this config's results. It can be repeated."
    ),
]


EngineOption = Annotated[
    Engine, typer.Option(help="`die` plays the same trials by the rules themselves, slowly.")
]


PlotOption = Annotated[Path | None, typer.Option(help="Draw a figure in this PNG, SVG or PDF.")]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Only these rows. It can be repeated."),
]
LevelsOption = Annotated[
    str | None, typer.Option(metavar="0.5,0.9", help="The levels of --table quantiles.")
]
BaselineOption = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="The variant that --table differences subtracts."),
]
