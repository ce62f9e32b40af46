"""--sandbox, as a user meets it."""

import os
import pickle
import shutil
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from handfoot_harness.bots.sandbox import SandboxLimits, choose_sandbox
from handfoot_harness.errors import UsageError
from tests.commands import require, wait_until

_SHY = """
    import os
    from handfoot_bot import Bot, run

    assert not os.path.exists({folder!r}), "it can see the user's folder"

    class Shy(Bot):
        def act(self, view):
            return view.legal[0]

    run(Shy)
"""


@pytest.fixture
def shy(handfoot):
    """A bot that plays only in a sandbox."""
    return handfoot.write("shy.py", _SHY.format(folder=str(handfoot.folder)))


def _faults(results):
    return sum(count for row in results["standings"] for count in row["faults"].values())


def test_a_match_says_its_limits_and_resume_keeps_them(handfoot, shy):
    first = handfoot("match", shy, "greedy", "--sandbox", "--games", 2, "--out", "run", *handfoot.quick)
    assert "1024 MiB of memory" in first.stderr
    results = handfoot.json("resume", "run", "--games", 4, "--jobs", 1)
    assert (results["games"], _faults(results)) == (4, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["check shy.py", "play shy.py greedy", "tournament shy.py greedy --games 2 --jobs 1"]
)
@pytest.mark.usefixtures("shy")
def test_each_command_confines_bots_only_when_told_to(handfoot, command):
    unconfined = handfoot(*command.split(), "--time", 600, status=1)
    assert "it can see the user's folder" in unconfined.stdout + unconfined.stderr
    handfoot(*command.split(), "--time", 600, "--sandbox")


@pytest.mark.slow
def test_a_cluster_confines_bots_on_its_workers(handfoot, shy):
    require(find_spec("distributed"), "Dask")
    flags = ("--sandbox", "--cluster", "local", "--games", 2, *handfoot.quick)
    results = handfoot.json("match", shy, "greedy", *flags)
    assert (results["games"], _faults(results)) == (2, 0)


@pytest.mark.parametrize(
    ("bubblewrap_script", "advice"),
    [
        (None, "apt install bubblewrap"),
        ("echo 'bwrap: no permission' >&2; exit 1", "no permission.\nIt needs"),
    ],
)
def test_without_a_working_sandbox_no_bot_is_started(handfoot, bubblewrap_script, advice):
    if bubblewrap_script:
        (handfoot.folder / handfoot.write("bin/bwrap", f"#!/bin/sh\n{bubblewrap_script}\n")).chmod(0o755)
    bot = handfoot.write("bot.py", f"open({str(handfoot.folder / 'started')!r}, 'w')")
    refusal = handfoot("check", bot, "--sandbox", env={"PATH": str(handfoot.folder / "bin")}, status=2)
    assert advice in refusal.stderr
    assert not (handfoot.folder / "started").exists()


@pytest.mark.parametrize("with_its_supervisor", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_no_process_outlives_a_killed_referee(handfoot, with_its_supervisor):
    bot = handfoot.write("nest.py", "import os\nos.fork()\nos.execvp('sleep', ['sleep', '120'])")
    referee = psutil.Process(handfoot.start("match", bot, bot, "--sandbox", *handfoot.quick).pid)

    def family_once_asleep():
        try:
            family = referee.children(recursive=True)
            return sum(member.name() == "sleep" for member in family) == 4 and family
        except psutil.NoSuchProcess:
            return None

    def is_alive(member):
        try:
            return member.is_running() and member.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    family = wait_until(family_once_asleep)
    (supervisor_client,) = referee.children()
    scratch = supervisor_client.cmdline()[-1]
    if with_its_supervisor:
        referee.suspend()
        supervisor_client.kill()
    referee.kill()
    wait_until(lambda: not any(map(is_alive, family)), seconds=60)
    shutil.rmtree(scratch, ignore_errors=True)


def test_build_network_needs_the_sandbox():
    with pytest.raises(UsageError, match="works only with --sandbox"):
        choose_sandbox(False, build_network=True)


def test_limits_survive_storage_and_travel():
    sandbox = SandboxLimits(memory_mib=99, build_network=True, hidden=(Path(os.sep, "league"),))
    assert SandboxLimits.from_json(sandbox.to_json()) == pickle.loads(pickle.dumps(sandbox)) == sandbox


@pytest.mark.parametrize("value", [0, -1, 1.5, "64", True, 10**30])
def test_a_senseless_limit_is_refused_by_name(value):
    with pytest.raises(UsageError, match="scratch_mib must be a whole number from 1 to"):
        SandboxLimits(scratch_mib=value)
