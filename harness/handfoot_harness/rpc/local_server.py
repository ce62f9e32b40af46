"""Serve gRPC to bots and watchers on this machine, directly in trio's thread.

grpcio's server passes every message through three other threads, which costs more than refereeing a turn.
This server uses the h2 library on a plain socket instead. It has no TLS, so services that other machines can
reach use `bridge`.
"""

import errno
import socket
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Final

import trio
from google.protobuf.message import DecodeError

from handfoot_harness.rpc.clock import RefereeClock
from handfoot_harness.rpc.local_call import LocalCall
from handfoot_harness.rpc.local_connection import Connection
from handfoot_protocol.framing import Status

Handler = Callable[[LocalCall], Awaitable[None]]
"""Serves one call, and is cancelled if the client goes away. The call is finished when it returns."""

_RETRY_SECONDS: Final = 0.1
_OUT_OF_RESOURCES: Final = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS)


class LocalServer:
    """Serves one gRPC service, with the standard health checks and reflection.

    It stops when `nursery` is cancelled. A message of more than `message_limit` bytes ends its call.
    """

    def __init__(
        self,
        service: str,
        methods: Mapping[str, Handler],
        message_limit: int,
        clock: RefereeClock,
        nursery: trio.Nursery,
        *,
        streams_per_connection: int = 1000,
    ) -> None:
        self._service, self._message_limit = service, message_limit
        self._max_streams = streams_per_connection
        self._handlers = {f"/{service}/{name}": handler for name, handler in methods.items()}
        self._clock, self._nursery = clock, nursery

    def listen_on_socket(self, path: Path) -> None:
        """Start to accept connections on a new Unix socket."""
        self._listen(socket.create_server(str(path), family=socket.AF_UNIX, backlog=socket.SOMAXCONN))

    def listen_on_loopback(self) -> int:
        """Start to accept connections on a free loopback port, and return its number."""
        listener = socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN)
        self._listen(listener)
        return int(listener.getsockname()[1])

    def _listen(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        self._nursery.start_soon(self._accept_connections, listener)

    async def _accept_connections(self, listener: socket.socket) -> None:
        with listener:
            while True:
                await trio.lowlevel.wait_readable(listener)
                try:
                    self._nursery.start_soon(self._serve_connection, listener.accept()[0])
                except OSError as error:  # any other error means that this client has gone already
                    if error.errno in _OUT_OF_RESOURCES:
                        await trio.sleep(_RETRY_SECONDS)

    async def _serve_connection(self, client: socket.socket) -> None:
        with client:
            client.setblocking(False)
            if client.family == socket.AF_INET:
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            await Connection(
                client, self._clock, self._message_limit, self._max_streams, self._start_call
            ).serve()

    def _start_call(self, call: LocalCall) -> None:
        self._nursery.start_soon(self._serve_call, call)

    async def _serve_call(self, call: LocalCall) -> None:
        with call.scope:
            try:
                await self._handlers.get(call.method, self._serve_standard_call)(call)
            except DecodeError:
                call.finish(Status.INVALID_ARGUMENT, "the message is not of the type that this method takes")
            except trio.WouldBlock:
                call.finish(Status.RESOURCE_EXHAUSTED, "the replies are not being read")
            call.finish()

    async def _serve_standard_call(self, call: LocalCall) -> None:
        from handfoot_harness.rpc import standard_services  # slow to import, and seldom needed

        await standard_services.serve(call, self._service)
