"""Make temporary folders that are removed later even if their process is killed.

A process locks a file beside its folder, and the system drops that lock when the process dies. Whoever next
makes a temporary folder in the same place removes those that are not locked.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from typing import Final

from handfoot_harness.machine import system
from handfoot_harness.machine.locks import try_to_lock

_PREFIX: Final = ".handfoot-temp-"
_LOCK: Final = "lock"
_MAX_SOCKET_FOLDER_LENGTH: Final = 60
SCRATCH_VARIABLE: Final = "HANDFOOT_PARENT_SCRATCH"
"""In a worker process, this environment variable names the scratch folder of its parent."""


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Make a private folder for the block, in `parent` or in the system's temporary folder."""
    while True:
        with ExitStack() as stack:
            # On Windows, a file that another program has open stays until the next folder is made.
            made = tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX, ignore_cleanup_errors=True)
            outer = Path(stack.enter_context(made))
            with suppress(OSError):  # where files cannot be locked, no folder is taken for abandoned either
                if not try_to_lock(stack.enter_context((outer / _LOCK).open("a"))):
                    continue
            if outer.exists():  # another process may have removed it before it was locked
                (outer / "files").mkdir(0o700)
                _remove_abandoned(beside=outer)
                yield outer / "files"
                return


def _remove_abandoned(beside: Path) -> None:
    for folder in beside.parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder != beside and folder.lstat().st_uid == beside.stat().st_uid:
                with (folder / _LOCK).open("a") as lock:
                    if try_to_lock(lock):
                        rmtree(folder / "files", ignore_errors=True)
                        system.remove_lock_file(lock)
                        folder.rmdir()


def make_socket_folder() -> Path:
    """Create a private folder whose path is short and plain enough for a Unix socket's address."""
    if parent := os.environ.get(SCRATCH_VARIABLE):
        return Path(tempfile.mkdtemp(prefix="", dir=parent))
    usual = os.path.realpath(tempfile.gettempdir())
    is_plain = len(usual) <= _MAX_SOCKET_FOLDER_LENGTH and all(
        c.isascii() and (c.isalnum() or c in "/_.-") for c in usual
    )
    return Path(tempfile.mkdtemp(prefix="handfoot-", dir=usual if is_plain else "/tmp"))
