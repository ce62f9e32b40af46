"""SQLite files with a schema version, and errors that say what to do."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from handfoot_harness.errors import UsageError

_BUSY_SECONDS: Final = 30


class StorageError(UsageError):
    """A database that cannot be read or written. What it already holds is untouched."""


@dataclass(frozen=True)
class Schema:
    application_id: int
    migrations: tuple[str, ...]
    """SQL that leads from each version to the next, starting from an empty file. Only ever add to the end."""


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self._connection = path, connection

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with _explained(self.path):
            # Not `yield from`, which would close the cursor when an abandoned iterator is collected,
            # perhaps after the connection.
            for row in self._connection.execute(query, values):  # noqa: UP028
                yield row

    def row(self, query: str, *values: object) -> Any:
        """The first row, or None."""
        with _explained(self.path), closing(self._connection.execute(query, values)) as cursor:
            return cursor.fetchone()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with _explained(self.path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def back_up(self, target: Path) -> None:
        """A consistent copy, even while another process writes."""
        with _explained(target), closing(sqlite3.connect(target)) as copy:
            self._connection.backup(copy)

    def check(self) -> None:
        """Read every page, so that damage is found before anything is written on top of it."""
        if (finding := self.row("PRAGMA quick_check(1)")[0]) != "ok":
            raise damaged(self.path, finding.splitlines()[-1])

    def close(self) -> None:
        self._connection.close()


def create_database(path: Path, schema: Schema, fill: Callable[[Database], None] = lambda _: None) -> None:
    """The file appears whole, with what `fill` put in it, or not at all."""
    draft = path.with_name(path.name + ".new")
    for leftover in path.parent.glob(draft.name + "*"):
        leftover.unlink()
    with _explained(path), closing(_connect(draft, "mode=rwc")) as connection:
        connection.execute("PRAGMA page_size = 16384")  # a game takes 2 KB: small pages would be half empty
        connection.execute(f"PRAGMA application_id = {schema.application_id}")
        _migrate(connection, schema, 0)
        fill(Database(path, connection))
        connection.execute("PRAGMA journal_mode = WAL")
    draft.rename(path)


def open_database(path: Path, schema: Schema, *, write: bool = False, durable: bool = False) -> Database:
    """A commit survives the death of the process. With `durable`, it also survives a power cut."""
    with _explained(path):
        # A reader of a WAL database must be able to write its index, unless a writer has done so.
        frozen = not (write or os.access(path.parent, os.W_OK) or Path(f"{path}-shm").exists())
        connection = _connect(path, "immutable=1" if frozen else "mode=rw" if write else "mode=ro")
        try:
            version = _version(connection, schema, path)
            if version < len(schema.migrations):
                if not write:  # a reader changes nothing, so it migrates a temporary copy
                    with closing(connection) as original:
                        connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
                        original.backup(connection)
                _migrate(connection, schema, version)
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        except BaseException:
            connection.close()
            raise
    return Database(path, connection)


def damaged(path: Path, cause: object) -> StorageError:
    return StorageError(
        f"{path} is damaged ({cause}). It was left as it is: restore a backup, "
        "or save what can be saved with the .recover command of sqlite3."
    )


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?{mode}"
    return sqlite3.connect(
        address, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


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
        connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except UnicodeDecodeError:  # SQLite's own message quotes the damaged schema
        raise damaged(path, "its schema cannot be read") from None
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            cure = "The disk is probably full. What was stored is kept: free some space, and go on."
        elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            cure = "Close the other program that is writing to it."
        elif code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
            cure = "Check its permissions and its folder's, and that its path is under 500 bytes."
        else:
            raise damaged(path, error) from None
        raise StorageError(f"{path} cannot be used: {error}. {cure}") from None
