"""Unpack and hash an upload in a separate process.

An archive's index or the patterns in a bot.toml can be made to take any amount of time or memory. A thread
could not be stopped, and would compete with the referee for the interpreter's lock.
"""

import contextlib
import errno
import json
import os
import resource
import sys
from dataclasses import astuple
from pathlib import Path
from typing import Final

from handfoot_harness.bots.sources.archives import ArchiveLimits
from handfoot_harness.bots.sources.bot_argument import CannotStoreError, copy_bot
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import UsageError
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.machine.faults import is_machine_fault

_CPU_SECONDS: Final = 60
_MEMORY: Final = 512 * 2**20
_FILES_SYNCED_SINGLY: Final = 100
# It gives way to the pages before it imports this module, because that is most of its work.
_PROGRAM: Final = (
    "import sys; from handfoot_harness.bots.processes.supervisor import give_way; give_way(10); "
    f"from {__name__} import main; main(*sys.argv[1:])"
)


async def unpack_upload(
    file: Path, name: str, store: Path, limits: ArchiveLimits, *, drop_ignored: bool
) -> BotCopy:
    """Return a copy under `store` that would survive a power cut. Without a `name`, the bot's own is used.

    With `drop_ignored`, the copy leaves out what the archive's .gitignore files match.
    Raises `OSError` if this machine is at fault, as when its disk is full.
    """
    import trio

    written = f"{name}={file}" if name else str(file)
    arguments = (written, store, drop_ignored, *astuple(limits))
    command = [sys.executable, "-P", "-c", _PROGRAM, *map(str, arguments)]
    # In a session of its own, so that Ctrl-C reaches the league alone.
    ended = await trio.run_process(
        command, capture_stdout=True, capture_stderr=True, check=False, start_new_session=True
    )
    if ended.returncode != 0:
        raise RefusedError(
            ErrorCode.INVALID_ARGUMENT,
            f"{file.name} could not be unpacked within the limits of {_CPU_SECONDS} CPU seconds and "
            f"{_MEMORY // 2**20} MiB of memory, or is damaged. Pack the bot again.",
        )
    answer = json.loads(ended.stdout)
    if "errno" in answer:
        raise OSError(answer["errno"], os.strerror(answer["errno"]))
    if "error" in answer:
        raise RefusedError(ErrorCode.INVALID_ARGUMENT, answer["error"].replace(f"{file.parent}/", ""))
    return BotCopy(answer["name"], answer["hash"], store / answer["hash"], tuple(answer["warnings"]))


def sync_path(path: Path | str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _sync_tree(folder: Path) -> None:
    paths = [os.path.join(parent, name) for parent, _, files in os.walk(folder) for name in (".", *files)]
    if len(paths) > _FILES_SYNCED_SINGLY:
        os.sync()
        return
    for path in paths:
        if not os.path.islink(path):
            sync_path(path)


def main(written: str, store: str, drop_ignored: str, *limits: str) -> None:
    for kind, most in ((resource.RLIMIT_CPU, _CPU_SECONDS), (resource.RLIMIT_DATA, _MEMORY)):
        with contextlib.suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(kind, (most, most))
    try:
        copy = copy_bot(
            written, Path(store), ArchiveLimits(*map(int, limits)), for_league=drop_ignored == "True"
        )
        _sync_tree(copy.folder)
    except CannotStoreError as error:
        print(json.dumps({"errno": getattr(error.__cause__, "errno", None) or errno.EIO}))
    except UsageError as error:
        print(json.dumps({"error": str(error)}))
    except OSError as error:
        if not is_machine_fault(error):
            raise
        print(json.dumps({"errno": error.errno}))
    else:
        print(json.dumps({"name": copy.name, "hash": copy.hash, "warnings": copy.warnings}))
