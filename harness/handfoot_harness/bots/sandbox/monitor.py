"""Watching one sandbox from outside, where its bot can neither see nor slow the watcher."""

import contextlib
import os
import random
import re
import signal
import time
from collections import Counter
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots.process import Process
from handfoot_harness.bots.sandbox.layout import Layout, SandboxSpec
from handfoot_harness.bots.sandbox.limits import MIB
from handfoot_harness.bots.supervisor import children

_LOOK_SECONDS: Final = 0.1
_PINNED_LOOKS: Final = 30
# gRPC drops a peer that leaves a ping unanswered, so a long suspension has a short break now and then.
_LOOKS_BETWEEN_BREAKS: Final = 30
_BREAK_SECONDS: Final = 0.01
_BYTES_FOR_A_FILE: Final = 1024
# Their buffers are the kernel's memory, and each connection to the referee takes one of its descriptors.
_MOST_SOCKETS: Final = 256
_MEMORY: Final = re.compile(rb"^(?:RssAnon|VmSwap|VmPTE):\s*(\d+)", re.MULTILINE)


class ResourceMonitor:
    """`neighbours` holds the guards of all sandboxes, which share out the cores."""

    def __init__(
        self, process: Process, cell: SandboxSpec, layout: Layout, neighbours: set["ResourceMonitor"]
    ) -> None:
        self.process = process
        self._cell, self._neighbours = cell, neighbours
        self._memory_mib, self._cores = layout.memory_mib(cell), layout.sandbox.cores
        self._has_own_network = not layout.has_network(cell)
        self._init: int | None = None
        self._suspended = False
        self._quiet_looks = 0
        self._pinned_to: list[int] = []
        self._pinned_looks = 0
        self._looked_at, self._cpu_seconds = time.monotonic(), 0.0
        process.suspend, process.resume = self._suspend, self._resume

    def root(self) -> Path | None:
        """The sandbox's root folder as seen from outside, once it is set up."""
        if self._init is None and self.process.pid and not self.process.ended.is_set():
            for pid in children(self.process.pid):
                if os.path.exists(f"/proc/{pid}/root{self._cell.init}"):
                    self._init = pid
        return None if self._init is None else Path(f"/proc/{self._init}/root")

    async def finished(self) -> Path | None:
        """For a cell that stays: its root folder once the command has succeeded, or None if that failed."""
        while not self.process.ended.is_set():
            if (root := self.root()) and os.path.lexists(f"{root}{self._cell.mark}"):
                return root
            await trio.sleep(0.02)
        return None

    def rehearse(self, root: Path) -> None:
        """Raises `OSError` if this machine forbids any of a guard's work, which `watch` would not tell."""
        self._look(root)
        self._pin()
        self._signal(signal.SIGCONT)

    async def empty(self) -> None:
        """Returns when no process is left inside: bubblewrap outlasts the first, and that one all others."""
        self._signal(signal.SIGKILL)
        await self.process.ended.wait()

    async def watch(self) -> None:
        self._neighbours.add(self)
        try:
            while not self.process.ended.is_set():
                await trio.sleep(_LOOK_SECONDS)
                if self._quiet_looks == 0 and (root := self.root()):
                    with contextlib.suppress(OSError):  # it has just ended
                        self._look(root)
                self._quiet_looks += self._suspended
                if self._quiet_looks > _LOOKS_BETWEEN_BREAKS:
                    await self._give_a_break()
        finally:
            self._neighbours.remove(self)

    def _suspend(self) -> None:
        self._suspended = True
        self._signal(signal.SIGSTOP)

    def _resume(self) -> None:
        self._suspended, self._quiet_looks = False, 0
        self._signal(signal.SIGCONT)

    async def _give_a_break(self) -> None:
        self._quiet_looks = 0
        self._signal(signal.SIGCONT)
        await trio.sleep(_BREAK_SECONDS)
        if self._suspended:
            self._signal(signal.SIGSTOP)

    def _signal(self, number: int) -> None:
        """The first process leads a group that none can leave."""
        if (self._init or self.root()) and self._init and not self.process.ended.is_set():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._init, number)

    def _look(self, root: Path) -> None:
        members = [f"{root}/proc/{name}" for name in os.listdir(root / "proc") if name.isdigit()]
        # Files' contents are limited by the size of their disk, but not their number.
        disks = [os.statvfs(root / name) for name in (("tmp", "bot") if self._cell.is_build else ("tmp",))]
        memory = sum(disk.f_files - disk.f_ffree for disk in disks) * _BYTES_FOR_A_FILE
        cpu_seconds = 0.0
        for member in members:
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                memory += _memory(member)
                cpu_seconds += _cpu_seconds(member)
        if memory > self._memory_mib * MIB:
            self._kill(f"used more than the sandbox's {self._memory_mib} MiB of memory")
        elif self._has_own_network and int(_read(f"{root}/proc/1/net/sockstat").split()[2]) > _MOST_SOCKETS:
            self._kill(f"opened more than the sandbox's {_MOST_SOCKETS} sockets")
        else:
            self._hold_to_its_cores(cpu_seconds, len(members))

    def _kill(self, because: str) -> None:
        self.process.usage()  # its last figures, which a kill does not give
        self.process.kill(because)
        self._signal(signal.SIGKILL)

    def _hold_to_its_cores(self, cpu_seconds: float, processes: int) -> None:
        now = time.monotonic()
        allowed = self._cores * (now - self._looked_at) * 1.1 + 0.02  # the kernel counts in hundredths
        # A crowd is pinned too, as the time of short-lived processes can be kept off the books.
        if cpu_seconds - self._cpu_seconds > allowed or processes > self._cores + 3:
            self._pinned_looks = _PINNED_LOOKS
        self._looked_at, self._cpu_seconds = now, cpu_seconds
        if self._pinned_looks:
            self._pinned_looks -= 1
            self._pin()

    def _pin(self) -> None:
        """Only a bot that took more, and only for a while: a free kernel shares out cores better."""
        usable = list(os.sched_getaffinity(0))
        taken = Counter(
            core for other in self._neighbours - {self} if not other._suspended for core in other._pinned_to
        )
        usable.sort(key=lambda core: (taken[core], core not in self._pinned_to, random.random()))
        self._pinned_to = usable[: self._cores] if self._pinned_looks else []
        family = [self._init] if self._init else []
        for pid in family:
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                for thread in os.listdir(f"/proc/{pid}/task"):
                    with contextlib.suppress(ProcessLookupError):
                        os.sched_setaffinity(int(thread), self._pinned_to or usable)
            family += children(pid)


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def _memory(member: str) -> int:
    """What it holds that is no file's. If its first thread has ended, only the others show that."""
    sizes = _MEMORY.findall(_read(f"{member}/status"))
    for thread in () if sizes else os.listdir(f"{member}/task"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            sizes = sizes or _MEMORY.findall(_read(f"{member}/task/{thread}/status"))
    return sum(map(int, sizes)) * 1024


def _cpu_seconds(member: str) -> float:
    """With that of the children it has waited for."""
    return sum(map(int, _read(f"{member}/stat").rpartition(b")")[2].split()[11:15])) / os.sysconf(
        "SC_CLK_TCK"
    )
