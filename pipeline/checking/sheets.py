"""A table of results, whatever it was read from, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from pipeline.errors import InputError, quote
from pipeline.support.notation import word

LINES_SEARCHED = 50  # for the header
COUNTS = ("hits", "count", "counts", "frequency", "freq", "occurrences", "tally", "times")
UNCALCULATED = "(a formula with no value)"  # the text of such a cell

_IN_PERCENT = re.compile(r"(?i)^rate[\s_]*(\(?\s*(in )?%\s*\)?|\[%\]|\(?percent\)?)$")
_SAYS_PERCENT = re.compile(r"(?i)%|per ?cent|\bpct\b")
_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")  # as in #DIV/0! and #NAME?
_MOST_LISTED = 20

Rows = Iterator[tuple[int, Sequence[Any]]]  # each with its line


@dataclass(frozen=True)
class Sheet:
    """A table with a header, which can be read row by row or column by column."""

    source: str
    header: Sequence[str]  # as typed
    rows: Callable[[], Rows]
    columns: Callable[[list[int]], pd.DataFrame]  # reads some by index, fast
    decimal_commas: bool = False
    chosen: Mapping[str, str] = field(default_factory=dict)  # the user's heading for some names
    is_tally: bool = False
    hides_formats: bool = False  # then a cell that holds 0.046 may be showing 4.6%
    statistic: str | None = None  # the one whose name stands over a column of values

    @cached_property
    def names(self) -> list[str]:
        """Our name for each column."""
        return names_of(self.header, self.chosen)

    @cached_property
    def rate_is_percentage(self) -> bool:
        """Whether the header says so, as in Rate (%)."""
        pairs = zip(self.names, self.header, strict=True)
        return any(name == "rate" and _SAYS_PERCENT.search(heading) for name, heading in pairs)

    def filled_rows(self) -> Iterator[tuple[int, Sequence[Any], list[str]]]:
        """Each row's line, cells and texts. Blank rows and repeats of the header are skipped."""
        header = list(map(name_of, self.header))
        for line, cells in self.rows():
            texts = [text(cell).strip("\x1a") for cell in cells]
            if any(texts) and list(map(name_of, texts)) != header:
                yield line, cells, texts

    def with_columns(self, chosen: Mapping[str, str]) -> Self:
        """The sheet with the user's choice of headings. No two columns may then share a name."""
        for name, heading in chosen.items():
            times = list(map(name_of, self.header)).count(name_of(heading))
            if times != 1:
                found = f"{times} columns" if times else "no column"
                raise InputError(
                    f"{self.source} has {found} {quote(heading)} "
                    f"to take as {name}; its headings are {_listed(self.header)}"
                )
        sheet = replace(self, chosen=chosen)
        for name, times in Counter(filter(None, sheet.names)).items():
            if times > 1:
                raise InputError(f"{self.source}: two columns are called {name}; rename one")
        return sheet

    def lacks(self, what: str, name: str, or_else: str = "") -> InputError:
        """The error for a missing column, which `name` would supply."""
        return InputError(
            f"{self.source} has {what}; its headings are {_listed(self.header)}. "
            f"Say which is which, as in {how_to_choose(name, 'HEADING')}{or_else}"
        )


@dataclass(frozen=True)
class Search:
    """Finds the header among the first lines of a file, by the names that it should have."""

    known: Collection[str]  # the names of columns
    chosen: Mapping[str, str]

    def best(self, rows: Iterable[Sequence[Any]]) -> tuple[int, int]:
        """The most known names that any row has, and the index of the first such row."""
        wanted = {*self.known, *map(name_of, self.chosen.values())}
        found = [len(set(map(name_of, row)) & wanted) for row in rows]
        return max(found, default=0), found.index(max(found)) if found else 0

    def failure(self, source: str, rows: Iterable[Sequence[Any]]) -> InputError:
        """The error for a file with no known header. It quotes the fullest row as the likeliest."""
        headings = max((list(filter(None, map(text, row))) for row in rows), key=len, default=[])
        remedy = "start with a header such as name,trials,hits"
        if headings:
            remedy = (
                f"found {_listed(headings)}. Say which is which, as in "
                f"{how_to_choose('trials', 'HEADING')}, or {remedy}"
            )
        return InputError(
            f"{source}: no line names the columns; {remedy} (known are {', '.join(self.known)})"
        )


def how_to_choose(name: str, heading: str) -> str:
    """The option with which a user says that a heading means `name`."""
    return f'--column {name}="{heading}" (in Python, columns={{"{name}": "{heading}"}})'


def _listed(headings: Sequence[str]) -> str:
    shown = [quote(heading, 30) for heading in headings if heading]
    return ", ".join(shown if len(shown) <= _MOST_LISTED else [*shown[:_MOST_LISTED], "..."])


def names_of(header: Sequence[str], chosen: Mapping[str, str]) -> list[str]:
    """Our name for each heading. One that the user has chosen another for becomes given_NAME."""
    ours = {name_of(heading): name for name, heading in chosen.items()}
    return [ours.get(n, f"given_{n}" if n in chosen else n) for n in map(name_of, header)]


def name_of(heading: object) -> str:
    """A heading in its standard spelling."""
    typed = text(heading)
    return "rate" if _IN_PERCENT.match(typed) else word(typed.removesuffix(":"))


def heading_of(cell: Any) -> str:
    """A cell of the header, on one line."""
    return re.sub(r"\s*[\r\n]\s*", " ", text(cell))


def text(cell: Any) -> str:
    """A cell as it would be typed. An empty one gives no text."""
    if isinstance(cell, str):
        return cell.replace("\ufeff", "").replace("\u200b", "").strip()
    if pd.isna(cell) is True:
        return ""
    is_whole = isinstance(cell, float | np.floating) and cell.is_integer()
    return str(int(cell)) if is_whole else str(cell)


def fault(typed: str) -> str | None:
    """The problem with a cell that a spreadsheet could not calculate, if it is one."""
    if typed == UNCALCULATED:
        return "the formula has no stored value; open the file in a spreadsheet, and save it again"
    return f"the cell shows the error {typed}; mend it" if _ERROR.fullmatch(typed) else None


def of_frame(frame: pd.DataFrame, source: str = "data") -> Sheet:
    """The sheet of a DataFrame, whose index is a column if it has a name. Rows count from 1."""
    if any(frame.index.names) and not set(frame.index.names) & set(frame):
        frame = frame.reset_index()
    return Sheet(
        source,
        list(map(str, frame.columns)),
        lambda: enumerate(cells_of(frame), 1),
        lambda places: frame.iloc[:, places],
    )


def cells_of(frame: pd.DataFrame) -> Iterator[Sequence[Any]]:
    """The rows of a frame. A float32 is not widened, since that would invent digits."""
    columns = (
        column.to_numpy("float32", na_value=np.nan)
        if str(column.dtype).lower() in ("float32", "float[pyarrow]")
        else column
        for _, column in frame.items()
    )
    return zip(*columns, strict=True)
