"""Files on their way into a sandbox, and a build's files on their way out."""

import errno
import os
import shutil
import stat
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots.sandbox.limits import MIB

_BLOCK: Final = 4096
_DEEPEST: Final = 100
_SPARE_DISK: Final = 128 * MIB
"""No build takes the last of the disk, which games need."""


class TooLargeError(Exception):
    """The message follows "the build"."""


def make_readable(folder: Path) -> None:
    """To any user, whatever the umask was."""
    folder.chmod(0o755)
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in (*folders, *files)):
            if not stat.S_ISLNK(mode := os.lstat(path).st_mode):
                os.chmod(path, _plain(mode))


def take_products(source: Path, target: Path, limit_mib: int) -> None:
    """Replace `target` by a copy of a folder that a stranger filled, and that nothing changes any more.

    Links are copied and never followed; pipes, sockets and special modes are left behind. Sizes count as they
    will be on disk, where a sparse file or a thousand hard links take more room than they did.
    """
    room = limit_mib * MIB
    free = shutil.disk_usage(target).free - _SPARE_DISK

    def copy(folder: Path, to: Path, depth: int) -> None:
        nonlocal room
        if depth > _DEEPEST:
            raise TooLargeError(f"made folders more than {_DEEPEST} deep")
        _let_owner_read(folder, folder.stat().st_mode)
        to.mkdir()
        to.chmod(0o755)
        for name in os.listdir(folder):
            trio.from_thread.check_cancelled()
            found = os.lstat(path := folder / name)
            room -= (found.st_size // _BLOCK + 1) * _BLOCK
            if room < 0:
                raise TooLargeError(f"left more than the sandbox's {limit_mib} MiB of files")
            if limit_mib * MIB - room > free:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(target))
            if stat.S_ISLNK(found.st_mode):
                os.symlink(os.readlink(path), to / name)
            elif stat.S_ISDIR(found.st_mode):
                copy(path, to / name, depth + 1)
            elif stat.S_ISREG(found.st_mode):
                _let_owner_read(path, found.st_mode)
                shutil.copyfile(path, to / name)
                os.chmod(to / name, _plain(found.st_mode))
                os.utime(to / name, ns=(found.st_atime_ns, found.st_mtime_ns))  # Python's bytecode goes by it

    shutil.rmtree(target)
    copy(source, target, 0)


def _plain(mode: int) -> int:
    return 0o755 if stat.S_ISDIR(mode) or mode & stat.S_IXUSR else 0o644


def _let_owner_read(path: Path, mode: int) -> None:
    if not os.access(path, os.R_OK | (os.X_OK if stat.S_ISDIR(mode) else 0)):
        path.chmod(0o700)
