"""Prints results, a planned run or a search: for a person, or for a program as one table."""

import contextlib
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from pipeline.analysis import cells, conditions, footnotes, given, joint, seats, side_by_side, views
from pipeline.analysis.cells import Cells
from pipeline.analysis.study import Study, plain, rule_in, studies
from pipeline.cli import process
from pipeline.cli.bars import show_bars
from pipeline.cli.options import Asked, Format, View
from pipeline.cli.output import show_cells, show_data, show_rows
from pipeline.cli.streams import say, show
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.config.experiment import Config, Experiment
from pipeline.description import Origin
from pipeline.errors import InputError
from pipeline.store.columns import COMPARED, EXACT_GIVEN
from pipeline.store.frames import TESTED, Results
from pipeline.support.wording import (
    amount,
    as_read,
    counted,
    duration,
    figure,
    listing,
    percent,
    rounded,
)
from pipeline.workflow import result_tables, tuning
from pipeline.workflow.tuning import Row

MAX_FLAGGED = 5
_OF_ALL = (views.QUANTILES, views.TAILS, views.DIFFERENCES)  # are worked out for all games at once
MAX_PLANNED = 50
MAX_NOTES = 12


def show_results(configs: Sequence[Results], asked: Asked, briefly: bool = False) -> None:
    """Print results, and end with status 1 if any test has failed."""
    if briefly:
        asked = replace(asked, most_rows=120 if len(configs) == 1 else 12)
    for_program = asked.format is not Format.TABLE
    rows = pd.DataFrame()
    if for_program or asked.sort or asked.options.where or asked.table not in (None, *COMPARED):
        name = asked.table or (views.usual(configs) if for_program else View.SUMMARY)
        rows = views.in_order(views.table(configs, name, asked.options), asked.sort)  # may refuse
        if for_program:
            show_data(rows, asked.format)
            with_reasons = (r for r in configs if any(g.unsampled for g in r.games.values()))
            for study in (study for results in with_reasons for study in studies(results)):
                for sentence in footnotes.unsampled(study, study.game.unsampled):
                    say(sentence)
    for number, results in enumerate([] if for_program else configs):
        if number:
            show()
        _show_config(results, asked, rows)
    if asked.options.plot:
        from pipeline.reporting import page

        page.plot(configs[0], asked.options.plot)
        say(f"The figure is in {asked.plot}.")
    played = (results for results in configs if "trials" in results.experiments)
    if any((results.verdicts == INCONSISTENT).any() for results in played):
        raise process.Inconsistent


def _show_config(results: Results, asked: Asked, view: pd.DataFrame) -> None:
    if results.name:
        show(f"{results.title} ({results.name})" if results.title else results.name)
    every, is_sweep = studies(results), len(results.experiments) > 1
    shown: list[list[str]] = []
    for number, study in enumerate(every):
        if number:
            show()
        show(cells.in_common(study))
        show_readings(study.game.readings)
        if sentence := given.sentence(study):
            show(f"  {sentence}")
        if asked.table is View.JOINT:
            _show_joint(study, view[view["config"] == results.name] if results.name else view)
            shown.append([])
            continue
        if asked.table in _OF_ALL or (asked.table is View.RANKING and len(views.alone(study))):
            rows = view[view["config"] == results.name] if results.name else view
            _show_view(study, rows, may_pivot=asked.table == views.TAILS and not asked.sort)
            shown.append([])
            continue
        if asked.as_bars and study.game.statistics:
            about, goes_lower = study.tables["statistics"].iloc[0], bool(study.game.heads)
            show_bars(about, study.tables["distributions"], goes_lower)
            continue
        is_picked = bool(asked.sort or asked.options.where)
        names = [asked.table] if asked.table else _usual_tables(study, is_sweep or is_picked, asked)
        shown.append([name for at, name in enumerate(names) if _show_table(study, name, at, asked)])
    if every[0].is_played:
        show(footnotes.outcome_of_tests(results.experiments, results.verdicts))
        for study, names in zip(every, shown, strict=True):
            _show_flagged(study, names, named=len(every) > 1)


def show_readings(readings: Mapping[str, str]) -> None:
    """Say how each formula was read."""
    for sentence in as_read(readings):
        show(f"  {sentence}")


def _show_joint(study: Study, rows: pd.DataFrame) -> None:
    rows = rows[rows["game"] == study.game.name]
    if rows.empty:
        show("  It has no such rows.")
        return
    shown = joint.worth_showing(rows)
    show_cells(joint.columns(study, shown))
    if len(shown) < len(rows):
        show(
            f"  ...and {counted(len(rows) - len(shown), 'rare pair')}; --format csv lists them all"
        )
    for sentence in joint.correlations(study, rows):
        show(f"  {sentence}")


def _show_view(study: Study, rows: pd.DataFrame, may_pivot: bool) -> None:
    rows = rows[rows["game"] == study.game.name]
    if rows.empty:
        show("  It has no such rows.")
        return
    if may_pivot and side_by_side.fits(study, rows):
        show_cells(side_by_side.tails(study, rows))
        if len(study.unsolved):
            show(f"  {cells.MARGINS}")
        return
    if "baseline" in rows:
        show(f"  Each less {study.describe(rows['baseline'].iloc[0], study.swept)}:")
    names = {f"parameter_{name}": name for name in study.swept if name not in rows}
    keys = cells.keys(rows.rename(columns=names), cells.varying(study))
    show_cells([*keys, *cells.of_view(study, rows)])
    if rows.columns.intersection(["difference", "strategy"]).size:
        for sentence in footnotes.unsampled(study, study.unsolved):
            show(f"  {sentence}")


def _usual_tables(study: Study, is_sweep: bool, asked: Asked) -> list[str]:
    ranking = [views.RANKING] if seats.fair_rankings(study) else []
    if asked.most_rows is not None and len(study.runs) > asked.most_rows:
        show(f"  --table summary prints all {len(study.runs):,} experiments.")
        return ranking
    if is_sweep:
        return [views.SUMMARY, *ranking]
    game = study.game
    plays_for_outcomes = game.outcomes and set(game.goals) <= set(game.outcomes)
    is_brief = (
        study.is_played and study.unsolved.empty and not game.from_rules and plays_for_outcomes
    )
    return ["rates"] if is_brief else list(TESTED)


def _show_table(study: Study, name: str, tables_before: int, asked: Asked) -> bool:
    """Print a table or a view, if it has rows."""
    make = {views.SUMMARY: views.summary, views.RANKING: views.ranking}.get(name)
    rows = make(study) if make else study.tables[name]
    if rows.empty:
        if asked.table:
            show(f"  It has no {name}.")
        return False
    if name == (asked.table or views.SUMMARY):
        with contextlib.suppress(ValueError):  # a game that lacks the column keeps its order
            rows = views.in_order(rows, asked.sort)
        try:
            rows = conditions.narrowed(rows, asked.options.where)
        except InputError:  # the column is another game's
            rows = rows[:0]
        if rows.empty:
            show("  No row fits --where.")
            return False
    if tables_before and (name == views.RANKING or len(study.tables["rates"])):
        show()
    if name == views.RANKING:
        most = len(rows) if asked.table else asked.most_rows or len(rows)
        show_cells(cells.ranking(study, rows.head(most)))
        if len(rows) > most:
            show(f"  ...and {len(rows) - most:,} more; see --table ranking")
        if seats.is_uneven(study):
            show(f"  {seats.UNEVEN}")
    else:
        rest = cells.summary(study, rows) if make else cells.measures(rows, study.games)
        if not study.is_played and not given.sentence(study):
            rest[:0] = cells.column(rows, EXACT_GIVEN, percent, "its chance")
        show_cells([*cells.keys_in(study, rows), *rest])
        if make and len(study.unsolved):
            show(f"  {cells.MARGINS}")
        elif cells.is_binned(rows):
            show("  There are too many different values to list, so they are binned.")
        simulated_means = {views.SUMMARY: study.unsolved, "statistics": study.variants.index}
        if warning := footnotes.left_out(study, simulated_means.get(name, [])):
            show(f"  {warning}")
    return True


def _show_flagged(study: Study, shown: Sequence[str], named: bool) -> None:
    for name in TESTED:
        flagged = cells.needing_attention(study.tables[name])
        if name not in shown and len(flagged):
            first = flagged.head(MAX_FLAGGED)
            keys = cells.keys(first, ["game"] if named else []) + cells.keys_in(study, first)
            show_cells([*keys, *cells.measures(first, study.games)])
            if len(flagged) > MAX_FLAGGED:
                show(f"  ...and {len(flagged) - MAX_FLAGGED:,} more; see --table {name}")


def show_exact(config: Config, asked: Asked, chain: bool) -> None:
    """Print the exact answers. With no table named, a person also gets a game's notes."""
    games = list({experiment.label: experiment for experiment in config.experiments}.values())
    if chain and asked.format is not Format.TABLE:
        raise InputError("--chain prints for a person; leave out --format")
    matrices = [_chain(experiment) for experiment in games] if chain else []
    if (
        len(games) == 1
        and games[0].game.extras.shows_distribution
        and not games[0].question.measures
        and asked == Asked(plot=asked.plot)
    ):
        asked = replace(asked, as_bars=True)
    results = result_tables.exact(
        config, asked.wanted, where=asked.options.where, pair=asked.options.pair
    )
    show_results([results], asked)
    is_conditional = any(experiment.question.given is not None for experiment in games)
    if asked.table is None and asked.format is Format.TABLE and not is_conditional:
        _show_notes(games)
        if len(games) == 1 and games[0].game.description.origin is Origin.USER:
            _show_impossible(results.tables["rates"])
    for experiment, matrix in zip(games, matrices, strict=False):
        show(f"\nThe chain of {experiment.label}, one roll at a time:")
        show_rows(matrix, [False] + [True] * (len(matrix[0]) - 1), indent="  ")


def _chain(experiment: Experiment) -> Sequence[Sequence[str]]:
    if not (matrix := experiment.game.extras.matrix):
        raise InputError(f"{experiment.game.name} has no chain small enough to print; omit --chain")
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
    """Name the outcomes that cannot happen, which in a new game usually means a mistake."""
    if never := rates.loc[rates["exact"] == 0, "outcome"].unique().tolist():
        show(
            f"\nNo game ends in {listing(never, 'or')}. If that is a slip, `pipeline replay` "
            "may show it:\nplay.roll gives a tuple, in ascending order; and an End needs a return."
        )


def show_single_trials(rows: pd.DataFrame, asked: Asked) -> None:
    """Print rows of `trials` or `steps`."""
    rows = views.in_order(conditions.narrowed(rows, asked.options.where), asked.sort)
    if asked.format is Format.TABLE:
        same = [name for name in ("config", "experiment", "seed") if rows[name].nunique() <= 1]
        show_cells(cells.keys(rows, list(rows.columns.drop(same))))
    else:
        show_data(rows, asked.format)


def show_plan(plan: pd.DataFrame, to_play: int, seconds: float, format: Format) -> None:
    """Print the experiments, and then how much is left to play."""
    if format is Format.TABLE:
        for _, rows in plan.groupby("config", sort=False):
            shown, counts = rows.head(MAX_PLANNED), ("trials", "done")
            show_cells(
                [
                    Cells(n, [(amount if n in counts else str)(v) for v in shown[n]], n in counts)
                    for n in rows
                ]
            )
            if len(rows) > len(shown):
                show(f"  ...and {len(rows) - len(shown):,} more; --format csv lists them all")
    else:
        show_data(plan, format)
    time = f", in about {duration(seconds)} on this machine" if to_play else ""
    summary = f"{counted(len(plan), 'experiment')}: {counted(to_play, 'trial')} to play{time}."
    (show if format is Format.TABLE else say)(summary)


def show_standings(rows: Sequence[Row], name: str, format: Format) -> None:
    """Print every variant, best first. `name` is what the aim is about."""
    table = tuning.table(rows)
    if format is not Format.TABLE:
        show_data(table, format)
        return
    best = rows[0].variant.solved.experiment
    parameters = [parameter.name for parameter in best.game.parameters if parameter.name in table]
    parameters += best.asked_with
    swept = [key for key in parameters if table[key].nunique(dropna=False) > 1]
    shared = [k for k in parameters if k not in swept and rule_in(best.label, k) is not None]
    heading = [best.game.name, *(f"{k}={shlex.quote(plain(table[k].iloc[0]))}" for k in shared)]
    texts = [_value_and_interval(row, _wording(rows)) for row in rows]
    name = f"chance of {rows[0].variant.terms[0].name}" if rows[0].is_truth else name
    measures = [Cells(name, [value for value, _ in texts], True)]
    if played := sum(row.trials for row in rows):
        heading += [f"seed={best.seed}", f"trials={played}"]
        measures.insert(0, Cells("trials", [amount(row.trials) for row in rows], True))
        measures.append(Cells("95% interval", [interval for _, interval in texts], True))
    show(" ".join(heading))
    tried = (row.variant.solved.experiment for row in rows)
    show_readings({f: r for e in tried for f, r in e.game.readings(e.params).items()})
    if any(row.trials and row.variant.solved.experiment.question.given is not None for row in rows):
        show("  Each row counts all its trials; its estimate is of those that met its condition.")
    standings = Cells("standing", [row.standing for row in rows])
    show_cells([*cells.keys(table, swept), *measures, standings])


def _wording(rows: Sequence[Row]) -> Callable[[float], str]:
    terms = rows[0].variant.terms
    if not rows[0].is_truth and not all(term.is_outcome for term in terms):
        return figure
    is_signed = len(terms) > 1 and not rows[0].variant.is_gap
    return percent if not is_signed else lambda edge: f"{100 * edge:+z.3f}%"


def _value_and_interval(row: Row, worded: Callable[[float], str]) -> tuple[str, str]:
    value, low, high = row.estimate
    if not row.trials:
        return worded(value), "exact"
    margin = max(high - value, value - low)
    return rounded(value, margin, worded), cells.interval(low, high, margin, worded) or "unknown"
