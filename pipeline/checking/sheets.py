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
    """A header, and two ways to read what is under it."""

    source: str
    header: Sequence[str]  # as typed
    rows: Callable[[], Rows]
    columns: Callable[[list[int]], pd.DataFrame]  # some, by place; for rows by the million
    decimal_commas: bool = False
    chosen: Mapping[str, str] = field(default_factory=dict)  # the heading of each name, if another
    is_tally: bool = False
    hides_formats: bool = False  # then a cell that holds 0.046 may be showing 4.6%
    statistic: str | None = None  # the one whose name stands over a column of values

    @cached_property
    def names(self) -> list[str]:
        """What each column is taken for."""
        return names_of(self.header, self.chosen)

    @cached_property
    def rate_is_percentage(self) -> bool:
        """Whether the header says so, as in Rate (%)."""
        pairs = zip(self.names, self.header, strict=True)
        return any(name == "rate" and _SAYS_PERCENT.search(heading) for name, heading in pairs)

    def with_columns(self, chosen: Mapping[str, str]) -> Self:
        """The same sheet, in which each of these names stands for the column with that heading."""
        for name, heading in chosen.items():
            times = list(map(name_of, self.header)).count(name_of(heading))
            if times != 1:
                raise InputError(
                    f"{self.source} has {times or 'no'} column{'s' * bool(times)} {quote(heading)} "
                    f"to take as {name}; its headings are {_listed(self.header)}"
                )
        return replace(self, chosen={**self.chosen, **chosen})

    def lacks(self, what: str, name: str, or_else: str = "") -> InputError:
        """The error for a missing column, which `name` would supply."""
        return InputError(
            f"{self.source} has {what}; its headings are {_listed(self.header)}. "
            f"Say which is which, as in {how_to_choose(name, 'HEADING')}{or_else}"
        )


@dataclass(frozen=True)
class Search:
    """What tells the header from the lines above it."""

    telling: Collection[str]
    chosen: Mapping[str, str]

    def best(self, rows: Iterable[Sequence[Any]]) -> tuple[int, int]:
        """How many telling names the best row has, and which row that is."""
        wanted = {*self.telling, *map(name_of, self.chosen.values())}
        found = [len(set(map(name_of, row)) & wanted) for row in rows]
        return max(found, default=0), found.index(max(found)) if found else 0

    def failure(self, source: str, rows: Iterable[Sequence[Any]]) -> InputError:
        """The error for a file with no header that we know. The fullest row is most like one."""
        headings = max((list(filter(None, map(text, row))) for row in rows), key=len, default=[])
        remedy = "start with a header such as name,trials,hits"
        if headings:
            remedy = (
                f"found {_listed(headings)}. Say which is which, as in "
                f"{how_to_choose('trials', 'HEADING')}, or {remedy}"
            )
        return InputError(
            f"{source}: no line names the columns; {remedy} (known are {', '.join(self.telling)})"
        )


def how_to_choose(name: str, heading: str) -> str:
    """The option that takes the column with a heading for `name`."""
    return f'--column {name}="{heading}" (in Python, columns={{"{name}": "{heading}"}})'


def _listed(headings: Sequence[str]) -> str:
    shown = [quote(heading, 30) for heading in headings if heading]
    return ", ".join(shown[:_MOST_LISTED] + ["..."] * (len(shown) > _MOST_LISTED))


def names_of(header: Sequence[str], chosen: Mapping[str, str]) -> list[str]:
    """The header in our names. A column gives way to one that was chosen for its name."""
    ours = {name_of(heading): name for name, heading in chosen.items()}
    return [ours.get(n, f"given_{n}" if n in chosen else n) for n in map(name_of, header)]


def name_of(heading: object) -> str:
    """A column's name in one spelling."""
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
    """What is wrong with a cell that a spreadsheet could not work out."""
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
    """Each row. A float32 stays one, since as a float64 it would gain digits that nobody gave."""
    columns = (
        column.to_numpy("float32", na_value=np.nan)
        if str(column.dtype).lower() in ("float32", "float[pyarrow]")
        else column
        for _, column in frame.items()
    )
    return zip(*columns, strict=True)


def carried_frame(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """The user's own columns, in which whole numbers stay whole beside an empty cell."""
    frame = pd.DataFrame(rows, index=range(len(rows)))
    for heading in frame.columns[frame.isna().any()]:
        cells = pd.Series([row.get(heading) for row in rows], dtype=object)
        if pd.api.types.infer_dtype(cells) == "integer":
            frame[heading] = cells.astype("Int64") if cells.dropna().max() < 2**63 else cells
    return frame


def refuse_twins(sheet: Sheet) -> None:
    """Refuse a header that has a name twice."""
    for name, times in Counter(filter(None, sheet.names)).items():
        if times > 1:
            raise InputError(f"{sheet.source}: two columns are called {name}; rename one")
