"""Checkpoints: the tallies of the first so many trials of each series.

They lie in one SQLite file, whose transactions survive a kill at any moment.
"""

import contextlib
import logging
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pipeline.errors import OutsideError, warn
from pipeline.records import Tally
from pipeline.runner.chunks import Series

FILE = "checkpoints.sqlite"

_NOT_DAMAGE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
)
_CREATE = """CREATE TABLE IF NOT EXISTS tallies (
    series TEXT, trials INTEGER, passing INTEGER, counts BLOB, checksum INTEGER,
    PRIMARY KEY (series, trials))"""

log = logging.getLogger(__name__)


class Checkpoints:
    """The tallies that are known. Without a folder, nothing is read or written.

    A tally that an experiment asked for is kept. An interim (`passing`) one gives way to the next.
    """

    def __init__(self, folder: Path | None = None, read_only: bool = False) -> None:
        self._path = folder / FILE if folder else None
        self._read_only = read_only
        self._saved: dict[str, dict[int, bytes]] = defaultdict(dict)
        self._unsaved: dict[str, list[tuple[Tally, bool]]] = defaultdict(list)
        self._told: set[str] = set()
        if self._path and self._path.exists():
            self._load(self._path)

    def known(self, series: Series) -> dict[int, Tally]:
        """The tallies saved by earlier runs, by their number of trials."""
        why_uncacheable = series.why_uncacheable
        if self._path and why_uncacheable and why_uncacheable not in self._told:
            self._told.add(why_uncacheable)
            log.info("%s keeps no checkpoints, because %s.", series.label, why_uncacheable)
        saved = self._saved.get(series.identity, {}) if self._saved and not why_uncacheable else {}
        return {trials: Tally.from_json(trials, counts) for trials, counts in saved.items()}

    def add(self, series: Series, tally: Tally, passing: bool) -> None:
        """Note a tally, to be written by the next `save`."""
        if self._path and not series.why_uncacheable:
            unsaved = self._unsaved[series.identity]
            asked_for = [(earlier, False) for earlier, in_passing in unsaved if not in_passing]
            unsaved[:] = [*asked_for, (tally, passing)]

    def discard(self, every: Iterable[Series]) -> None:
        """Forget all tallies with the labels and seeds of these series, whatever played them."""
        streams = {series.stream_id for series in every}
        self._delete([name for name in self._saved if name[: len(name) // 2] in streams])

    def forget(self, every: Iterable[Series]) -> None:
        """Forget the tallies of exactly these series, including those saved by this run."""
        self._delete([series.identity for series in every])

    def _delete(self, doomed: list[str]) -> None:
        for name in doomed:
            self._saved.pop(name, None)
        if doomed and self._path and not self._read_only:
            with self._writing() as database:
                database.executemany("DELETE FROM tallies WHERE series = ?", zip(doomed))

    def save(self) -> None:
        """Write what has been added."""
        if self._unsaved:
            with self._writing() as database:
                for series, unsaved in self._unsaved.items():
                    for tally, passing in unsaved:
                        _write(database, series, tally, passing)
            self._unsaved.clear()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        assert self._path
        try:
            with _open(self._path) as database:
                database.execute(_CREATE)
                yield database
        except sqlite3.Error as error:
            raise OutsideError(
                f"{self._path}: cannot save progress: {error}; "
                "make room or mend the permissions, then run the same command again"
            ) from None

    def _load(self, path: Path) -> None:
        rows, whole = _read(path)
        intact = [row for row in rows if row[4] == _checksum(row[0], row[1], row[3])]
        for series, trials, _, counts, _ in intact:
            self._saved[series][trials] = counts
        if not whole or len(intact) < len(rows):
            warn(f"{path}: checkpoints are damaged; the trials that are lost will be played again")
            if not self._read_only:
                path.unlink()
                for series, trials, passing, counts, _ in intact:
                    self._unsaved[series].append((Tally.from_json(trials, counts), passing))
                self.save()


def _read(path: Path) -> tuple[list[Any], bool]:
    """The rows as far as they can be read, and whether the file is whole."""
    rows: list[Any] = []
    try:
        with _open(path) as database:
            names = [name for (name,) in database.execute("SELECT name FROM sqlite_master")]
            if names and "tallies" not in names:  # whole, but of a release with another layout
                return [], True
            rows.extend(database.execute("SELECT * FROM tallies"))
            return rows, database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    except (sqlite3.Error, UnicodeError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_DAMAGE:
            raise OutsideError(
                f"{path} cannot be read: {error}; close what is using it, or mend the permissions"
            ) from None
        return rows, False


@contextlib.contextmanager
def _open(path: Path) -> Iterator[sqlite3.Connection]:
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        yield database


def _write(database: sqlite3.Connection, series: str, tally: Tally, passing: bool) -> None:
    counts = tally.to_json()
    row = (series, tally.trials, passing, counts, _checksum(series, tally.trials, counts))
    database.execute("DELETE FROM tallies WHERE series = ? AND trials < ? AND passing", row[:2])
    database.execute(
        "INSERT INTO tallies VALUES (?, ?, ?, ?, ?) ON CONFLICT (series, trials) DO UPDATE SET "
        "passing = passing AND excluded.passing, counts = excluded.counts, "
        "checksum = excluded.checksum",
        row,
    )


def _checksum(series: object, trials: object, counts: object) -> int:
    return zlib.crc32(repr((series, trials, counts)).encode())
