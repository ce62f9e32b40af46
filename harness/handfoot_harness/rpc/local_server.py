"""Serve gRPC to bots and watchers on this machine, directly in trio's thread.

grpcio's server passes every message through three other threads, which costs more than refereeing a turn.
This server uses the h2 library on a plain socket instead. It has no TLS, so services that other machines can
reach use `bridge`.
"""

import errno
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.machine import local_sockets
from handfoot_harness.rpc.call import Call, Handler
from handfoot_harness.rpc.clock import RefereeClock
from handfoot_harness.rpc.local_call import LocalCall
from handfoot_harness.rpc.local_connection import Connection, Limits
from handfoot_protocol.framing import Status

_SECONDS_PER_CONNECTION: Final = 0.01
_RETRY_SECONDS: Final = 0.1
_OUT_OF_RESOURCES: Final = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS)


class LocalServer:
    """Serves one gRPC service, with the standard health checks and reflection.

    It stops when `nursery` is cancelled.
    """

    def __init__(
        self,
        service: str,
        methods: Mapping[str, Handler],
        limits: Limits,
        clock: RefereeClock,
        nursery: trio.Nursery,
    ) -> None:
        self._service, self._limits = service, limits
        self._handlers = {f"/{service}/{name}": handler for name, handler in methods.items()}
        self._clock, self._nursery = clock, nursery
        self._listening = trio.CancelScope()

    def listen(self, path: Path | None = None) -> str:
        """Accept connections as `local_sockets.listen` does, and return the address. Call it only once."""
        listener, address = local_sockets.listen(path, self._limits.connections)
        listener.setblocking(False)
        self._nursery.start_soon(self._accept_connections, listener)
        return address

    def stop_listening(self) -> None:
        """Refuse further connections. Those that are being served go on."""
        self._listening.cancel()

    async def _accept_connections(self, listener: socket.socket) -> None:
        places = trio.Semaphore(self._limits.connections)
        with listener, self._listening:
            while True:
                await places.acquire()
                await trio.lowlevel.wait_readable(listener)
                try:
                    self._nursery.start_soon(self._serve_connection, listener.accept()[0], places)
                except OSError as error:  # any other error means that this client has gone already
                    places.release()
                    if error.errno in _OUT_OF_RESOURCES:
                        await trio.sleep(_RETRY_SECONDS)

    async def _serve_connection(self, client: socket.socket, places: trio.Semaphore) -> None:
        with client:
            client.setblocking(False)
            connection = Connection(
                local_sockets.without_delay(client), self._clock, self._limits, self._start_call
            )
            await connection.serve()
        # Its place stays taken for a while, so that a client gains no allowance by connecting again.
        await trio.sleep(_SECONDS_PER_CONNECTION + connection.allowance.spent)
        places.release()

    def _start_call(self, call: LocalCall) -> None:
        call.earns_allowance = call.method in self._handlers
        self._nursery.start_soon(self._serve_call, call)

    async def _serve_call(self, call: LocalCall) -> None:
        with call.scope:
            await (self._handlers.get(call.method) or self._other_handler(call.method))(call)
            call.finish()

    def _other_handler(self, method: str) -> Handler:
        from handfoot_harness.rpc.standard_services import standard_methods  # slow to import, seldom needed

        return standard_methods([self._service]).get(method, self._refuse)

    async def _refuse(self, call: Call) -> None:
        call.finish(Status.UNIMPLEMENTED, f"there is no such method: the service here is {self._service}")
