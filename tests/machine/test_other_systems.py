"""What runs only on macOS or Windows, as far as Linux can be made to run it. tests/wheels uses Wine."""

import socket
import subprocess
import sys

import psutil
import pytest
import trio

from handfoot_harness.executors.workers import admit
from handfoot_harness.machine import local_sockets
from handfoot_harness.machine.file_names import portable_name
from tests.commands import Handfoot, wait_until
from tests.league.leagues import bot

AS_ON_MACOS = """
import os, socket, sys, time
import ctypes, subprocess, sysconfig
{imports}
sysconfig.get_config_vars()
del os.sched_getaffinity, socket.MSG_NOSIGNAL, time.CLOCK_BOOTTIME
sys.platform = "darwin"
"""
COMMAND = """
from handfoot_harness.bots.processes import supervisor
from handfoot_harness.cli import main
supervisor.__file__ = os.path.abspath("supervisor.py")
main()
"""


@pytest.fixture
def macos(tmp_path):
    from handfoot_harness.bots.processes import supervisor

    with Handfoot(tmp_path) as command:
        run_supervisor = f"import runpy; runpy.run_path({supervisor.__file__!r}, run_name='__main__')"
        command.write("supervisor.py", AS_ON_MACOS.format(imports="") + run_supervisor)
        command.command = (
            sys.executable,
            "-c",
            AS_ON_MACOS.format(imports="import numpy, psutil, trio") + COMMAND,
        )
        yield command


@pytest.mark.slow
def test_as_on_macos_bots_play_over_a_port_and_their_children_end_with_a_killed_run(macos):
    start = (
        "import os, subprocess\n"
        "print(os.environ['HANDFOOT_ADDRESS'], subprocess.Popen(['sleep', '600']).pid)\n"
    )
    flags = (macos.write("parent.py", start + bot()), "expert", *macos.quick, "--games")
    result = macos.json("match", *flags, 2, "--out", "whole")
    assert not any(record.get("forfeit") for record in macos.records("whole"))
    assert result["games"] == 2

    killed = macos.start("match", *flags, 9999, "--out", "killed", stdout=subprocess.DEVNULL)
    wait_until((macos.folder / "killed/logs/parent.log").exists)
    killed.kill()
    logs = "".join(log.read_text() for log in macos.folder.glob("*/logs/parent.log"))
    children = [int(line.split()[1]) for line in logs.splitlines() if line.startswith("127.0.0.1:")]
    assert len(children) >= 2

    def is_running(pid):
        return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE

    wait_until(lambda: not any(map(is_running, children)))
    assert "it needs Linux" in macos("check", "greedy", "--sandbox", status=None).stderr
    assert "needs Linux" in macos("league", "serve", "club", status=2).stderr


async def test_strangers_on_a_workers_port_get_nothing_and_delay_nothing():
    listener, address = local_sockets.listen(None)
    _silent, wrong, worker = clients = [local_sockets.connect(address) for _ in range(3)]
    wrong.sendall(b"guess!")
    worker.sendall(b"secret")
    with listener, await admit(listener, b"secret", b"reply") as channel:
        assert channel.getpeername() == worker.getsockname()
        assert [await trio.to_thread.run_sync(each.recv, 9) for each in clients] == [b"", b"", b"reply"]
    for each in clients:
        each.close()


@pytest.mark.slow
def test_a_worker_unpickles_nothing_from_a_listener_that_lacks_the_secret():
    from handfoot_harness.executors.worker_main import SECRETS_VARIABLE, MessageKind, encode
    from handfoot_harness.executors.workers import _PROGRAM

    listener, address = local_sockets.listen(None)
    command = [sys.executable, "-c", _PROGRAM, address]
    with (
        listener,
        subprocess.Popen(command, env={SECRETS_VARIABLE: "worker parent"}),
        listener.accept()[0] as to,
    ):
        assert to.recv(6, socket.MSG_WAITALL) == b"worker"
        to.sendall(b"guess!" + encode(MessageKind.CALL, dict))
        assert to.recv(100) == b""


@pytest.mark.parametrize("name", ["con.log", "NUL.tar.gz", "Com1.v2.log", "lpt9.log", "aux.log"])
def test_a_device_of_windows_is_no_file_name(name):
    assert portable_name(name) == f"_{name}"
    assert portable_name(f"my{name}") == f"my{name}"
