"""Create, open and migrate SQLite files that have a schema version."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handfoot_harness.store import connections
from handfoot_harness.store.errors import StorageError, damaged, explained


@dataclass(frozen=True)
class Schema:
    """Identifies a kind of database, and lists the migrations that lead to its current version."""

    application_id: int
    migrations: tuple[str, ...]
    """SQL that leads from each version to the next, starting from an empty file. Only ever add to the end."""


class Database:
    """Wraps one connection, and turns its errors into `StorageError`. Use it from one thread at a time."""

    def __init__(self, path: Path, connection: sqlite3.Connection, stamp: object = None) -> None:
        """Wrap a connection. Give the file's `change_stamp` if the connection cannot see later changes."""
        self.path, self._connection, self._stamp = path, connection, stamp

    def _current(self) -> sqlite3.Connection:
        """Return the connection, after replacing it if it has missed a writer."""
        if self._stamp is not None and (stamp := connections.change_stamp(self.path)) != self._stamp:
            # The old one is closed with its last cursor.
            self._connection, is_snapshot = connections.connect_reader(self.path)
            self._stamp = stamp if is_snapshot else None
        return self._connection

    def set_busy_timeout(self, seconds: float) -> None:
        """Set how long a write waits for another writer before it raises `DatabaseBusyError`."""
        self.row(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        """Yield a query's rows. Take them promptly: until the last, SQLite cannot empty its log."""
        with explained(self.path):
            # Not `yield from`, which would close the cursor when an abandoned iterator is collected,
            # perhaps after the connection.
            for row in self._current().execute(query, values):  # noqa: UP028
                yield row

    def row(self, query: str, *values: object) -> Any:
        """Return a query's first row, or None."""
        with explained(self.path), closing(self._current().execute(query, values)) as cursor:
            return cursor.fetchone()

    def execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        """Run a statement that changes data. Outside a transaction, it is committed at once."""
        with explained(self.path):
            return self._connection.execute(statement, values)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Run the block in a write transaction. It is rolled back if the block raises."""
        with explained(self.path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def back_up(self, target: Path) -> None:
        """Write a consistent copy of the database, even while another process writes to it."""
        with explained(target), closing(sqlite3.connect(target)) as copy:
            self._current().backup(copy)

    def check(self) -> None:
        """Read every page, so that damage is found before anything is written on top of it."""
        if (finding := self.row("PRAGMA quick_check(1)")[0]) != "ok":
            raise damaged(self.path, finding.splitlines()[-1])

    def close(self) -> None:
        self._connection.close()


def create_database(path: Path, schema: Schema, fill: Callable[[Database], None] = lambda _: None) -> None:
    """Create a database, and call `fill` to put data in it. The file appears only when it is complete."""
    draft = path.with_name(path.name + ".new")
    for leftover in path.parent.glob(draft.name + "*"):
        leftover.unlink()
    with explained(path), closing(connections.connect(draft, "mode=rwc")) as connection:
        connection.execute("PRAGMA synchronous = OFF")  # nothing needs a draft after a power cut
        connection.execute("PRAGMA page_size = 16384")  # a game takes 2 KB: small pages would be half empty
        connection.execute(f"PRAGMA application_id = {schema.application_id}")
        _migrate(connection, schema, 0)
        fill(Database(path, connection))
        connection.execute("PRAGMA synchronous = FULL")  # the next change writes the whole file to the disk
        connection.execute("PRAGMA journal_mode = WAL")
    draft.rename(path)


def open_database(path: Path, schema: Schema, *, write: bool = False, durable: bool = False) -> Database:
    """Open a database, and migrate it if it is old.

    A commit survives the death of the process. With `durable`, it also survives a power cut.
    """
    with explained(path):
        stamp = connections.change_stamp(path)
        connection, is_snapshot = (
            (connections.connect_writer(path), False) if write else connections.connect_reader(path)
        )
        try:
            version = _version(connection, schema, path)
            if version < len(schema.migrations):
                if not write:  # a reader changes nothing, so it migrates a temporary copy
                    connection, is_snapshot = connections.temporary_copy(connection), False
                _migrate(connection, schema, version)
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        except BaseException:
            connection.close()
            raise
    return Database(path, connection, stamp if is_snapshot else None)


def _version(connection: sqlite3.Connection, schema: Schema, path: Path) -> int:
    if connection.execute("PRAGMA application_id").fetchone()[0] != schema.application_id:
        raise damaged(path, "it is empty, or some other program's")
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(schema.migrations):
        raise StorageError(
            f"{path} was written by a newer handfoot: its format is {version}, and this one reads up to "
            f"{len(schema.migrations)}. Upgrade handfoot to open it."
        )
    return version


def _migrate(connection: sqlite3.Connection, schema: Schema, version: int) -> None:
    for number, script in enumerate(schema.migrations[version:], start=version + 1):
        try:
            connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")
        except sqlite3.OperationalError:
            connection.rollback()
            if connection.execute("PRAGMA user_version").fetchone()[0] < number:
                raise  # otherwise another process has just made the same change
