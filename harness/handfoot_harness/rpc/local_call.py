"""Hold the messages of one gRPC call to a `LocalServer`."""

from collections import deque
from collections.abc import Callable
from typing import Final

import trio

from handfoot_harness.rpc.clock import RefereeClock
from handfoot_protocol.framing import (
    BadCompressionError,
    MessageReader,
    MessageTooLargeError,
    Status,
    frame,
)

_MAX_UNSENT_MESSAGES: Final = 4
_MAX_UNREAD_MESSAGES: Final = 16


class LocalCall:
    """Represents one gRPC call, as a stream of messages in each direction. Both queues are bounded.

    A handler uses `receive` or `poll`, `send` or `post`, and `finish`. The rest is for its connection.
    """

    def __init__(
        self,
        method: str,
        message_limit: int,
        clock: RefereeClock,
        read: Callable[[], None],
        flush: Callable[[], None],
    ) -> None:
        self.method = method
        """The path of the method, such as `/handfoot.v1.RefereeService/Play`."""
        self.sent_at: float | None = None
        """When the last message began to leave, by the server's clock. It is None until then."""
        self.ended = False
        """Whether the client will send no more."""
        self.too_large = False
        """Whether the call ended with a message past the server's limit."""
        self.on_change: Callable[[], None] = lambda: None
        """Called when a message has come or `ended` has been set."""
        self.scope = trio.CancelScope()
        """Cancelled when the call is over, which includes the client going away."""
        self.read_now = read
        """Reads what has arrived on the socket, without waiting for the connection's task to do so."""
        self._clock, self._flush = clock, flush
        self._reader = MessageReader(message_limit)
        self._inbox: deque[tuple[bytes, float]] = deque()
        self.outbox: deque[bytes] = deque()
        self._bytes_sent = 0  # of the first message in the outbox
        self._emptied = trio.Event()
        self.status: tuple[Status, str] | None = None

    def poll(self) -> tuple[bytes, float] | None:
        """Return the next message and when it arrived, if there is one."""
        return self._inbox.popleft() if self._inbox else None

    async def receive(self) -> bytes | None:
        """Wait for the next message, or return None at the end. This replaces `on_change`."""
        await trio.lowlevel.checkpoint()
        while not (self._inbox or self.ended):
            changed = trio.Event()
            self.on_change = changed.set
            await changed.wait()
        return self._inbox.popleft()[0] if self._inbox else None

    def post(self, message: bytes) -> None:
        """Send a message without waiting. Raise `trio.WouldBlock` if the client has stopped reading."""
        if len(self.outbox) >= _MAX_UNSENT_MESSAGES:
            raise trio.WouldBlock
        self.sent_at = None
        self.outbox.append(frame(message))
        self._flush()

    async def send(self, message: bytes) -> None:
        """Send a message, and wait until the client has made room for all of it."""
        self._emptied = trio.Event()
        self.post(message)
        await self._emptied.wait()

    def finish(self, status: Status = Status.OK, details: str = "") -> None:
        """End the call after the messages that are already posted. Only the first status counts."""
        if self.status is None:
            self.status = status, details
            self._flush()

    def take_bytes(self, limit: int) -> bytes:
        """Remove and return the next bytes to send from `outbox`."""
        message, start = self.outbox[0], self._bytes_sent
        if start == 0 and len(self.outbox) == 1:
            self.sent_at = self._clock.now()
        self._bytes_sent += limit
        if self._bytes_sent >= len(message):
            self.outbox.popleft()
            self._bytes_sent = 0
            if not self.outbox:
                self._emptied.set()
        return message[start : start + limit]

    def add_data(self, data: bytes) -> None:
        """Take in bytes from the client, and queue the messages that they complete."""
        if self.ended:
            return
        try:
            for message in self._reader.add(data):
                if len(self._inbox) >= _MAX_UNREAD_MESSAGES:
                    self.finish(Status.RESOURCE_EXHAUSTED, "too many messages were sent without waiting")
                    self.end()
                    return
                self._inbox.append((message, self._clock.arrival_time()))
                self.on_change()
        except MessageTooLargeError:
            self.too_large = True
            self.end()
        except BadCompressionError:
            self.finish(Status.INTERNAL, "a compressed message is not valid gzip or deflate data")
            self.end()

    def end(self) -> None:
        """Record that the client will send no more."""
        self.ended = True
        self.on_change()
