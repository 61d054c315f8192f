"""A table from a CSV, Excel or Parquet file or from a DataFrame, without what stands above it."""

import contextlib
import csv
import io
import itertools
import logging
import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from pipeline.errors import InputError, quote
from pipeline.support import files
from pipeline.support.notation import word

MAX_BYTES = 2_000_000_000
LINES_SEARCHED = 50  # for the header
_DELIMITERS = (",", ";", "\t", "|")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_IN_PERCENT = re.compile(r"(?i)^rate[\s_]*(\(?\s*(in )?%\s*\)?|\[%\]|\(?percent\)?)$")

_FIXED_DIGITS = re.compile(r"[#,0]*0(?:\.(0*)#*)?\\?( ?%|)(?![Ee.0%])")  # a cell's number format

log = logging.getLogger(__name__)

Rows = Iterator[tuple[int, Sequence[Any]]]  # each with its line


@dataclass(frozen=True)
class Sheet:
    """A header, and two ways to read what is under it."""

    source: str
    header: Sequence[str]  # as typed
    rows: Callable[[], Rows]
    columns: Callable[[list[int]], pd.DataFrame]  # some, by place; for rows by the million
    decimal_commas: bool = False

    @property
    def names(self) -> list[str]:
        """The header in one spelling."""
        return list(map(name_of, self.header))

    @property
    def rate_is_percentage(self) -> bool:
        """Whether the header says so, as in Rate (%)."""
        return any(_IN_PERCENT.match(heading.strip()) for heading in self.header)


def name_of(heading: object) -> str:
    """A column's name in one spelling."""
    typed = text(heading)
    return "rate" if _IN_PERCENT.match(typed) else word(typed.removesuffix(":"))


def text(cell: Any) -> str:
    """A cell as it would be typed. An empty one gives no text."""
    if isinstance(cell, str):
        return cell.replace("\ufeff", "").replace("\u200b", "").strip()
    if pd.isna(cell) is True:
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def of_frame(frame: pd.DataFrame, source: str = "data") -> Sheet:
    """The sheet of a DataFrame, whose index is a column if it has a name. Rows count from 1."""
    if any(frame.index.names) and not set(frame.index.names) & set(frame):
        frame = frame.reset_index()
    return Sheet(
        source,
        list(map(str, frame.columns)),
        lambda: enumerate(frame.itertuples(index=False), 1),
        lambda places: frame.iloc[:, places],
    )


def read(path: Path, telling: Collection[str]) -> Sheet:
    """The sheet in a file. Its header is the first line that has most of the `telling` names."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB; split it")
        if path.suffix.lower() in (".parquet", ".pq"):
            return _parquet(path)
        if path.suffix.lower() in _WORKBOOKS:
            return _workbook(path, telling)
        return _delimited(files.decode(path.read_bytes(), path), str(path), telling)
    except (OSError, pa.ArrowInvalid) as error:
        reason = getattr(error, "strerror", None) or "it is damaged, or of another kind"
        raise InputError(f"{path} cannot be read: {reason}") from None


def _parquet(path: Path) -> Sheet:
    schema = pq.read_schema(path)
    texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]

    def columns(places: Iterable[int]) -> pd.DataFrame:
        names = [schema.names[at] for at in places]
        try:
            return pq.read_table(path, columns=names, read_dictionary=texts).to_pandas(
                ignore_metadata=True
            )
        except (OSError, pa.ArrowInvalid):
            raise InputError(f"{path} cannot be read: it is damaged") from None

    return Sheet(
        str(path), schema.names, lambda: of_frame(columns(range(len(schema)))).rows(), columns
    )


def _workbook(path: Path, telling: Collection[str]) -> Sheet:
    import python_calamine

    try:
        book = python_calamine.load_workbook(path)
        pages = {
            n: book.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in book.sheet_names
        }
    except python_calamine.CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}") from None
    headers = {name: _header(rows[:LINES_SEARCHED], telling) for name, rows in pages.items()}
    usable = [name for name, (found, _) in headers.items() if found]
    if not usable:
        raise _no_header(str(path), telling)
    if len(usable) > 1:
        log.info("%s has several sheets with results. This is %s.", path, quote(usable[0]))
    rows, at = pages[usable[0]], headers[usable[0]][1]
    body = rows[at + 1 :]
    header = list(map(text, rows[at]))
    rounded = [place for place, name in enumerate(map(name_of, header)) if name in ("rate", "mean")]
    if rounded and path.suffix.lower() in (".xlsx", ".xlsm"):
        with warnings.catch_warnings(action="ignore"):  # of features that openpyxl passes over
            _as_shown(path, usable[0], rows, rounded)
    return Sheet(
        str(path),
        header,
        lambda: enumerate(body, at + 2),
        lambda p: pd.DataFrame(body, columns=range(len(header)))[p],
    )


def _as_shown(path: Path, page: str, rows: list[list[Any]], places: Sequence[int]) -> None:
    """Give numbers the zeros and percent sign of their format: 4.00% says more than 0.04."""
    import openpyxl

    with contextlib.closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        styled = book[page].iter_rows(1, len(rows), 1, max(places) + 1)
        for row, cells in zip(rows, styled, strict=False):
            for at in (at for at in places if type(row[at]) in (int, float)):
                if found := _FIXED_DIGITS.match(cells[at].number_format or ""):
                    sign = found[2].strip()
                    number = Decimal(f"{row[at]:.15g}").scaleb(2 if sign else 0)
                    digits = max(len(found[1] or ""), -int(number.as_tuple().exponent))
                    row[at] = f"{number:.{digits}f}{sign}"


def _delimited(content: str, source: str, telling: Collection[str]) -> Sheet:
    head = re.split(r"\r\n?|\n", content[:100_000])[:LINES_SEARCHED]
    tried = {
        mark: [next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for line in head]
        for mark in _DELIMITERS
    }
    delimiter = max(tried, key=lambda mark: _header(tried[mark], telling)[0])
    found, at = _header(tried[delimiter], telling)
    if not found:
        raise _no_header(source, telling)
    header = list(map(text, tried[delimiter][at]))

    def rows() -> Rows:
        lines = itertools.islice(io.StringIO(content, newline=None), at + 1, None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            yield from ((at + 1 + reader.line_num, row) for row in reader)
        except csv.Error as error:
            raise InputError(
                f"{source}:{at + 1 + reader.line_num}: {error}; is a quote not closed?"
            ) from None

    def columns(places: list[int]) -> pd.DataFrame:
        names = list(map(str, range(len(header))))
        wanted = dict.fromkeys((names[n] for n in places), pa.dictionary(pa.int32(), pa.string()))

        def on_odd_row(row: Any) -> str:
            return "error" if row.text.strip(f"{delimiter} \t\x1a") else "skip"

        try:
            return pyarrow.csv.read_csv(
                io.BytesIO(content.encode()),
                pyarrow.csv.ReadOptions(skip_rows=at + 1, column_names=names),
                pyarrow.csv.ParseOptions(delimiter=delimiter, invalid_row_handler=on_odd_row),
                pyarrow.csv.ConvertOptions(column_types=wanted, include_columns=list(wanted)),
            ).to_pandas()
        except pa.ArrowInvalid as error:
            raise InputError(
                f"{source}: {str(error)[:200]}; give each row a cell for each heading"
            ) from None

    return Sheet(source, header, rows, columns, decimal_commas=delimiter == ";")


def _header(rows: Sequence[Sequence[Any]], telling: Collection[str]) -> tuple[int, int]:
    """How many telling names the best row has, and which row that is."""
    found = [len({name_of(cell) for cell in row} & set(telling)) for row in rows]
    return max(found, default=0), found.index(max(found)) if found else 0


def _no_header(source: str, telling: Collection[str]) -> InputError:
    return InputError(
        f"{source}: no line names the columns; start with a header such as name,trials,hits "
        f"(known are {', '.join(telling)})"
    )


def refuse_twins(sheet: Sheet) -> None:
    """Refuse a header that has a name twice."""
    for name, times in Counter(filter(None, sheet.names)).items():
        if times > 1:
            raise InputError(f"{sheet.source}: two columns are called {name}; rename one")
