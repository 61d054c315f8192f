"""Prints what a run would do."""

import pandas as pd

from pipeline.analysis.cells import Cells
from pipeline.cli.options import Format
from pipeline.cli.output import show_cells, show_data
from pipeline.cli.streams import say, show
from pipeline.support.wording import amount, counted, duration

MAX_PLANNED = 50


def show_plan(listing: pd.DataFrame, to_play: int, seconds: float, format: Format) -> None:
    """Print the experiments, and then how much is left to play."""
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
