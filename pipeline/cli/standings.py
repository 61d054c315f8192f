"""Prints the result of a search."""

import shlex
from collections.abc import Callable, Sequence

from pipeline.analysis import cells
from pipeline.analysis.cells import Cells
from pipeline.analysis.study import plain, rule_in
from pipeline.cli.options import Format
from pipeline.cli.output import show_cells, show_data
from pipeline.cli.streams import show
from pipeline.support.wording import amount, figure, percent, rounded
from pipeline.workflow import tuning
from pipeline.workflow.tuning import Row


def show_standings(rows: Sequence[Row], name: str, format: Format) -> None:
    """Print every variant, best first. `name` is what the aim is about."""
    table = tuning.table(rows)
    if format is not Format.TABLE:
        show_data(table, format)
        return
    best = rows[0].variant.solved.experiment
    parameters = [parameter.name for parameter in best.game.parameters if parameter.name in table]
    swept = [key for key in parameters if table[key].nunique(dropna=False) > 1]
    shared = [k for k in parameters if k not in swept and rule_in(best.label, k) is not None]
    heading = [best.game.name, *(f"{k}={shlex.quote(plain(table[k].iloc[0]))}" for k in shared)]
    worded = _wording(rows)
    measures = [Cells(name, [_value(row, worded) for row in rows], True)]
    if played := sum(row.trials for row in rows):
        heading += [f"seed={best.seed}", f"trials={played}"]
        measures.insert(0, Cells("trials", [amount(row.trials) for row in rows], True))
        measures.append(Cells("95% interval", [_interval(row, worded) for row in rows], True))
    show(" ".join(heading))
    standings = Cells("standing", [row.standing for row in rows])
    show_cells([*cells.keys(table, swept), *measures, standings])


def _wording(rows: Sequence[Row]) -> Callable[[float], str]:
    terms = rows[0].variant.terms
    if not all(term.is_outcome for term in terms):
        return figure
    return percent if len(terms) == 1 else lambda edge: f"{100 * edge:+z.3f}%"


def _margin(row: Row) -> float:
    value, low, high = row.estimate
    return max(high - value, value - low)


def _value(row: Row, worded: Callable[[float], str]) -> str:
    value = row.estimate.value
    return rounded(value, _margin(row), worded) if row.trials else worded(value)


def _interval(row: Row, worded: Callable[[float], str]) -> str:
    _, low, high = row.estimate
    return (cells.interval(low, high, _margin(row), worded) or "unknown") if row.trials else "exact"
