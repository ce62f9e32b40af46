"""This module writes to a reader that may stall, such as a pager, without blocking the referee."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import RawIOBase
from typing import IO, Final, TextIO

from handfoot_harness.machine import system

_CHUNK: Final = 2**16
_DRAIN_SECONDS_AFTER_ERROR: Final = 0.3


@contextmanager
def open_buffered_output(stream: TextIO) -> Iterator[Callable[[str], None]]:
    """Provide a `write` function that never blocks.

    Text that has not been read yet is kept in a temporary file. Leaving the `with` block waits until all of
    it is written.
    """
    stream.flush()
    with tempfile.TemporaryFile() as file:
        buffer = _FileBuffer(file, system.open_output(stream.fileno()))
        try:
            yield lambda text: buffer.write(text.encode(stream.encoding, "replace"))
            buffer.drain(None)
        except BaseException:
            buffer.drain(_DRAIN_SECONDS_AFTER_ERROR)
            raise
        finally:
            buffer.close()


class _FileBuffer:
    """This queues bytes in a file, from which a thread copies them to the target."""

    def __init__(self, file: IO[bytes], target: RawIOBase) -> None:
        self._file, self._target = file, target
        self._written = self._sent = 0
        self._error: OSError | None = None
        self._is_closed = False
        self._changed = threading.Condition()
        threading.Thread(target=self._send, name="buffered output", daemon=True).start()

    def write(self, data: bytes) -> None:
        with self._changed:
            if self._error:
                raise self._error
            if self._sent == self._written:  # so the file stays small while the reader keeps up
                self._sent = self._written = 0
            self._file.seek(self._written)
            self._written += self._file.write(data)
            self._changed.notify_all()

    def drain(self, seconds: float | None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._error or self._sent == self._written, seconds)
        if self._error and seconds is None:
            raise self._error

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _send(self) -> None:
        count = 0
        try:
            while chunk := self._next_chunk(count):
                count = self._target.write(chunk[: chunk.rfind(b"\n") + 1] or chunk) or 0
        except OSError as error:
            with self._changed:
                self._error = error
                self._changed.notify_all()

    def _next_chunk(self, just_sent: int) -> bytes:
        with self._changed:
            self._sent += just_sent
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._is_closed or self._sent < self._written)
            if self._is_closed:
                return b""
            self._file.seek(self._sent)
            return self._file.read(min(self._written - self._sent, _CHUNK))
