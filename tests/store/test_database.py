import sqlite3

import pytest

from handfoot_harness.store.database import Schema, StorageError, create_database, open_database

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
