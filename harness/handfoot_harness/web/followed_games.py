"""This module follows games in play for browsers. All browsers at one table share a single follower.

A follower outlives its requests by a few seconds. So a browser that only asks now and then gets just the new
frames, and the feed is not read again from the game's start.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Final

import trio

from handfoot_harness.errors import HandfootError
from handfoot_harness.frames import Frame
from handfoot_harness.live.feed import Feed, FrameBatch
from handfoot_harness.messages import log
from handfoot_harness.reviews.browser_data import live_chances
from handfoot_harness.web.frame_json import FrameWriter
from handfoot_harness.web.seat_view import seen_by

_IDLE_SECONDS: Final = 5


class FollowedGame:
    """This holds the frames that have arrived for one game."""

    def __init__(self, first: FrameBatch) -> None:
        self.number = first.game
        self.version = secrets.token_hex(8)
        """Identifies these frames. A game that is interrupted and played again gets another version."""
        self.past_frames = first.past_frames
        """How many frames the game had when this follower joined it, or 0 if it was over by then."""
        self.is_over = False
        """Whether no more frames will arrive."""
        self.changed = trio.Event()
        self._first, self._began = first, trio.current_time()
        self._frames: list[Frame] = []
        self._chances: list[float | None] = []
        self._writers: dict[int | None, FrameWriter] = {}
        self._readers, self._last_read = 0, self._began

    @property
    def has_result(self) -> bool:
        return bool(self._frames and self._frames[-1].result)

    @property
    def first_step(self) -> int:
        """Return the step at which a browser that arrives now should start."""
        if self.is_over or not self.past_frames:
            return 0
        seconds = self._first.past_seconds + trio.current_time() - self._began
        frames = max(self._first.past_frames, len(self._frames))
        return replace(self._first, past_frames=frames, past_seconds=seconds).first_step

    @property
    def is_idle(self) -> bool:
        return not self._readers and trio.current_time() > self._last_read + _IDLE_SECONDS

    async def add(self, batch: FrameBatch) -> None:
        chances: list[float | None] = [None] * len(batch.frames)
        if all(seat.hand is not None for seat in batch.frames[0].seats):
            previous = self._chances[-1] if self._chances else None
            chances = list(await trio.to_thread.run_sync(live_chances, batch.frames, previous))
        self._frames += batch.frames
        self._chances += chances
        self._announce()

    def end(self) -> None:
        self.is_over = True
        self._announce()

    def _announce(self) -> None:
        self.changed.set()
        self.changed = trio.Event()

    def written(self, seat: int | None) -> list[dict[str, Any]]:
        """Return all frames as JSON. One seat's view has no chances, because they depend on hidden cards."""
        writer = self._writers.setdefault(seat, FrameWriter())
        for step in range(len(writer.written), len(self._frames)):
            if seat is None:
                writer.add(self._frames[step], self._chances[step])
            else:
                writer.add(seen_by(seat, self._frames[step]))
        return writer.written

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Keep the game's follower running until the block ends, and for a little longer."""
        self._readers += 1
        try:
            yield
        finally:
            self._readers -= 1
            self._last_read = trio.current_time()


class FollowedGames:
    """This starts a follower for each game that browsers ask for. `run` must be running."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._games: dict[int, FollowedGame] = {}

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        async with trio.open_nursery() as self._followers:
            task_status.started()
            await trio.sleep_forever()

    async def find(self, number: int, skip_game: int) -> FollowedGame | None:
        """Return a game with at least one frame, or None if play has stopped. It raises as `Feed.follow`."""
        found: FollowedGame | None = self._games.get(number) or await self._followers.start(
            self._follow, number, skip_game
        )
        return found

    async def _follow(
        self, number: int, skip_game: int, task_status: trio.TaskStatus[FollowedGame | None]
    ) -> None:
        game: FollowedGame | None = None
        shared: FollowedGame | None = None

        async def on_frames(batch: FrameBatch) -> None:
            nonlocal game, shared
            if game:
                await game.add(batch)
            else:
                new = FollowedGame(batch)
                await new.add(batch)
                if not (shared := self._games.get(batch.game)):
                    game = self._games[batch.game] = new
                    task_status.started(game)
            if shared or (game and game.is_idle):
                following.cancel()

        try:
            with trio.CancelScope() as following:
                try:
                    await self._feed.follow(on_frames, number, skip_game=skip_game)
                except Exception as error:
                    if not game:
                        raise  # to the request that is waiting in `find`
                    if not isinstance(error, HandfootError):  # it must not stop the server
                        log.exception("Following a game failed.")
            if not game:
                task_status.started(shared)
                return
            game.end()
            while game.has_result and not game.is_idle:
                await trio.sleep(_IDLE_SECONDS)
        finally:
            if game:
                game.end()
                del self._games[game.number]
