"""Unpacking and hashing an upload, in a process of its own.

An archive's index or a bot.toml's patterns can be made to take any amount of time or memory. A thread could
not be stopped, and would hold the interpreter's lock against the referee.
"""

import contextlib
import json
import os
import resource
import sys
from dataclasses import astuple
from pathlib import Path
from typing import Final

from handfoot_harness.bots.archives import ArchiveLimits
from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.bots.sources import copy_bot
from handfoot_harness.errors import UsageError
from handfoot_harness.league.refusals import Cause, RefusedError

_CPU_SECONDS: Final = 60
_MEMORY: Final = 512 * 2**20
_FILES_SYNCED_SINGLY: Final = 100


async def unpack_upload(file: Path, name: str, store: Path, limits: ArchiveLimits) -> BotCopy:
    """A copy under `store` that would survive a power cut. Without a `name`, the bot's own is used."""
    import trio

    written = f"{name}={file}" if name else str(file)
    command = [sys.executable, "-P", "-m", __name__, written, str(store), *map(str, astuple(limits))]
    # In a session of its own, so that Ctrl-C reaches the league alone.
    ended = await trio.run_process(
        command, capture_stdout=True, capture_stderr=True, check=False, start_new_session=True
    )
    if ended.returncode != 0:
        raise RefusedError(
            Cause.UNUSABLE,
            f"{file.name} could not be unpacked within the limits of {_CPU_SECONDS} CPU seconds and "
            f"{_MEMORY // 2**20} MiB of memory, or is damaged. Pack the bot again.",
        )
    answer = json.loads(ended.stdout)
    if "error" in answer:
        raise RefusedError(Cause.UNUSABLE, answer["error"].replace(f"{file.parent}/", ""))
    return BotCopy(answer["name"], answer["hash"], store / answer["hash"])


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


def _main(written: str, store: str, *limits: str) -> None:
    for kind, most in ((resource.RLIMIT_CPU, _CPU_SECONDS), (resource.RLIMIT_DATA, _MEMORY)):
        with contextlib.suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(kind, (most, most))
    try:
        copy = copy_bot(written, Path(store), ArchiveLimits(*map(int, limits)))
    except UsageError as error:
        print(json.dumps({"error": str(error)}))
    else:
        _sync_tree(copy.folder)
        print(json.dumps({"name": copy.name, "hash": copy.hash}))


if __name__ == "__main__":
    _main(*sys.argv[1:])
