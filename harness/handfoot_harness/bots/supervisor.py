"""The warden: a small process that is the parent of every bot, and ends them all when the referee has gone.

A referee that is killed can clean up nothing, but its end of the socket closes, and the warden sees that.
On Linux the warden also adopts orphans, so a bot's children cannot escape by leaving its process group.
It runs as a script, on the standard library alone. Messages are lines of JSON.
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
_prctl = getattr(ctypes.CDLL(None), "prctl", None)


def children(pid: int) -> list[int]:
    """On Linux. Elsewhere there are none to be seen."""
    found: list[int] = []
    if os.path.exists("/proc/thread-self/children"):
        with contextlib.suppress(OSError):
            for task in os.listdir(f"/proc/{pid}/task"):
                with contextlib.suppress(OSError), open(f"/proc/{pid}/task/{task}/children", "rb") as file:
                    found += map(int, file.read().split())
    elif os.path.isdir("/proc/self"):
        for other in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, IndexError), open(f"/proc/{other}/stat", "rb") as file:
                if int(file.read().rpartition(b")")[2].split()[1]) == pid:
                    found.append(int(other))
    return found


def _kill(pid: int) -> None:
    """Only for a child that has not been waited for, whose id cannot have passed to another process."""
    for send in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            send(pid, signal.SIGKILL)


def _in_the_bot() -> None:
    # Its own orphans stay below it, where they count toward its CPU time, and are not taken for strays.
    if _prctl:
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


class Supervisor:
    def __init__(self, referee: socket.socket) -> None:
        self._referee = referee
        self._bots: dict[int, int] = {}  # the referee's id for each, by process id
        self._unread = b""
        self._descriptors: list[int] = []

    def serve(self) -> None:
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        while True:
            ready, _, _ = select.select([self._referee.fileno(), woken], [], [])
            if woken in ready:
                os.read(woken, 4096)
                self._reap()
            if self._referee.fileno() in ready and not self._obey():
                return

    def end_all(self) -> None:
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

    def _obey(self) -> bool:
        data, descriptors, _, _ = socket.recv_fds(self._referee, 2**16, 64)
        self._descriptors += descriptors
        *lines, self._unread = (self._unread + data).split(b"\n")
        for order in map(json.loads, lines):
            if "command" in order:
                self._spawn(order, self._descriptors.pop(0))
            else:
                for pid in [pid for pid, bot in self._bots.items() if bot == order["id"]]:
                    _kill(pid)
        return bool(data)

    def _spawn(self, order: dict[str, Any], output: int) -> None:
        try:
            process = subprocess.Popen(
                order["command"],
                cwd=order["folder"],
                env=order["environment"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=_in_the_bot,
            )
        except (OSError, ValueError) as error:
            self._tell(id=order["id"], error=getattr(error, "strerror", None) or str(error))
        else:
            process.returncode = 0  # `_reap` waits for it, not subprocess
            self._bots[process.pid] = order["id"]
            self._tell(id=order["id"], pid=process.pid)
        finally:
            os.close(output)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.wait4(-1, os.WNOHANG))[0]:
                pid, status, usage = ended
                if (bot := self._bots.pop(pid, None)) is not None:
                    if not _prctl:  # its orphans cannot be adopted, so only its group can be reached
                        with contextlib.suppress(OSError):
                            os.killpg(pid, signal.SIGKILL)
                    self._tell(
                        id=bot,
                        status=os.waitstatus_to_exitcode(status),
                        cpu=usage.ru_utime + usage.ru_stime,
                        memory=usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
                    )
        for stray in set(children(os.getpid())) - self._bots.keys():
            _kill(stray)

    def _tell(self, **news: object) -> None:
        self._referee.sendall(json.dumps(news).encode() + b"\n")


def main(scratch: str) -> None:
    if _prctl:
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A service manager signals every process at once. The referee decides when bots end.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    supervisor_client = Supervisor(socket.socket(fileno=0))
    try:
        with contextlib.suppress(ConnectionError):
            supervisor_client.serve()
    finally:
        supervisor_client.end_all()
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
