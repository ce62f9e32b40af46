"""Add security headers, and keep other web sites and other users from reading a private server."""

import ipaddress
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS: Final = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}


@dataclass(frozen=True)
class SecurityMiddleware:
    """This adds the headers to every response. With `only_localhost`, it refuses other host names."""

    app: ASGIApp
    only_localhost: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                # Only static files have an ETag. A stored page would show on Back after signing out.
                headers.setdefault("cache-control", "private, no-cache" if "etag" in headers else "no-store")
            await send(message)

        app = self.app
        if scope["type"] == "http" and self.only_localhost and not _has_local_host(Headers(scope=scope)):
            app = PlainTextResponse("Open this page as localhost, or by its IP address.", 421)
        await app(scope, receive, send_with_headers)


@dataclass(frozen=True)
class SecretPathMiddleware:
    """Answers only below secret paths, because every user of a machine can reach its loopback ports."""

    apps: Mapping[str, ASGIApp]
    """By path."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app: ASGIApp = PlainTextResponse("Open the whole address that handfoot printed.", 404)
        for path, each in self.apps.items():
            given = f"{scope['path']}/"[: len(path) + 1]
            if secrets.compare_digest(given.encode(), f"{path}/".encode()):
                app = each
        await app(scope, receive, send)


def _has_local_host(headers: Headers) -> bool:
    """Return whether the request is addressed to `localhost` or to an IP address.

    Any web site can point its own name at this machine, and its scripts could then read these pages.
    """
    host = headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    try:
        return name == "localhost" or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
