"""The rows of a sheet of claims or of histograms."""

import contextlib
import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.checking import figures, sheets
from pipeline.checking.defaults import Defaults
from pipeline.checking.sheets import Sheet
from pipeline.errors import InputError
from pipeline.support.notation import word

MAX_ROWS = 100_000
_TOTALS = ("total", "totals", "grand_total", "sum")

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """One row, with its cells sorted by what they are about."""

    line: int
    figures: dict[str, str]  # with the command's where a cell is empty
    game: dict[str, str]
    carried: dict[str, Any]
    problem: str | None = None
    says_total: bool = False  # in any cell

    @property
    def bin(self) -> tuple[str, ...]:
        """The statistic and the value that it counts; or no statistic, and an outcome."""
        if "value" in self.figures:
            return word(self.figures.get("statistic", "?")), self.figures["value"]
        return "", self.figures.get("outcome", "")


def read(sheet: Sheet, defaults: Defaults) -> list[Entry]:
    """The rows that say something: no blank one, no repeated header, and no total at the end."""
    header, found = list(map(sheets.name_of, sheet.header)), list[Entry]()
    for line, cells in sheet.rows():
        texts = [sheets.text(cell).strip("\x1a") for cell in cells]
        if not any(texts) or list(map(sheets.name_of, texts)) == header:
            continue
        if len(found) == MAX_ROWS:
            raise InputError(f"{sheet.source} is over the limit of {MAX_ROWS:,} rows; split it")
        found.append(_entry(line, cells, texts, sheet, defaults))
    if _ends_in_a_total(found):
        log.info("Line %d is a total, and is left out.", found.pop().line)
    parameters = {key for row in found for key in row.game}
    return [
        r._replace(
            carried={
                h: c
                for h, c in r.carried.items()
                if sheets.name_of(h) not in parameters or sheets.text(c)
            }
        )
        for r in found
    ]


def _entry(
    line: int, cells: Sequence[Any], texts: list[str], sheet: Sheet, defaults: Defaults
) -> Entry:
    names = sheet.names
    usual = defaults.figures | ({"statistic": sheet.statistic} if sheet.statistic else {})
    given = {name: text for name, text in zip(names, texts, strict=False) if name and text}
    game, problem = defaults.cells_of_label(given.get("experiment", "")), None
    keys = ["game"]
    with contextlib.suppress(InputError):  # which comes again when the row's game is read
        keys += defaults.keys_of(given.get("game", game.get("game", "")))
    ours = {*figures.KEYS, "value", "or_more"}
    not_carried = {*ours, *keys, *["experiment"] * bool(game)}
    game = {key: given[key] for key in keys if key in given} | game
    if any(texts[max(at for at, name in enumerate(names) if name) + 1 :]):
        problem = "it has more cells than the header; put quotes around a cell with a comma"
    for name, text in given.items():
        if name in (*not_carried, "experiment") and (fault := sheets.fault(text)):
            problem = f"{name}: {fault}"
    carried = {
        heading: cell if not isinstance(cell, str) else text or None
        for heading, name, cell, text in zip(sheet.header, names, cells, texts, strict=False)
        if name and name not in not_carried
    }
    own = usual | {name: text for name, text in given.items() if name in ours}
    for name, cell in zip(names, cells, strict=False):
        if name in ("rate", "mean") and name in given and isinstance(cell, np.float32):
            own[name] = figures.of_float32(cell, figures.count_or_zero(own.get("trials", "")))
    if "rate" in given and sheet.rate_is_percentage and "%" not in own["rate"]:
        rate = cells[names.index("rate")]
        if not (sheet.hides_formats and isinstance(rate, int | float) and 0 < rate <= 1):
            own["rate"] += "%"
        elif "hits" not in own:  # which would settle it
            problem = (
                f"rate: the cell may show {rate:g}% or {100 * rate:g}%, and its format cannot be "
                "read; save the workbook as .xlsx or .ods"
            )
    return Entry(line, own, game, carried, problem, any(map(_says_total, texts)))


def _ends_in_a_total(rows: Sequence[Entry]) -> bool:
    """Where Total could name a statistic or an outcome, the hits must add up to it."""
    if len(rows) < 2:
        return False
    *above, last = rows
    if _is_total(last):
        return not any(map(_is_total, above))
    if len(above) < 2 or not last.says_total or "value" in last.figures:
        return False
    alike = [row for row in above if row.bin[0] == above[-1].bin[0]]
    total = _hits([last])
    return total > 0 and total in (_hits(above), _hits(alike))


def _hits(rows: Sequence[Entry]) -> int:
    return sum(figures.count_or_zero(row.figures.get("hits", "")) for row in rows)


def _says_total(text: str) -> bool:
    return word(text).rstrip(":") in _TOTALS


def _is_total(row: Entry) -> bool:
    """Whether a row is called Total. A statistic or an outcome may be called so in earnest."""
    cells = [row.figures.get("value"), *row.carried.values()]
    return any(_says_total(sheets.text(cell)) for cell in cells)
