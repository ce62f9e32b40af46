"""What is the machine's fault costs no member a game or a submission."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

import pytest
import trio

from handfoot_harness.bots.sandbox import products
from handfoot_harness.errors import HandfootError
from tests.commands import require, wait_until
from tests.league.leagues import MANIFEST, Club, bot, zipped


@pytest.fixture
def own_tmp(monkeypatch):
    require(shutil.which("bwrap"), "bubblewrap")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)


def break_the_sandbox(tmp):
    (syscall_filter,) = tmp.glob("handfoot-*/syscalls")
    syscall_filter.unlink()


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
def test_a_submission_that_the_machine_cannot_check_waits_until_it_can(handfoot, own_tmp):
    club = Club(handfoot, games_per_pairing=0).serve()
    break_the_sandbox(own_tmp)
    token = club.invite("ada")
    sent = club.send(token, "cat.py", bot()).submission
    wait_until(lambda: f"Submission {sent.id} must wait" in club.stderr)
    club.stop()
    assert club.serve().verdict(token, sent)[0].version == 1


def test_a_member_cannot_store_without_end(handfoot):
    club = Club(handfoot, stored_mib=1, games_per_pairing=0).serve("--trust-bots")
    token = club.invite("ada")
    club.send(token, "cat.zip", zipped({"bot.toml": MANIFEST, "main.py": bot(), "model": bytes(2**20)}))
    with pytest.raises(HandfootError, match="limit of 1 MiB for each member"):
        club.send(token, "cat.py", bot())
    assert club.send(club.invite("bo"), "dog.py", bot()).submission.id


async def test_a_build_never_takes_the_last_of_the_disk(tmp_path, monkeypatch):
    (tmp_path / "made").mkdir()
    (tmp_path / "kept").mkdir()
    (tmp_path / "made/program").write_bytes(bytes(2**20))
    monkeypatch.setattr(products, "_SPARE_DISK", shutil.disk_usage(tmp_path).total)
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        await trio.to_thread.run_sync(products.take_products, tmp_path / "made", tmp_path / "kept", 100)
    assert not list((tmp_path / "kept").iterdir())


@pytest.mark.slow
def test_a_restored_backup_deals_fresh_cards(handfoot):
    club = Club(handfoot, house='["greedy", "random"]')
    club.organise("backup", "restored")
    decks = []
    for each in (club, Club(handfoot, "restored")):
        each.serve("--trust-bots")
        wait_until(lambda each=each: len(each.games()) == 2)
        each.stop()
        first, second = (record["rounds"][0]["deck"] for record in handfoot.records(each.folder))
        assert first == second
        decks.append(first)
    assert decks[0] != decks[1]
