"""Gives rows the columns and types of a table, in pandas and in Arrow."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from pipeline.description import Description
from pipeline.store import columns
from pipeline.store.columns import Column, Layout

ARROW = {
    "str": pa.string(),
    "int64": pa.int64(),
    "Int64": pa.int64(),
    "float64": pa.float64(),
    "bool": pa.bool_(),
    "boolean": pa.bool_(),
}
NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def conform(frame: pd.DataFrame, table: str, games: Iterable[Description]) -> pd.DataFrame:
    """A frame in the table's order and types, with a column for each of these games' parameters.

    Of the table's fixed columns it has only those that it had.
    """
    layout = columns.layout(table, games)
    absent = set(columns.FIXED[table]) - set(frame)
    return fit(frame, {name: column for name, column in layout.items() if name not in absent})


def fit(frame: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """A frame with all columns of a layout, null where it had none, and then its further ones."""
    whole = frame.reindex(columns=[*layout, *(name for name in frame if name not in layout)])
    return whole.astype({name: column.dtype for name, column in layout.items()})


def column_of(field: pa.Field, description: str) -> Column | None:
    """What a stored column is, if it has one of our types."""
    nullable = ("str", "Int64", "float64", "boolean")
    stored = pa.string() if field.type == pa.large_string() else field.type
    return next((Column(d, description) for d in nullable if ARROW[d] == stored), None)


def layout_of(frame: pd.DataFrame) -> Layout:
    """The columns of a frame that have one of our types."""
    dtypes = {name: str(dtype) for name, dtype in frame.dtypes.items()}
    return {name: Column(dtype, "") for name, dtype in dtypes.items() if dtype in ARROW}


def arrow_schema(layout: Layout) -> pa.Schema:
    """A layout in Arrow, with the note that makes pandas read integers with nulls as integers."""
    empty = fit(pd.DataFrame(), layout)
    schema = pa.schema({name: ARROW[column.dtype] for name, column in layout.items()})
    return pa.Table.from_pandas(empty, schema, preserve_index=False).schema
