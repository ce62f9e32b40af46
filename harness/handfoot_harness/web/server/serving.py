"""Serve a site inside the caller's trio loop. A failure in one connection ends only that connection."""

import mimetypes
import socket
import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import trio
from starlette.types import ASGIApp

from handfoot_harness.errors import UsageError
from handfoot_harness.machine.address import Address
from handfoot_harness.machine.resources import connection_limit
from handfoot_harness.messages import log
from handfoot_harness.web.server.connection import Connection
from handfoot_harness.web.server.security import SecretPathMiddleware
from handfoot_harness.web.site import Site

_ACCEPT_RETRY_SECONDS: Final = 0.1
_MEDIA_TYPES: Final = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""Python takes these from the registry on Windows, where other programs often leave wrong ones."""


@dataclass(frozen=True)
class Tls:
    """This names the PEM files of a certificate and its key."""

    certificate: Path
    key: Path

    def check(self) -> None:
        """Raise `UsageError` if the files cannot be used."""
        self._context()

    def _context(self) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key, "")
        except OSError as error:
            why = "they are not a matching pair" if isinstance(error, ssl.SSLError) else error.strerror
            raise UsageError(
                f"{self.certificate} and {self.key} cannot be used for TLS: {why}. "
                "Give a certificate and its key as PEM files, with no passphrase."
            ) from None
        return context


@asynccontextmanager
async def serve_site(site: Site, address: Address, tls: Tls | None = None) -> AsyncIterator[str]:
    """Serve a site until the block ends, and yield its URL. Port 0 stands for any free port."""
    async with _serve([site], site.app, address, tls._context() if tls else None) as bound:
        yield f"{'https' if tls else 'http'}://{bound}{site.secret_path}"


@asynccontextmanager
async def serve_private_sites(sites: Sequence[Site], address: Address) -> AsyncIterator[list[str]]:
    """Serve private sites on one port until the block ends, and yield URLs that can be passed on."""
    app = SecretPathMiddleware({site.secret_path: site.app for site in sites})
    async with _serve(sites, app, address, None) as bound:
        yield [f"http://{bound.for_other_machines()}{site.secret_path}" for site in sites]


@asynccontextmanager
async def _serve(
    sites: Sequence[Site], app: ASGIApp, address: Address, tls: ssl.SSLContext | None
) -> AsyncIterator[Address]:
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    with _listen(address) as listening:
        host, port = listening.getsockname()[:2]
        async with trio.open_nursery() as nursery:
            for site in sites:
                await nursery.start(site.run)
            nursery.start_soon(_accept_connections, trio.SocketListener(listening), app, tls)
            try:
                yield Address(f"[{host}]" if ":" in host else host, port)
            finally:
                nursery.cancel_scope.cancel()


def _listen(address: Address) -> trio.socket.SocketType:
    is_ipv6 = ":" in address.host
    try:
        listening = socket.create_server(
            (address.host.strip("[]"), address.port),
            family=socket.AF_INET6 if is_ipv6 else socket.AF_INET,
            backlog=socket.SOMAXCONN,
            dualstack_ipv6=is_ipv6 and socket.has_dualstack_ipv6(),  # [::] then takes IPv4 too, as in gRPC
        )
    except (OSError, TypeError):
        raise UsageError(
            f"Cannot listen on {address}: it is in use, or not an address of this machine. Choose another."
        ) from None
    return trio.socket.from_stdlib_socket(listening)


async def _accept_connections(
    listener: trio.SocketListener, app: ASGIApp, tls: ssl.SSLContext | None
) -> None:
    """Accept connections up to the limit. Further ones wait in the kernel's queue."""
    places = trio.Semaphore(connection_limit())

    async def serve(stream: trio.SocketStream) -> None:
        try:
            secured = trio.SSLStream(stream, tls, server_side=True, https_compatible=True) if tls else None
            await Connection(app, stream, secured).serve()
        except* Exception:  # clients cause these at will, so they must not fill the log
            log.debug("A connection failed.", exc_info=True)
        finally:
            stream.socket.close()
            places.release()

    async with trio.open_nursery() as connections:
        while True:
            await places.acquire()
            try:
                connections.start_soon(serve, await listener.accept())
            except OSError:  # the machine is short of descriptors or of memory
                places.release()
                await trio.sleep(_ACCEPT_RETRY_SECONDS)
