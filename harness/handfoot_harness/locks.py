"""Lock a folder for one writer. The system drops the lock when its process dies, however it dies."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from handfoot_harness.errors import UsageError


def try_to_lock(file: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    """Lock the file without waiting, and return whether that succeeded."""
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def only_writer(path: Path) -> Iterator[None]:
    """Hold the lock file during the block, or raise `UsageError` if another process holds it."""
    try:
        file = path.open("a")
    except OSError as error:
        raise UsageError(f"{path.parent} cannot be written to: {error.strerror}.") from None
    with file:
        for _ in range(25):  # `is_held` takes the lock for an instant
            if try_to_lock(file):
                break
            time.sleep(0.02)
        else:
            raise UsageError(
                f"Another handfoot is writing to {path.parent}. Wait for it to end, or stop it; "
                "`handfoot watch` and `handfoot export` work meanwhile."
            )
        yield


def is_held(path: Path) -> bool:
    """Return whether a writer holds the lock file."""
    try:
        with path.open() as file:
            return not try_to_lock(file, fcntl.LOCK_SH)
    except OSError:
        return False
