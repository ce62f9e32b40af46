"""Serve an ASGI application on one HTTP/1.1 connection. The h11 library speaks the protocol.

A request is read only when the application asks for it, and a response is written before the application
goes on. So nothing is queued, and a connection can always be ended without touching another.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from email.utils import formatdate
from http import HTTPStatus
from typing import Final
from urllib.parse import unquote

import h11
import trio
from starlette.types import ASGIApp, Message, Scope

from handfoot_harness.messages import log

IDLE_SECONDS: Final = 10
"""The time allowed for the TLS handshake, and for each request's headers to arrive."""
STALL_SECONDS: Final = 60
"""The time that a client may take to read one piece of a response."""
_LINGER_SECONDS: Final = 30
_LINGER_SILENCE_SECONDS: Final = 2
_PIECE_BYTES: Final = 2**16


class Connection:
    """Serves the requests of one connection, one after another."""

    def __init__(
        self, app: ASGIApp, socket: trio.SocketStream, tls: trio.SSLStream[trio.SocketStream] | None
    ) -> None:
        self._app, self._socket, self._tls = app, socket, tls
        self._stream = tls or socket
        self._http = h11.Connection(h11.SERVER)
        # Each sender waits for its write, so this holds at most one piece for each of a page's tasks.
        self._writes_in, self._writes_out = trio.open_memory_channel[tuple[bytes, trio.Event]](math.inf)
        self._omits_body = False

    async def serve(self) -> None:
        """Answer requests until either side ends the connection. The caller closes the socket."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write_responses)
            while request := await self._next_request():
                scope, self._omits_body = self._scope(request), request.method == b"HEAD"
                try:
                    await self._app(scope, self._receive, self._send)
                except* Exception:
                    log.exception("The page %.200r failed.", scope["path"])
                if (self._http.our_state, self._http.their_state) != (h11.DONE, h11.DONE):
                    break
                self._http.start_next_cycle()
            nursery.cancel_scope.cancel()
        await self._linger()

    async def _next_request(self) -> h11.Request | None:
        with trio.move_on_after(IDLE_SECONDS):
            try:
                event = await self._next_event()
                return event if isinstance(event, h11.Request) else None
            except h11.RemoteProtocolError as error:
                await self._start_response(error.error_status_hint, [(b"content-length", b"0")])
        return None

    async def _next_event(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            self._http.receive_data(bytes(await self._stream.receive_some(_PIECE_BYTES)))
        return event

    def _scope(self, request: h11.Request) -> Scope:
        path, _, query = request.target.partition(b"?")
        return {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.3"},
            "http_version": request.http_version.decode(),
            "method": request.method.decode(),
            "scheme": "https" if self._tls else "http",
            "path": unquote(path),
            "raw_path": path,
            "query_string": query,
            "root_path": "",
            "headers": list(request.headers),
            "client": self._socket.socket.getpeername()[:2],
            "server": self._socket.socket.getsockname()[:2],
        }

    async def _receive(self) -> Message:
        """Return the next piece of the request's body. After the last one, wait for the client to leave."""
        if self._http.they_are_waiting_for_100_continue:
            await self._write(h11.InformationalResponse(status_code=100, headers=[], reason="Continue"))
        with suppress(h11.RemoteProtocolError, trio.BrokenResourceError):
            event = await self._next_event()
            if isinstance(event, h11.Data):
                return {"type": "http.request", "body": bytes(event.data), "more_body": True}
            if isinstance(event, h11.EndOfMessage):
                return {"type": "http.request", "body": b"", "more_body": False}
            if event is h11.PAUSED:  # it has sent its next request already
                await trio.sleep_forever()
        return {"type": "http.disconnect"}

    async def _send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            await self._start_response(message["status"], message.get("headers", ()))
            return
        body = b"" if self._omits_body else message.get("body", b"")
        for start in range(0, len(body), _PIECE_BYTES):
            await self._write(h11.Data(body[start : start + _PIECE_BYTES]))
        if not message.get("more_body"):
            await self._write(h11.EndOfMessage())

    async def _start_response(self, status: int, given: Iterable[tuple[bytes, bytes]]) -> None:
        headers = [*given, (b"date", formatdate(usegmt=True).encode())]
        with suppress(h11.RemoteProtocolError):  # discard what has come of a body that nobody has read
            while self._http.their_state is h11.SEND_BODY and self._http.next_event() is not h11.NEED_DATA:
                pass
        if self._http.their_state in (h11.SEND_BODY, h11.ERROR):
            headers.append((b"connection", b"close"))
        await self._write(h11.Response(status_code=status, headers=headers, reason=HTTPStatus(status).phrase))

    async def _write(self, event: h11.Event) -> None:
        written = trio.Event()
        self._writes_in.send_nowait((self._http.send(event) or b"", written))
        await written.wait()

    async def _write_responses(self) -> None:
        """Do all the writing, so that cancelling one of a page's tasks never leaves half a piece behind.

        If the client has gone or does not read, the error ends the connection and its page.
        """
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
