"""Find out how many cores, how much memory and how many open files this process may use."""

import contextlib
import os
from pathlib import Path
from typing import Final

from handfoot_harness.errors import UsageError
from handfoot_harness.machine import system

_MAX_CONNECTIONS: Final = 4096
# For the event loops, gRPC, the store and the logs.
_RESERVED_FILES: Final = 36
# A pipe and a socket, and one to spare for processes that are still starting or leaving.
_FILES_PER_PROCESS: Final = 3
# A worker process, and eight small Python bots for the two games of a deal.
_BYTES_PER_WORKER: Final = 350 * 2**20


def usable_cores() -> int:
    """Return the number of cores that this process may use, allowing for a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, int(quota) // int(period))
    return max(cores, 1)


def available_memory() -> int:
    """Return how many more bytes this process and its children may use, allowing for a container's limit."""
    import psutil

    available = int(psutil.virtual_memory().available)
    with contextlib.suppress(OSError, ValueError):
        available = min(available, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return available


def worker_limit() -> int:
    """Return how many worker processes to use by default: one for each core, as far as memory allows."""
    return max(min(usable_cores(), available_memory() // _BYTES_PER_WORKER), 1)


def allow_many_files() -> None:
    """Raise the limit on open files, or refuse if it stays too low.

    Running out later cannot be handled well: gRPC crashes or blames the socket, and bots forfeit.
    """
    system.raise_open_file_limit()
    require_open_files(_RESERVED_FILES + 4 * _FILES_PER_PROCESS)


def require_open_files(needed: int) -> None:
    """Raise `UsageError` if this process may not open that many files."""
    if system.open_file_limit() < needed:
        raise UsageError(f"This needs at least {needed} open files. {open_file_advice()}")


def open_file_advice() -> str:
    """Return the sentences that tell the user how to raise the limit on open files."""
    return (
        f"The limit on open files is {system.open_file_limit()}. Raise it with `ulimit -n 1024`, "
        "or with LimitNOFILE in a systemd service."
    )


def bot_process_limit() -> int:
    """Return how many bots' processes the limit on open files has room for."""
    return (system.open_file_limit() - _RESERVED_FILES) // _FILES_PER_PROCESS


def connection_limit() -> int:
    """Return how many connections one public port may hold, so that descriptors remain for the games."""
    return min(system.open_file_limit() // 4, _MAX_CONNECTIONS)
