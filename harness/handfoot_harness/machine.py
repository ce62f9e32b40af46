"""What this machine can do."""

import contextlib
import os
from pathlib import Path

from handfoot_harness.errors import UsageError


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
    """Each bot's process takes two descriptors, and the usual soft limit is as low as 256."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 8192 if hard == resource.RLIM_INFINITY else min(hard, 8192)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
