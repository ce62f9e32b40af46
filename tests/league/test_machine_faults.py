"""What is the machine's fault costs no member a game or a submission."""

import errno
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
import trio

from handfoot_harness.bots.sandbox import build_output
from handfoot_harness.errors import HandfootError
from tests.commands import require, wait_until
from tests.league.leagues import MANIFEST, ServedLeague, bot, zipped


@pytest.fixture
def own_tmp(monkeypatch):
    require(shutil.which("bwrap"), "bubblewrap")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)


def break_the_sandbox(tmp):
    syscall_filters = list(tmp.glob("handfoot-*/**/*-syscalls"))
    assert syscall_filters
    for path in syscall_filters:
        path.unlink()


def test_a_sandbox_that_breaks_stops_a_run_without_a_forfeit(handfoot, own_tmp):
    # It leaves after each game, so that the next needs a new process.
    leaver = bot().replace("run(Mine)", "Mine.on_game_end = lambda *_: exit()\nrun(Mine)")
    flags = (*handfoot.quick, "--games", 100_000, "--sandbox", "--out", "run")
    run = handfoot.start("match", handfoot.write("leaver.py", leaver), "greedy", *flags)
    wait_until(lambda: handfoot("export", "run", status=None).stdout or run.poll())
    break_the_sandbox(own_tmp)
    assert "The sandbox does not work here" in run.communicate()[1]
    assert run.returncode == 2
    assert not any(record.get("forfeit") for record in handfoot.records("run"))


@pytest.mark.slow
def test_a_submission_that_the_machine_cannot_check_waits_until_it_can(handfoot, own_tmp, monkeypatch):
    (program := own_tmp / "bwrap").symlink_to(shutil.which("bwrap"))
    monkeypatch.setenv("PATH", f"{own_tmp}:{os.environ['PATH']}")
    club = ServedLeague(handfoot, games_per_pairing=0).serve()
    program.unlink()
    program.symlink_to(shutil.which("false"))
    token = club.invite("ada")
    sent = club.send(token, "cat.py", bot()).submission
    wait_until(lambda: f"Submission {sent.id} must wait" in club.stderr)
    club.stop()
    program.unlink()
    assert club.serve().verdict(token, sent)[0].version == 1


def test_a_member_cannot_store_without_end(handfoot):
    club = ServedLeague(handfoot, stored_mib=1, games_per_pairing=0).serve("--trust-bots")
    token = club.invite("ada")
    club.send(token, "cat.zip", zipped({"bot.toml": MANIFEST, "main.py": bot(), "model": bytes(2**20)}))
    with pytest.raises(HandfootError, match="limit of 1 MiB for each team"):
        club.send(token, "cat.py", bot())
    assert club.send(club.invite("bo"), "dog.py", bot()).submission.id


async def test_a_build_never_takes_the_last_of_the_disk(tmp_path, monkeypatch):
    (tmp_path / "made").mkdir()
    (tmp_path / "kept").mkdir()
    (tmp_path / "made/program").write_bytes(bytes(2**20))
    monkeypatch.setattr(build_output, "_SPARE_DISK", shutil.disk_usage(tmp_path).total)
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        await trio.to_thread.run_sync(build_output.copy_out, tmp_path / "made", tmp_path / "kept", 100)
    assert not list((tmp_path / "kept").iterdir())


@pytest.mark.slow
def test_a_restored_backup_deals_fresh_cards(handfoot):
    club = ServedLeague(handfoot, house='["greedy", "random"]')
    club.organise("backup", "restored")
    decks = []
    for each in (club, ServedLeague(handfoot, "restored")):
        each.serve("--trust-bots")
        wait_until(lambda each=each: len(each.games()) == 2)
        each.stop()
        first, second = (record["rounds"][0]["deck"] for record in handfoot.records(each.folder))
        assert first == second
        decks.append(first)
    assert decks[0] != decks[1]


@pytest.mark.slow
def test_a_league_outlasts_a_program_that_holds_its_databases(handfoot):
    club = ServedLeague(handfoot, house='["greedy", "random"]', games_per_pairing=100_000).serve(
        "--trust-bots"
    )
    token = club.invite("ada")
    gate = handfoot.folder / "gate"
    waits = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)\n"
    sent = club.send(token, "cat.py", waits + bot()).submission
    with (
        closing(sqlite3.connect(club.folder / "league.db")) as database,
        closing(sqlite3.connect(club.folder / "games.db")) as games,
    ):
        for connection in (database, games):
            connection.execute("BEGIN IMMEDIATE")
        gate.touch()
        wait_until(lambda: "Waiting for the database" in club.stderr and "ladder is held up" in club.stderr)
        before = len(club.games())
    assert club.verdict(token, sent)[0].version == 1
    wait_until(lambda: len(club.games()) > before)
    assert not any(row.fault for row in club.games())
    assert club.stop() == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "flags"),
    [
        ("handfoot_harness.bots.sandbox.build_output._SPARE_DISK", ()),
        ("handfoot_harness.machine.faults._FULL_BELOW_BYTES", ("--trust-bots",)),
    ],
)
def test_a_build_that_meets_a_full_disk_waits_for_room(handfoot, monkeypatch, limit, flags):
    # The disk counts as full, for the server alone, while `site` holds this file.
    module, name = limit.rsplit(".", 1)
    full = handfoot.write("site/sitecustomize.py", f"import {module}\n{module}.{name} = 2**62\n")
    monkeypatch.setenv("PYTHONPATH", str(handfoot.folder / "site"))
    club = ServedLeague(handfoot, games_per_pairing=0).serve(*flags)
    script = f"test ! -e {handfoot.folder / full}" if flags else "true"
    files = {"bot.toml": MANIFEST + f'build = ["sh", "-c", "{script}"]\n', "main.py": bot()}
    token = club.invite("ada")
    sent = club.send(token, "cat.zip", zipped(files)).submission
    wait_until(lambda: "must wait" in club.stderr or "rejected" in club.stderr)
    assert os.strerror(errno.ENOSPC) in club.stderr
    club.stop()
    (handfoot.folder / full).unlink()
    assert club.serve(*flags).verdict(token, sent)[0].version == 1


def workers_of(club):
    children = psutil.Process(club.server.pid).children()
    return [worker for supervisor in children for worker in supervisor.children()]


@pytest.mark.slow
def test_games_and_checks_give_way_to_the_pages_and_outlast_their_worker(handfoot):
    club = ServedLeague(handfoot, house='["greedy", "random"]', games_per_pairing=100_000, nice=2)
    club.serve("--trust-bots").until_rated("random")
    accepted, _ = club.submit(club.invite("ada"), "cat.py", bot("import os; assert os.nice(0) >= 2"))
    assert accepted.version == 1
    assert psutil.Process(club.server.pid).nice() == os.nice(0)

    workers = workers_of(club)
    assert workers
    for worker in workers:
        with suppress(psutil.NoSuchProcess):  # the check's worker is leaving
            worker.kill()
    played = len(club.games())
    wait_until(lambda: len(club.games()) > played + 4)
    assert not any(row.fault for row in club.games())
