"""Track one running program: its output, the resources that it has used, and how it ended."""

import contextlib
import os
import signal
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import psutil
import trio

from handfoot_harness.bots.builds.toolchains import unrunnable_script
from handfoot_harness.bots.processes.output import Output
from handfoot_harness.machine import system
from handfoot_harness.machine.commands import command_line

_CHUNK: Final = 2**16
_MAX_CHUNKS_IN_A_PIPE: Final = 16


@dataclass(frozen=True, slots=True)
class Launch:
    """Says how to start a program."""

    command: tuple[str, ...]
    folder: Path
    environment: Mapping[str, str]

    def __str__(self) -> str:
        return command_line(self.command)


class Process:
    """Represents a process that the supervisor has started."""

    def __init__(
        self, launch: Launch, pipe: int, kill: Callable[[], None], members: Callable[[int], list[int]]
    ) -> None:
        """`members` takes its id, and returns that and the ids of its descendants."""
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
        self._kill, self._members = kill, members
        self._cpu_seconds, self._peak_memory = 0.0, 0

    def kill(self, because: str = "") -> None:
        """Kill the process and its children at once. If `because` is given, it becomes `ending`."""
        if not self.ended.is_set():
            self._killed_because = self._killed_because or because
            self._kill()

    def take_output(self) -> str:
        """Return what the process has written since the last call. It is safe to print."""
        for _ in range(_MAX_CHUNKS_IN_A_PIPE):
            if not self._read():
                break
        # The folder is gone when the user reads a traceback, and the file is theirs under its own name.
        return self._output.take().replace(f'File "{self.launch.folder}{os.sep}', 'File "')

    def usage(self) -> tuple[float, int]:
        """Return the CPU seconds and the peak resident bytes so far, including those of child processes."""
        cpu, memory = 0.0, 0
        pids = self._members(self.pid) if self.pid and not self.ended.is_set() else []
        for depth, pid in enumerate(pids):
            with contextlib.suppress(psutil.Error, OSError):
                cpu += sum(psutil.Process(pid).cpu_times()[:4])
                memory += system.peak_memory(pid) if depth >= self.wrappers else 0
        self._count(cpu, memory)
        return self._cpu_seconds, self._peak_memory

    async def read_output(self) -> None:
        """Collect the output until every process that can write to it has ended."""
        assert self._pipe is not None
        try:
            while (size := self._read()) != 0:
                if size == _CHUNK:
                    await trio.sleep(0.001)  # slow down a bot that prints a lot, and not the referee
                else:
                    await system.wait_for_pipe(self._pipe)
        finally:
            os.close(self._pipe)
            self._pipe = None

    def exited(self, status: int, cpu_seconds: float, peak_memory: int) -> None:
        if self.wrappers and status - 128 in signal.valid_signals():
            status = 128 - status
        self.status = status
        self._count(cpu_seconds, peak_memory)
        self._end(system.describe_exit(status))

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
        data = b"" if self._pipe is None else system.read_pipe(self._pipe, _CHUNK)
        if data is None:
            return None
        self._output.add(data)
        return len(data)
