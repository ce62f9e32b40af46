"""Open SQLite connections without leaving files that would hinder a database's owner.

To use a database in WAL mode, SQLite makes two companion files, NAME-wal and NAME-shm. They belong to
whoever opened the database first, and take the permissions that the database has at that moment. If the
owner cannot write to them, the owner cannot write to the database. So a reader lets SQLite make them only
if it is the owner, and the database is writable.
"""

import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from typing import Final
from urllib.parse import quote

from handfoot_harness.machine import system
from handfoot_harness.machine.scratch import scratch_folder
from handfoot_harness.store.errors import StorageError

_BUSY_SECONDS: Final = 30


def connect(path: Path, options: str) -> sqlite3.Connection:
    """Open a file with the given URI parameters. Transactions are begun by hand."""
    # Not `as_uri`, which makes a host of a Windows share. SQLite refuses that.
    address = f"file:{quote(os.fsencode(path.absolute()), safe='')}?{options}"
    return sqlite3.connect(
        address, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


def connect_writer(path: Path) -> sqlite3.Connection:
    # SQLite would fall back to reading, and make the companion files before it failed.
    if path.exists() and not os.access(path, os.W_OK):
        raise StorageError(f"{path} cannot be written to. Check its permissions, or act as its owner.")
    return connect(path, "mode=rw")


def connect_reader(path: Path) -> tuple[sqlite3.Connection, bool]:
    """Open a file for reading. Also return whether the connection will miss later changes."""
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if log.exists() and index.exists():
        return connect(path, "mode=ro"), False
    if _is_ours_to_write(path):
        # Only a connection that may write removes the companion files as it closes.
        connection = connect(path, "mode=ro" if log.exists() else "mode=rw")
        connection.execute("PRAGMA query_only = ON")
        return connection, False
    if log.exists():  # it may hold the latest commits, which SQLite reads only through an index
        with scratch_folder() as scratch:
            for file in (path, log):
                shutil.copyfile(file, scratch / file.name)
            return temporary_copy(connect(scratch / path.name, "mode=rw")), False
    return connect(path, "immutable=1"), True


def temporary_copy(original: sqlite3.Connection) -> sqlite3.Connection:
    """Close a connection, and return one to a copy that vanishes with it, even if the process is killed."""
    with closing(original):
        copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        original.backup(copy)
    return copy


def change_stamp(path: Path) -> object:
    """Return a value that changes once a writer has opened the database or has changed it."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, Path(f"{path}-shm").exists()


def _is_ours_to_write(path: Path) -> bool:
    return all(
        os.access(each, os.W_OK) and each.stat().st_mode & stat.S_IWUSR for each in (path, path.parent)
    ) and system.is_ours(path)
