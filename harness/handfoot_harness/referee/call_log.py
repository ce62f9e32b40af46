"""Keep a log of the calls into in-process bots, in a file that a worker and its parent both map.

A bot can hang or end its worker at any moment. The parent then reads from the log whose fault that was,
and what each seat had answered and printed, which is enough to finish the record of the game.
"""

import marshal
import mmap
import os
import struct
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final, NamedTuple

# The file starts with three numbers: the call's deadline or zero, its seat, and where the entries end.
_HEADER: Final = struct.Struct("dqq")
_DEADLINE: Final = struct.Struct("d")
_NUMBER: Final = struct.Struct("q")
_SEAT_OFFSET: Final = 8
_END_OFFSET: Final = 16
_FIRST_SIZE: Final = 2**16

LOADING: Final = -1
"""This stands for the seat while a bot is loaded, because it has none yet."""

# These are the kinds of entry, as plain numbers for `marshal`. Each is followed by a seat and these values.
LOAD: Final = 0  # the bot's name
REPLY: Final = 1  # the seconds, the CPU seconds, and for each answer its game, actions, note and refusal
FAULT: Final = 2  # the reason and the detail
OUTPUT: Final = 3  # the bytes that were written


class CallInProgress(NamedTuple):
    seat: int
    deadline: float
    """The time by `time.monotonic`, which all processes share, at which the call is late."""


class CallLog:
    """The log covers the table that is in play. Only the worker writes to it."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("a+b", buffering=0)
        if not os.fstat(self._file.fileno()).st_size:
            self._file.write(bytes(_FIRST_SIZE))
        self._memory = mmap.mmap(self._file.fileno(), 0)
        self._end = _HEADER.size
        self._writing = threading.Lock()  # output arrives on a second thread

    def close(self) -> None:
        self._memory.close()
        self._file.close()

    def clear(self) -> None:
        with self._writing:
            self._end = _HEADER.size
            _NUMBER.pack_into(self._memory, _END_OFFSET, self._end)

    def begin_call(self, seat: int, deadline: float) -> None:
        _NUMBER.pack_into(self._memory, _SEAT_OFFSET, seat)
        _DEADLINE.pack_into(self._memory, 0, deadline)

    def end_call(self) -> None:
        _DEADLINE.pack_into(self._memory, 0, 0.0)

    def add(self, *values: Any) -> None:
        """Add an entry: its kind, its seat and its values."""
        data = marshal.dumps(values)
        with self._writing:
            start, end = self._end, self._end + len(data)
            if end > len(self._memory):
                self._file.write(bytes(end))  # real zeros, so that a full disk raises instead of signalling
                self._memory = mmap.mmap(self._file.fileno(), 0)
            self._memory[start:end] = data
            self._end = end
            _NUMBER.pack_into(self._memory, _END_OFFSET, end)

    def call_in_progress(self) -> CallInProgress | None:
        deadline, seat, _ = _HEADER.unpack_from(self._memory)
        return CallInProgress(seat, deadline) if deadline else None

    def entries(self) -> Iterator[tuple[Any, ...]]:
        """Yield the entries. Call this only once the worker has ended."""
        end = _HEADER.unpack_from(self._memory)[2]
        with open(self._file.name, "rb") as file:
            file.seek(_HEADER.size)
            while file.tell() < end:
                yield marshal.load(file)
