"""The arguments and options that several commands share."""

import enum
import functools
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.errors import InputError
from pipeline.runner import Engine

if TYPE_CHECKING:
    from pipeline.analysis.view_options import ViewOptions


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
    JOINT = "joint"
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
    str, typer.Argument(metavar="GAME", help="A game's name, a .py file, a label, or dice: 2d6.")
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
OfOption = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="For --table joint: two statistics, or one and outcome."),
]
MeasureOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="'NAME = EXPRESSION'", help="Add a statistic of your own. It can be repeated."
    ),
]
PairedOption = Annotated[
    bool, typer.Option("--paired", help="Play the variants on the same dice, for differences.")
]


@dataclass(frozen=True)
class Asked:
    """What the user asks to see. The positional fields are the options of a table's commands."""

    table: TableOption = None
    format: FormatOption = Format.TABLE
    sort: SortOption = None
    where: WhereOption = None
    levels: LevelsOption = None
    baseline: BaselineOption = None
    of: OfOption = None
    _: KW_ONLY
    simplify: str | None = None
    plot: Path | None = None
    as_bars: bool = False  # print the one distribution in place of the usual tables
    most_rows: int | None = None  # to print of a table that was not asked for by name

    def check(self, also: Sequence[View] = ()) -> "ViewOptions":
        """Return `options`. Refuses a table of trials or of players that is not in `also`."""
        if self.table in OF_TRIALS and self.table not in also:
            raise InputError(
                f"the table {self.table} comes from `pipeline simulate`; a run stores trials with "
                "record_trials, for pipeline.load"
            )
        if self.table in OF_PLAYERS and self.table not in also:
            raise InputError(
                f"the table {self.table} comes from `pipeline strategy` and `pipeline exact`; a "
                "run stores it for pipeline.load"
            )
        return self.options

    @functools.cached_property
    def options(self) -> "ViewOptions":
        """The options that select and shape rows, parsed."""
        from pipeline.analysis import view_options

        given = {name: getattr(self, name) or None for name in view_options.KEYS}
        return view_options.read(self.table, **given)

    @property
    def wanted(self) -> list[str]:
        """The tables that have to be made."""
        from pipeline.analysis import views

        return views.needs(self.table) + (["distributions"] if self.plot or self.as_bars else [])
