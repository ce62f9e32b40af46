"""Speak HTTP/2 with one client of a `LocalServer`, using the h2 library."""

import math
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Final
from urllib.parse import quote

import h2.events
import trio
from h2.exceptions import ProtocolError, StreamClosedError

from handfoot_harness.rpc.allowance import Allowance
from handfoot_harness.rpc.call import Violation
from handfoot_harness.rpc.clock import RefereeClock
from handfoot_harness.rpc.local_call import LocalCall
from handfoot_harness.rpc.local_http2 import FRAME_BYTES, ServerHttp2
from handfoot_protocol.framing import CONTENT_TYPE, Status

_MAX_UNSENT_BYTES: Final = 2**20
_SEND_FLAGS: Final = getattr(socket, "MSG_NOSIGNAL", 0)
_RESPONSE_HEADERS: Final = (
    (":status", "200"),
    CONTENT_TYPE,
    ("grpc-accept-encoding", "identity,deflate,gzip"),
)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Says how much the clients of one server may ask of it."""

    connections: int
    """How many are served at once. Further ones wait."""
    streams: int
    """How many calls one connection may have open."""
    message_bytes: int
    """The size of a message, both as it is sent and unpacked."""
    debt_seconds: float = math.inf
    """How far one read may overdraw a connection's allowance. Beyond that, it is closed."""


class Connection:
    """Speaks HTTP/2 with one client, and gives each new call to `accept`.

    It sends no pings and has no time limits, because a bot that is stopped in a debugger answers nothing.
    The kernel closes a dead process's socket, and the game's clock limits a bot that hangs.
    """

    def __init__(
        self, client: socket.socket, clock: RefereeClock, limits: Limits, accept: Callable[[LocalCall], None]
    ) -> None:
        self.allowance = Allowance()
        self._socket, self._clock, self._limits, self._accept = client, clock, limits, accept
        self._http = ServerHttp2(limits.streams)
        self._calls: dict[int, LocalCall] = {}
        self._unsent = b""
        self._socket_is_full = trio.Event()
        self._scope = trio.CancelScope()
        self._is_open = True

    async def serve(self) -> None:
        """Read and write until the client goes away. If cancelled, tell it that the server is stopping."""
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._write_when_possible)
                    self.flush()
                    while True:
                        await trio.lowlevel.wait_readable(self._socket)
                        self.read()
                        if debt := self.allowance.debt:
                            await trio.sleep(debt)
                            self.allowance.repay(debt)
        finally:
            for call in list(self._calls.values()):
                call.finish(Status.UNAVAILABLE, "the server is stopping")
            self._close()

    def read(self) -> None:
        """Read once from the socket, and pass the messages to their calls."""
        if not self._is_open:
            return
        try:
            data = self._socket.recv(FRAME_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._close()
            return
        try:
            events = self._http.receive_data(data)
        except Exception:  # whatever a client's bytes make h2 raise, it must not stop the server
            self._write()  # h2 has written the reason
            self._close(Violation.BAD_HTTP2)
            return
        self.allowance.charge_read(self._http.take_overhead())
        for event in events:
            if self.allowance.debt > self._limits.debt_seconds:
                self._close(Violation.FLOOD)
                return
            # h2 has read ahead, so a later frame may already have closed this event's stream or connection.
            with suppress(ProtocolError):
                self._handle(event)
        self.flush()

    def flush(self) -> None:
        """Send as much as the socket and HTTP/2's flow control allow."""
        if not self._is_open:
            return
        for stream_id, call in list(self._calls.items()):
            if call.outbox or call.status:
                with suppress(ProtocolError):  # as in `read`: the event that ends the call is still to come
                    self._send_queued(stream_id, call)
        self._write()

    def _handle(self, event: h2.events.Event) -> None:
        if isinstance(event, h2.events.DataReceived):
            if call := self._calls.get(event.stream_id):
                call.add_data(event.data)
            self._http.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
        elif isinstance(event, h2.events.RequestReceived):
            headers = {key.decode("latin-1"): value.decode("latin-1") for key, value in event.headers}
            self.allowance.charge_call()
            self._http.send_headers(event.stream_id, _RESPONSE_HEADERS)
            self._calls[event.stream_id] = LocalCall(
                headers, self._limits.message_bytes, self._clock, self.allowance, self.read, self.flush
            )
            self._accept(self._calls[event.stream_id])
        elif isinstance(event, h2.events.StreamEnded) and event.stream_id in self._calls:
            self._calls[event.stream_id].end()
        elif isinstance(event, h2.events.StreamReset):
            self._remove(event.stream_id)

    def _send_queued(self, stream_id: int, call: LocalCall) -> None:
        """Send a call's messages and then its status, until the client has no room for more."""
        http = self._http
        while call.outbox:
            room = min(http.local_flow_control_window(stream_id), FRAME_BYTES)
            if room <= 0 or self._unsent:
                return
            http.send_data(stream_id, call.take_bytes(room))
            self._write()
        if call.status:
            status, details = call.status
            trailers = [("grpc-status", str(status.value))]
            if details:
                trailers.append(("grpc-message", quote(details, safe=" ,:")))
            http.send_headers(stream_id, trailers, end_stream=True)
            with suppress(StreamClosedError):
                http.reset_stream(stream_id)  # tells a client that is still sending to stop, with no error
            self._remove(stream_id)

    def _write(self) -> None:
        if not (data := self._unsent + self._http.data_to_send()):
            return
        try:
            self._unsent = data[self._socket.send(data, _SEND_FLAGS) :]
        except BlockingIOError:
            self._unsent = data
        except OSError:
            self._unsent = b""  # the client has gone, and `read` will notice that after its last messages
        if len(self._unsent) > _MAX_UNSENT_BYTES:  # it sends pings or the like, and does not read the answers
            self._close(Violation.FLOOD)
        elif self._unsent:
            self._socket_is_full.set()

    async def _write_when_possible(self) -> None:
        while True:
            await self._socket_is_full.wait()
            await trio.lowlevel.wait_writable(self._socket)
            self._socket_is_full = trio.Event()
            self._write()
            self.flush()

    def _remove(self, stream_id: int, violation: Violation | None = None) -> None:
        if call := self._calls.pop(stream_id, None):
            call.end(violation)
            call.scope.cancel()

    def _close(self, violation: Violation | None = None) -> None:
        self._is_open = False
        self._scope.cancel()
        for stream_id in list(self._calls):
            self._remove(stream_id, violation)
