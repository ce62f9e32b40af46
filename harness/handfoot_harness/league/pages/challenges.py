"""Serve the pages on which a member asks for unrated games, follows them, and plays one in person."""

from typing import Final

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from handfoot_harness.league.challenges.asking import (
    challenge_with_version,
    games_left_today,
    own_challenge,
)
from handfoot_harness.league.challenges.games import read_results, read_rows, read_scores
from handfoot_harness.league.db.challenges import Challenge, latest_challenges
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import RefusedError
from handfoot_harness.league.pages.forms import read_form
from handfoot_harness.league.pages.records import RecordRoutes
from handfoot_harness.league.pages.visitors import STATUS, Page, for_members, url_of, visitor
from handfoot_harness.league.rate_limits import RateLimitedError, RateLimiter
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.play.web.routes import screen_routes
from handfoot_harness.play.web.screen import Screen
from handfoot_harness.web.server.parameters import number_in

_CHALLENGES_LISTED: Final = 30
_COMMANDS_PER_MINUTE: Final = 600
"""For each person at a table. An undo or a hint takes the league's own time."""


class ChallengePages:
    """These routes serve a team's challenges, and the tables at which people play."""

    def __init__(self, running: RunningLeague, page: Page, records: RecordRoutes) -> None:
        self._running, self._league, self._page, self._records = running, running.league, page, records
        self._allowance = running.league.settings.challenge_games_per_day
        self._default_games = running.league.settings.default_challenge_games
        self._commands = RateLimiter("moves", _COMMANDS_PER_MINUTE)
        self.routes = [
            Route("/challenges", for_members(page, self._list)),
            Route("/challenges", for_members(page, self._ask), methods=["POST"]),
            Route("/challenges/{id}", for_members(page, self._one)),
            Route("/challenges/{id}/cancel", for_members(page, self._cancel), methods=["POST"]),
            Route("/challenges/{id}/records.jsonl", for_members(page, self._download)),
            *screen_routes("/challenges/{id}/table", self._find_screen, page),
        ]

    async def _list(
        self, request: Request, user: User, refusal: RefusedError | None = None, rival: str = ""
    ) -> Response:
        def respond() -> Response:
            with self._league.database() as database:
                challenges = latest_challenges(database, user.team, _CHALLENGES_LISTED)
                left = games_left_today(database, user.team, self._allowance)
            active = [
                each.version for each in self._running.standings.snapshot.active if not each.version.is_remote
            ]
            own = [each for each in active if each.team == user.team]
            return self._page(
                request,
                "challenges.html",
                STATUS[refusal.code] if refusal else 200,
                challenges=list(zip(challenges, read_scores(self._league, challenges), strict=True)),
                left=left,
                bots=active,
                own=own,
                rival=rival or next((each.name for each in active if each not in own), ""),
                problem=str(refusal or ""),
            )

        return await trio.to_thread.run_sync(respond)

    async def _ask(self, request: Request, user: User) -> Response:
        form = await read_form(request)
        try:
            if form["seat"] == "person":
                path = f"{(await self._running.people.sit_down(user, form['rival'])).id}/table/"
            else:
                games = number_in(form["games"] or str(self._default_games), 400)
                challenge = await self._league.query(
                    challenge_with_version, user, form["rival"], games, self._allowance, form["own"]
                )
                path = str(challenge.id)
        except RefusedError as error:
            return await self._list(request, user, error, form["rival"])
        return RedirectResponse(url_of(request, f"/challenges/{path}"), 303)

    async def _one(self, request: Request, user: User) -> Response:
        challenge = await self._own(request, user)
        has_table = bool(self._running.people.table_of(user, challenge.id))

        def respond() -> Response:
            rows = read_rows(self._league, challenge)
            return self._page(
                request,
                "challenge.html",
                challenge=challenge,
                rows=rows,
                results=read_results(self._league, challenge, rows),
                has_table=has_table,
                is_paused=bool(self._running.final_in_play),
            )

        return await trio.to_thread.run_sync(respond)

    async def _cancel(self, request: Request, user: User) -> Response:
        challenge, problem = await self._own(request, user), f"{user.name} cancelled it."
        self._running.people.close(challenge, problem)
        await self._running.challenge_games.cancel(challenge, problem)
        return RedirectResponse(url_of(request, f"/challenges/{challenge.id}"), 303)

    async def _download(self, request: Request, user: User) -> Response:
        challenge = await self._own(request, user)
        file_name = f"challenge-{challenge.id}.jsonl"
        return await trio.to_thread.run_sync(self._records.download_challenge, challenge.game_ids, file_name)

    async def _own(self, request: Request, user: User) -> Challenge:
        return await self._league.query(own_challenge, user, number_in(request.path_params["id"]))

    async def _find_screen(self, request: Request) -> Screen:
        if not (user := visitor(request)):
            raise HTTPException(403, "Sign in to play at this table.")
        table = self._running.people.table_of(user, number_in(request.path_params["id"]))
        if not (table and table.is_ready.is_set()):
            raise HTTPException(
                404, "You do not sit at this table, or it is closed. Challenges lists your games."
            )
        try:
            self._commands.count(str(user.id))
        except RateLimitedError as error:
            raise HTTPException(429, str(error)) from None
        return table.screen
