"""Run folders that are damaged or lie deep, and output that nobody reads."""

import contextlib
import os
import random
import shutil
import sqlite3
import subprocess

import pytest

from handfoot_harness.errors import UsageError
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.tournament.folder import open_run
from tests.commands import COMMAND, Handfoot
from tests.faults.unruly import stored, unruly

DEEP = "/".join(["Zoë's long folder? #1 100%"] * 10)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with Handfoot(tmp_path_factory.mktemp("finished")) as handfoot:
        (temporary := handfoot.folder / DEEP / "tmp").mkdir(parents=True)
        bots = [unruly(handfoot.folder, habit) for habit in ("Fair", "IllegalAfter", "Passive")]
        flags = "--games", 4, "--seed", "deep", "--out", f"{DEEP}/run"
        handfoot("tournament", *bots, *handfoot.quick, *flags, env={"TMPDIR": str(temporary)})
        return handfoot.folder / DEEP / "run"


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def sql(run, statement):
    with contextlib.closing(sqlite3.connect(run / "games.db", isolation_level=None)) as database:
        database.execute(statement)


def test_the_run_folder_and_the_temporary_folder_may_have_long_paths(finished):
    assert len(bytes(finished)) > 300
    assert [record.game for record in stored(finished)] == list(range(1, 13))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda run: os.truncate(run / "games.db", 50_000), "is damaged"),
        (lambda run: sql(run, "PRAGMA user_version = 99"), "newer handfoot"),
    ],
    ids=["cut short", "newer"],
)
def test_resume_leaves_an_unusable_database_as_it_is(handfoot, run, damage, words):
    damage(run)
    before = (run / "games.db").read_bytes()
    assert words in handfoot("resume", run, "--games", 6, status=2).stderr
    assert (run / "games.db").read_bytes() == before


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE games SET a = 'nobody' WHERE number = 3",
        "UPDATE games SET score = 7 WHERE number = 3",
        "UPDATE games SET deal = 'x' WHERE number = 3",
        "UPDATE games SET fault = 'boredom' WHERE number = 1",
        "UPDATE records SET times = x'00'",
        "UPDATE settings SET json = '[]'",
        "DROP TABLE records",
    ],
)
def test_a_stored_value_that_makes_no_sense_is_called_damage(run, statement):
    sql(run, statement)
    with pytest.raises(UsageError, match="is damaged"):
        summarize_run(run)


@pytest.mark.parametrize("trials", [100, pytest.param(1500, marks=pytest.mark.slow)])
def test_random_damage_to_a_database_is_never_a_traceback(run, trials):
    whole, rng, refused = (run / "games.db").read_bytes(), random.Random(1), 0
    in_use = [index for index, byte in enumerate(whole) if byte]
    for _ in range(trials):
        data = bytearray(whole)
        for index in rng.sample(in_use, rng.randint(1, 3)):
            data[index] = rng.randrange(256)
        for path in run.glob("games.db*"):
            path.unlink()
        (run / "games.db").write_bytes(data)
        for read in (stored, summarize_run, opened):
            try:
                read(run)
            except UsageError:
                refused += 1
    assert refused > trials / 2


def opened(folder):
    with open_run(folder) as run:
        return run.board.results()


def test_a_run_whose_copy_of_a_bot_was_changed_is_not_resumed(handfoot, run):
    next(run.glob("bots/*/bot.toml")).write_text("run = 'false'")
    assert "missing or was changed" in handfoot("resume", run, "--games", 6, status=2).stderr
    assert len(stored(run)) == 12


def test_a_run_that_was_killed_before_it_stored_its_settings_says_so(tmp_path):
    (tmp_path / "run.lock").touch()
    with pytest.raises(UsageError, match="Give its first command again"):
        opened(tmp_path)


@pytest.mark.parametrize("command", ["export", "resume"])
def test_a_closed_pipe_is_a_quiet_end(handfoot, run, command):
    reading, writing = os.pipe()
    os.close(reading)
    process = handfoot.start(command, run, stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 0)


@pytest.mark.slow
def test_a_run_needs_no_standard_streams(run):
    closing_them = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]
    subprocess.run([*closing_them, *COMMAND, "resume", run, "--games", "6", "--jobs", "1"], check=True)
    assert len(stored(run)) == 18
