"""Refuse the requests of a client that is over its limit, before they cause any work."""

from dataclasses import dataclass
from typing import Final

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from handfoot_harness.league.rate_limits import RateLimitedError, RateLimiter

_STATIC_COST: Final = 0.1
"""A page comes with about ten styles and scripts, which are cheap to serve."""


@dataclass(frozen=True)
class RateLimitMiddleware:
    """This middleware counts each client's requests, and refuses those over the limit."""

    app: ASGIApp
    limiter: RateLimiter

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        is_static = scope["path"].removeprefix(scope["root_path"]).startswith("/static/")
        try:
            self.limiter.count(scope["client"][0], _STATIC_COST if is_static else 1)
        except RateLimitedError as error:
            app = PlainTextResponse(str(error), 429, {"retry-after": str(error.seconds)})
        await app(scope, receive, send)
