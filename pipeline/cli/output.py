"""Prints tables: aligned for a person, or as CSV or JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from pipeline.cli.options import Format
from pipeline.cli.streams import show
from pipeline.support.wording import printable

if TYPE_CHECKING:
    import pandas as pd

    from pipeline.analysis.cells import Cells

ROWS_AT_ONCE = 100_000
_FORMULA = re.compile(r"[=+\-@\t\r]")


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
        show("[" + ",\n ".join(json.dumps(record, default=str) for record in records) + "]")
        return
    safe = frame.rename(columns=_as_text)
    for name in safe.columns[[dtype.kind == "O" for dtype in safe.dtypes]]:
        safe[name] = safe[name].map({text: _as_text(text) for text in safe[name].dropna().unique()})
    for start in range(0, max(len(safe), 1), ROWS_AT_ONCE):
        part = safe[start : start + ROWS_AT_ONCE]
        show(part.to_csv(index=False, header=not start, lineterminator="\n").removesuffix("\n"))


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell)
    return f"'{cell}" if is_formula else cell
