"""Serve the pages on which a person signs up, signs in, sees their team and signs out."""

import re

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from handfoot_harness.league.accounts.invitations import authenticate
from handfoot_harness.league.accounts.sign_up import check_link, sign_up
from handfoot_harness.league.accounts.teams import team_code
from handfoot_harness.league.db.sign_up_link import read_link
from handfoot_harness.league.db.submissions import active_versions
from handfoot_harness.league.db.users import User, users_of_team
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.pages import visitors
from handfoot_harness.league.pages.forms import read_form
from handfoot_harness.league.pages.visitors import STATUS, Page, for_members, refuse_other_sites, url_of
from handfoot_harness.league.rate_limits import RateLimitedError
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.messages import log
from handfoot_harness.store.database import Database


class AccountPages:
    """These routes serve the forms to sign up, in and out, and a member's own page."""

    def __init__(self, running: RunningLeague, page: Page) -> None:
        self._running, self._league, self._page = running, running.league, page
        self.routes = [
            Route("/sign-up/{secret}", self._sign_up, methods=["GET", "POST"]),
            Route("/sign-in", self._sign_in_page),
            Route("/sign-in", self._sign_in, methods=["POST"]),
            Route("/sign-out", self._sign_out, methods=["POST"]),
            Route("/account", for_members(page, self._account)),
        ]

    async def _sign_up(self, request: Request) -> Response:
        secret, form = request.path_params["secret"], {"name": "", "team": "", "code": ""}
        try:
            if request.method != "POST":
                await self._check_link(request, secret)
                return self._page(request, "sign_up.html", form=form, problem="")
            refuse_other_sites(request)
            self._running.sign_up_limiter.count(request.scope["client"][0])
            form = await read_form(request)
            token = await self._league.query(sign_up, secret, form["name"], form["team"], form["code"])
        except RefusedError as error:
            if error.code is ErrorCode.INVALID_ARGUMENT:
                return self._page(request, "sign_up.html", 400, form=form, problem=str(error))
            raise HTTPException(STATUS[error.code], str(error), _retry_after(error)) from None
        user = await self._league.query(authenticate, token)
        log.info("%s has signed up, in the team %s.", user.name, user.team_name)
        visitors.set_visitor(request, user)
        response = await self._account(request, user, token)
        visitors.sign_in(response, request, token)
        return response

    async def _check_link(self, request: Request, secret: str) -> None:
        try:
            await self._league.query(check_link, secret)
        except RefusedError:
            self._running.sign_up_limiter.count(request.scope["client"][0])
            raise

    async def _sign_in_page(self, request: Request) -> Response:
        return self._page(request, "sign_in.html", problem="", next=request.query_params.get("next", ""))

    async def _sign_in(self, request: Request) -> Response:
        refuse_other_sites(request)
        form = await read_form(request)
        try:
            await self._running.authenticate(form["token"], request.scope["client"][0])
        except RefusedError as error:
            status = STATUS[error.code]
            refusal = self._page(request, "sign_in.html", status, problem=str(error), next=form["next"])
            refusal.headers.update(_retry_after(error))
            return refusal
        response = RedirectResponse(_own_page(request, form["next"]), 303)
        visitors.sign_in(response, request, form["token"])
        return response

    async def _sign_out(self, request: Request) -> Response:
        refuse_other_sites(request)
        response = RedirectResponse(url_of(request, "/sign-in"), 303)
        visitors.sign_out(response, request)
        return response

    async def _account(self, request: Request, user: User, new_token: str = "") -> Response:
        def read(database: Database) -> dict[str, object]:
            link = read_link(database)
            return {
                "members": users_of_team(database, user.team),
                "bots": [each for each in active_versions(database) if each.team == user.team],
                "code": team_code(database, user.team) if link and link.is_open else "",
            }

        team = await self._league.query(read)
        return self._page(request, "account.html", user=user, new_token=new_token, **team)


def _retry_after(error: RefusedError) -> dict[str, str]:
    return {"retry-after": str(error.seconds)} if isinstance(error, RateLimitedError) else {}


def _own_page(request: Request, path: str) -> str:
    """Return the page to show after signing in. A link from elsewhere must not lead to another site."""
    root = re.escape(url_of(request, "/"))
    is_own = re.fullmatch(rf"{root}(?!/|sign-)[\w@%+=&?./~-]*", path, re.ASCII) and ".." not in path
    return path if is_own else url_of(request, "/submit")
