"""Where a sheet comes from: a CSV, Excel or Parquet file, or a DataFrame."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.checking import delimited, shapes, sheets, trials, workbooks
from pipeline.checking.defaults import Defaults
from pipeline.checking.references import References
from pipeline.checking.sheets import Rows, Search, Sheet
from pipeline.errors import InputError, naming, quote, unknown
from pipeline.games import registry
from pipeline.support import files
from pipeline.support.notation import word

MAX_BYTES = 2_000_000_000


def sheet(
    data: Path | pd.DataFrame,
    columns: Mapping[str, str],
    defaults: Defaults,
    references: References,
) -> Sheet:
    """The sheet in a file or a DataFrame. `columns` has the user's heading for some names."""
    telling = list(shapes.TELLING)
    if defaults.game and (columns or isinstance(data, Path)):
        telling += trials.known_columns(references.setup(defaults.experiment({})))
    with naming("column"):
        chosen = _chosen(columns, telling, defaults)
    if isinstance(data, pd.DataFrame):
        return sheets.of_frame(data).with_columns(chosen)
    return _read(data, Search(dict.fromkeys(telling), chosen)).with_columns(chosen)


def _chosen(columns: Mapping[str, str], telling: list[str], defaults: Defaults) -> dict[str, str]:
    """The same choice with the names in one spelling, if each is known and has its own heading."""
    chosen: dict[str, str] = {}
    for typed, heading in columns.items():
        if (name := word(typed)) not in telling:
            games = [""] if defaults.game else registry.every_name()
            known = [*telling, "or_more", *(key for g in games for key in defaults.keys_of(g))]
            if name not in known:
                raise unknown("name", typed, known)
        if name in chosen or sheets.name_of(heading) in map(sheets.name_of, chosen.values()):
            raise InputError(f"{name} or {quote(heading)} is given twice; give each once")
        chosen[name] = heading
    return chosen


def _read(path: Path, search: Search) -> Sheet:
    with _reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB; split it")
        if path.suffix.lower() in (".parquet", ".pq"):
            return _parquet(path)
        if path.suffix.lower() in workbooks.SUFFIXES:
            return workbooks.read(path, search)
        return delimited.read(files.decode(path.read_bytes(), path), str(path), search)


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
