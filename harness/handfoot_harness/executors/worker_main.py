"""This is the program of a worker process. It runs the functions that its parent sends, one at a time.

`executors.workers` is the parent's side. A message is a length and a pickle, on a local socket. A pickle can
run any code, so each side first proves who it is, with one of two secrets that the worker is started with.
"""

import inspect
import logging
import os
import pickle
import secrets
import signal
import socket
import struct
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from enum import Enum, auto
from typing import Any, BinaryIO, Final

import trio

from handfoot_harness.errors import HandfootError
from handfoot_harness.machine import local_sockets
from handfoot_harness.machine.event_loop import leaves, run_trio
from handfoot_harness.messages import send_messages_to

LENGTH: Final = struct.Struct("<Q")
SECRETS_VARIABLE: Final = "HANDFOOT_WORKER_SECRETS"

resources: Final = AsyncExitStack()
"""A function may enter a context here, to keep it open until the worker exits."""


class MessageKind(Enum):
    """These are the kinds of message that a worker and its parent exchange."""

    CALL = auto()
    SIDE_CALL = auto()
    """A function to run on a second thread, while a call is in progress. It has no result."""
    UPDATE = auto()
    """A value that a call sends before it returns."""
    RESULT = auto()
    ERROR = auto()


def encode(kind: MessageKind, value: object) -> bytes:
    data = pickle.dumps((kind.value, value), pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def decode(data: bytes | bytearray) -> tuple[MessageKind, Any]:
    """Read a message whose length has been taken off."""
    kind, value = pickle.loads(data)
    return MessageKind(kind), value


_parent: socket.socket
_sending: Final = threading.Lock()


def send_update(value: object) -> None:
    """Send a value to the `on_update` function of the call that is in progress. Any thread may do this."""
    _send(encode(MessageKind.UPDATE, value))


def _send(message: bytes) -> None:
    with _sending, suppress(ConnectionError):  # if the parent has gone, the supervisor ends this process
        _parent.sendall(message)


def _read_messages(stream: BinaryIO, on_call: Callable[[Callable[[], Any] | None], None]) -> None:
    """Run side calls here and pass calls to `on_call`, which gets None when the parent has closed."""
    try:
        with suppress(ConnectionError):
            while head := stream.read(LENGTH.size):
                kind, function = decode(stream.read(*LENGTH.unpack(head)))
                function() if kind is MessageKind.SIDE_CALL else on_call(function)
    finally:
        on_call(None)


async def _reply_to(function: Callable[[], Any]) -> bytes:
    try:
        result = function()
        return encode(MessageKind.RESULT, await result if inspect.iscoroutine(result) else result)
    except Exception as raised:
        error = next(leaves(raised))
        if not isinstance(error, HandfootError):
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return encode(MessageKind.ERROR, error)


async def _serve(stream: BinaryIO) -> None:
    sender, calls = trio.open_memory_channel[Callable[[], Any] | None](2)
    token = trio.lowlevel.current_trio_token()

    def on_call(function: Callable[[], Any] | None) -> None:
        with suppress(trio.RunFinishedError):
            token.run_sync_soon(sender.send_nowait, function)

    threading.Thread(target=_read_messages, args=(stream, on_call), name="parent", daemon=True).start()
    async with resources:
        while function := await calls.receive():
            _send(await _reply_to(function))


def main() -> None:
    """Connect to the socket that the first argument names, and serve the parent until it closes that."""
    global _parent
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    send_messages_to(logging.NullHandler())  # the parent tells the user what matters
    ours, theirs = os.environ.pop(SECRETS_VARIABLE).encode().split()
    _parent = local_sockets.connect(sys.argv[1])
    _parent.sendall(ours)
    stream = _parent.makefile("rb")
    if secrets.compare_digest(stream.read(len(theirs)), theirs):
        run_trio(_serve, stream)
