"""Write a file that the user named on the command line, without destroying anything else."""

import re
import shutil
from pathlib import Path
from typing import Final

from handfoot_harness.errors import UsageError
from handfoot_harness.machine.scratch import scratch_folder

# These may be empty or missing while a run or a league relies on them.
_DATABASE_OR_LOCK: Final = re.compile(r".*\.(db(-wal|-shm|-journal)?|lock)", re.IGNORECASE)


def write_output(path: Path, content: bytes, *suffixes: str) -> None:
    """Write a file, or raise `UsageError` and leave what was there as it is.

    A file with content is replaced only if its name ends in one of `suffixes`, such as ".csv". So a
    mistyped name cannot destroy a database or a bot's source.
    """
    try:
        real = path.resolve()
        if _DATABASE_OR_LOCK.fullmatch(real.name):
            raise UsageError(f"{path} is the name of a database or a lock. Name a {suffixes[0]} file.")
        if not (path.is_file() and path.stat().st_size):
            path.write_bytes(content)  # also for a pipe or a device
        elif real.suffix.lower() in suffixes:
            _replace(real, content)
        else:
            raise UsageError(
                f"{path} exists, and only a file that ends in {suffixes[0]} is replaced. Name another."
            )
    except OSError as error:
        # Windows refuses to replace a file that a program such as Excel has open.
        may_be_open = isinstance(error, PermissionError) and path.is_file()
        advice = "Close any program that has it open, or name" if may_be_open else "Name"
        raise UsageError(f"{path} cannot be written: {error.strerror}. {advice} another file.") from None


def _replace(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that a full disk cannot leave half of it."""
    with scratch_folder(path.parent) as scratch:
        draft = scratch / path.name
        draft.write_bytes(content)
        shutil.copymode(path, draft)
        draft.replace(path)
