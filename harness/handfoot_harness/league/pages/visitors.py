"""Identify the visitor of a page. A member signs in with their token, which is then kept in a cookie."""

from collections.abc import Callable
from contextlib import suppress
from typing import Final, TypeAlias

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from handfoot_harness.league.accounts.invitations import authenticate
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.store.database import Database

Page: TypeAlias = Callable[..., Response]

STATUS: Final = {
    ErrorCode.UNKNOWN_TOKEN: 403,
    ErrorCode.PERMISSION_DENIED: 403,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.INVALID_ARGUMENT: 400,
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.RATE_LIMITED: 429,
    ErrorCode.FAILED_PRECONDITION: 409,
    ErrorCode.INTERNAL: 500,
}


def url_of(request: Request, path: str) -> str:
    """Return the URL of one of the league's pages, which may be published under a sub-path."""
    return f"{request.scope['root_path']}{path}"


def visitor(database: Database, request: Request) -> User | None:
    """Return the member who is signed in, or None."""
    with suppress(RefusedError):
        if token := request.cookies.get(_cookie(request)):
            return authenticate(database, token)
    return None


def sign_in(response: Response, request: Request, token: str) -> None:
    """Set the cookie. It lasts only until the browser is closed, because the computer may be shared."""
    response.set_cookie(
        _cookie(request),
        token.strip(),
        path=url_of(request, "") or "/",
        httponly=True,
        # The browser's Origin shows TLS even behind a proxy that does not mention it.
        secure=request.url.scheme == "https" or request.headers.get("origin", "").startswith("https://"),
    )


def sign_out(response: Response, request: Request) -> None:
    response.delete_cookie(_cookie(request), path=url_of(request, "") or "/")


def refuse_other_sites(request: Request) -> None:
    """Refuse a form that another site posted. That site could otherwise act in a member's name."""
    if site := request.headers.get("sec-fetch-site"):
        is_own = site in ("same-origin", "none")
    else:
        origin = request.headers.get("origin")
        is_own = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not is_own:
        raise HTTPException(403, "This form was sent from another site. Use the league's own page.")


def _cookie(request: Request) -> str:
    """Return the cookie's name.

    It includes the port, because browsers share cookies between a host's ports.
    """
    return f"handfoot-{(request.scope.get('server') or ('', 0))[1]}"
