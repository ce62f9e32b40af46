"""Carry gRPC messages on an HTTP/2 stream: each has a compression flag and a length in front of it.

The format is defined in doc/PROTOCOL-HTTP2.md of the gRPC project. HTTP/2 itself is left to the h2 library.
"""

import struct
import zlib
from collections.abc import Iterator
from enum import IntEnum
from typing import Final

CONTENT_TYPE: Final = ("content-type", "application/grpc")
_PREFIX: Final = struct.Struct(">?I")
_GZIP_OR_DEFLATE: Final = zlib.MAX_WBITS | 32


class Status(IntEnum):
    """Lists the gRPC status codes with which a referee or a league ends a call."""

    OK = 0
    INVALID_ARGUMENT = 3
    NOT_FOUND = 5
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    UNIMPLEMENTED = 12
    INTERNAL = 13
    UNAVAILABLE = 14
    UNAUTHENTICATED = 16


class MessageTooLargeError(Exception):
    """A message is larger than the reader's limit."""


class BadCompressionError(Exception):
    """A message is marked as compressed, but it is not valid gzip or deflate data."""


def frame(message: bytes) -> bytes:
    """Return a message as it is sent, without compression."""
    return _PREFIX.pack(False, len(message)) + message


class MessageReader:
    """Collects a stream's data, which may be cut anywhere, and splits it into messages."""

    def __init__(self, limit: int = 2**32) -> None:
        self.limit = limit
        self._buffer = bytearray()

    def add(self, data: bytes) -> Iterator[bytes]:
        """Yield the messages that this data completes. An oversized one is refused before it arrives.

        Each is unpacked only when it is asked for, because a few bytes can hold many large messages.
        """
        buffer = self._buffer
        buffer += data
        while len(buffer) >= _PREFIX.size:
            is_compressed, size = _PREFIX.unpack_from(buffer)
            if size > self.limit:
                raise MessageTooLargeError
            if len(buffer) < (end := _PREFIX.size + size):
                break
            message = bytes(buffer[_PREFIX.size : end])
            del buffer[:end]
            yield self._decompress(message) if is_compressed else message

    def _decompress(self, data: bytes) -> bytes:
        decompressor = zlib.decompressobj(_GZIP_OR_DEFLATE)
        try:
            message = decompressor.decompress(data, self.limit + 1)
        except zlib.error:
            raise BadCompressionError from None
        if len(message) > self.limit:
            raise MessageTooLargeError
        if not decompressor.eof:
            raise BadCompressionError
        return message
