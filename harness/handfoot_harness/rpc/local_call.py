"""Hold the messages of one gRPC call to a `LocalServer`."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import Final

import trio

from handfoot_harness.rpc.allowance import Allowance
from handfoot_harness.rpc.call import Call, Violation
from handfoot_harness.rpc.clock import RefereeClock
from handfoot_protocol.framing import BadCompressionError, MessageReader, MessageTooLargeError, frame

_MAX_UNSENT_MESSAGES: Final = 4
_MAX_UNREAD_MESSAGES: Final = 2


class LocalCall(Call):
    """Represents a call to a `LocalServer`. It adds `poll` and `post`, which never wait, and times messages.

    `take_bytes`, `add_data` and `end` are for its connection.
    """

    def __init__(
        self,
        headers: Mapping[str, str],
        message_limit: int,
        clock: RefereeClock,
        allowance: Allowance,
        read: Callable[[], None],
        flush: Callable[[], None],
    ) -> None:
        super().__init__(headers)
        self.method = headers.get(":path", "")
        """The path of the method, such as `/handfoot.v1.RefereeService/Play`."""
        self.sent_at: float | None = None
        """When the last message began to leave, by the server's clock. It is None until then."""
        self.read_now = read
        """Reads what has arrived on the socket, without waiting for the connection's task to do so."""
        self.reader = MessageReader(message_limit)
        """A handler may raise its `limit` once it knows the client."""
        self.earns_allowance = False
        """Whether what the client is sent adds to its allowance."""
        self.outbox: deque[bytes] = deque()
        self._clock, self._allowance, self._flush_connection = clock, allowance, flush
        self._inbox: deque[tuple[bytes, float]] = deque()
        self._bytes_sent = 0  # of the first message in the outbox
        self._emptied = trio.Event()

    def poll(self) -> tuple[bytes, float] | None:
        """Return the next message and when it arrived, if there is one."""
        return self._inbox.popleft() if self._inbox else None

    def post(self, message: bytes) -> None:
        """Send a message without waiting. Raise `trio.WouldBlock` if the client has stopped reading."""
        if len(self.outbox) >= _MAX_UNSENT_MESSAGES:
            raise trio.WouldBlock
        self.sent_at = None
        self.outbox.append(frame(message))
        self._flush()

    async def send(self, message: bytes) -> None:
        self._emptied = trio.Event()
        self.post(message)
        await self._emptied.wait()

    def take_bytes(self, limit: int) -> bytes:
        """Remove and return the next bytes to send from `outbox`."""
        message, start = self.outbox[0], self._bytes_sent
        if start == 0 and len(self.outbox) == 1:
            self.sent_at = self._clock.now()
        if self.earns_allowance:
            self._allowance.earn()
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
            for message in self.reader.add(data):
                self._allowance.charge_message(len(message))
                if len(self._inbox) >= _MAX_UNREAD_MESSAGES:
                    self.end(Violation.TOO_MANY)
                    return
                self._inbox.append((message, self._clock.arrival_time()))
                self.on_change()
        except MessageTooLargeError:
            self.end(Violation.TOO_LARGE)
        except BadCompressionError:
            self.end(Violation.BAD_COMPRESSION)

    def end(self, violation: Violation | None = None) -> None:
        """Take no more messages from the client."""
        if not self.ended:
            self.ended, self.violation = True, violation
            self.on_change()

    def _take_message(self) -> bytes | None:
        return self._inbox.popleft()[0] if self._inbox else None

    def _flush(self) -> None:
        self._flush_connection()
