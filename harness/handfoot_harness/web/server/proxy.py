"""Make a request that came through a reverse proxy look as it did when the browser sent it."""

import ipaddress
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from handfoot_harness.machine.address import Address


@dataclass(frozen=True)
class ProxyMiddleware:
    """Restore a request's scheme, client address and path.

    Anyone can send the X-Forwarded headers, so they are trusted only in requests from loopback.
    """

    app: ASGIApp
    root: str
    """The path under which the site is published, or "". The proxy may remove it or pass it on."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            path = scope["path"]
            has_root = f"{path}/".startswith(f"{self.root}/")
            scope = {**scope, "root_path": self.root, "path": path if has_root else self.root + path}
            if (client := scope.get("client")) and Address(*client).is_loopback:
                _apply_forwarded_headers(scope)
        await self.app(scope, receive, send)


def _apply_forwarded_headers(scope: Scope) -> None:
    headers = Headers(scope=scope)
    # In a list of schemes, the first is the one that the browser used.
    if headers.get("x-forwarded-proto", "").partition(",")[0].strip().lower() == "https":
        scope["scheme"] = "https"
    # In a list of addresses, only the last comes from the proxy. The client can invent the others.
    address = ",".join(headers.getlist("x-forwarded-for")).rpartition(",")[2].strip()
    with suppress(ValueError):
        scope["client"] = (str(ipaddress.ip_address(address)), 0)
