"""Locate the cache of builds, lock its entries, and remove those that are no longer used."""

import contextlib
import os
import shutil
import time
from pathlib import Path
from typing import IO, Final

from handfoot_harness.locks import try_to_lock

UNUSED_DAYS: Final = 30
"""An entry that nothing has used for this long is removed."""
_FOLDERS: Final = ("builds", "sandbox-builds", "sandbox-builds-online", "bots")


def cache_folder() -> Path:
    if chosen := os.environ.get("HANDFOOT_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute() / "handfoot"


def try_to_lock_entry(entry: Path) -> IO[str] | None:
    """Return the open lock file of a cache entry, or None if another process holds it."""
    path = entry.with_suffix(".lock")
    file = path.open("w")
    with contextlib.suppress(FileNotFoundError):
        # Pruning removes lock files, and a lock on a removed file would keep nobody out.
        if try_to_lock(file) and os.path.samestat(os.fstat(file.fileno()), path.stat()):
            return file
    file.close()
    return None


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
                        _remove_if_unused(entry)


def _remove_if_unused(entry: Path) -> None:
    if _is_unused(entry):
        entry.with_suffix(".log").unlink(missing_ok=True)  # first, because it marks a finished build
        shutil.rmtree(entry, ignore_errors=True)
    entry.with_suffix(".lock").unlink()


def _is_unused(entry: Path) -> bool:
    oldest_kept = time.time() - UNUSED_DAYS * 24 * 3600
    return all(
        path.stat().st_mtime < oldest_kept for path in (entry, entry.with_suffix(".log")) if path.exists()
    )
