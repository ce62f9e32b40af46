"""Define one gRPC call as its handler sees it, whichever of the two servers received it."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from enum import Enum

import trio

from handfoot_protocol.framing import Status


class Violation(Enum):
    """Lists the reasons for which a server stops reading a call. Each value completes "it sent"."""

    TOO_LARGE = "a message that is too large"
    TOO_MANY = "too many messages without waiting for a reply"
    BAD_COMPRESSION = "a compressed message that is not valid gzip or deflate data"
    BAD_HTTP2 = "invalid or oversized HTTP/2 frames"
    FLOOD = "a flood of pings, settings, streams or messages"

    @property
    def status(self) -> Status:
        is_invalid = self in (Violation.BAD_COMPRESSION, Violation.BAD_HTTP2)
        return Status.INTERNAL if is_invalid else Status.RESOURCE_EXHAUSTED


class Call(ABC):
    """Represents one call as a stream of bytes in each direction, which covers unary calls too.

    Both queues are bounded.
    """

    def __init__(self, metadata: Mapping[str, str | bytes], peer: str = "") -> None:
        self.metadata = metadata
        self.peer = peer
        """The client's address, such as `ipv6:[::1]:7460`. A local server leaves it empty."""
        self.ended = False
        """Whether no more messages will come."""
        self.violation: Violation | None = None
        """Why the server stopped reading, if the client did not end the stream itself."""
        self.on_change: Callable[[], None] = lambda: None
        """Called when a message has come or `ended` has been set."""
        self.scope = trio.CancelScope()
        """Cancelled when the call is over, which includes the client going away."""
        self.status: tuple[Status, str] | None = None

    async def receive(self) -> bytes | None:
        """Wait for the next message, or return None at the end. This replaces `on_change`."""
        await trio.lowlevel.checkpoint()
        while True:
            had_ended = self.ended  # read first, because another thread may add a message and then end
            if (message := self._take_message()) is not None or had_ended:
                return message
            changed = trio.Event()
            self.on_change = changed.set
            await changed.wait()

    @abstractmethod
    async def send(self, message: bytes) -> None:
        """Send a message, and wait until the client has made room for all of it."""

    def finish(self, status: Status = Status.OK, details: str = "") -> None:
        """End the call after the messages that are already queued. Only the first status counts."""
        if self.status is None:
            if status is Status.OK and self.violation:
                status, details = self.violation.status, f"the client sent {self.violation.value}"
            self.status = status, details
            self._flush()

    @abstractmethod
    def _take_message(self) -> bytes | None:
        """Remove and return the next message, if one has come."""

    @abstractmethod
    def _flush(self) -> None:
        """Start to send the queued messages and the status."""


Handler = Callable[[Call], Awaitable[None]]
"""Serves one call, and is cancelled if the client goes away. The call is finished when it returns."""
