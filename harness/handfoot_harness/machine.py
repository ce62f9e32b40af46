"""What this machine can do."""

import contextlib
import os
import sys
from pathlib import Path
from typing import Final

from handfoot_harness.errors import UsageError

# For the event loops, gRPC, the store and the logs.
_RESERVED_FILES: Final = 36
# A pipe and a socket, and one to spare for processes that are still starting or leaving.
_FILES_PER_PROCESS: Final = 3


def usable_cores() -> int:
    """The cores that this process may use, allowing for a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, int(quota) // int(period))
    return max(cores, 1)


def require_posix() -> None:
    if os.name != "posix":
        raise UsageError("The referee needs Linux or macOS. On Windows, run handfoot inside WSL.")


def allow_many_files() -> None:
    """Raise the limit on open files, which is often as low as 256, or refuse if it stays too low.

    Running out later cannot be handled well: gRPC crashes or blames the socket, and bots forfeit.
    """
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 8192 if hard == resource.RLIM_INFINITY else min(hard, 8192)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    require_open_files(_RESERVED_FILES + 4 * _FILES_PER_PROCESS)


def open_file_limit() -> int:
    import resource

    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if soft == resource.RLIM_INFINITY else soft


def require_open_files(needed: int) -> None:
    if open_file_limit() < needed:
        raise UsageError(f"This needs at least {needed} open files. {open_file_advice()}")


def open_file_advice() -> str:
    return (
        f"The limit on open files is {open_file_limit()}. Raise it with `ulimit -n 1024`, "
        "or with LimitNOFILE in a systemd service."
    )


def bot_process_limit() -> int:
    """Return how many bots' processes the limit on open files has room for."""
    return (open_file_limit() - _RESERVED_FILES) // _FILES_PER_PROCESS
