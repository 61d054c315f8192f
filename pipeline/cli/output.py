"""Prints tables: aligned for a person, or as CSV or JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len

from pipeline.cli.options import Format
from pipeline.cli.streams import show
from pipeline.wording import printable

if TYPE_CHECKING:
    import pandas as pd

    from pipeline.report.cells import Cells


def show_rows(rows: Sequence[Sequence[str]], right: Sequence[bool] = (), indent: str = "") -> None:
    """Print rows in aligned columns. No cell is ever cut or wrapped."""
    rows = [[printable(" ".join(text.splitlines())) for text in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = [
            gap + text if right and right[at] else text + gap
            for at, (text, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        lines.append(indent + "  ".join(cells).rstrip())
    show("\n".join(lines))


def show_cells(columns: Sequence[Cells]) -> None:
    """Print columns under their headings, with numbers to the right."""
    rows = list(zip(*([column.heading, *column.texts] for column in columns), strict=True))
    show_rows(rows, [column.numeric for column in columns], indent="  ")


def show_data(frame: pd.DataFrame, format: Format) -> None:
    """Print every column, for a program."""
    if format is Format.JSON:
        records = frame.astype(object).where(frame.notna(), None).to_dict("records")
        show("[" + ",\n ".join(map(json.dumps, records)) + "]")
        return
    # A spreadsheet would run text that starts like a formula. An apostrophe keeps it text.
    texts = frame.select_dtypes("str")
    safe = {name: texts[name].str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True) for name in texts}
    show(frame.assign(**safe).to_csv(index=False, lineterminator="\n").removesuffix("\n"))
