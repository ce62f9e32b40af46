"""The list of games, and the card table with the frames that it shows."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Final
from urllib.parse import urlencode

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from handfoot_harness.errors import HandfootError
from handfoot_harness.live.feed import FrameBatch, NotInPlayError
from handfoot_harness.model.game_ids import game_name
from handfoot_harness.replay import Viewpoint, build_frames
from handfoot_harness.store.listing import FAULTS, RESULTS, GameFilter, parse_number
from handfoot_harness.web.events import Emit, EventStream
from handfoot_harness.web.frames import FrameWriter, FrameWriters
from handfoot_harness.web.source import Replay, Source

_TOLD_AT_ONCE: Final = 1
"""Telling a game is all Python, so more threads would only keep the interpreter from a league's referee."""


class GameRoutes:
    """Starlette runs the plain functions in worker threads."""

    def __init__(self, source: Source, page: Callable[..., Response]) -> None:
        self._source, self._page = source, page
        self._writers = FrameWriters()
        self._tellers = trio.CapacityLimiter(_TOLD_AT_ONCE)
        self.routes = [
            Route("/games", self._list),
            Route("/games/{game}", self._table),
            Route("/games/{game}/frames", self._frames),
            Route("/live", self._table),
            Route("/live/events", self._follow),
        ]

    def _list(self, request: Request) -> Response:
        try:
            wanted = GameFilter.parse(request.query_params)
        except ValueError as error:
            raise HTTPException(400, str(error)) from None
        found = self._source.games(wanted)

        def path(before: int | None) -> str:
            query = {key: value for key, value in (asdict(wanted) | {"before": before}).items() if value}
            return f"/games?{urlencode(query)}"

        choices = {"bots": self._source.bots(), "results": RESULTS, "faults": FAULTS}
        return self._page(request, "games.html", wanted=wanted, found=found, path=path, **choices)

    def _table(self, request: Request) -> Response:
        """A game that is not stored may be in play, which the page's script finds out."""
        number = _number(request.path_params.get("game", "0"), 404)
        replay = self._source.replay(number, request) if number else None
        return self._page(request, "table.html", number=number, replay=replay)

    async def _frames(self, request: Request) -> Response:
        return await trio.to_thread.run_sync(self._tell, request, limiter=self._tellers)

    def _tell(self, request: Request) -> Response:
        number = _number(request.path_params["game"], 404)
        if not (replay := self._source.replay(number, request)):
            raise HTTPException(404, f"Game {game_name(number)} has not been played.")
        frames = build_frames(replay.played, _viewpoint(replay, request), replay.time)
        return JSONResponse(FrameWriter().write(frames))

    async def _follow(self, request: Request) -> Response:
        game, skip = (_number(request.query_params.get(key, "0"), 400) for key in ("game", "skip"))

        async def produce(emit: Emit) -> None:
            writer: FrameWriter | None = None

            async def on_event(frame_batch: FrameBatch) -> None:
                nonlocal writer
                writer = writer or self._writers.starting_with(frame_batch.frames[0])
                head = {
                    "game": frame_batch.game,
                    "name": game_name(frame_batch.game),
                    "firstStep": frame_batch.first_step,
                }
                await emit("frames", head | {"frames": writer.write(frame_batch.frames)})

            problem = ""
            try:
                await self._source.feed.follow(on_event, game, skip_game=skip)
            except NotInPlayError:
                pass
            except HandfootError as error:
                problem = str(error)
            await emit("end", problem)

        return EventStream(produce)


def _number(text: str, status: int) -> int:
    try:
        return parse_number(text)
    except ValueError as error:
        raise HTTPException(status, str(error)) from None


def _viewpoint(replay: Replay, request: Request) -> Viewpoint:
    """Asking for one seat's view can only narrow what the visitor may see."""
    if seat := request.query_params.get("seat"):
        return Viewpoint(replay.viewpoint.seats & {_number(seat, 400)})
    return replay.viewpoint
