"""Serve one HTTP connection. Hypercorn speaks the protocols, and this module owns the tasks and timeouts.

Hypercorn's own server lets one connection's exception stop all the others, shields its writes from
cancelling, and waits for ever on a request body that nobody reads. Here every task of a connection lives in
one nursery, and nothing is shielded, so a connection can always be ended without touching another.
"""

import logging
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Final

import trio
from hypercorn.config import Config
from hypercorn.events import Closed, Event, RawData
from hypercorn.protocol.h11 import H2CProtocolRequiredError, H2ProtocolAssumedError, H11Protocol
from hypercorn.trio.worker_context import WorkerContext
from starlette.types import ASGIApp, Message, Scope

from handfoot_harness.web.http2 import Http2Protocol

IDLE_SECONDS: Final = 10
"""The time allowed for the TLS handshake, and for each request's headers to arrive."""
STALL_SECONDS: Final = 60
"""The time that a client may take to read one piece of a response."""
_GONE_SECONDS: Final = 5
"""The time that a request may go on after its client has closed or reset it."""
_LINGER_SECONDS: Final = 30
_LINGER_SILENCE_SECONDS: Final = 2
_PIECE_BYTES: Final = 2**16
_QUEUED_PIECES: Final = 4

_log: Final = logging.getLogger(__name__)
_Send = Callable[[Message | None], Awaitable[None]]
"""Hypercorn takes None to mean that the application has returned."""


class _Config(Config):
    include_server_header = False
    errorlog = _log


class Connection:
    """This serves one connection. It is also the task group that Hypercorn's protocols use."""

    def __init__(
        self, app: ASGIApp, socket: trio.SocketStream, tls: trio.SSLStream[trio.SocketStream] | None
    ) -> None:
        self._app, self._socket, self._tls = app, socket, tls
        self._stream = tls or socket
        # Each sender waits for its write, so this holds at most one piece for each request.
        self._writes_in, self._writes_out = trio.open_memory_channel[tuple[bytes, trio.Event]](math.inf)
        self._requests, self._idle_seconds = 0, IDLE_SECONDS

    async def serve(self) -> None:
        """Answer requests until either side ends the connection. The caller closes the socket."""
        async with trio.open_nursery() as self._tasks:
            self._count_requests(0)
            self._tasks.start_soon(self._write_responses)
            await self._read_requests()
            self._idle_seconds = 0  # no further request can come
            self._count_requests(0)
        await self._linger()

    def spawn(self, function: Callable[..., Awaitable[None]], *arguments: object) -> None:
        self._tasks.start_soon(function, *arguments)

    async def spawn_app(
        self, app: ASGIApp, _: Config, scope: Scope, send: _Send
    ) -> Callable[[Message], Awaitable[None]]:
        request = _Request(scope, send)

        async def answer() -> None:
            await request.answer(app)
            self._count_requests(-1)

        self._count_requests(+1)
        self._tasks.start_soon(answer)
        return request.put

    def _count_requests(self, change: int) -> None:
        self._requests += change
        self._tasks.cancel_scope.relative_deadline = math.inf if self._requests else self._idle_seconds

    async def _read_requests(self) -> None:
        if self._tls:
            await self._tls.do_handshake()
        ends = self._socket.socket.getpeername()[:2], self._socket.socket.getsockname()[:2]
        context = WorkerContext(max_requests=None)
        arguments: Any = (self._app, _Config(), context, self, {}, bool(self._tls), *ends, self._on_event)
        is_http2 = self._tls and self._tls.selected_alpn_protocol() == "h2"
        protocol = Http2Protocol(*arguments) if is_http2 else H11Protocol(*arguments)
        await protocol.initiate()
        while data := bytes(await self._stream.receive_some(_PIECE_BYTES)):
            try:
                await protocol.handle(RawData(data))
            except (H2ProtocolAssumedError, H2CProtocolRequiredError) as switch:
                protocol = Http2Protocol(*arguments)
                if isinstance(switch, H2CProtocolRequiredError):
                    await protocol.initiate(switch.headers, switch.settings)
                else:
                    await protocol.initiate()
                await protocol.handle(RawData(switch.data))
        await protocol.handle(Closed())

    async def _on_event(self, event: Event) -> None:
        if isinstance(event, RawData):
            written = trio.Event()
            self._writes_in.send_nowait((event.data, written))
            await written.wait()
        elif isinstance(event, Closed):
            self._tasks.cancel_scope.cancel()

    async def _write_responses(self) -> None:
        """Do all the writing, so that cancelling one request never leaves half an HTTP/2 frame behind."""
        async for data, written in self._writes_out:
            with trio.fail_after(STALL_SECONDS):
                await self._stream.send_all(data)
            written.set()

    async def _linger(self) -> None:
        """Discard what the client is still sending. Closing now would reset it before it reads the answer."""
        await self._socket.send_eof()
        with trio.move_on_after(_LINGER_SECONDS), trio.move_on_after(_LINGER_SILENCE_SECONDS) as silence:
            while await self._socket.receive_some(_PIECE_BYTES):
                silence.relative_deadline = _LINGER_SILENCE_SECONDS


class _Request:
    """This is one request, with the bounded queue that carries its body to the application."""

    def __init__(self, scope: Scope, send: _Send) -> None:
        self._scope, self._send_to_client = scope, send
        self._body_in, self._body_out = trio.open_memory_channel[Message](_QUEUED_PIECES)
        self._is_whole, self._is_gone = False, trio.Event()
        self._running = trio.CancelScope()

    async def put(self, message: Message) -> None:
        if message["type"].endswith(".disconnect"):
            self._is_gone.set()
            self._body_in.close()
            self._running.deadline = trio.current_time() + _GONE_SECONDS
        else:
            self._is_whole = not message.get("more_body")
            with suppress(trio.BrokenResourceError, trio.ClosedResourceError):  # nobody will read it
                await self._body_in.send(message)

    async def answer(self, app: ASGIApp) -> None:
        with self._running, self._body_out:
            if self._scope["type"] == "http":
                try:
                    await app(self._scope, self._receive, self._send)
                except* Exception:
                    _log.exception("The page %.200r failed.", self._scope["path"])
            else:
                await self._send({"type": "websocket.close"})
        await self._send_to_client(None)

    async def _receive(self) -> Message:
        with suppress(trio.EndOfChannel, trio.ClosedResourceError):
            return await self._body_out.receive()
        await self._is_gone.wait()
        return {"type": "http.disconnect"}

    async def _send(self, message: Message) -> None:
        self._body_out.close()  # once the answer has begun, the rest of the request is discarded
        if "headers" in message and not self._is_whole and self._scope["http_version"] != "2":
            # Hypercorn closes the connection after an early answer, so the client must not use it again.
            message = {**message, "headers": [*message["headers"], (b"connection", b"close")]}
        body = message.get("body", b"")
        for start in range(0, len(body) or 1, _PIECE_BYTES):
            piece = message
            if len(body) > _PIECE_BYTES:
                has_more = start + _PIECE_BYTES < len(body) or message.get("more_body", False)
                piece = {**message, "body": body[start : start + _PIECE_BYTES], "more_body": has_more}
            with trio.move_on_after(STALL_SECONDS) as stall:
                await self._send_to_client(piece)
            if stall.cancelled_caught:
                self._running.cancel()
                await trio.lowlevel.checkpoint()
