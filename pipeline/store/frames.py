"""The results of one config in memory, and the types of its tables in pandas and in Arrow."""

import functools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.description import GIVEN, Description
from pipeline.store import columns
from pipeline.store.columns import Column, Layout
from pipeline.support.limits import DEFAULT_ALPHA

ARROW = {
    "str": pa.string(),
    "int64": pa.int64(),
    "Int64": pa.int64(),
    "float64": pa.float64(),
    "bool": pa.bool_(),
    "boolean": pa.bool_(),
}
# Text with NaN for null: pandas 3 calls it "str", which in pandas 2 would make "nan" of a null.
TEXT = (
    "string[pyarrow_numpy]"
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype(na_value=np.nan)
)
NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
TESTED = ("rates", "statistics")  # the tables with verdicts


def conform(frame: pd.DataFrame, table: str, games: Iterable[Description]) -> pd.DataFrame:
    """A frame in the table's order and types, with a column for each of these games' parameters.

    Of the table's fixed columns it has only those that it had.
    """
    layout = columns.layout(table, games)
    absent = {*columns.FIXED[table], columns.PLAYED} - set(frame)
    frame = fit(frame, {name: column for name, column in layout.items() if name not in absent})
    return with_fields_in_place(frame) if table == "choices" else frame


def fit(frame: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """A frame with all columns of a layout, null where it had none, and then its further ones."""
    whole = frame.reindex(columns=[*layout, *(name for name in frame if name not in layout)])
    return whole.astype({n: TEXT if c.dtype == "str" else c.dtype for n, c in layout.items()})


def with_fields_packed(frame: pd.DataFrame, table: str) -> pd.DataFrame:
    """Rows as they are stored. A position's fields differ from game to game, so they go as JSON."""
    names = [name for name in frame if name not in columns.FIXED[table]]
    if "fields" not in columns.FIXED[table] or not names:
        return frame
    lines = frame[names].to_json(orient="records", lines=True, double_precision=15).splitlines()
    return frame.drop(columns=names).assign(fields=lines)


def with_fields_unpacked(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows of `choices`, with a column for each field after `position`."""
    codes, distinct = pd.factorize(frame["fields"].fillna("{}"))
    fields = pd.DataFrame(map(json.loads, distinct), dtype=object).convert_dtypes().take(codes)
    rest = frame.drop(columns="fields").reset_index(drop=True)
    return with_fields_in_place(pd.concat([rest, fields.reset_index(drop=True)], axis="columns"))


def with_fields_in_place(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows of `choices`, with any further columns after `position`."""
    fixed = [name for name in columns.FIXED["choices"] if name in frame]
    after = fixed.index("position") + 1
    return frame[[*fixed[:after], *(name for name in frame if name not in fixed), *fixed[after:]]]


def column_of(field: pa.Field, description: str) -> Column | None:
    """What a stored column is, if it has one of our types."""
    nullable = ("str", "Int64", "float64", "boolean")
    stored = pa.string() if field.type == pa.large_string() else field.type
    return next((Column(d, description) for d in nullable if ARROW[d] == stored), None)


def layout_of(frame: pd.DataFrame) -> Layout:
    """The columns of a frame that have one of our types."""
    dtypes = {
        n: "str" if isinstance(d, pd.StringDtype) else str(d) for n, d in frame.dtypes.items()
    }
    return {name: Column(dtype, "") for name, dtype in dtypes.items() if dtype in ARROW}


def arrow_schema(layout: Layout) -> pa.Schema:
    """A layout in Arrow, with the note that makes pandas read integers with nulls as integers."""
    return _arrow_schema(tuple(layout.items()))


@functools.lru_cache(maxsize=32)
def _arrow_schema(columns: tuple[tuple[str, Column], ...]) -> pa.Schema:
    layout = dict(columns)
    empty = fit(pd.DataFrame(), layout)
    schema = pa.schema({name: ARROW[column.dtype] for name, column in layout.items()})
    return pa.Table.from_pandas(empty, schema, preserve_index=False).schema


@dataclass(frozen=True)
class Results:
    """Some tables of one config, with its games."""

    name: str
    tables: dict[str, pd.DataFrame]
    games: Mapping[str, Description]
    title: str = ""
    alpha: float = DEFAULT_ALPHA
    source: str = ""  # the config's file, as a command would name it

    @property
    def parameters(self) -> list[str]:
        """The columns of its games' parameters."""
        return list(dict.fromkeys(p.name for game in self.games.values() for p in game.parameters))

    @functools.cached_property
    def experiments(self) -> pd.DataFrame:
        """A row for each experiment, with the columns that say which it is.

        A game can lack outcomes or statistics, so neither table need have them all.
        """
        tables = [self.tables[name] for name in TESTED]
        keys = [*columns.KEY, "game", *self.parameters]
        if any(GIVEN in game.asked_with for game in self.games.values()):
            keys += columns.OF_CONDITION
        keys = [name for name in keys if name in tables[0]]
        parts = [table[keys] for table in tables if len(table)]
        parts.sort(key=lambda part: -part["experiment"].nunique())  # so that their order is kept
        rows = pd.concat(parts, ignore_index=True)
        return rows.drop_duplicates([n for n in columns.RUN if n in keys], ignore_index=True)

    @property
    def verdicts(self) -> pd.Series:
        """The verdict of every test."""
        tested = (name for name in (*TESTED, columns.JOINT) if name in self.tables)
        return pd.concat([self.tables[name]["verdict"] for name in tested], ignore_index=True)
