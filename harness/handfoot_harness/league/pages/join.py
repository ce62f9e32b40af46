"""Serve the Join page, and the starters, the wheels and the rules file that it offers."""

from collections.abc import Callable
from typing import Final

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from handfoot.internal import PRESETS
from handfoot_harness.league.db.league import read_deadline
from handfoot_harness.league.pages.visitors import Page
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.league.submissions.starter_archives import STARTER_NAME, python_example
from handfoot_harness.league.wheels import find_wheels
from handfoot_harness.model.rules_files import rules_toml
from handfoot_harness.starters.language import STARTERS, Language

_TITLES: Final = {Language.NODE: "JavaScript"}


class JoinPages:
    """These routes give a new member everything that a first bot needs."""

    def __init__(self, running: RunningLeague, page: Page, grpc_address: Callable[[Request], str]) -> None:
        self._running, self._page, self._grpc_address = running, page, grpc_address
        self._example = python_example()
        self.routes = [
            Route("/join", self._join),
            Route("/rules.toml", self._rules),
            Route(f"/starters/{STARTER_NAME}.py", self._python_file),
            Route("/starters/{language}.zip", self._archive),
            Route("/wheels/{name}", self._wheel),
        ]

    async def _join(self, request: Request) -> Response:
        languages = self._running.starters.languages
        return self._page(
            request,
            "join.html",
            address=self._grpc_address(request),
            deadline=await self._running.league.query(read_deadline),
            sandbox=self._running.sandbox,
            example=self._example if Language.PYTHON in languages else "",
            wheels=await trio.to_thread.run_sync(find_wheels, self._running.league),
            anchor=self._running.standings.snapshot.leaderboard.anchor or "RIVAL",
            is_preset=self._running.league.settings.rules in PRESETS.values(),
            starter_name=STARTER_NAME,
            starters=[(each, _TITLES.get(each, each.title()), STARTERS[each].strategy) for each in languages],
        )

    async def _rules(self, _: Request) -> Response:
        return PlainTextResponse(rules_toml(self._running.league.settings.rules))

    async def _python_file(self, _: Request) -> Response:
        self._check_offered(Language.PYTHON)
        headers = {"content-disposition": f'attachment; filename="{STARTER_NAME}.py"'}
        return PlainTextResponse(self._example, headers=headers)

    async def _archive(self, request: Request) -> Response:
        self._check_offered(language := request.path_params["language"])
        if not (archive := await self._running.starters.get(Language(language))):
            raise HTTPException(
                503,
                "The league could not prepare this starter. Try again in a minute, or tell the organiser: "
                "the league's log has the cause.",
            )
        return FileResponse(archive, filename=f"{STARTER_NAME}-{language}.zip")

    def _wheel(self, request: Request) -> Response:
        for wheel in find_wheels(self._running.league):
            if wheel.path.name == request.path_params["name"]:
                return FileResponse(wheel.path, filename=wheel.path.name)
        raise HTTPException(404, "This league has no such wheel. Its Join page lists those that it has.")

    def _check_offered(self, language: str) -> None:
        if language not in self._running.starters.languages:
            raise HTTPException(404, "This league has no starter in that language.")
