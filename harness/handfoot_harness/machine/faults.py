"""Tell a failure of this machine, such as a full disk, from a failure of a bot."""

import errno
import shutil
from pathlib import Path
from typing import Final

_ERROR_CODES: Final = (
    *(errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN),
    *(errno.EIO, errno.EROFS, errno.ESTALE, errno.EACCES),
)
_FULL_BELOW_BYTES: Final = 16 * 2**20


def is_machine_fault(error: BaseException) -> bool:
    """Return whether the error comes from a shortage, a failing disk or a folder's permissions."""
    if isinstance(error, shutil.Error) and isinstance(error.args[0], list):
        # `shutil.copytree` keeps only the text of each error that it meets.
        prefixes = tuple(f"[Errno {code}]" for code in _ERROR_CODES)
        return any(reason.startswith(prefixes) for _, _, reason in error.args[0])
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno in _ERROR_CODES)


def is_disk_full(folder: Path) -> bool:
    """Return whether the disk that holds the folder has almost no room left."""
    return shutil.disk_usage(folder).free < _FULL_BELOW_BYTES
