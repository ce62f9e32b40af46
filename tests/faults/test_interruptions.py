"""Runs that are stopped, killed, suspended or meddled with while game 3 is in play."""

import contextlib
import resource
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass

import psutil
import pytest

from benchmarks.kills import kill_and_resume
from handfoot_harness.errors import UsageError
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.tournament.folder import create_run
from handfoot_harness.tournament.settings import RunSettings
from tests.commands import Handfoot, require, wait_until
from tests.faults.unruly import alive, family, stored, unruly


@dataclass
class HeldRun:
    handfoot: Handfoot
    referee: subprocess.Popen
    supervisor_client: psutil.Process
    below: list[psutil.Process]
    """The supervisor, the bots and their children."""

    def release(self):
        (self.handfoot.folder / "go").touch()

    def records(self):
        return stored(self.handfoot.folder / "run")

    def resumed(self):
        self.release()
        self.handfoot("resume", "run", "--jobs", 1)
        return self.records()


def start(handfoot):
    bots = (
        unruly(handfoot.folder, "Waits", handfoot.folder),
        unruly(handfoot.folder, "StartsChildren", "Fair"),
    )
    flags = "--games", 6, "--seed", "held", "--out", "run"
    return handfoot.start("match", *bots, *handfoot.quick, *flags, start_new_session=True)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    with Handfoot(tmp_path_factory.mktemp("unbroken")) as handfoot:
        (handfoot.folder / "go").touch()
        start(handfoot).communicate()
        records = stored(handfoot.folder / "run")
    assert [record.forfeit for record in records] == [None] * 6
    return records


@pytest.fixture
def held(handfoot):
    referee = start(handfoot)
    wait_until(lambda: list(handfoot.folder.glob("*.waits")))
    [supervisor_client] = psutil.Process(referee.pid).children()
    below = family(referee)
    assert len(below) == 9
    yield HeldRun(handfoot, referee, supervisor_client, below)
    for process in alive(below):
        if process != supervisor_client:
            process.kill()


def test_ctrl_c_keeps_the_games_and_resume_plays_on_with_the_bots_as_they_were(held, unbroken):
    held.referee.send_signal(signal.SIGINT)
    stdout, stderr = held.referee.communicate()
    assert held.referee.returncode == 130
    assert "2 games so far" in stdout and "Waits" in stdout
    assert "handfoot resume run" in stderr and "Traceback" not in stderr
    assert not alive(held.below)
    assert held.records() == unbroken[:2]

    (held.handfoot.folder / "Waits/bot.toml").write_text("run = 'false'")
    shutil.rmtree(held.handfoot.folder / "StartsChildren")
    assert held.resumed() == unbroken


def test_no_bot_or_child_outlives_a_killed_referee(held, unbroken):
    held.referee.kill()
    wait_until(lambda: not alive(held.below))
    assert held.records() == unbroken[:2]


@pytest.mark.slow
def test_a_shutdown_that_signals_every_process_is_no_forfeit(held, unbroken):
    held.referee.terminate()
    for process in held.below:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()
    held.referee.communicate()
    assert held.referee.returncode == 130
    assert held.records() == unbroken[:2]
    assert not alive(held.below)


@pytest.mark.slow
def test_a_killed_supervisor_stops_the_run_without_a_forfeit(held, unbroken):
    bots = held.supervisor_client.children()
    held.supervisor_client.kill()
    _, stderr = held.referee.communicate()
    assert held.referee.returncode == 1 and "Finished games are kept" in stderr and "Traceback" not in stderr
    assert held.records() == unbroken[:2]
    wait_until(lambda: not alive(bots))


@pytest.mark.slow
def test_a_game_broken_by_a_suspension_is_played_again_by_fresh_processes(held, unbroken):
    (held.handfoot.folder / "Waits/bot.toml").write_text("run = 'false'")  # restarts must not notice
    bots = held.supervisor_client.children()
    held.referee.send_signal(signal.SIGSTOP)
    time.sleep(2.5)  # at least as long as counts as a suspension
    for bot in bots:
        bot.kill()
    held.release()
    held.referee.send_signal(signal.SIGCONT)
    held.referee.communicate()
    assert held.referee.returncode == 0
    assert held.records() == unbroken


def test_a_second_writer_is_refused_while_readers_work(held, unbroken):
    handfoot = held.handfoot
    assert "Another handfoot is writing" in handfoot("resume", "run", status=2).stderr
    with pytest.raises(UsageError, match="Another handfoot is writing"):
        create_run(["random", "random"], RunSettings(), handfoot.folder / "run").__enter__()
    assert len(handfoot.records("run")) == summarize_run(handfoot.folder / "run").results.games == 2
    held.release()
    held.referee.communicate()
    assert held.records() == unbroken


@pytest.mark.slow
def test_a_full_disk_gives_a_clear_error_and_the_run_can_be_resumed(held, unbroken):
    require(hasattr(resource, "prlimit"), "prlimit")
    written = (held.handfoot.folder / "run/games.db-wal").stat().st_size
    resource.prlimit(held.referee.pid, resource.RLIMIT_FSIZE, (written + 1000, written + 1000))
    held.release()
    _, stderr = held.referee.communicate()
    assert held.referee.returncode == 2
    assert "disk is probably full" in stderr and "Traceback" not in stderr
    assert not alive(held.below)
    assert held.records() == unbroken[:2]
    assert held.resumed() == unbroken


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_a_run_killed_at_random_instants_ends_as_an_unbroken_one(tmp_path, short_folder):
    trial = kill_and_resume(15, 1, tmp_path, short_folder)
    assert trial.kills.total() == 15
    assert trial.identical and all(trial.identical)
    assert trial.survivors == []
