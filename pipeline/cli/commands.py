"""The commands. Each parses, calls the workflow and prints; heavy imports wait until it runs."""

import re
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.cli import options
from pipeline.cli.application import WithOptionalNumber, app, command
from pipeline.cli.options import OF_PLAYERS, OF_TRIALS, Asked, Format, GameName, Pairs, View
from pipeline.cli.streams import say, show
from pipeline.errors import InputError
from pipeline.runner import Engine
from pipeline.support.limits import MAX_WORKERS, USUAL_CONDITIONS
from pipeline.support.wording import listing, printable
from pipeline.version import __version__

if TYPE_CHECKING:
    from pipeline.config.experiment import Config
    from pipeline.config.grid import Keys

__all__ = ["app"]  # import it from here, where it has its commands

RESULTS, CONFIGS = Path("results"), Path("configs")
MAX_LINES, WIDTH = 32, 100  # of the findings that `report` prints

WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=MAX_WORKERS, help="By default, one for each core.")
]


def _keys(game: str, pairs: list[str] | None) -> "Keys":
    from pipeline.config import arguments

    return arguments.from_words(game, pairs or [])


def _config(
    game: str,
    pairs: list[str] | None,
    table: str | None = None,
    measures: list[str] | None = None,
    paired: bool = False,
) -> "Config":
    from pipeline.config import arguments

    return arguments.read(arguments.with_options(_keys(game, pairs), measures, paired), table=table)


def _config_names(given: list[str] | None) -> list[str]:
    return [name.strip() for text in given or () for name in text.split(",")]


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


@command(epilog="pipeline run configs/yahtzee.yaml --workers 2")
def run(
    asked: Asked,
    configs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="CONFIG_OR_FOLDER", help="By default, the folder configs."),
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = RESULTS,
    workers: WorkersOption = None,
    engine: options.EngineOption = Engine.VECTOR,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Solve and play everything again.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the work and estimate its time.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")
    ] = None,
) -> None:
    """Simulate configs, write Parquet, and print the comparison."""
    from pipeline.cli import tables
    from pipeline.workflow import runs

    places, view = configs or [CONFIGS], asked.check()
    how = runs.Options(workers, engine, fresh, scheduler, view.baseline, view.pair)
    if dry_run:
        tables.show_plan(*runs.dry_run(places, out, how), asked.format)
        return
    try:
        results = runs.run(places, out, how, asked.wanted)
    except KeyboardInterrupt:
        say(f"\nTo go on from here, run the same command{' without --fresh' if fresh else ''}.")
        raise
    say(f"The results are in {out}.")
    tables.show_results(results, asked, briefly=True)


@command(epilog="pipeline compare results --table statistics")
def compare(
    asked: Asked,
    results: options.ResultsFolder = RESULTS,
    config: options.ConfigOption = None,
) -> None:
    """Solve the chains again, and test the stored counts."""
    from pipeline.cli import tables
    from pipeline.workflow import audit, runs

    asked.check()
    found = audit.compare(results, _config_names(config), "distributions" in asked.wanted)
    runs.mention_orphans(results, (stored.name for stored in found))
    tables.show_results(found, asked, briefly=True)


@command(epilog="pipeline report results")
def report(
    results: options.ResultsFolder = RESULTS,
    config: options.ConfigOption = None,
    single_file: Annotated[
        bool, typer.Option("--single-file", help="Write one page that holds its figures, to mail.")
    ] = False,
) -> None:
    """Draw the results as one page, RESULTS/report/index.html, and say what was found."""
    from pipeline.reporting import page
    from pipeline.workflow import audit

    written = page.write(results, _config_names(config), audit.with_readings, single_file)
    lines: list[str] = []
    for number, finding in enumerate(written.headlines):
        wrapped = textwrap.wrap(
            finding, WIDTH, initial_indent="- ", subsequent_indent="  ", max_lines=4
        )
        if len(lines) + len(wrapped) > MAX_LINES:
            lines.append(f"...and {len(written.headlines) - number:,} more.")
            break
        lines += wrapped
    say("\n".join(["What was found:", *lines, written.banner.headline, written.banner.detail]))
    if config and not single_file:
        say("The page now has only these configs; `pipeline report` brings back the others.")
    say("The report:")
    show(str(written.path))  # only this goes to stdout, so that another command can open it


@command(epilog="pipeline remove old-name")
def remove(
    configs: Annotated[list[str], typer.Argument(metavar="CONFIG", help="Its name.")],
    out: Annotated[Path, typer.Option(help="The folder of the results.")] = RESULTS,
) -> None:
    """Delete the stored results of some configs. The configs themselves are not touched."""
    from pipeline.store import reader

    for path in reader.remove(out, configs):
        show(f"Removed {path}")


@command(epilog="pipeline exact yahtzee rolls=1..10")
def exact(
    asked: Asked,
    game: GameName,
    pairs: Pairs = None,
    chain: Annotated[
        bool, typer.Option("--chain", help="Also print the transition matrix, if it is small.")
    ] = False,
    plot: options.PlotOption = None,
    measure: options.MeasureOption = None,
) -> None:
    """Give the exact answer, at once."""
    asked = replace(asked, plot=plot)
    if asked.table in OF_PLAYERS:
        from pipeline.cli import strategies

        asked.check(also=OF_PLAYERS)
        strategies.show_strategy(_keys(game, pairs), asked, seat_all=False)
        return
    config = _config(game, pairs, measures=measure)

    from pipeline.cli import tables

    asked.check()
    tables.show_exact(config, asked, chain)


@command(epilog="pipeline simulate two-bust player2=hold_at_15 trials=1e8")
def simulate(
    asked: Asked,
    game: GameName,
    pairs: Pairs = None,
    workers: WorkersOption = None,
    engine: options.EngineOption = Engine.VECTOR,
    plot: options.PlotOption = None,
    measure: options.MeasureOption = None,
    paired: options.PairedOption = False,
) -> None:
    """Simulate and compare, without a config and without writing."""
    config, asked = _config(game, pairs, asked.table, measure, paired), replace(asked, plot=plot)

    from pipeline.cli import tables
    from pipeline.workflow import runs, single_trials

    view = asked.check(also=OF_TRIALS)
    if asked.table in single_trials.TABLES:
        tables.show_single_trials(single_trials.rows(config, asked.table, engine, workers), asked)
    else:
        how = runs.Options(workers, engine, baseline=view.baseline, pair=view.pair)
        results = runs.simulate(config, asked.wanted, how)
        tables.show_results([results], asked)


@command(epilog="pipeline check yahtzee hits=452941 trials=1e7")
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
    plot: options.PlotOption = None,
    table: options.TableOption = None,
    format: options.FormatOption = Format.TABLE,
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
    verdicts.show_check(checks.check(_keys(game, pairs), file, headings, plot), plot, format)


@command(epilog="pipeline replay yahtzee seed=1 trial=41")
def replay(game: GameName, pairs: Pairs = None) -> None:
    """Show one trial roll by roll: seed=S trial=N, counting from 0."""
    from pipeline.workflow import series

    for line in series.replay(_keys(game, pairs)):
        print(printable(line))


@command(epilog="pipeline play two-bust player2=hold_at_15")
def play(game: GameName, pairs: Pairs = None) -> None:
    """Play at the terminal. A seat with no strategy is a person."""
    from pipeline.config import arguments

    keys = _keys(game, pairs)
    experiment = arguments.only(arguments.read(keys))
    if experiment.game.extras.play is None:
        raise InputError(f"{experiment.game.name} cannot be played at the terminal; try replay")
    seed = experiment.seed if "seed" in keys else None
    experiment.game.extras.play(experiment.params, arguments.empty_seats(experiment, keys), seed)


@command(epilog="pipeline strategy pig-party seats=1 target=100 --simplify", cls=WithOptionalNumber)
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
    where: options.WhereOption = None,
    format: options.FormatOption = Format.TABLE,
) -> None:
    """Show what a perfect player does."""
    from pipeline.cli import strategies

    if table and table not in OF_PLAYERS:
        raise InputError(f"--table takes {listing(OF_PLAYERS, 'or')} here; see `pipeline exact`")
    table = table or (View.RULE if simplify else None)
    asked = Asked(table, format, where=where, simplify=simplify)
    asked.check(also=OF_PLAYERS)
    strategies.show_strategy(_keys(game, pairs), asked, seat_all=True)


@command(epilog="pipeline games farkle")
def games(
    name: Annotated[str | None, typer.Argument(help="Describe only this game, or file.")] = None,
) -> None:
    """List the games, their parameters and the strategies."""
    from pipeline.cli import catalogue

    if name:
        catalogue.show_rules(_config(name, None).experiments[0])
    else:
        catalogue.show_games()


@command(epilog="pipeline init && pipeline run && pipeline report")
def init(
    folder: Annotated[Path, typer.Argument(help="Where they go.")] = CONFIGS,
    game: Annotated[
        str | None, typer.Option(metavar="NAME", help="Copy out this game's rules, to change them.")
    ] = None,
) -> None:
    """Write starter configs, or a game with its config. No file is ever overwritten."""
    from pipeline.cli import catalogue

    catalogue.write_starters(folder, game)


@command(epilog="pipeline tune pig 'max player1_wins' player1=hold_turn_10..40")
def tune(
    game: GameName,
    aim: Annotated[
        str,
        typer.Argument(
            metavar="AIM",
            help="'max NAME', 'min NAME' or 'NAME near NUMBER': an outcome, a statistic, edge or "
            "seat_gap.",
        ),
    ],
    pairs: Pairs = None,
    workers: WorkersOption = None,
    format: options.FormatOption = Format.TABLE,
    measure: options.MeasureOption = None,
) -> None:
    """Find the best variant of a sweep. Where it cannot be solved, trials is the whole budget."""
    from pipeline.analysis.aim import read
    from pipeline.cli import tables
    from pipeline.workflow import tuning

    wanted = read(aim)
    rows = tuning.search(_config(game, pairs, measures=measure), wanted, workers)
    tables.show_standings(rows, wanted.name, format)
