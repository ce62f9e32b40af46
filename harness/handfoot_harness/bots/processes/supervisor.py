"""The supervisor is a small process that starts every bot, and ends them all when the referee has gone.

A referee that is killed cannot clean up, but its end of the socket closes, and the supervisor sees that. On
Linux the supervisor also adopts orphans, so a bot's children cannot escape by leaving its process group. It
runs as a script and uses only the standard library. Messages are lines of JSON.
"""

import contextlib
import ctypes
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import time
from typing import Any

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_RETRY_SECONDS = 0.05
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def children(pid: int) -> list[int]:
    """Return the ids of a process's children. The list is always empty on systems other than Linux."""
    found: list[int] = []
    if sys.platform != "linux":
        return found
    if os.path.exists("/proc/thread-self/children"):
        with contextlib.suppress(OSError):
            for task in os.listdir(f"/proc/{pid}/task"):
                with contextlib.suppress(OSError), open(f"/proc/{pid}/task/{task}/children", "rb") as file:
                    found += map(int, file.read().split())
    elif os.path.isdir("/proc/self"):  # not every kernel is built with that file
        for other in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, IndexError), open(f"/proc/{other}/stat", "rb") as file:
                if int(file.read().rpartition(b")")[2].split()[1]) == pid:
                    found.append(int(other))
    return found


def family(pid: int) -> list[int]:
    """Return the ids of a process and of its descendants, one generation after another."""
    pids = [pid]
    for each in pids:
        pids += children(each)
    return pids


def nice_session(pid: int) -> bool:
    """Give a process's session the process's own niceness. Return False if that should be tried again.

    Linux may share the cores equally among sessions (its autogroups), and niceness then counts only within
    one. Without privileges, it allows ten of these changes a second on the whole machine.
    """
    with contextlib.suppress(OSError):
        if (niceness := os.getpriority(os.PRIO_PROCESS, pid)) > 0:
            with open(f"/proc/{pid}/autogroup", "wb", buffering=0) as file:
                return file.write(b"%d" % niceness) is not None  # None stands for EAGAIN
    return True


def give_way(niceness: int) -> None:
    """Lower the priority of this process and of its session."""
    os.nice(niceness)
    nice_session(os.getpid())


def _kill(pid: int) -> None:
    """Kill a child and its group. Never call this after waiting for it, when its id may be reused."""
    for send in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            send(pid, signal.SIGKILL)


def _prepare_child() -> None:
    # The bot adopts its own orphans, so that they count toward its CPU time and `_reap` does not kill them.
    if _prctl:
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


class Supervisor:
    """Starts and kills processes at the referee's request, and reports when they end."""

    def __init__(self, referee: socket.socket) -> None:
        self._referee = referee
        self._bots: dict[int, int] = {}  # the referee's id for each, by process id
        self._not_yet_nice: list[int] = []  # the processes whose sessions still need `nice_session`
        self._unread = b""
        self._descriptors: list[int] = []

    def serve(self) -> None:
        """Handle requests until the referee closes its socket."""
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        while True:
            waiting = self._not_yet_nice
            while waiting and (waiting[0] not in self._bots or nice_session(waiting[0])):
                del waiting[0]
            timeout = _RETRY_SECONDS if waiting else None
            ready, _, _ = select.select([self._referee.fileno(), woken], [], [], timeout)
            if woken in ready:
                os.read(woken, 4096)
                self._reap()
            if self._referee.fileno() in ready and not self._handle_requests():
                return

    def end_all(self) -> None:
        """Kill every remaining process, and wait for them."""
        give_up = time.monotonic() + 10
        while time.monotonic() < give_up:
            for pid in {*self._bots, *children(os.getpid())}:
                _kill(pid)
            try:
                while pid := os.waitpid(-1, os.WNOHANG)[0]:
                    self._bots.pop(pid, None)
            except ChildProcessError:
                return
            time.sleep(0.002)

    def _handle_requests(self) -> bool:
        """Carry out the requests that have arrived. Return False if the referee has gone."""
        data, descriptors, _, _ = socket.recv_fds(self._referee, 2**16, 64)
        self._descriptors += descriptors
        *lines, self._unread = (self._unread + data).split(b"\n")
        for request in map(json.loads, lines):
            if "command" in request:
                self._spawn(request, self._descriptors.pop(0))
            else:
                for pid in [pid for pid, bot in self._bots.items() if bot == request["id"]]:
                    _kill(pid)
        return bool(data)

    def _spawn(self, request: dict[str, Any], output: int) -> None:
        try:
            process = subprocess.Popen(
                request["command"],
                cwd=request["folder"],
                env=request["environment"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=_prepare_child,
            )
        except (OSError, ValueError) as error:
            self._report(id=request["id"], error=getattr(error, "strerror", None) or str(error))
        else:
            process.returncode = 0  # `_reap` waits for it, not subprocess
            self._bots[process.pid] = request["id"]
            self._not_yet_nice.append(process.pid)
            self._report(id=request["id"], pid=process.pid)
        finally:
            os.close(output)

    def _reap(self) -> None:
        """Report the bots that have ended, and kill the processes that they left behind."""
        with contextlib.suppress(ChildProcessError):
            while (ended := os.wait4(-1, os.WNOHANG))[0]:
                pid, status, usage = ended
                if (bot := self._bots.pop(pid, None)) is not None:
                    if not _prctl:  # its orphans cannot be adopted, so only its group can be reached
                        with contextlib.suppress(OSError):
                            os.killpg(pid, signal.SIGKILL)
                    self._report(
                        id=bot,
                        status=os.waitstatus_to_exitcode(status),
                        cpu=usage.ru_utime + usage.ru_stime,
                        memory=usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
                    )
        for orphan in set(children(os.getpid())) - self._bots.keys():
            _kill(orphan)

    def _report(self, **fields: object) -> None:
        self._referee.sendall(json.dumps(fields).encode() + b"\n")


def main(scratch: str, niceness: int) -> None:
    os.nice(max(niceness - os.nice(0), 0))
    if _prctl:
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A service manager signals every process at once. The referee decides when bots end.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    supervisor = Supervisor(socket.socket(fileno=0))
    try:
        with contextlib.suppress(ConnectionError):
            supervisor.serve()
    finally:
        supervisor.end_all()
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
