"""This module keeps the results of reviews, so that a second look is instant.

Results are keyed by a game's cards and actions, so a run and its exported records share them. They can
always be computed again. So a cache that cannot be written is ignored, and a damaged one is replaced.
"""

import hashlib
import json
import sqlite3
import zlib
from contextlib import suppress
from typing import Any, Final, Self

from handfoot import Record
from handfoot.native.evaluator.internal import weights_version
from handfoot_harness.bots.builds.build_cache import cache_folder

FILE_NAME: Final = "reviews.db"
METHOD_VERSION: Final = 5
"""Raise this after any change to what a review computes, in Python or in the native core."""

_MAX_ENTRIES: Final = 200_000
"""The oldest entries beyond this number are removed. An entry takes about 500 bytes."""
_BUSY_SECONDS: Final = 2


def game_key(record: Record) -> str:
    """Return a hash of all that the analysis of a game depends on."""
    rounds = [(each.deck, each.actions) for each in record.rounds]
    content = json.dumps([METHOD_VERSION, weights_version(), record.rules.to_json(), rounds])
    return hashlib.sha256(content.encode()).hexdigest()[:32]


class ReviewCache:
    """A store of JSON values in the user's cache folder. Use each instance in one thread only."""

    def __init__(self) -> None:
        self._path = cache_folder() / FILE_NAME
        self._connection: sqlite3.Connection | None = None
        for _ in range(2):  # once more, if a damaged file has been removed
            if self._connection is None:
                self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            if self._connection.total_changes:
                self._run(f"DELETE FROM results WHERE id <= (SELECT max(id) FROM results) - {_MAX_ENTRIES}")
            self._close()

    def get(self, key: str) -> Any:
        """Return the value that is stored under a key, or None."""
        for (blob,) in self._run("SELECT value FROM results WHERE key = ?", key):
            with suppress(zlib.error, ValueError, TypeError):
                return json.loads(zlib.decompress(blob))
        return None

    def put(self, key: str, value: object) -> None:
        blob = zlib.compress(json.dumps(value, separators=(",", ":")).encode())
        self._run("INSERT OR REPLACE INTO results (key, value) VALUES (?, ?)", key, blob)

    def _connect(self) -> None:
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)
        self._run("PRAGMA synchronous = OFF")
        self._run("CREATE TABLE IF NOT EXISTS results (id INTEGER PRIMARY KEY, key TEXT UNIQUE, value BLOB)")

    def _run(self, statement: str, *values: object) -> list[Any]:
        """Run a statement and return its rows. After an error, the cache is not used any more."""
        try:
            return self._connection.execute(statement, values).fetchall() if self._connection else []
        except sqlite3.Error as error:
            self._close()
            if not isinstance(error, sqlite3.OperationalError):  # damaged, rather than busy or read-only
                with suppress(OSError):
                    self._path.unlink()
            return []

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
