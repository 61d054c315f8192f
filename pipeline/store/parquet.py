"""One Parquet file of the results, with the note that it carries."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.description import Description
from pipeline.errors import InputError
from pipeline.store import columns, frames
from pipeline.store.columns import Layout

FORMAT_VERSION = 7
METADATA_KEY = b"dice-pipeline"
MAGIC = b"PAR1"  # how every Parquet file starts
WRITE_AGAIN = "remove it, and write it anew with `pipeline run`"

# Files of format 1 do not describe their games. Columns added since then are null in such a file.
_FORMAT1 = json.loads(resources.files(__package__).joinpath("format1.json").read_bytes())
FORMAT1_GAMES = {game["name"]: Description.from_json(game) for game in _FORMAT1["games"]}
FORMAT1_COLUMNS: Mapping[str, list[str]] = _FORMAT1["columns"]

CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_OPTIONS = {"compression": "zstd", "write_page_checksum": True}


@dataclass(frozen=True)
class Footer:
    """The schema and the metadata of a file."""

    path: Path
    schema: pa.Schema
    metadata: pq.FileMetaData
    note: Mapping[str, Any]  # empty if another program has written the file
    games: Mapping[str, Description]  # empty then too, and in format 1

    @property
    def layout(self) -> Layout:
        """The columns that have one of our types."""
        meanings = self.note.get("columns", {})
        found = {f.name: frames.column_of(f, meanings.get(f.name, "")) for f in self.schema}
        return {name: column for name, column in found.items() if column}

    @property
    def has_old_names(self) -> bool:
        """Whether some column is read under another name than it has in the file."""
        return bool(self.metadata.schema.names != self.schema.names)

    def has_values(self, name: str) -> bool:
        """Whether a column may hold anything but nulls."""
        at = self.schema.get_field_index(name)
        groups = [self.metadata.row_group(n) for n in range(self.metadata.num_row_groups)]
        counts = [(group.num_rows, group.column(at).statistics) for group in groups]
        return any(rows and (known is None or known.null_count < rows) for rows, known in counts)


def files_of(folder: Path, table: str) -> list[Path]:
    """The files of a table."""
    return sorted((folder / table).glob("[!.]*.parquet"))


def footer(path: Path) -> Footer:
    """Read a file's footer, or say what is wrong with it."""
    with opening(path) as file:
        text = (file.metadata.metadata or {}).get(METADATA_KEY)
        note = json.loads(text) if text else {}
        if (version := int(note["format_version"]) if text else 1) <= FORMAT_VERSION:
            if text:
                _check(note)
            games = {game["name"]: _described(game) for game in note.get("games", ())}
            names = columns.current_names(file.schema_arrow.names)
            schema = file.schema_arrow.empty_table().rename_columns(names).schema
            return Footer(path, schema, file.metadata, note, games)
    raise InputError(
        f"{path} has format version {version}, and this release reads up to "
        f"{FORMAT_VERSION}; upgrade dice-pipeline"
    )


def _described(stored: Mapping[str, Any]) -> Description:
    game = Description.from_json(stored)
    names = columns.with_prefix(parameter.name for parameter in game.parameters)
    pairs = zip(game.parameters, names, strict=True)
    return replace(game, parameters=[replace(parameter, name=name) for parameter, name in pairs])


def _check(note: Mapping[str, Any]) -> None:
    config = note["config"]
    texts = (note["run"], config["title"], config["source"])
    if not all(isinstance(text, str) for text in texts) or not 0 < config["alpha"] < 1:
        raise ValueError


@contextlib.contextmanager
def opening(path: Path, **options: Any) -> Iterator[pq.ParquetFile]:
    """A file to read from. Any damage that comes to light is an `InputError` that names it."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    with file, blaming(path):
        yield pq.ParquetFile(file, page_checksum_verification=True, **options)


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Report any fault in the block as damage to this file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (OSError, pa.ArrowException, ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{path} is truncated, damaged or not Parquet; {WRITE_AGAIN}") from None


def row_groups(stored: Footer) -> Iterator[pa.Table]:
    """All rows of a file, a part at a time, with text as dictionaries."""
    texts = [field.name for field in stored.schema if field.type == pa.string()]
    with opening(stored.path, read_dictionary=texts) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group).rename_columns(stored.schema.names)


def read(stored: Footer, names: Sequence[str] | None = None, **options: Any) -> pa.Table:
    """All rows of a file; with `names`, those of these columns that it has."""
    with opening(stored.path, **options) as file:
        pairs = zip(stored.schema.names, file.schema_arrow.names, strict=True)
        wanted = {name: shown for name, shown in pairs if names is None or name in names}
        return file.read(list(wanted.values())).rename_columns(list(wanted))


def write(path: Path, layout: Layout, note: Mapping[str, Any], parts: Iterable[pa.Table]) -> None:
    """Write rows under a layout. A column that a part lacks, or has no values in, is null."""
    plain = frames.arrow_schema(layout)
    meanings = {name: column.description for name, column in layout.items()}
    ours = {METADATA_KEY: json.dumps({**note, "columns": meanings})} if note else {}
    # Text goes in as dictionaries, which is quicker, and is declared to readers as plain text.
    coded = pa.schema(f.with_type(CODED_TEXT) if f.type == pa.string() else f for f in plain)
    counting_up = {"trial": "DELTA_BINARY_PACKED"} if "trial" in layout else {}
    with (
        path.open("wb") as file,
        pq.ParquetWriter(
            file,
            coded,
            store_schema=False,
            use_dictionary=[name for name in layout if name not in counting_up],
            column_encoding=counting_up or None,
            **_OPTIONS,
        ) as writer,
    ):
        writer.add_key_value_metadata(plain.metadata | ours)
        for part in parts:
            if len(part):
                writer.write_table(pa.table([_cells(part, f) for f in coded], schema=coded))


def _cells(part: pa.Table, field: pa.Field) -> Any:
    if field.name not in part.column_names or part[field.name].null_count == len(part):
        return pa.nulls(len(part), field.type)
    cells = part[field.name]
    if field.type == CODED_TEXT and not pa.types.is_dictionary(cells.type):
        return cells.cast(pa.string()).combine_chunks().dictionary_encode()
    return cells.cast(field.type)
