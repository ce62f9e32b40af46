"""Track one running program: its output, the resources that it has used, and how it ended."""

import contextlib
import os
import shlex
import signal
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import psutil
import trio

from handfoot_harness.bots.builds.toolchains import unrunnable_script
from handfoot_harness.bots.processes.output import Output
from handfoot_harness.bots.processes.supervisor import children

_CHUNK: Final = 2**16
_MAX_CHUNKS_IN_A_PIPE: Final = 16


@dataclass(frozen=True, slots=True)
class Launch:
    """Says how to start a program."""

    command: tuple[str, ...]
    folder: Path
    environment: Mapping[str, str]

    def __str__(self) -> str:
        return shlex.join(self.command)


class Process:
    """Represents a process that the supervisor has started."""

    def __init__(self, launch: Launch, pipe: int, kill: Callable[[], None]) -> None:
        self.launch = launch
        self.pid: int | None = None
        self.status: int | None = None
        """Its exit status, or minus the signal that killed it."""
        self.ending = ""
        """How it ended, in words that follow "it"."""
        self.ended = trio.Event()
        self.on_end: Callable[[], None] = lambda: None
        self.suspend: Callable[[], None] = lambda: None
        self.resume: Callable[[], None] = lambda: None
        """Only a sandbox can stop a process and all its children for certain. Elsewhere these do nothing."""
        self.wrappers = 0
        """How many of its ancestors belong to a sandbox. They report signals as a shell does."""
        self._killed_because = ""
        self._output = Output()
        self._pipe: int | None = pipe
        self._kill = kill
        self._cpu_seconds, self._peak_memory = 0.0, 0
        os.set_blocking(pipe, False)

    def kill(self, because: str = "") -> None:
        """Kill the process and its children with SIGKILL. If `because` is given, it becomes `ending`."""
        if not self.ended.is_set():
            self._killed_because = self._killed_because or because
            self._kill()

    def take_output(self) -> str:
        """Return what the process has written since the last call. It is safe to print."""
        for _ in range(_MAX_CHUNKS_IN_A_PIPE):
            if not self._read():
                break
        # The folder is gone when the user reads a traceback, and the file is theirs under its own name.
        return self._output.take().replace(f'File "{self.launch.folder}/', 'File "')

    def usage(self) -> tuple[float, int]:
        """Return the CPU seconds and the peak resident bytes so far, including those of child processes."""
        cpu, memory = 0.0, 0
        pids = [self.pid] if self.pid and not self.ended.is_set() else []
        for depth, pid in enumerate(pids):
            with contextlib.suppress(psutil.Error, OSError):
                member = psutil.Process(pid)
                cpu += sum(member.cpu_times()[:4])
                memory += _peak_memory(member) if depth >= self.wrappers else 0
                pids += children(pid)
        self._count(cpu, memory)
        return self._cpu_seconds, self._peak_memory

    async def read_output(self) -> None:
        """Collect the output until every process that can write to it has ended."""
        assert self._pipe is not None
        try:
            while (size := self._read()) != 0:
                if size == _CHUNK:
                    await trio.sleep(0.001)  # slow down a bot that prints a lot, and not the referee
                await trio.lowlevel.wait_readable(self._pipe)
        finally:
            os.close(self._pipe)
            self._pipe = None

    def exited(self, status: int, cpu_seconds: float, peak_memory: int) -> None:
        if self.wrappers and status - 128 in signal.valid_signals():
            status = 128 - status
        self.status = status
        self._count(cpu_seconds, peak_memory)
        if status >= 0:
            self._end(f"exited with status {status}")
        else:
            self._end(f"was killed by signal {-status} ({signal.strsignal(-status)})")

    def could_not_run(self, why: str) -> None:
        program = self.launch.folder / self.launch.command[0]
        self._end(f"could not be run: {(os.access(program, os.X_OK) and unrunnable_script(program)) or why}")

    def _end(self, ending: str) -> None:
        self.ending = self._killed_because or ending
        self.ended.set()
        self.on_end()

    def _count(self, cpu_seconds: float, memory: int) -> None:
        self._cpu_seconds = max(self._cpu_seconds, cpu_seconds)
        self._peak_memory = max(self._peak_memory, memory)

    def _read(self) -> int | None:
        """Read one chunk of output. Return its size: 0 at the end, or None if nothing is ready yet."""
        try:
            data = b"" if self._pipe is None else os.read(self._pipe, _CHUNK)
        except BlockingIOError:
            return None
        self._output.add(data)
        return len(data)


def _peak_memory(process: psutil.Process) -> int:
    """Return the peak resident bytes on Linux. Other systems give only the current size."""
    with contextlib.suppress(FileNotFoundError), open(f"/proc/{process.pid}/status", "rb") as file:
        if peak := file.read().partition(b"VmHWM:")[2].split(maxsplit=1):
            return int(peak[0]) * 1024
    return int(process.memory_info().rss)
