import os
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from handfoot_harness.store.database import Schema, create_database, open_database
from handfoot_harness.store.errors import StorageError, explained

FIRST = Schema(7, ("CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')",))
SECOND = Schema(7, (*FIRST.migrations, "ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3"))


@pytest.fixture
def path(tmp_path):
    create_database(tmp_path / "notes?é #.db", FIRST)
    return tmp_path / "notes?é #.db"


def read(path, schema, **options):
    database = open_database(path, schema, **options)
    try:
        return list(database.rows("SELECT * FROM notes"))
    finally:
        database.close()


def test_a_reader_sees_an_old_file_migrated_and_leaves_it_as_it_is(path):
    assert read(path, SECOND) == [("kept", 3)]
    assert read(path, FIRST) == [("kept",)]


def test_a_writer_migrates_and_then_older_code_refuses_the_file(path):
    assert read(path, SECOND, write=True) == [("kept", 3)]
    with pytest.raises(StorageError, match="newer handfoot"):
        read(path, FIRST)


def test_a_migration_that_fails_changes_nothing(path):
    with pytest.raises(StorageError):
        read(path, Schema(7, (*FIRST.migrations, "DELETE FROM notes; DROP TABLE absent")), write=True)
    assert read(path, FIRST) == [("kept",)]


def test_another_programs_database_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "other.db").executescript("CREATE TABLE notes (text)").connection.close()
    with pytest.raises(StorageError, match="other program"):
        read(tmp_path / "other.db", FIRST, write=True)


def files_beside(path):
    return sorted(each.name for each in path.parent.iterdir())


def add_note(database, text):
    with database.transaction() as connection:
        connection.execute("INSERT INTO notes VALUES (?)", [text])


def test_the_owners_reading_leaves_no_files(path):
    assert read(path, FIRST) == [("kept",)]
    assert files_beside(path) == [path.name]


@pytest.mark.parametrize("reader", ["another user", "the owner of a read-only file"])
def test_a_reader_never_makes_files_that_the_owner_could_not_write(path, monkeypatch, reader):
    if reader == "another user":
        monkeypatch.setattr(os, "geteuid", lambda: path.stat().st_uid + 1)
    else:
        path.chmod(0o444)
    with closing(open_database(path, FIRST)) as database:
        assert list(database.rows("SELECT * FROM notes")) == [("kept",)]
        assert files_beside(path) == [path.name]
        path.chmod(0o644)
        with closing(open_database(path, FIRST, write=True)) as writer:
            add_note(writer, "later")
            assert list(database.rows("SELECT * FROM notes")) == [("kept",), ("later",)]


def test_a_read_only_copy_is_read_with_the_commits_in_its_log(path, tmp_path):
    (copy := tmp_path / "copy/notes.db").parent.mkdir()
    with closing(open_database(path, FIRST, write=True)) as writer:
        add_note(writer, "in the log")
        for suffix in ("", "-wal"):
            shutil.copy(f"{path}{suffix}", f"{copy}{suffix}")
    copy.chmod(0o444)
    assert read(copy, FIRST) == [("kept",), ("in the log",)]
    assert files_beside(copy) == ["notes.db", "notes.db-wal"]


@pytest.mark.parametrize(
    ("file_system", "code", "cause"),
    [
        ("nfs4", sqlite3.SQLITE_IOERR_SHMSIZE, r"network file system \(nfs4\)"),
        ("cifs", sqlite3.SQLITE_BUSY, r"network file system \(cifs\)"),
        ("nfs", sqlite3.SQLITE_FULL, "disk is probably full"),
        ("fuse.unknown", sqlite3.SQLITE_IOERR_SHMMAP, "needs file locks and shared memory"),
        ("ext4", sqlite3.SQLITE_PROTOCOL, "needs file locks and shared memory"),
        ("ext4", sqlite3.SQLITE_IOERR_WRITE, "disk is probably full"),
    ],
)
def test_a_file_system_that_cannot_do_wal_is_named_as_the_cause(path, monkeypatch, file_system, code, cause):
    mounts = [(str(path.parent.resolve()), file_system), ("/", "ext4")]
    partitions = [SimpleNamespace(mountpoint=folder, fstype=kind) for folder, kind in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: partitions)
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorcode = code
    with pytest.raises(StorageError, match=cause), explained(path):
        raise error
