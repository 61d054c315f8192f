"""Prints how simulations compare with the exact answers."""

import sys
from collections.abc import Sequence

import pandas as pd

from pipeline.cli import process
from pipeline.cli.options import Format, View
from pipeline.cli.output import show_cells, show_data
from pipeline.cli.streams import say, show
from pipeline.comparison.verdicts import INCONSISTENT, UNINFORMATIVE
from pipeline.report import cells
from pipeline.report.cells import Cells
from pipeline.store import reading
from pipeline.store.results import Results
from pipeline.wording import amount, counted, duration

MAX_ROWS = 30  # a config with more gets a summary
MAX_FLAGGED = 5
MAX_PLANNED = 50


def show_results(configs: Sequence[Results], table: View | None, format: Format) -> None:
    """Print the comparison, and end with status 1 if any test failed."""
    if format is Format.TABLE:
        for number, results in enumerate(configs):
            if number:
                show()
            _show_config(results, table)
    else:
        show_data(reading.joined(configs, table or View.RATES), format)
    if any((results.verdicts == INCONSISTENT).any() for results in configs):
        sys.exit(process.INCONSISTENT)


def _show_config(results: Results, table: View | None) -> None:
    rates = results.tables["rates"]
    keys, (experiments, trials) = (
        cells.varying(results.experiments),
        cells.size(results.experiments),
    )
    if results.name:
        show(f"{results.title} ({results.name})" if results.title else results.name)
    if common := cells.in_common(results.experiments):
        show(common)
    shown = table or (View.RATES if len(rates) <= MAX_ROWS else None)
    if shown:
        show_cells(cells.columns(results.tables[shown], keys))
    show(
        f"{counted(experiments, 'experiment')}, {counted(trials, 'trial')}: "
        f"{cells.agreement(results.verdicts)}."
    )
    if not shown:
        show(f"  --table rates prints all {len(rates):,} rates.")
    for name in (View.RATES, View.STATISTICS):
        flagged = cells.needing_attention(results.tables[name])
        if name != shown and len(flagged):
            show_cells(cells.columns(flagged.head(MAX_FLAGGED), keys))
            if len(flagged) > MAX_FLAGGED:
                show(f"  ...and {len(flagged) - MAX_FLAGGED:,} more; see --table {name}")


def show_plan(listing: pd.DataFrame, to_play: int, seconds: float, format: Format) -> None:
    """Print what a run would do."""
    if format is Format.TABLE:
        for _, rows in listing.groupby("config", sort=False):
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
        show_data(listing, format)
    time = f", in about {duration(seconds)} on this machine" if to_play else ""
    summary = f"{counted(len(listing), 'experiment')}: {counted(to_play, 'trial')} to play{time}."
    (show if format is Format.TABLE else say)(summary)


def show_check(frame: pd.DataFrame, format: Format) -> None:
    """Print the test of somebody's count, and end with status 1 if it failed."""
    row = frame.iloc[0]
    if format is Format.TABLE:
        show(f"{row['experiment']} hits={row['hits']} trials={row['trials']}")
        show_cells(cells.columns(frame, []))
        show("\n".join(_meaning(row)))
    else:
        show_data(frame, format)
    if row["verdict"] == INCONSISTENT:
        sys.exit(process.INCONSISTENT)


def _meaning(row: pd.Series) -> list[str]:
    low, high, error = amount(row["pass_low"]), amount(row["pass_high"]), row["detectable_error"]
    lines = [
        f"Only {low} hits would pass." if low == high else f"From {low} to {high} hits would pass."
    ]
    share = 1.0 if pd.isna(error) else error / max(min(row["exact"], 1 - row["exact"]), 1e-300)
    if pd.isna(error):
        lines.append("No error, however large, would be caught by so few trials.")
    else:
        relative = (
            f" ({error / row['exact']:.1%} of the chance)" if error < 10 * row["exact"] else ""
        )
        lines.append(
            f"The smallest error that {counted(row['trials'], 'trial')} would catch 9 times in 10 "
            f"is {100 * error:.2g} percentage points{relative}."
        )
    if row["verdict"] == UNINFORMATIVE or (row["verdict"] != INCONSISTENT and share > 0.1):
        lines.append("So passing proves little: a badly wrong simulation could pass as well.")
    if pd.notna(row["hint"]):
        lines.append(f"Hint: {row['hint']}.")
    return lines
