"""Start processes on Linux and macOS, through the supervisor, which lets none outlive the referee."""

import sys

assert sys.platform != "win32"

import array
import fcntl
import itertools
import json
import os
import shutil
import socket
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import trio

from handfoot_harness.bots.processes import supervisor
from handfoot_harness.bots.processes.process import Launch, Process
from handfoot_harness.errors import HandfootError
from handfoot_harness.machine.posix import make_pipe
from handfoot_harness.machine.scratch import make_socket_folder


class SupervisorClient:
    """Sends requests to the supervisor process, and passes its reports to each `Process`."""

    def __init__(self, channel: trio.socket.SocketType, scratch: Path, nursery: trio.Nursery) -> None:
        self.scratch = scratch
        """A private folder with a short path, which the supervisor removes in the end."""
        self._channel, self._nursery = channel, nursery
        self._processes: dict[int, Process] = {}
        self._unreceived: dict[int, int] = {}
        """Pipes on their way to the supervisor. macOS may lose one that its sender closes too soon."""
        self._ids = itertools.count()
        self._sending = trio.Lock()

    async def spawn(self, launch: Launch) -> Process:
        """Start a program. If it cannot be run, the process ends at once, and its `ending` says why."""
        number = next(self._ids)
        reading, self._unreceived[number] = make_pipe()
        kill = partial(self._nursery.start_soon, self._send, {"id": number})
        process = self._processes[number] = Process(launch, reading, kill, supervisor.family)
        self._nursery.start_soon(process.read_output)
        request = {
            "id": number,
            "command": launch.command,
            "folder": str(launch.folder),
            "environment": dict(launch.environment),
        }
        with trio.CancelScope(shield=True):  # half a request would corrupt all later ones
            await self._send(request, self._unreceived[number])
        return process

    async def _send(self, request: dict[str, Any], *descriptors: int) -> None:
        data = json.dumps(request).encode() + b"\n"
        attached = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", descriptors).tobytes())]
        async with self._sending:
            try:
                data = data[await self._channel.sendmsg([data], attached if descriptors else []) :]
                while data:
                    data = data[await self._channel.send(data) :]
            except ConnectionError:
                raise _supervisor_killed() from None

    async def _listen(self) -> None:
        try:
            await self._pass_on_reports()
        finally:
            while self._unreceived:
                os.close(self._unreceived.popitem()[1])

    async def _pass_on_reports(self) -> None:
        unread = b""
        while True:
            try:
                data = await self._channel.recv(2**16)
            except ConnectionError:
                data = b""
            if not data:
                raise _supervisor_killed()
            *lines, unread = (unread + data).split(b"\n")
            for report in map(json.loads, lines):
                if "status" not in report:
                    os.close(self._unreceived.pop(report["id"]))
                if "pid" in report:
                    self._processes[report["id"]].pid = report["pid"]
                elif "error" in report:
                    self._processes.pop(report["id"]).could_not_run(report["error"])
                else:
                    process = self._processes.pop(report["id"])
                    process.exited(report["status"], report["cpu"], report["memory"])


def _supervisor_killed() -> HandfootError:
    return HandfootError("The process that supervises the bots was killed. Finished games are kept.")


@asynccontextmanager
async def open_supervisor(niceness: int = 0) -> AsyncIterator[SupervisorClient]:
    """Start the supervisor. When the block ends, so has every process that it started, with its children.

    Those processes get at least this `niceness`.
    """
    scratch = make_socket_folder()
    ours, theirs = socket.socketpair()
    with theirs:
        # In a session of its own, so that Ctrl-C reaches the referee alone, and no bot seems to crash.
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", supervisor.__file__, str(scratch), str(niceness)],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            cwd="/",
            env={
                name: value for name, value in os.environ.items() if name.startswith(("LD_", "LC_", "LANG"))
            },
            start_new_session=True,
        )
    held = os.open(scratch, os.O_RDONLY)
    try:
        fcntl.flock(held, fcntl.LOCK_SH)  # systemd clears old files out of /tmp, but not from a locked folder
        with trio.socket.from_stdlib_socket(ours) as channel:
            async with trio.open_nursery() as nursery:
                supervisor_client = SupervisorClient(channel, scratch, nursery)
                nursery.start_soon(supervisor_client._listen)
                yield supervisor_client
                nursery.cancel_scope.cancel()
    finally:
        os.close(held)
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(process.wait)
        shutil.rmtree(scratch, ignore_errors=True)  # in case the supervisor was killed
