"""Lock a folder for one writer. The system drops the lock when its process dies, however it dies."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from handfoot_harness.errors import UsageError


def try_to_lock(file: IO[str], seconds: float = 0) -> bool:
    """Lock the file until it is closed. Return False if that is not possible within `seconds`."""
    import filelock  # it is slow to import, and `--help` has no use for it

    end = time.monotonic() + seconds
    while not filelock.lock_descriptor(file.fileno(), blocking=False):
        if time.monotonic() >= end:
            return False
        time.sleep(0.002)
    return True


@contextmanager
def only_writer(path: Path) -> Iterator[IO[str]]:
    """Hold the lock file during the block, or raise `UsageError` if another process holds it."""
    try:
        file = path.open("a")
    except OSError as error:
        raise UsageError(f"{path.parent} cannot be written to: {error.strerror}.") from None
    with file:
        if not try_to_lock(file, seconds=0.5):  # `is_held` takes the lock for an instant
            raise UsageError(
                f"Another handfoot is writing to {path.parent}. Wait for it to end, or stop it; "
                "`handfoot watch` and `handfoot export` work meanwhile."
            )
        yield file


def is_held(path: Path) -> bool:
    """Return whether a writer holds the lock file."""
    try:
        with path.open() as file:
            return not try_to_lock(file, seconds=0.01)  # another process may be asking the same
    except OSError:
        return False
