"""Show a worker's parent which in-process bot is being called, and until when it may think.

Nothing inside the worker can stop a bot that hangs. So the worker writes each call into a small mapped file,
which costs no system call, and its parent reads that file and kills it when the call is late.
"""

import mmap
import struct
from pathlib import Path
from typing import Final, NamedTuple

_LAYOUT: Final = struct.Struct("d256p")
NO_CALL: Final = bytes(_LAYOUT.size)


class BotCall(NamedTuple):
    deadline: float
    """The time by `time.monotonic`, which all processes share, at which the call is late."""
    bot: str


class CallWriter:
    """The worker's side of the file, which its parent has filled with `NO_CALL`."""

    def __init__(self, path: Path) -> None:
        with path.open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), 0)

    def begin(self, deadline: float, bot: str) -> None:
        _LAYOUT.pack_into(self._memory, 0, deadline, bot.encode())

    def end(self) -> None:
        self._memory[:] = NO_CALL


def read_call(path: Path) -> BotCall | None:
    """Return the call that is in progress, if there is one."""
    deadline, bot = _LAYOUT.unpack(path.read_bytes())
    return BotCall(deadline, bot.decode(errors="replace")) if deadline else None
