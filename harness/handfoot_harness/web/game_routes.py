"""This module serves the list of games, the card table, and the data of a finished game."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any
from urllib.parse import urlencode

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from handfoot_harness.frames import ALL_HANDS, Viewpoint, build_frames
from handfoot_harness.model.game_ids import game_name
from handfoot_harness.printing import printable
from handfoot_harness.reviews.browser_data import chances_json, mistakes_json
from handfoot_harness.store.listing import FAULTS, RESULTS
from handfoot_harness.web.frame_json import FrameWriter
from handfoot_harness.web.server.parameters import MAX_PLAYERS, filter_in_query, game_in_path, seat_parameter
from handfoot_harness.web.server.work_budget import WorkBudget
from handfoot_harness.web.source import Replay, Source


class GameRoutes:
    """This holds the routes about games. Starlette runs those that are not `async` in worker threads."""

    def __init__(self, source: Source, page: Callable[..., Response]) -> None:
        self._source, self._page = source, page
        # Building frames is pure Python, so more threads would only take time from a league's referee.
        self._frame_threads = trio.CapacityLimiter(1)
        self._review_threads = trio.CapacityLimiter(2)
        self._public_budget = WorkBudget()
        self.routes = [
            Route("/games", self._list),
            Route("/games/{game}", self._table),
            Route("/games/{game}/details", self._details),
            Route("/games/{game}/frames", self._frames),
            Route("/games/{game}/chances", self._chances),
            Route("/games/{game}/mistakes", self._mistakes),
            Route("/live", self._table),
        ]

    def _list(self, request: Request) -> Response:
        wanted = filter_in_query(request)
        found = self._source.games(wanted)

        def path(before: int | None) -> str:
            query = {key: value for key, value in (asdict(wanted) | {"before": before}).items() if value}
            return f"/games?{urlencode(query)}"

        choices = {"bots": self._source.bots(), "results": RESULTS, "faults": FAULTS}
        return self._page(request, "games.html", wanted=wanted, found=found, path=path, **choices)

    def _table(self, request: Request) -> Response:
        """Return the card table's page. If the game is not stored, its script looks for it in play."""
        number = game_in_path(request)
        replay = self._source.replay(number, request) if number else None
        seat_parameter(request, replay.played.record.rules.players if replay else MAX_PLAYERS)
        return self._page(request, "table.html", number=number, replay=replay)

    def _replay(self, request: Request) -> Replay:
        number = game_in_path(request)
        if not (replay := self._source.replay(number, request)):
            raise HTTPException(404, f"Game {game_name(number)} has not been played.")
        return replay

    def _details(self, request: Request) -> Response:
        return JSONResponse(details_json(game_in_path(request), self._replay(request)))

    async def _frames(self, request: Request) -> Response:
        replay = await trio.to_thread.run_sync(self._replay, request)
        run = replay.run_in_worker or partial(trio.to_thread.run_sync, limiter=self._frame_threads)
        picklable = Replay(replay.played, replay.viewpoint, replay.time)
        body = await run(partial(_frames_body, picklable, seat_parameter(request)))
        return Response(body, media_type=JSONResponse.media_type)

    async def _chances(self, request: Request) -> Response:
        replay = await trio.to_thread.run_sync(self._replay, request)
        if replay.viewpoint != ALL_HANDS:
            raise HTTPException(403, "The chances depend on cards that are still hidden.")
        run = self._review_in_thread if replay.is_private else self._public_budget.run
        return JSONResponse(await run(partial(chances_json, replay.played.record)))

    async def _mistakes(self, request: Request) -> Response:
        replay = await trio.to_thread.run_sync(self._replay, request)
        record = replay.played.record
        seat = seat_parameter(request, record.rules.players)
        if replay.find_mistakes:
            return JSONResponse(await replay.find_mistakes(seat))
        if not replay.is_private:
            raise HTTPException(
                403, "Only a bot's owner sees its mistakes. Use `handfoot review` on the record."
            )
        seats = None if seat is None else [seat]
        return JSONResponse(await self._review_in_thread(partial(mistakes_json, record, seats)))

    async def _review_in_thread(self, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        return await trio.to_thread.run_sync(work, limiter=self._review_threads)


def details_json(number: int, replay: Replay) -> dict[str, Any]:
    """Return what the page needs to know about a stored game, apart from its frames."""
    return {
        "name": game_name(number),
        "remark": replay.remark,
        "faultOutput": printable(replay.played.fault_output),
        "hasChances": replay.viewpoint == ALL_HANDS,
        "hasMistakes": replay.is_private or bool(replay.find_mistakes),
    }


def _frames_body(replay: Replay, seat: int | None) -> bytes:
    return bytes(JSONResponse(frames_json(replay, seat)).body)


def frames_json(replay: Replay, seat: int | None) -> list[dict[str, Any]]:
    """Return a game's frames. Asking for one seat's view can only narrow what the visitor may see."""
    viewpoint = replay.viewpoint if seat is None else Viewpoint(replay.viewpoint.seats & {seat})
    return FrameWriter(build_frames(replay.played, viewpoint, replay.time)).written
