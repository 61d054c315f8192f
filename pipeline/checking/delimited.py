"""The sheet in a text whose cells are set apart by commas, semicolons, tabs or bars."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pipeline.checking import sheets
from pipeline.checking.sheets import LINES_SEARCHED, Rows, Search, Sheet
from pipeline.errors import InputError

_DELIMITERS = (",", ";", "\t", "|")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read(content: str, source: str, search: Search) -> Sheet:
    """The header is the first row that has most telling names, under any delimiter."""
    head = _LINE.findall(content[:100_000])[:LINES_SEARCHED]
    # A row is tried from every line, so that a stray quote in a title hides nothing below it.
    tried: dict[str, list[list[str]]] = {
        mark: [next(_reader(head[at:], mark), []) for at in range(len(head))]
        for mark in _DELIMITERS
    }
    delimiter = max(tried, key=lambda mark: search.best(tried[mark])[0])
    found, at = search.best(tried[delimiter])
    if not found:
        raise search.failure(source, itertools.chain(*tried.values()))
    reader = _reader(head[at:], delimiter)
    header = list(map(sheets.heading_of, next(reader)))
    above = at + reader.line_num
    body = _Body(source, content[sum(map(len, head[:above])) :], above, delimiter, len(header))
    return Sheet(source, header, body.rows, body.columns, decimal_commas=delimiter == ";")


def _reader(lines: Any, delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


@dataclass(frozen=True)
class _Body:
    """The text under the header."""

    source: str
    content: str
    lines_above: int
    delimiter: str
    width: int

    def rows(self) -> Rows:
        """Each row, with the line on which it starts."""
        has_ended = False

        def lines() -> Iterator[str]:
            nonlocal has_ended
            yield from (found[0] for found in _LINE.finditer(self.content))
            has_ended = True

        reader, line = _reader(lines(), self.delimiter), self.lines_above + 1
        try:
            for row in reader:
                if has_ended and "\n" in row[-1].replace("\r", "\n").strip():
                    raise csv.Error("one cell takes up the rest of the file")
                yield line, row
                line = self.lines_above + reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.source}:{line}: {error}; is a quote not closed?") from None

    def columns(self, places: list[int]) -> pd.DataFrame:
        """Some columns, by Arrow's fast reader."""
        names = list(map(str, range(self.width)))
        wanted = dict.fromkeys((names[n] for n in places), pa.dictionary(pa.int32(), pa.string()))

        def on_odd_row(row: Any) -> str:
            return "error" if row.text.strip(f"{self.delimiter} \t\x1a") else "skip"

        try:
            return pyarrow.csv.read_csv(
                io.BytesIO(self._strictly_quoted().encode() or b"\n"),
                pyarrow.csv.ReadOptions(column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=True,
                    invalid_row_handler=on_odd_row,
                ),
                pyarrow.csv.ConvertOptions(column_types=wanted, include_columns=list(wanted)),
            ).to_pandas()
        except pa.ArrowInvalid as error:
            raise InputError(
                f"{self.source}: {str(error)[:200]}; give each row a cell for each heading"
            ) from None

    def _strictly_quoted(self) -> str:
        """Arrow misses a quote that follows a space, and does not mind one that is never closed."""
        if ' "' not in self.content and self.content.count('"') % 2 == 0:
            return self.content
        rewritten = io.StringIO()
        csv.writer(rewritten, delimiter=self.delimiter).writerows(row for _, row in self.rows())
        return rewritten.getvalue()
