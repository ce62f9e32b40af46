"""A league.db from release 1.0.0 is migrated without loss, even if the process is killed meanwhile."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from handfoot_harness.league.db.milestones import all_attempts
from handfoot_harness.league.db.schema import open_league_database

FIXTURE = Path(__file__).parents[2] / "fixtures" / "1.0.0" / "folders.tar.xz"
KILLED_MIGRATION = """
import os, signal, sqlite3, sys
from pathlib import Path
from handfoot_harness.league.db.schema import open_league_database

def connect(*arguments, real=sqlite3.connect, **options):
    connection = real(*arguments, **options)
    connection.execute("PRAGMA cache_size = 1")  # so that unfinished changes reach the disk
    connection.set_trace_callback(lambda sql: sys.argv[2] in sql and os.kill(os.getpid(), signal.SIGKILL))
    return connection

sqlite3.connect = connect
with open_league_database(Path(sys.argv[1])):
    pass
"""


def read(folder, queries):
    with closing(sqlite3.connect(folder / "league.db")) as connection:
        return [connection.execute(query).fetchall() for query in queries]


def test_a_kill_during_the_migration_loses_nothing(tmp_path):
    subprocess.run(["tar", "--no-same-owner", "-xf", FIXTURE, "-C", tmp_path], check=True)
    original = tmp_path / "league"
    tables = ("league", "uploads", "submissions", "check_logs", "ratings", "finals")
    queries = ["SELECT id, name, folded, token_hash, invited_at FROM users"]
    queries += [f"SELECT * FROM {table}" for table in tables]
    contents = read(original, queries)
    assert contents[0]

    for statement, version in (("CREATE TABLE attempts", 1), ("COMMIT", 1), ("PRAGMA synchronous", 2)):
        folder = shutil.copytree(original, tmp_path / statement)
        killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, folder, statement], check=False)
        assert killed.returncode == -signal.SIGKILL
        assert read(folder, ["PRAGMA user_version"]) == [[(version,)]]
        with open_league_database(folder) as database:
            database.check()
            assert all_attempts(database) == []
        assert read(folder, queries) == contents
