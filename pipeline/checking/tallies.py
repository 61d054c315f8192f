"""Tells a tally, such as `total,count`, from a row for each trial, which looks much the same."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pipeline.checking import figures, sheets, trials
from pipeline.checking.defaults import Defaults
from pipeline.checking.references import References
from pipeline.checking.sheets import COUNTS, Sheet
from pipeline.errors import InputError, quote
from pipeline.support.notation import word
from pipeline.support.wording import listing

ROWS_EXAMINED = 2000
_NUMBER = re.compile(r"\d[\d\s.,'_]*(e[+-]?\d+)?\s*%?", re.IGNORECASE)

Columns = Mapping[str, Sequence[str]]  # the texts of the first rows, by name


def recognised(sheet: Sheet, defaults: Defaults, references: References) -> Sheet:
    """A tally with the names of a histogram, and any other sheet as it is.

    A sheet that could be either a tally or single trials is refused.
    """
    names = set(filter(None, sheet.names))
    if len(names) < 2 or not _may_be_a_tally(names, sheet):
        return sheet
    columns = _first_rows(sheet)
    game = defaults.cells_of_label(next(iter(columns.get("experiment", ())), ""))
    if not (game or defaults.game) or not any(columns.values()):
        return sheet
    setup = references.setup(defaults.experiment(game))
    statistics = list(map(word, setup.statistics))
    known = [name for name in trials.known_columns(setup) if name in names]
    counts = [name for name in COUNTS if name in names and name not in known]
    if not known or _is_of_claims(columns, known, defaults):
        return sheet
    if not counts:
        _refuse_unnamed_counts(sheet, columns, known)
        return sheet
    headings = dict(zip(sheet.names, sheet.header, strict=True))
    if len(known) > 1:
        raise InputError(
            f"{sheet.source}: {quote(headings[counts[0]])} could count {listing(known, 'or')}; "
            "for a tally keep one of them, and for single trials add a column trial"
        )
    (key,) = known
    repeats = len(names) == 2 and len(set(columns[key])) < len(columns[key])
    if counts[0] != "hits" and (len(counts) > 1 or repeats or _is_numbering(columns[counts[0]])):
        raise _either(sheet, key, counts[0], "trial")
    statistic = key if key in statistics else None
    chosen = {name: h for name, h in sheet.chosen.items() if name != key}
    chosen |= {"value" if statistic else "outcome": headings[key]}
    chosen |= {"hits": headings[counts[0]]}
    return replace(sheet, chosen=chosen, is_tally=True, statistic=statistic)


def _may_be_a_tally(names: set[str], sheet: Sheet) -> bool:
    """Whether no column settles that the sheet has another shape."""
    if names & {"value", "statistic", "trials", "mean"} or {"outcome", "hits"} <= names:
        return False
    return "trial" not in names or "hits" in sheet.chosen


def _is_of_claims(columns: Columns, known: list[str], defaults: Defaults) -> bool:
    """Whether each row is somebody's claim, which happens to have a statistic beside it."""
    if "hits" not in columns:
        return "rate" in columns and not columns.keys() & set(COUNTS)
    if "trials" not in defaults.figures or not columns.keys() - {"hits", "rate", *known}:
        return False
    hits = sum(map(figures.count_or_zero, columns["hits"]))
    return hits != figures.count_or_zero(defaults.figures["trials"])


def _first_rows(sheet: Sheet) -> Columns:
    names = sheet.names
    texts = (list(map(sheets.text, row)) for _, row in sheet.rows())
    rows = [
        dict(zip(names, row, strict=False))
        for row in itertools.islice(filter(any, texts), ROWS_EXAMINED)
        if list(map(sheets.name_of, row)) != list(map(sheets.name_of, sheet.header))
    ]
    return {name: [row.get(name, "") for row in rows] for name in names if name}


def _refuse_unnamed_counts(sheet: Sheet, columns: Columns, known: list[str]) -> None:
    """In a tally nobody lists a value twice, and beside the values stand numbers."""
    numeric = [name for name, cells in columns.items() if _has_numbers(cells)]
    owners = [cells for name, cells in columns.items() if name not in (*numeric, *known)]
    for key in known:
        values = columns[key]
        several_each = len(set(zip(*owners, strict=True))) * 2 <= len(values)
        entries = list(zip(values, *(owners if several_each else ()), strict=True))
        if len(values) < 2 or len(set(entries)) < len(entries):
            continue
        for name in numeric:
            if name == key or name in sheet.chosen or _is_numbering(columns[name]):
                continue
            if name not in known:
                raise _either(sheet, key, name, "trial")
            if key == min(known, key=sheet.names.index) and _is_in_order(values):
                raise _either(sheet, key, name, name)


def _has_numbers(cells: Sequence[str]) -> bool:
    """Whether most cells that are filled could be counts or shares."""
    filled = list(filter(None, cells))
    return 2 * sum(bool(_NUMBER.fullmatch(c) or sheets.fault(c)) for c in filled) > len(filled)


def _is_numbering(cells: Sequence[str]) -> bool:
    return any(list(cells) == [str(n + first) for n in range(len(cells))] for first in (0, 1))


def _is_in_order(cells: Sequence[str]) -> bool:
    """Whether numbers only rise or only fall. Words have no order to break."""
    numbers = [int(cell) for cell in cells if re.fullmatch(r"-?\d{1,18}", cell)]
    return numbers in (sorted(numbers), sorted(numbers, reverse=True))


def _either(sheet: Sheet, key: str, counts: str, otherwise: str) -> InputError:
    heading = sheet.header[sheet.names.index(counts)]
    return InputError(
        f"{sheet.source} could be a tally of {key} or a row for each trial. If {quote(heading)} "
        f"says how often each came, give {sheets.how_to_choose('hits', heading)}; if each row is "
        f'one trial, give --column {otherwise}="{heading}"'
    )
