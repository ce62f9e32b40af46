"""This module reads and writes luck.db, which holds the measured luck of a run's games.

Keeping the luck makes reports quick, and keeps them the same when a later release has other weights.
It is a file of its own, so that a report never writes to games.db. Everything in it can be measured
again, so a file that cannot be read or written is ignored.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Final

from handfoot_harness.errors import HandfootError
from handfoot_harness.store.database import Database, Schema, create_database, open_database
from handfoot_harness.store.games import GameRow

FILE_NAME: Final = "luck.db"

# `game` is the id in games.db. After a power cut an id can be used again, so `finished_at` must match too.
_SCHEMA: Final = Schema(
    application_id=0x48464C4B,
    migrations=(
        "CREATE TABLE luck (game INTEGER PRIMARY KEY, finished_at REAL NOT NULL, points INTEGER NOT NULL)",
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
            with suppress(HandfootError, OSError), closing(open_database(self._path, _SCHEMA)) as database:
                query = "SELECT * FROM luck WHERE game BETWEEN ? AND ? AND typeof(points) = 'integer'"
                saved = {row[:2]: row[2] for row in database.rows(query, rows[0].id, rows[-1].id)}
        return {row: saved[key] for row in rows if (key := (row.id, row.finished_at)) in saved}

    def save(self, luck: Mapping[GameRow, int]) -> None:
        with suppress(HandfootError, OSError):
            if self._writer is None:
                if not self._path.exists():
                    create_database(self._path, _SCHEMA)
                self._writer = open_database(self._path, _SCHEMA, write=True)
            with self._writer.transaction() as connection:
                values = [(row.id, row.finished_at, points) for row, points in luck.items()]
                connection.executemany("INSERT OR REPLACE INTO luck VALUES (?, ?, ?)", values)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None
