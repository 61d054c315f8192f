"""The commands. Each parses, calls the workflow and prints; heavy imports wait until it runs."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from pipeline.cli import given, process
from pipeline.cli.options import (
    OF_PLAYERS,
    OF_TRIALS,
    BaselineOption,
    ConfigOption,
    EngineOption,
    Format,
    FormatOption,
    GameName,
    LevelsOption,
    Pairs,
    PlotOption,
    ResultsFolder,
    SortOption,
    TableOption,
    View,
    WhereOption,
)
from pipeline.cli.streams import say, show
from pipeline.errors import InputError
from pipeline.runner import Engine
from pipeline.support.limits import MAX_WORKERS, USUAL_CONDITIONS
from pipeline.support.wording import listing, printable
from pipeline.version import __version__

RESULTS, CONFIGS = Path("results"), Path("configs")

WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=MAX_WORKERS, help="By default, one for each core.")
]

# Unknown options reach the key=value reader, which can say how to write them.
TAKES_PAIRS = {"ignore_unknown_options": True}


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with process.reporting():
            return super().invoke(ctx)
        return None


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _version(wanted: bool) -> None:
    if wanted:
        show(f"dice-pipeline {__version__}")
        raise typer.Exit


@app.callback(epilog="Example: pipeline exact yahtzee sides=6 dice=5 rolls=3")
def top(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """The odds of dice games: simulated by the billion, solved exactly, and compared."""


@app.command(epilog="Example: pipeline run configs/yahtzee.yaml --workers 2")
def run(
    configs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="CONFIG_OR_FOLDER", help="By default, the folder configs."),
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = RESULTS,
    workers: WorkersOption = None,
    engine: EngineOption = Engine.VECTOR,
    fresh: Annotated[bool, typer.Option("--fresh", help="Play every trial again.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the work and estimate its time.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")
    ] = None,
    table: TableOption = None,
    format: FormatOption = Format.TABLE,
    sort: SortOption = None,
    where: WhereOption = None,
    levels: LevelsOption = None,
    baseline: BaselineOption = None,
) -> None:
    """Simulate configs, write Parquet, and print the comparison."""
    from pipeline.cli import tables
    from pipeline.workflow import runs

    places, options = configs or [CONFIGS], runs.Options(workers, engine, fresh, scheduler)
    asked = given.asked(table, format, sort, where, levels, baseline)
    if dry_run:
        tables.show_plan(*runs.dry_run(places, out, options), format)
        return
    try:
        results = runs.run(places, out, options, asked.wanted)
    except KeyboardInterrupt:
        say(f"\nTo go on from here, run the same command{' without --fresh' if fresh else ''}.")
        raise
    say(f"The results are in {out}.")
    tables.show_results(results, given.briefly(asked, results))


@app.command(epilog="Example: pipeline compare results --table statistics")
def compare(
    results: ResultsFolder = RESULTS,
    config: ConfigOption = None,
    table: TableOption = None,
    format: FormatOption = Format.TABLE,
    sort: SortOption = None,
    where: WhereOption = None,
    levels: LevelsOption = None,
    baseline: BaselineOption = None,
) -> None:
    """Solve the chains again, and test the stored counts."""
    from pipeline.cli import tables
    from pipeline.workflow import audit, runs

    asked = given.asked(table, format, sort, where, levels, baseline)
    found = audit.compare(results, given.names(config), "distributions" in asked.wanted)
    runs.mention_orphans(results, (stored.name for stored in found))
    tables.show_results(found, given.briefly(asked, found))


@app.command(epilog="Example: pipeline report results")
def report(results: ResultsFolder = RESULTS, config: ConfigOption = None) -> None:
    """Draw the results as one page, RESULTS/report/index.html, and say what was found."""
    from pipeline.cli import reports

    reports.write_report(results, given.names(config))


@app.command(epilog="Example: pipeline remove old-name")
def remove(
    configs: Annotated[list[str], typer.Argument(metavar="CONFIG", help="Its name.")],
    out: Annotated[Path, typer.Option(help="The folder of the results.")] = RESULTS,
) -> None:
    """Delete the stored results of some configs. The configs themselves are not touched."""
    from pipeline.store import reader

    for path in reader.remove(out, configs):
        show(f"Removed {path}")


@app.command(context_settings=TAKES_PAIRS, epilog="Example: pipeline exact yahtzee rolls=1..10")
def exact(
    game: GameName,
    pairs: Pairs = None,
    chain: Annotated[
        bool, typer.Option("--chain", help="Also print the transition matrix, if it is small.")
    ] = False,
    table: TableOption = None,
    format: FormatOption = Format.TABLE,
    sort: SortOption = None,
    where: WhereOption = None,
    levels: LevelsOption = None,
    baseline: BaselineOption = None,
    plot: PlotOption = None,
) -> None:
    """Give the exact answer, at once."""
    options = where, levels, baseline, None, plot
    if table in OF_PLAYERS:
        from pipeline.cli import strategies

        asked = given.asked(table, format, sort, *options, also=OF_PLAYERS)
        strategies.show_strategy(given.keys(game, pairs), asked, seat_all=False)
        return
    config = given.config(game, pairs)

    from pipeline.cli import answers

    answers.show_exact(config, given.asked(table, format, sort, *options), chain)


@app.command(
    context_settings=TAKES_PAIRS,
    epilog="Example: pipeline simulate two-bust player2=hold_at_15 trials=1e8",
)
def simulate(
    game: GameName,
    pairs: Pairs = None,
    engine: EngineOption = Engine.VECTOR,
    table: TableOption = None,
    format: FormatOption = Format.TABLE,
    sort: SortOption = None,
    where: WhereOption = None,
    levels: LevelsOption = None,
    baseline: BaselineOption = None,
    plot: PlotOption = None,
) -> None:
    """Simulate and compare, without a config and without writing."""
    config = given.config(game, pairs, rows_of=table)
    from pipeline.cli import reports, tables
    from pipeline.workflow import runs, single_trials

    asked = given.asked(table, format, sort, where, levels, baseline, None, plot, also=OF_TRIALS)
    if table in single_trials.TABLES:
        tables.show_single_trials(single_trials.rows(config, table, engine), asked)
    else:
        results = runs.simulate(config, asked.wanted, runs.Options(engine=engine))
        reports.write_plot(results, plot)
        tables.show_results([results], asked)


@app.command(
    context_settings=TAKES_PAIRS, epilog="Example: pipeline check yahtzee hits=452941 trials=1e7"
)
def check(
    game: GameName = "",
    pairs: Pairs = None,
    file: Annotated[
        Path | None, typer.Option(help="CSV, Excel or Parquet: claims, a histogram, or trials.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=HEADING", help='Which column is which: trials="Games played".'),
    ] = None,
    plot: PlotOption = None,
    table: TableOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Test somebody else's result: trials=N with hits=K, rate=4.6%, or statistic=NAME mean=M.

    A count or a rate is about the game's first outcome, unless outcome= names another.
    """
    from pipeline.checking import checks
    from pipeline.cli import verdicts

    if table not in (None, View.RATES):
        raise InputError(f"a check has no {table}; leave out --table")
    if file and re.match(r"\w+=", game):  # the file names the games, so this is the first key
        game, pairs = "", [game, *(pairs or ())]
    if column and not file:
        raise InputError("--column is about a file; give --file too")
    headings: dict[str, str] = {}
    for name, _, heading in (pair.partition("=") for pair in column or ()):
        if not heading.strip() or name in headings:
            raise InputError(
                f'--column {name}: give each name one heading, as in trials="Games played"'
            )
        headings[name] = heading
    verdicts.show_check(checks.check(given.keys(game, pairs), file, headings), plot, format)


@app.command(
    context_settings=TAKES_PAIRS, epilog="Example: pipeline replay yahtzee seed=1 trial=41"
)
def replay(game: GameName, pairs: Pairs = None) -> None:
    """Show one trial roll by roll: seed=S trial=N, counting from 0."""
    from pipeline.workflow import series

    for line in series.replay(given.keys(game, pairs)):
        print(printable(line))


@app.command(
    context_settings=TAKES_PAIRS, epilog="Example: pipeline play two-bust player2=hold_at_15"
)
def play(game: GameName, pairs: Pairs = None) -> None:
    """Play at the terminal. A seat with no strategy is a person."""
    from pipeline.workflow import empty_seats

    empty_seats.play(given.keys(game, pairs))


@app.command(
    cls=given.WithOptionalNumber,
    context_settings=TAKES_PAIRS,
    epilog="Example: pipeline strategy pig-party seats=1 target=100 --simplify",
)
def strategy(
    game: GameName,
    pairs: Pairs = None,
    simplify: Annotated[
        str | None,
        typer.Option(
            metavar="[N]",
            help=f"Give a rule of at most N conditions; by default {USUAL_CONDITIONS}.",
        ),
    ] = None,
    table: Annotated[
        View | None,
        typer.Option(
            metavar="|".join(OF_PLAYERS), help="Print this table in full.", case_sensitive=False
        ),
    ] = None,
    where: WhereOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Show what a perfect player does."""
    from pipeline.cli import strategies

    if table and table not in OF_PLAYERS:
        raise InputError(f"--table takes {listing(OF_PLAYERS, 'or')} here; see `pipeline exact`")
    table = table or (View.RULE if simplify else None)
    asked = given.asked(table, format, None, where, None, None, simplify, also=OF_PLAYERS)
    strategies.show_strategy(given.keys(game, pairs), asked, seat_all=True)


@app.command(epilog="Example: pipeline games farkle")
def games(
    name: Annotated[str | None, typer.Argument(help="Describe only this game, or file.")] = None,
) -> None:
    """List the games, their parameters and the strategies."""
    from pipeline.cli import catalogue

    if name:
        catalogue.show_rules(given.config(name, None).experiments[0])
    else:
        catalogue.show_games()


@app.command(epilog="Example: pipeline init && pipeline run && pipeline report")
def init(
    folder: Annotated[Path, typer.Argument(help="Where they go.")] = CONFIGS,
    game: Annotated[
        str | None, typer.Option(metavar="NAME", help="Copy out this game's rules, to change them.")
    ] = None,
) -> None:
    """Write starter configs, or a game with its config. No file is ever overwritten."""
    from pipeline.cli import catalogue

    catalogue.write_starters(folder, game)


@app.command(
    context_settings=TAKES_PAIRS,
    epilog="Example: pipeline tune pig 'max player1_wins' player1=hold_turn_10..40",
)
def tune(
    game: GameName,
    aim: Annotated[
        str,
        typer.Argument(
            metavar="AIM",
            help="'max NAME', 'min NAME' or 'NAME near NUMBER': an outcome, a statistic or edge.",
        ),
    ],
    pairs: Pairs = None,
    workers: WorkersOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Find the best variant of a sweep. Where it cannot be solved, trials is the whole budget."""
    from pipeline.cli import tables
    from pipeline.workflow import aims, tuning

    wanted = aims.read(aim)
    rows = tuning.search(given.config(game, pairs), wanted, workers)
    tables.show_standings(rows, wanted.name, format)
