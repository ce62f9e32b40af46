"""Speak HTTP/2 with one client of a `LocalServer`, using the h2 library."""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Final
from urllib.parse import quote

import h2.events
import trio
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import ProtocolError, StreamClosedError
from h2.settings import SettingCodes, Settings

from handfoot_harness.rpc.clock import RefereeClock
from handfoot_harness.rpc.local_call import LocalCall
from handfoot_protocol.framing import (
    CONTENT_TYPE,
    Status,
)

_MAX_UNSENT_BYTES: Final = 2**20
_FRAME_BYTES: Final = 2**14  # every client accepts a frame of this size
_SEND_FLAGS: Final = getattr(socket, "MSG_NOSIGNAL", 0)

# Frames without content, such as pings, cost the referee time. A client earns some bytes of them with each
# frame of data that it is sent. When it has used those up, the referee reads from it slowly.
_MAX_OVERHEAD_BYTES: Final = 2**15
_OVERHEAD_BYTES_PER_FRAME: Final = 256
_SECONDS_PER_EXCESS_BYTE: Final = 1e-5

_RESPONSE_HEADERS: Final = (
    (":status", "200"),
    CONTENT_TYPE,
    ("grpc-accept-encoding", "identity,deflate,gzip"),
)


class Connection:
    """Speaks HTTP/2 with one client, and gives each new call to `accept`.

    It sends no pings and has no time limits, because a bot that is stopped in a debugger answers nothing.
    The kernel closes a dead process's socket, and the game's clock limits a bot that hangs.
    """

    def __init__(
        self,
        client: socket.socket,
        clock: RefereeClock,
        message_limit: int,
        max_streams: int,
        accept: Callable[[LocalCall], None],
    ) -> None:
        self._socket, self._clock, self._message_limit, self._accept = client, clock, message_limit, accept
        self._http = H2Connection(H2Configuration(client_side=False))
        limits = {**self._http.local_settings, SettingCodes.MAX_CONCURRENT_STREAMS: max_streams}
        self._http.local_settings = Settings(client=False, initial_values=limits)  # type: ignore[arg-type]
        self._http.initiate_connection()
        self._calls: dict[int, LocalCall] = {}
        self._unsent = b""
        self._socket_is_full = trio.Event()
        self._overhead_left = _MAX_OVERHEAD_BYTES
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
                        if self._overhead_left < 0:
                            await trio.sleep(-self._overhead_left * _SECONDS_PER_EXCESS_BYTE)
                            self._overhead_left = 0
        finally:
            for call in list(self._calls.values()):
                call.finish(Status.UNAVAILABLE, "the server is stopping")
            self._close()

    def read(self) -> None:
        """Read once from the socket, and pass the messages to their calls."""
        if not self._is_open:
            return
        try:
            data = self._socket.recv(_FRAME_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._close()
            return
        try:
            events = self._http.receive_data(data)
        except ProtocolError:
            self._write()  # h2 has written the reason
            self._close()
            return
        self._overhead_left -= len(data)
        for event in events:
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
            self._overhead_left += len(event.data)
            if call := self._calls.get(event.stream_id):
                call.add_data(event.data)
            self._http.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
        elif isinstance(event, h2.events.RequestReceived):
            method = dict(event.headers).get(b":path", b"").decode(errors="replace")
            self._http.send_headers(event.stream_id, _RESPONSE_HEADERS)
            self._calls[event.stream_id] = LocalCall(
                method, self._message_limit, self._clock, self.read, self.flush
            )
            self._accept(self._calls[event.stream_id])
        elif isinstance(event, h2.events.StreamEnded) and event.stream_id in self._calls:
            self._calls[event.stream_id].end()
        elif isinstance(event, h2.events.StreamReset):
            self._remove(event.stream_id)
        elif isinstance(event, h2.events.ConnectionTerminated):
            self._close()

    def _send_queued(self, stream_id: int, call: LocalCall) -> None:
        """Send a call's messages and then its status, until the client has no room for more."""
        http = self._http
        while call.outbox:
            room = min(http.local_flow_control_window(stream_id), _FRAME_BYTES)
            if room <= 0 or self._unsent:
                return
            http.send_data(stream_id, call.take_bytes(room))
            self._overhead_left = min(self._overhead_left + _OVERHEAD_BYTES_PER_FRAME, _MAX_OVERHEAD_BYTES)
            self._write()
        if call.status:
            status, details = call.status
            trailers = [("grpc-status", str(status.value)), ("grpc-message", quote(details, safe=" ,:"))]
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
            self._close()
        elif self._unsent:
            self._socket_is_full.set()

    async def _write_when_possible(self) -> None:
        while True:
            await self._socket_is_full.wait()
            await trio.lowlevel.wait_writable(self._socket)
            self._socket_is_full = trio.Event()
            self._write()
            self.flush()

    def _remove(self, stream_id: int) -> None:
        if call := self._calls.pop(stream_id, None):
            call.end()
            call.scope.cancel()

    def _close(self) -> None:
        self._is_open = False
        self._scope.cancel()
        for stream_id in list(self._calls):
            self._remove(stream_id)
