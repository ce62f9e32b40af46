"""Locate the cache of builds, lock its entries, and remove those that are no longer used."""

import contextlib
import os
import shutil
import time
from pathlib import Path
from typing import IO, Final

import trio

from handfoot_harness.machine import system
from handfoot_harness.machine.locks import try_to_lock

UNUSED_DAYS: Final = 30
"""An entry that nothing has used for this long is removed."""
PREBUILDS_SUFFIX: Final = "-prebuilds"
"""The prebuilds for a folder of builds are in a folder whose name has this added."""
PREBUILD_REFERENCE: Final = ".prebuild"
"""The suffix of the file next to a build that names the prebuild which it used."""
_SANDBOX_FOLDERS: Final = ("sandbox-builds", "sandbox-builds-online")
_FOLDERS: Final = (
    "builds",
    "bots",
    *_SANDBOX_FOLDERS,
    *(name + PREBUILDS_SUFFIX for name in _SANDBOX_FOLDERS),
)


def cache_folder() -> Path:
    if chosen := os.environ.get("HANDFOOT_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute() / "handfoot"


def try_to_lock_entry(entry: Path) -> IO[str] | None:
    """Return the open lock file of a cache entry, or None if another process holds it."""
    path = entry.with_suffix(".lock")
    file = path.open("a")
    with contextlib.suppress(FileNotFoundError):
        # Pruning removes lock files, and a lock on a removed file would keep nobody out.
        if try_to_lock(file) and os.path.samestat(os.fstat(file.fileno()), path.stat()):
            return file
    file.close()
    return None


async def lock_entry(entry: Path) -> IO[str]:
    """Wait for a cache entry's lock, and return the open lock file."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    while not (lock := try_to_lock_entry(entry)):
        await trio.sleep(0.1)
    return lock


def remove_entry(entry: Path, lock: IO[str]) -> None:
    """Remove a cache entry and the files next to it, and release its lock."""
    entry.with_suffix(".log").unlink(missing_ok=True)  # first, because it marks a finished build
    entry.with_suffix(PREBUILD_REFERENCE).unlink(missing_ok=True)
    shutil.rmtree(entry, ignore_errors=True)
    system.remove_lock_file(lock)


def mark_used(entry: Path) -> bool:
    """Record that a finished build is in use. Return False if it is no longer there."""
    try:
        os.utime(entry.with_suffix(".log"))
    except FileNotFoundError:
        return False
    return entry.is_dir()


def prune(cache: Path) -> None:
    """Remove the builds, and a worker's copies of bots, that have not been used for `UNUSED_DAYS`."""
    for kind in _FOLDERS:
        for entry in {path.with_suffix("") for path in (cache / kind).glob("[0-9a-f]" * 32 + "*")}:
            with contextlib.suppress(OSError):  # pruning is never a reason to stop a run
                if _is_unused(entry) and (lock := try_to_lock_entry(entry)):
                    with lock:
                        _remove_if_unused(entry, lock)


def _remove_if_unused(entry: Path, lock: IO[str]) -> None:
    if _is_unused(entry):
        remove_entry(entry, lock)
    else:
        system.remove_lock_file(lock)


def _is_unused(entry: Path) -> bool:
    oldest_kept = time.time() - UNUSED_DAYS * 24 * 3600
    return all(
        path.stat().st_mtime < oldest_kept for path in (entry, entry.with_suffix(".log")) if path.exists()
    )
