"""This module defines the pages that a run and a league share. A league adds its own to them."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Final, NamedTuple
from urllib.parse import urlencode

import trio
from jinja2 import BaseLoader, ChoiceLoader, PackageLoader, PrefixLoader
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from handfoot_harness.errors import HandfootError
from handfoot_harness.formatting.charts import elo_axis
from handfoot_harness.formatting.html_templates import html_templates
from handfoot_harness.frames.frame import team_names
from handfoot_harness.live.snapshot import FeedSnapshot
from handfoot_harness.model.game_ids import GameId, game_name
from handfoot_harness.store.games import GameRow
from handfoot_harness.store.listing import GameFilter
from handfoot_harness.web.followed_games import FollowedGames
from handfoot_harness.web.game_routes import GameRoutes
from handfoot_harness.web.live_routes import CheckAccess, LiveRoutes
from handfoot_harness.web.server.events import Emit, EventStream, is_poll
from handfoot_harness.web.server.proxy import ProxyMiddleware
from handfoot_harness.web.server.security import SecretPathMiddleware, SecurityMiddleware
from handfoot_harness.web.source import Source

STATIC_PACKAGES: Final = ("handfoot_harness.web", "static"), ("handfoot_harness.formatting", "static")
"""The folders whose files are served under /static."""
_LAST_GAMES: Final = 8
_LIVE_PARTS: Final = ("status", "standings", "tables", "latest")
"""Each is a template in parts/, and fills the element that has its name as `data-live`."""


class Link(NamedTuple):
    text: str
    path: str


def _games_of(name: str) -> str:
    return f"/games?{urlencode({'bot': name})}"


async def _anyone_may_follow(game: int, request: Request) -> None:
    pass


class Site:
    """A site is the web application for one source of games.

    `routes` and `templates` take priority over the built-in ones, which remain available as "web/NAME".
    `bot_path` returns the page to which a bot's name links. With `only_localhost`, other host names are
    refused. `describe_error` returns what a visitor is told about a `HandfootError`.

    `root` is the path under which a proxy publishes the site, such as "/canasta". Templates put it in front
    of every URL, and scripts import it from elements.js. A `private` site has a random root instead, and
    answers nowhere else.
    """

    def __init__(
        self,
        source: Source,
        *,
        routes: Sequence[BaseRoute] = (),
        links: Sequence[Link] = (),
        templates: BaseLoader | None = None,
        bot_path: Callable[[str], str] = _games_of,
        only_localhost: bool = False,
        root: str = "",
        private: bool = False,
        describe_error: Callable[[Exception], str] = str,
        check_access: CheckAccess = _anyone_may_follow,
        middleware: Sequence[Middleware] = (),
    ) -> None:
        self.source, self.snapshot = source, FeedSnapshot()
        self._describe_error = describe_error
        self.secret_path = f"/{secrets.token_hex(12)}" if private else ""
        root = self.secret_path or root
        own = PackageLoader(__package__)
        loaders = [*filter(None, [templates]), own, PrefixLoader({"web": own})]
        self.templates = html_templates(ChoiceLoader(loaders))
        self.templates.globals.update(
            root=root,
            game_name=game_name,
            ladder_end=int(GameId(0, final=1)),
            source=source,
            snapshot=self.snapshot,
            links=[
                Link("Standings", "/"),
                Link("Games", "/games"),
                Link("Live", "/live"),
                Link("Rules", "/rules"),
                *links,
            ],
            icon=f"{root}/static/icon.svg",
            stylesheet=lambda name: Markup('<link rel="stylesheet" href="%s/static/%s">') % (root, name),
            bot_path=bot_path,
            live_part=self._live_part,
            elo_axis=lambda board: elo_axis(board.results.standings),
            team_names=team_names,
        )
        self._parts: dict[str, str] = {}
        self._parts_of: trio.Event | None = None
        self._parts_board = self.snapshot.leaderboard
        self._latest_games: Sequence[GameRow] = ()
        self._latest_games_of: trio.Event | None = None
        self._followed_games = FollowedGames(source.feed)
        shared = [
            Route("/", self._home),
            Route("/events", self._events),
            Route("/rules", self._rules),
            *GameRoutes(source, self.page).routes,
            *LiveRoutes(self._followed_games, self.snapshot, check_access).routes,
            Mount("/static", StaticFiles(packages=list(STATIC_PACKAGES))),
        ]
        handlers = dict.fromkeys((HTTPException, HandfootError), self._refusal)
        pages = Starlette(routes=[*routes, *shared], exception_handlers=handlers, middleware=middleware)
        # The proxy's headers are applied first, because the checks after it need the real client and scheme.
        public = ProxyMiddleware(SecurityMiddleware(pages, only_localhost), root)
        self.app = SecretPathMiddleware({root: public}) if private else public

    def page(self, request: Request, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
        return HTMLResponse(self.templates.get_template(template).render(context, request=request), status)

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Follow the source's feed for ever. This must run while the site is served."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.snapshot.follow_feed, self.source.feed)
            await nursery.start(self._followed_games.run)
            task_status.started()

    async def _home(self, request: Request) -> Response:
        await self._update_latest_games()
        return self.page(request, "home.html")

    async def _rules(self, request: Request) -> Response:
        return self.page(request, "rules.html")

    async def _update_latest_games(self) -> None:
        """Read the last games of a run that has ended, once for each change. A run in play lists none."""
        changed = self.snapshot.changed
        if not self.snapshot.ending:
            self._latest_games = ()
        elif self._latest_games_of is not changed:
            with suppress(HandfootError):  # the status shows a folder that cannot be read
                found = await trio.to_thread.run_sync(self.source.games, GameFilter())
                self._latest_games, self._latest_games_of = found.rows[:_LAST_GAMES], changed
                self._parts.pop("latest", None)

    async def _refusal(self, request: Request, error: Exception) -> Response:
        headers: Mapping[str, str] = {}
        if isinstance(error, HTTPException):
            status, detail, headers = error.status_code, error.detail, error.headers or {}
        else:
            status, detail = 503, self._describe_error(error)
        response = self.page(request, "refusal.html", status, phrase=HTTPStatus(status).phrase, detail=detail)
        response.headers.update(headers)
        return response

    def _live_part(self, name: str) -> str:
        """Return the HTML of a live part. It is rendered once for each change, for all browsers."""
        if self._parts_of is not self.snapshot.changed:
            # The tables change twice a second, but a large league's standings are slow to render.
            kept = ["standings"] if self._parts_board is self.snapshot.leaderboard else []
            self._parts = {name: part for name, part in self._parts.items() if name in kept}
            self._parts_of, self._parts_board = self.snapshot.changed, self.snapshot.leaderboard
        parts = self._parts
        if name not in parts:
            parts[name] = self.templates.get_template(f"parts/{name}.html").render(latest=self._latest_games)
        return parts[name]

    async def _events(self, request: Request) -> Response:
        async def produce(emit: Emit) -> None:
            sent: dict[str, str] = {}
            while True:
                changed = self.snapshot.changed
                await self._update_latest_games()
                parts = {name: self._live_part(name) for name in _LIVE_PARTS}
                if fresh := {name: part for name, part in parts.items() if sent.get(name) != part}:
                    await emit("parts", fresh)
                sent = parts
                if is_poll(request):
                    return await emit("pause", "")
                await changed.wait()

        return EventStream(produce)
