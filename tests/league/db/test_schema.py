"""A league.db from an earlier release is migrated without loss, even if the process is killed meanwhile."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from handfoot_harness.league.db.milestones import all_attempts
from handfoot_harness.league.db.schema import open_league_database
from handfoot_harness.league.db.submissions import all_submissions
from handfoot_harness.league.db.users import all_users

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
    tables = ("league", "uploads", "check_logs", "ratings")
    queries = ["SELECT id, name, folded, token_hash, invited_at FROM users"]
    queries += ["SELECT id, user, name, version, hash, state, received_at FROM submissions"]
    queries += ["SELECT number, seed, announced_at, state, games, with_house, problem FROM finals"]
    queries += [f"SELECT * FROM {table}" for table in tables]
    contents = read(original, queries)
    assert contents[0]

    kills = {"CREATE TABLE attempts": 1, "COMMIT": 1, "ADD COLUMN copy_of": 2, "DROP TABLE uploads": 3}
    kills |= {"CREATE TABLE challenges": 3, "CREATE TABLE starts": 4, "PRAGMA synchronous": 5}
    for statement, version in kills.items():
        folder = shutil.copytree(original, tmp_path / statement)
        killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, folder, statement], check=False)
        assert killed.returncode == -signal.SIGKILL
        assert read(folder, ["PRAGMA user_version"]) == [[(version,)]]
        with open_league_database(folder) as database:
            database.check()
            assert all_attempts(database) == []
            users = {user.id: user for user in all_users(database)}
            assert len(users) == len(contents[0])
            assert all((user.team, user.team_name) == (user.id, user.name) for user in users.values())
            assert all(each.team == each.sender for each in all_submissions(database))
        assert read(folder, queries) == contents


def test_versions_that_were_accepted_keep_the_evaluator_and_their_results(tmp_path):
    fixture = FIXTURE.parents[1] / "1.1.0" / FIXTURE.name
    subprocess.run(["tar", "--no-same-owner", "-xf", fixture, "-C", tmp_path], check=True)
    (stored,) = read(tmp_path / "league", ["SELECT id, seed, first_deal, state, '' FROM attempts"])
    assert stored
    with open_league_database(tmp_path / "league") as database:
        attempts, uploads = all_attempts(database), all_submissions(database)
    assert {(a.id, a.seed, a.first_deal, a.state, a.copy_of) for a in attempts} == set(stored)
    assert [each.evaluator for each in uploads] == [each.version is not None for each in uploads]
