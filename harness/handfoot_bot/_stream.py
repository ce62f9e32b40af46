"""Open the gRPC stream to the referee, on which a bot sends one message and then waits for the next."""

import importlib
import os
import queue
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final, Protocol

os.environ.setdefault("GRPC_VERBOSITY", "ERROR")

import grpc

from handfoot_protocol.codec import PLAY_METHOD

_OPTIONS: Final = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", -1),
    ("grpc.http2.bdp_probe", 0),  # pings that size a window, which small messages never fill
]
_OLDEST_KNOWN, _NEWEST_KNOWN = (1, 68), (1, 86)


class StreamError(Exception):
    """The referee ended the stream with an error, or could not be reached."""


class Stream(Protocol):
    def exchange(self, message: bytes) -> bytes | None:
        """Send a message, and return the referee's next one, or None at the end of the stream."""

    def close(self) -> None: ...


@contextmanager
def open_stream(address: str) -> Iterator[Stream]:
    version = tuple(map(int, grpc.__version__.split(".")[:2]))
    with grpc.insecure_channel(address, _OPTIONS) as channel:
        stream = _CoreStream(channel) if _OLDEST_KNOWN <= version <= _NEWEST_KNOWN else _PublicStream(channel)
        try:
            yield stream
        finally:
            stream.close()


class _PublicStream:
    """Uses grpcio's public interface, which passes each message through two more threads."""

    def __init__(self, channel: Any) -> None:
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._call = channel.stream_stream(PLAY_METHOD)(iter(self._outbox.get, None))

    def exchange(self, message: bytes) -> bytes | None:
        self._outbox.put(message)
        try:
            return next(self._call, None)
        except grpc.RpcError:
            raise StreamError(self._call.details()) from None

    def close(self) -> None:
        self._outbox.put(None)


class _CoreStream:
    """Calls grpcio's private core in this thread, at under half the cost. Only known versions get it."""

    def __init__(self, channel: Any) -> None:
        self._core = core = importlib.import_module("grpc._cython.cygrpc")
        opening = core.SendInitialMetadataOperation(None, 0), core.ReceiveInitialMetadataOperation(0)
        batches = [(opening, "opened"), ((core.ReceiveStatusOnClientOperation(0),), "ended")]
        flags = core.PropagationConstants.GRPC_PROPAGATE_DEFAULTS
        self._call = channel._channel.segregated_call(flags, PLAY_METHOD.encode(), *[None] * 4, batches)
        self._status: Any = None

    def exchange(self, message: bytes) -> bytes | None:
        core, call = self._core, self._call
        both = core.SendMessageOperation(message, 0), core.ReceiveMessageOperation(0)
        if self._status is None:
            call.operate(both, "exchanged")
        while self._status is None:
            event = call.next_event()
            if event.tag == "ended":
                self._status = event.batch_operations[0]
            elif event.tag == "exchanged" and (data := both[1].message()) is not None:
                return bytes(data)
        if self._status.code() != core.StatusCode.ok:
            raise StreamError(self._status.details())
        return None

    def close(self) -> None:
        """Closing the channel cancels the call."""
