"""Assemble the league's web site from its pages."""

import re
import time
from pathlib import Path
from urllib.parse import quote, urlencode

from jinja2 import ChoiceLoader, PackageLoader
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from handfoot.native.evaluator.internal import out_of_reach
from handfoot_files.times import show_time
from handfoot_harness.errors import HandfootError
from handfoot_harness.formatting.figures import adjusted_margin, percent
from handfoot_harness.league.challenges.asking import MAX_GAMES
from handfoot_harness.league.db.finals import Stage, all_finals
from handfoot_harness.league.db.league import read_deadline
from handfoot_harness.league.db.submissions import count_waiting
from handfoot_harness.league.errors import hide_internal_error
from handfoot_harness.league.finals.calling import deciding_final
from handfoot_harness.league.ladder.standings import PROVISIONAL_ABOVE
from handfoot_harness.league.pages.accounts import AccountPages
from handfoot_harness.league.pages.bots import BotPages
from handfoot_harness.league.pages.challenges import ChallengePages
from handfoot_harness.league.pages.finals import FinalPages
from handfoot_harness.league.pages.join import JoinPages
from handfoot_harness.league.pages.manual import ManualPages
from handfoot_harness.league.pages.milestones import MilestonePages
from handfoot_harness.league.pages.projector import ProjectorPages
from handfoot_harness.league.pages.rate_limit import RateLimitMiddleware
from handfoot_harness.league.pages.records import RecordRoutes
from handfoot_harness.league.pages.source import LeagueSource
from handfoot_harness.league.pages.submissions import SubmissionPages
from handfoot_harness.league.pages.visitors import VisitorMiddleware, path_and_query, visitor
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.league.submissions.deadline import describe_deadline
from handfoot_harness.league.submissions.lifecycle import split_label
from handfoot_harness.machine.address import Address
from handfoot_harness.model.rules_files import rules_name
from handfoot_harness.play.web.routes import PLAY_STATIC, PLAY_TEMPLATES
from handfoot_harness.printing import quantity
from handfoot_harness.web import Link, Site

_LINKS = [
    Link("Cross table", "/cross"),
    Link("Finals", "/finals"),
    Link("Join", "/join"),
    Link("Manual", "/manual"),
    Link("Submit", "/submit"),
]


def league_site(running: RunningLeague, listen: Address, tls: bool) -> Site:
    league, settings = running.league, running.league.settings

    def page(request: Request, template: str, status: int = 200, /, **context: object) -> Response:
        return site.page(request, template, status, **context)

    def home(request: Request) -> Response:
        with league.database() as database:
            return page(
                request,
                "home.html",
                deadline=read_deadline(database),
                next_final=all_finals(database)[-1],
                decided=deciding_final(database),
            )

    def grpc_address(request: Request) -> str:
        return settings.public_address or _as_reached(listen, request).for_members(tls=tls)

    async def address(request: Request) -> Response:
        """Name the address for commands. One that was given the pages' address asks for this."""
        return PlainTextResponse(grpc_address(request))

    async def health(_: Request) -> Response:
        try:
            waiting, final = await league.query(
                lambda database: (count_waiting(database), all_finals(database)[-1])
            )
        except HandfootError:
            return JSONResponse({"status": "the league's database cannot be read"}, 503)
        snapshot, status = running.standings.snapshot, "ok"
        if final.stage is Stage.CALLED and final.problem:
            # Anyone may ask, and the lines after the first can quote a member's build log.
            cause = re.sub(r"/\S+", "…", final.problem.partition("\n")[0])
            status = f"final {final.number} is held up" + ("" if final.is_held else f": {cause}")
        return JSONResponse(
            {
                "status": status,
                "bots": len(snapshot.active),
                "games": snapshot.games,
                "waiting": waiting,
                "final": running.final_in_play,
            },
            200 if status == "ok" else 503,
        )

    records = RecordRoutes(league)
    routes = [
        Route("/", home),
        Route("/health", health),
        Route("/address", address),
        *BotPages(running, page).routes,
        *FinalPages(league, page).routes,
        *ProjectorPages(running, page).routes,
        *AccountPages(running, page).routes,
        *SubmissionPages(running, page).routes,
        *JoinPages(running, page, grpc_address).routes,
        *MilestonePages(league, page, records).routes,
        *ChallengePages(running, page, records).routes,
        *ManualPages(page).routes,
        *records.routes,
        PLAY_STATIC,
        Mount("/static/league", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    source = LeagueSource(running)
    site = Site(
        source,
        routes=routes,
        links=_LINKS,
        root=settings.base_path,
        middleware=[
            Middleware(RateLimitMiddleware, running.request_limiter),
            Middleware(VisitorMiddleware, league),
        ],
        describe_error=hide_internal_error,
        check_access=source.check_access,
        templates=ChoiceLoader([PackageLoader(__package__), PLAY_TEMPLATES]),
        bot_path=lambda label: f"/bots/{quote(split_label(label)[0])}",
    )
    site.templates.globals.update(
        settings=settings,
        announcement=lambda: running.announcement,
        visitor=visitor,
        sign_in_path=lambda request: (
            f"{settings.base_path}/sign-in?{urlencode({'next': path_and_query(request)})}"
        ),
        rules=rules_name(settings.rules),
        describe_deadline=describe_deadline,
        show_time=show_time,
        percent=percent,
        adjusted_margin=adjusted_margin,
        why_no_reviews=out_of_reach(settings.rules),
        max_challenge_games=MAX_GAMES,
        quantity=quantity,
        milestones=lambda: running.milestones.all,
        provisional_above=PROVISIONAL_ABOVE,
        now=time.time,
    )
    for name in site.templates.list_templates():  # compile now, so that no visitor waits for it
        site.templates.get_template(name)
    return site


def _as_reached(listen: Address, request: Request) -> Address:
    """Return the gRPC address with the host name that the visitor used, which the league may not know."""
    try:
        host = Address.parse(request.headers.get("host", ""), "Host", 0).host
    except HandfootError:
        return listen
    return listen if listen.is_loopback else Address(host, listen.port)
