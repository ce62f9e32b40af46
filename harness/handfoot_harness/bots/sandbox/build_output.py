"""Prepare files for a sandbox, and copy a build's files out of one."""

import errno
import os
import shutil
import stat
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots.sandbox.limits import MIB

_BLOCK: Final = 4096
_MAX_DEPTH: Final = 100
_SPARE_DISK: Final = 128 * MIB
"""A build must leave this much of the disk free, so that games can still be stored."""


class TooLargeError(Exception):
    """A build's files are past a limit. The message completes a sentence that starts with "the build"."""


def make_readable(folder: Path) -> None:
    """Let every user read a folder and its files, whatever the umask was."""
    folder.chmod(0o755)
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in (*folders, *files)):
            if not stat.S_ISLNK(mode := os.lstat(path).st_mode):
                os.chmod(path, _plain_mode(mode))


def copy_out(source: Path, target: Path, limit_mib: int) -> None:
    """Replace `target` with a copy of an untrusted folder. Nothing may still be changing that folder.

    Links are copied and never followed; pipes, sockets and special modes are left behind. Sizes count as they
    will be on disk, where a sparse file or a thousand hard links take more bytes_left than they did.
    """
    bytes_left = limit_mib * MIB
    free = shutil.disk_usage(target).free - _SPARE_DISK

    def copy(folder: Path, to: Path, depth: int) -> None:
        nonlocal bytes_left
        if depth > _MAX_DEPTH:
            raise TooLargeError(f"made folders more than {_MAX_DEPTH} deep")
        _let_owner_read(folder, folder.stat().st_mode)
        to.mkdir()
        to.chmod(0o755)
        for name in os.listdir(folder):
            trio.from_thread.check_cancelled()
            found = os.lstat(path := folder / name)
            bytes_left -= (found.st_size // _BLOCK + 1) * _BLOCK
            if bytes_left < 0:
                raise TooLargeError(f"left more than the sandbox's {limit_mib} MiB of files")
            if limit_mib * MIB - bytes_left > free:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(target))
            if stat.S_ISLNK(found.st_mode):
                os.symlink(os.readlink(path), to / name)
            elif stat.S_ISDIR(found.st_mode):
                copy(path, to / name, depth + 1)
            elif stat.S_ISREG(found.st_mode):
                _let_owner_read(path, found.st_mode)
                shutil.copyfile(path, to / name)
                os.chmod(to / name, _plain_mode(found.st_mode))
                os.utime(to / name, ns=(found.st_atime_ns, found.st_mtime_ns))  # bytecode caches need this

    shutil.rmtree(target)
    copy(source, target, 0)


def _plain_mode(mode: int) -> int:
    return 0o755 if stat.S_ISDIR(mode) or mode & stat.S_IXUSR else 0o644


def _let_owner_read(path: Path, mode: int) -> None:
    if not os.access(path, os.R_OK | (os.X_OK if stat.S_ISDIR(mode) else 0)):
        path.chmod(0o700)
