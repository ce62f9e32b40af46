"""Turn SQLite's errors into messages that say what is wrong and how to fix it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

import psutil

from handfoot_harness.errors import UsageError
from handfoot_harness.machine.faults import is_disk_full

_NETWORK_FILE_SYSTEMS: Final = frozenset(
    {"nfs", "nfs4", "cifs", "smb3", "smbfs", "afs", "afpfs", "9p", "vboxsf", "ceph", "lustre", "gpfs"}
    | {"beegfs", "webdav", "fuse.sshfs", "fuse.glusterfs", "fuse.rclone"}
)
_SHARING_ERRORS: Final = (
    *(sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMMAP, sqlite3.SQLITE_IOERR_SHMLOCK),
    *(sqlite3.SQLITE_IOERR_LOCK, sqlite3.SQLITE_IOERR_RDLOCK, sqlite3.SQLITE_PROTOCOL),
)
_USE_A_LOCAL_DISK: Final = (
    "SQLite's WAL mode needs file locks and shared memory, so keep the folder on a local disk."
)


class StorageError(UsageError):
    """A database cannot be read or written. What it already holds is unchanged."""


class DatabaseBusyError(StorageError):
    """Another program is writing to the database. The same work may succeed later."""


class DamagedDatabaseError(StorageError):
    """A database's content makes no sense."""


def damaged(path: Path, cause: object) -> DamagedDatabaseError:
    """Return the error for a database whose content makes no sense."""
    return DamagedDatabaseError(
        f"{path} is damaged ({cause}). It was left as it is: restore a backup, "
        "or save what can be saved with the .recover command of sqlite3."
    )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Raise a `StorageError` in place of an error that SQLite reports about the file at `path`."""
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except UnicodeDecodeError:  # SQLite's own message quotes the damaged schema
        raise damaged(path, "its schema cannot be read") from None
    except sqlite3.Error as error:
        extended_code = getattr(error, "sqlite_errorcode", 0)
        code, kind = extended_code & 0xFF, StorageError
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_PROTOCOL):
            advice = _disk_advice(path, extended_code)
        elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            kind = DatabaseBusyError
            advice = f"Close the other program that is writing to it. {_network_advice(path)}".strip()
        elif code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
            advice = _permission_advice(path)
        else:
            raise damaged(path, error) from None
        raise kind(f"{path} cannot be used: {error}. {advice}") from None


def _disk_advice(path: Path, extended_code: int) -> str:
    with suppress(OSError):
        if extended_code != sqlite3.SQLITE_FULL and not is_disk_full(path.parent):
            if advice := _network_advice(path):
                return advice
            if extended_code in _SHARING_ERRORS:
                return f"Its file system may be a network or shared one. {_USE_A_LOCAL_DISK}"
    return "The disk is probably full. What was stored is kept: free some space, and go on."


def _network_advice(path: Path) -> str:
    real_path = path.resolve()
    mounts = [each for each in psutil.disk_partitions(all=True) if real_path.is_relative_to(each.mountpoint)]
    mounts.sort(key=lambda each: len(each.mountpoint))
    if mounts and mounts[-1].fstype in _NETWORK_FILE_SYSTEMS:
        return f"It is on a network file system ({mounts[-1].fstype}). {_USE_A_LOCAL_DISK}"
    return ""


def _permission_advice(path: Path) -> str:
    for companion in (f"{path}-wal", f"{path}-shm"):
        if os.path.exists(companion) and os.access(path, os.W_OK) and not os.access(companion, os.W_OK):
            return f"Give {companion} the owner and the permissions of {path.name}."
    return "Check its permissions and its folder's, and that its path is under 500 bytes."
