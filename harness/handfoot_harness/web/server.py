"""Serving a site with Hypercorn, inside the caller's trio loop."""

import contextlib
import logging
import os
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import hypercorn.trio
import psutil
import trio
from hypercorn.config import Config, Sockets

from handfoot_harness.address import Address
from handfoot_harness.errors import UsageError
from handfoot_harness.web.site import Site

_STALLED_MILLISECONDS: Final = 60_000


@dataclass(frozen=True)
class Tls:
    """PEM files."""

    certificate: Path
    key: Path

    def check(self) -> None:
        try:
            ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(
                self.certificate, self.key, ""
            )
        except OSError as error:
            why = "they are not a matching pair" if isinstance(error, ssl.SSLError) else error.strerror
            raise UsageError(
                f"{self.certificate} and {self.key} cannot be used for TLS: {why}. "
                "Give a certificate and its key as PEM files, with no passphrase."
            ) from None


class _Config(Config):
    include_server_header = False
    graceful_timeout = 0
    ssl_handshake_timeout = 10
    errorlog = logging.getLogger(__name__)

    def __init__(self, listener: socket.socket, tls: Tls | None) -> None:
        self._listener = listener
        if tls:
            tls.check()
            self.certfile, self.keyfile = str(tls.certificate), str(tls.key)

    def create_sockets(self) -> Sockets:
        return Sockets([self._listener], [], []) if self.ssl_enabled else Sockets([], [self._listener], [])


@asynccontextmanager
async def serve_site(site: Site, address: Address, tls: Tls | None = None) -> AsyncIterator[str]:
    """Serve until the block ends. Port 0 takes a free one. Yields the site's URL."""
    with _listen(address) as listener:
        config, (host, port, *_) = _Config(listener, tls), listener.getsockname()
        app: Any = site.app  # Hypercorn and Starlette spell the ASGI types differently
        async with trio.open_nursery() as nursery:
            nursery.start_soon(site.bulletin.keep_up, site.source.feed)
            (url,) = await nursery.start(hypercorn.trio.serve, app, config)
            try:
                yield url
            finally:
                nursery.cancel_scope.cancel()
                _hang_up(host, port)


def _listen(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host.strip("[]"), address.port), family=family)
    except (OSError, TypeError):
        raise UsageError(
            f"Cannot listen on {address}: it is in use, or not an address of this machine. Choose another."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # drops a browser that has stopped reading
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _STALLED_MILLISECONDS)
    return listener


def _hang_up(host: str, port: int) -> None:
    """Hypercorn shields its writes from cancelling, so one stalled browser would keep it from stopping."""
    for connection in psutil.Process().net_connections("tcp"):
        here = connection.laddr
        if connection.raddr and here and here.port == port and host in (here.ip, "0.0.0.0", "::"):
            with contextlib.suppress(OSError), socket.socket(fileno=os.dup(connection.fd)) as accepted:
                accepted.shutdown(socket.SHUT_RDWR)
