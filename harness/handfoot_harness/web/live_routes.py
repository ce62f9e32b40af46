"""This module streams the frames of a game in play to a browser."""

import math
from collections.abc import Awaitable, Callable
from typing import Final, TypeAlias

import trio
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from handfoot_harness.errors import HandfootError
from handfoot_harness.live.feed import NotInPlayError
from handfoot_harness.live.snapshot import FeedSnapshot
from handfoot_harness.model.game_ids import game_name
from handfoot_harness.web.followed_games import FollowedGame, FollowedGames
from handfoot_harness.web.server.events import Emit, EventStream, is_poll
from handfoot_harness.web.server.parameters import number_parameter, seat_parameter

CheckAccess: TypeAlias = Callable[[int, Request], Awaitable[None]]
"""Raises `HTTPException` unless the visitor may follow the game with this number."""

_POLL_WAIT_SECONDS: Final = 0.25
"""How long a poll waits for a game when none seems to be in play. It holds a scarce connection meanwhile."""


class LiveRoutes:
    """This serves `/live/events`, which sends "frames" until it sends "pause" or "end".

    The parameters are `game` (0 for any game but `skip`), `seat`, and `once`. A browser that has frames
    already gives their `version`, and their number as `start`.

    It also sends the run's "status" first and last. `/live/status` sends only that, whenever it changes.
    """

    def __init__(self, games: FollowedGames, snapshot: FeedSnapshot, check_access: CheckAccess) -> None:
        self._games, self._snapshot, self._check_access = games, snapshot, check_access
        self.routes = [Route("/live/events", self._follow), Route("/live/status", self._watch_status)]

    async def _follow(self, request: Request) -> Response:
        number, skip, start = (number_parameter(request, name) for name in ("game", "skip", "start"))
        seat, once = seat_parameter(request), is_poll(request)
        await self._check_access(number, request)

        async def produce(emit: Emit) -> None:
            await emit("status", self._status)
            may_find = number or any(table.game != skip for table in self._snapshot.tables.listed)
            game, problem = None, ""
            with trio.move_on_after(_POLL_WAIT_SECONDS if once and not may_find else math.inf) as waiting:
                try:
                    game = await self._games.find(number, skip)
                except NotInPlayError:
                    pass
                except HandfootError as error:
                    problem = str(error)
            if game:
                is_known = game.version == request.query_params.get("version")
                with game.reading():
                    is_complete = await _send_frames(emit, game, seat, start if is_known else 0, once)
            else:
                is_complete = not waiting.cancelled_caught
            if is_complete:
                await emit("status", self._status)
                await emit("end", problem)
            else:
                await emit("pause", "")

        return EventStream(produce)

    async def _watch_status(self, request: Request) -> Response:
        async def produce(emit: Emit) -> None:
            sent = ""
            while True:
                changed = self._snapshot.changed
                if sent != (sent := self._status):
                    await emit("status", sent)
                if is_poll(request):
                    return await emit("pause", "")
                await changed.wait()

        return EventStream(produce)

    @property
    def _status(self) -> str:
        return self._snapshot.ending or "playing"


async def _send_frames(emit: Emit, game: FollowedGame, seat: int | None, start: int, once: bool) -> bool:
    """Send frames from step `start` on, and return whether the last one has been sent."""
    head = {"game": game.number, "name": game_name(game.number), "version": game.version}
    head["pastFrames"] = game.past_frames
    while True:
        changed, is_over = game.changed, game.is_over
        if frames := game.written(seat)[start:]:
            await emit("frames", head | {"firstStep": game.first_step, "start": start, "frames": frames})
            start += len(frames)
        if is_over or once:
            return is_over
        await changed.wait()
