"""This module reads and writes luck.db, which holds the measured luck of a run's games.

Keeping the luck makes reports quick, and keeps them the same when a later release has other weights. Luck
has a mean of zero with any weights, so a run can go on with new ones. Its stored luck is never replaced then:
that could move the deal at which its stopping rule decided, and drop the games after it.
It is a file of its own, so that a report never writes to games.db. Everything in it can be measured
again. So a row with a wrong checksum counts as missing, and a damaged file is replaced.
"""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Final

from handfoot_harness.errors import HandfootError
from handfoot_harness.store.database import Database, Schema, create_database, open_database
from handfoot_harness.store.errors import DamagedDatabaseError
from handfoot_harness.store.games import GameRow

FILE_NAME: Final = "luck.db"

# `game` is the id in games.db. After a power cut an id can be used again, so `finished_at` must match too.
_SCHEMA: Final = Schema(
    application_id=0x48464C4B,
    migrations=(
        "CREATE TABLE luck (game INTEGER PRIMARY KEY, finished_at REAL NOT NULL, points INTEGER NOT NULL)",
        "ALTER TABLE luck ADD COLUMN checksum INTEGER",
    ),
)


class LuckStore:
    """This holds the luck of the games in one run's folder. The file is made by the first `save`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._writer: Database | None = None

    def read(self, rows: Sequence[GameRow]) -> dict[GameRow, int]:
        """Return the luck of those of these games that have one. They must be in order of id."""
        saved = {}
        if self._path.is_file():
            with self._removing_if_damaged(), closing(open_database(self._path, _SCHEMA)) as database:
                query = "SELECT game, finished_at, points, checksum FROM luck WHERE game BETWEEN ? AND ?"
                saved = {row[0]: row[1:] for row in database.rows(query, rows[0].id, rows[-1].id)}
        return {row: saved[row.id][1] for row in rows if row.id in saved and _is_sound(row, *saved[row.id])}

    def save(self, luck: Mapping[GameRow, int]) -> None:
        """Store the luck of these games, if the file can be written."""
        with self._removing_if_damaged():
            if self._writer is None:
                if not self._path.exists():
                    create_database(self._path, _SCHEMA)
                self._writer = open_database(self._path, _SCHEMA, write=True)
            with self._writer.transaction() as connection:
                values = [(row.id, row.finished_at, one, _checksum(row, one)) for row, one in luck.items()]
                connection.executemany("INSERT OR REPLACE INTO luck VALUES (?, ?, ?, ?)", values)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None

    @contextmanager
    def _removing_if_damaged(self) -> Iterator[None]:
        """Ignore the block's errors with the file. Remove a damaged one, so that `save` makes a new one."""
        with suppress(HandfootError, OSError):
            try:
                yield
            except (DamagedDatabaseError, sqlite3.IntegrityError):
                self.close()
                for suffix in ("-wal", "-shm", ""):
                    self._path.with_name(FILE_NAME + suffix).unlink(missing_ok=True)


def _is_sound(row: GameRow, finished_at: object, points: object, checksum: object) -> bool:
    if checksum is None:  # version 1 had none
        return finished_at == row.finished_at and isinstance(points, int)
    return checksum == _checksum(row, points)


def _checksum(row: GameRow, points: object) -> int:
    return zlib.crc32(repr((row.id, row.finished_at, points)).encode())
