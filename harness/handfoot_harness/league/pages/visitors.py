"""Identify the visitor of a page. A member signs in with their token, which is then kept in a cookie."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Final, TypeAlias

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from handfoot_harness.errors import HandfootError
from handfoot_harness.league.accounts.invitations import authenticate
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError, hide_internal_error
from handfoot_harness.league.folder import League
from handfoot_harness.web.server.origins import is_from_another_site

Page: TypeAlias = Callable[..., Response]
MemberHandler: TypeAlias = Callable[[Request, User], Awaitable[Response]]

_MEMBER: Final = "handfoot.member"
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


@dataclass(frozen=True)
class VisitorMiddleware:
    """This middleware looks up the member who is signed in, once for each request."""

    app: ASGIApp
    league: League

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, app = Request(scope), self.app
        token = request.cookies.get(_cookie(request))
        if token and not scope["path"].startswith(url_of(request, "/static/")):
            try:
                set_visitor(request, await self.league.query(authenticate, token))
            except RefusedError:
                pass
            except HandfootError as error:
                app = PlainTextResponse(hide_internal_error(error), 503)
        await app(scope, receive, send)


def set_visitor(request: Request, user: User) -> None:
    request.scope[_MEMBER] = user


def visitor(request: Request) -> User | None:
    """Return the member who is signed in, or None."""
    return request.scope.get(_MEMBER)


def for_members(page: Page, answer: MemberHandler) -> Callable[[Request], Awaitable[Response]]:
    """Wrap a handler so that it gets the member. Anyone else gets the form to sign in, and to come back."""

    async def handle(request: Request) -> Response:
        if request.method == "POST":
            refuse_other_sites(request)
        if not (user := visitor(request)):
            return ask_to_sign_in(page, request)
        try:
            return await answer(request, user)
        except RefusedError as error:
            raise HTTPException(STATUS[error.code], str(error)) from None

    return handle


def ask_to_sign_in(page: Page, request: Request) -> Response:
    if request.method == "POST":
        problem = "Your sign-in had ended, so nothing was submitted. Sign in, and send the form again."
        sent_from = request.headers.get("referer", "").partition("://")[2].partition("/")[2]
        return page(request, "sign_in.html", 403, problem=problem, next=f"/{sent_from}")
    status = 200 if request.url.path == url_of(request, "/submit") else 403  # every page links to that one
    return page(request, "sign_in.html", status, problem="", next=path_and_query(request))


def path_and_query(request: Request) -> str:
    return f"{request.url.path}?{request.url.query}".removesuffix("?")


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
    if is_from_another_site(request):
        raise HTTPException(403, "This form was sent from another site. Use the league's own page.")


def _cookie(request: Request) -> str:
    """Return the cookie's name.

    It includes the port, because browsers share cookies between a host's ports.
    """
    return f"handfoot-{(request.scope.get('server') or ('', 0))[1]}"
