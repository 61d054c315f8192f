"""Reads the claims in a CSV, Excel or Parquet file or a DataFrame, whichever shape it has."""

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from pipeline.checking import entries, figures, sheets, trials, workbooks
from pipeline.checking.claims import Sample
from pipeline.checking.defaults import Defaults
from pipeline.checking.sheets import LINES_SEARCHED, Rows, Search, Sheet
from pipeline.errors import InputError, naming, quote, unknown
from pipeline.games import registry
from pipeline.support import files
from pipeline.support.notation import word

MAX_BYTES = 2_000_000_000
_COLUMNS = (*figures.KEYS, "value", "game", "experiment", "trial")
_DELIMITERS = (",", ";", "\t", "|")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def samples(
    data: Path | pd.DataFrame, headings: Mapping[str, str], defaults: Defaults
) -> tuple[str, list[Sample]]:
    """The name of a file or a DataFrame, and what it claims. `headings` are from --column."""
    known = list(_COLUMNS)
    if defaults.game and (headings or isinstance(data, Path)):
        known += trials.known_columns(defaults.setup({}))
    with naming("column"):
        search = Search(dict.fromkeys(known), _chosen(headings, known, defaults))
    sheet = _read(data, search) if isinstance(data, Path) else sheets.of_frame(data)
    sheet = trials.as_tally(sheet.with_columns(search.chosen), defaults)
    if not (found := list(_by_shape(sheet, defaults))):
        raise InputError(f"{sheet.source} has no rows under its header")
    return sheet.source, found


def _chosen(headings: Mapping[str, str], known: list[str], defaults: Defaults) -> dict[str, str]:
    """The user's heading for each name. An unknown name is refused, and so is a repeat."""
    chosen: dict[str, str] = {}
    for typed, heading in headings.items():
        if (name := word(typed)) not in known:
            games = [""] if defaults.game else registry.every_name()
            allowed = [*known, "or_more", *(key for g in games for key in defaults.keys_of(g))]
            if name not in allowed:
                raise unknown("name", typed, allowed)
        if name in chosen or sheets.name_of(heading) in map(sheets.name_of, chosen.values()):
            raise InputError(f"{name} or {quote(heading)} is given twice; give each once")
        chosen[name] = heading
    return chosen


def _by_shape(sheet: Sheet, defaults: Defaults) -> Iterator[Sample]:
    names = set(sheet.names)
    has_trials = "trials" in names or "trials" in defaults.figures
    of_outcomes = {"outcome", "hits"} <= names and (sheet.is_tally or not has_trials)
    if {"value", "hits"} <= names or of_outcomes:
        return entries.histograms(entries.read(sheet, defaults), defaults, sheet.decimal_commas)
    if names & {"hits", "rate", "mean"}:
        if not has_trials:
            raise sheet.lacks("no column trials", "trials", ", or give trials=N")
        rows = entries.read(sheet, defaults)
        return (entries.claims(row, defaults, sheet.decimal_commas) for row in rows)
    if names & {"trials", "value"}:
        wanted = "hits" if "value" in names else "hits, rate or mean"
        raise sheet.lacks(f"no column {wanted}", "hits")
    return trials.samples(sheet, defaults)


def _read(path: Path, search: Search) -> Sheet:
    with _reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB; split it")
        if path.suffix.lower() in (".parquet", ".pq"):
            return _parquet(path)
        if path.suffix.lower() in workbooks.SUFFIXES:
            return workbooks.read(path, search)
        return _delimited(files.decode(path.read_bytes(), path), str(path), search)


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowInvalid) as error:
        reason = getattr(error, "strerror", None) or "it is damaged, or of another kind"
        raise InputError(f"{path} cannot be read: {reason}") from None


def _parquet(path: Path) -> Sheet:
    schema = pq.read_schema(path)
    texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]

    def batches() -> Iterator[pd.DataFrame]:
        with _reading(path), pq.ParquetFile(path) as file:
            for batch in file.iter_batches():
                yield batch.to_pandas(ignore_metadata=True, integer_object_nulls=True)

    def rows() -> Rows:
        return enumerate((row for frame in batches() for row in sheets.cells_of(frame)), 1)

    def columns(places: list[int]) -> pd.DataFrame:
        with _reading(path):
            names = [schema.names[at] for at in places]
            table = pq.read_table(path, columns=names, read_dictionary=texts)
            return table.to_pandas(ignore_metadata=True)

    return Sheet(str(path), schema.names, rows, columns)


def _delimited(content: str, source: str, search: Search) -> Sheet:
    """Read CSV. The delimiter and the header are those that give most known names."""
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
        """Rewrite doubtful quoting: Arrow misses a quote after a space, and accepts an open one."""
        if ' "' not in self.content and self.content.count('"') % 2 == 0:
            return self.content
        rewritten = io.StringIO()
        csv.writer(rewritten, delimiter=self.delimiter).writerows(row for _, row in self.rows())
        return rewritten.getvalue()
