"""Enforce a sandbox's limits from outside, where its bot can neither see nor slow the monitor."""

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

from handfoot_harness.bots.processes.process import Process
from handfoot_harness.bots.processes.supervisor import children, nice_session
from handfoot_harness.bots.sandbox.layout import Layout, SandboxSpec
from handfoot_harness.bots.sandbox.limits import MIB

_CHECK_SECONDS: Final = 0.1
_PINNED_CHECKS: Final = 30
# gRPC drops a peer that leaves a ping unanswered, so a suspended bot is woken briefly now and then.
_CHECKS_BETWEEN_WAKES: Final = 30
_WAKE_SECONDS: Final = 0.01
_BYTES_FOR_A_FILE: Final = 1024
# Their buffers are the kernel's memory, and each connection to the referee takes one of its descriptors.
_MAX_SOCKETS: Final = 256
_MEMORY: Final = re.compile(rb"^(?:RssAnon|VmSwap|VmPTE):\s*(\d+)", re.MULTILINE)


class ResourceMonitor:
    """Checks one sandbox's memory, sockets and CPU use, and suspends and resumes it.

    `monitors` is the set of all running monitors, which share the cores among their sandboxes.
    """

    def __init__(
        self, process: Process, spec: SandboxSpec, layout: Layout, monitors: set["ResourceMonitor"]
    ) -> None:
        self.process = process
        self._spec, self._monitors = spec, monitors
        self._memory_mib, self._cores = layout.memory_mib(spec), layout.sandbox.cores
        self._has_own_network = not layout.has_network(spec)
        self._init: int | None = None
        self._suspended = False
        self._suspended_checks = 0
        self._pinned_to: list[int] = []
        self._pinned_checks = 0
        self._checked_at, self._cpu_seconds = time.monotonic(), 0.0
        process.suspend, process.resume = self._suspend, self._resume

    def root(self) -> Path | None:
        """Return the sandbox's root folder as seen from outside, or None until it is set up."""
        if self._init is None and self.process.pid and not self.process.ended.is_set():
            for pid in children(self.process.pid):
                if os.path.exists(f"/proc/{pid}/root{self._spec.init}"):
                    self._init = pid
        return None if self._init is None else Path(f"/proc/{self._init}/root")

    async def finished(self) -> Path | None:
        """Wait for the command of a `waits_after_success` sandbox. Return `root`, or None on failure."""
        while not self.process.ended.is_set():
            if (root := self.root()) and os.path.lexists(f"{root}{self._spec.mark}"):
                return root
            await trio.sleep(0.02)
        return None

    def check_permissions(self, root: Path) -> None:
        """Try each kind of monitoring once, and raise `OSError` if it is forbidden. `watch` ignores that."""
        self._check_limits(root)
        self._pin()
        self._signal(signal.SIGCONT)

    async def kill_all(self) -> None:
        """Kill every process in the sandbox, and wait until bubblewrap, which ends last, has ended."""
        self._signal(signal.SIGKILL)
        await self.process.ended.wait()

    async def watch(self) -> None:
        """Check the limits regularly until the sandbox ends."""
        self._monitors.add(self)
        has_niceness = False
        try:
            while not self.process.ended.is_set():
                # All monitors wake together, because a league has dozens, and each waking delays its pages.
                await trio.sleep(_CHECK_SECONDS - trio.current_time() % _CHECK_SECONDS)
                if self._suspended_checks == 0 and (root := self.root()):
                    has_niceness = has_niceness or nice_session(self._init or 0)
                    with contextlib.suppress(OSError):  # it has just ended
                        self._check_limits(root)
                self._suspended_checks += self._suspended
                if self._suspended_checks > _CHECKS_BETWEEN_WAKES:
                    await self._wake_briefly()
        finally:
            self._monitors.remove(self)

    def _suspend(self) -> None:
        self._suspended = True
        self._signal(signal.SIGSTOP)

    def _resume(self) -> None:
        self._suspended, self._suspended_checks = False, 0
        self._signal(signal.SIGCONT)

    async def _wake_briefly(self) -> None:
        self._suspended_checks = 0
        self._signal(signal.SIGCONT)
        await trio.sleep(_WAKE_SECONDS)
        if self._suspended:
            self._signal(signal.SIGSTOP)

    def _signal(self, number: int) -> None:
        """Send a signal to every process in the sandbox. They are in one group, which none can leave."""
        if (self._init or self.root()) and self._init and not self.process.ended.is_set():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._init, number)

    def _check_limits(self, root: Path) -> None:
        members = [f"{root}/proc/{name}" for name in os.listdir(root / "proc") if name.isdigit()]
        # Files' contents are limited by the size of their disk, but not their number.
        disks = [os.statvfs(root / name) for name in (("tmp", "bot") if self._spec.is_build else ("tmp",))]
        memory = sum(disk.f_files - disk.f_ffree for disk in disks) * _BYTES_FOR_A_FILE
        cpu_seconds = 0.0
        for member in members:
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                memory += _memory(member)
                cpu_seconds += _cpu_seconds(member)
        if memory > self._memory_mib * MIB:
            self._kill(f"used more than the sandbox's {self._memory_mib} MiB of memory")
        elif self._has_own_network and int(_read(f"{root}/proc/1/net/sockstat").split()[2]) > _MAX_SOCKETS:
            self._kill(f"opened more than the sandbox's {_MAX_SOCKETS} sockets")
        else:
            self._limit_cores(cpu_seconds, len(members))

    def _kill(self, because: str) -> None:
        self.process.usage()  # record its usage now, because a killed sandbox reports none
        self.process.kill(because)
        self._signal(signal.SIGKILL)

    def _limit_cores(self, cpu_seconds: float, processes: int) -> None:
        now = time.monotonic()
        allowed = self._cores * (now - self._checked_at) * 1.1 + 0.02  # the kernel counts in hundredths
        # Also pin a sandbox with many processes, because short-lived ones can hide their CPU time.
        if cpu_seconds - self._cpu_seconds > allowed or processes > self._cores + 3:
            self._pinned_checks = _PINNED_CHECKS
        self._checked_at, self._cpu_seconds = now, cpu_seconds
        if self._pinned_checks:
            self._pinned_checks -= 1
            self._pin()

    def _pin(self) -> None:
        """Restrict the sandbox to its share of the cores, or lift that restriction when it has expired.

        Only a bot that used too much is pinned, because the kernel balances unpinned processes better.
        """
        usable = list(os.sched_getaffinity(0))
        taken = Counter(
            core for other in self._monitors - {self} if not other._suspended for core in other._pinned_to
        )
        usable.sort(key=lambda core: (taken[core], core not in self._pinned_to, random.random()))
        self._pinned_to = usable[: self._cores] if self._pinned_checks else []
        pids = [self._init] if self._init else []
        for pid in pids:
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                for thread in os.listdir(f"/proc/{pid}/task"):
                    with contextlib.suppress(ProcessLookupError):
                        os.sched_setaffinity(int(thread), self._pinned_to or usable)
            pids += children(pid)


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def _memory(member: str) -> int:
    """Return a process's bytes that are not backed by files. If its main thread has ended, ask the others."""
    sizes = _MEMORY.findall(_read(f"{member}/status"))
    for thread in () if sizes else os.listdir(f"{member}/task"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            sizes = sizes or _MEMORY.findall(_read(f"{member}/task/{thread}/status"))
    return sum(map(int, sizes)) * 1024


def _cpu_seconds(member: str) -> float:
    """Return a process's CPU seconds, including those of the children that it has waited for."""
    return sum(map(int, _read(f"{member}/stat").rpartition(b")")[2].split()[11:15])) / os.sysconf(
        "SC_CLK_TCK"
    )
