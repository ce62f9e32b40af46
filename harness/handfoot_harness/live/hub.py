"""This module passes the tables' events to watchers. All of it runs in the referee's trio thread.

Receiving an event only appends it to a list. While somebody watches, a periodic task serialises the new
events once, and adds them to each watcher's backlog. A watcher whose backlog grows too long is dropped.
"""

import itertools
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Final, TypeAlias

import trio

from handfoot import GameResult, Kind
from handfoot_harness.frames import ALL_HANDS, SPECTATOR
from handfoot_harness.live import feed_codec
from handfoot_harness.live.feed import (
    DroppedError,
    FeedEvent,
    FrameBatch,
    Leaderboard,
    NotInPlayError,
    OnFeedEvents,
    OnFrames,
    TableClosed,
    TableOpened,
    Tables,
)
from handfoot_harness.live.game import FrameCache, FrameRateLimiter, LiveGame
from handfoot_harness.model.games import GameEnded, GameStarted, Moved, PlayedGame, TableEvent
from handfoot_protocol.v1 import watch_pb2 as pb

Send: TypeAlias = Callable[[bytes], Awaitable[None]]

BACKLOG_LIMIT: Final = 2 * 2**20
"""The bytes that may wait for one watcher. This is half of the largest message that gRPC clients accept."""
MAX_CALLS: Final = 1000
MAX_TABLES_LISTED: Final = 24

# Every tick costs a write to every watcher, so the tick grows with their number.
_TICK_SECONDS: Final = 0.02
_TICK_SECONDS_PER_WATCHER: Final = 0.001
_MAX_TICK_SECONDS: Final = 0.07
_TABLES_SECONDS: Final = 0.5
_CLOSING_SECONDS: Final = 0.25


@dataclass(eq=False)
class _Watcher:
    """This holds the data that one watcher has not been sent yet."""

    wants_moves: bool
    backlog: bytearray = field(default_factory=bytearray)
    has_data: trio.Event = field(default_factory=trio.Event)
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)

    def put(self, data: bytes) -> None:
        if self.backlog and len(self.backlog) + len(data) > BACKLOG_LIMIT:
            self.scope.cancel()
        else:
            self.backlog += data
            self.has_data.set()


class Hub:
    """A hub is the `Feed` of the games in this process.

    Give `on_event` to the arena as its listener, and call `show` when the standings change.
    """

    def __init__(self, *, shows_cards: bool) -> None:
        self._viewpoint = ALL_HANDS if shows_cards else SPECTATOR
        self._shows_cards = shows_cards
        self._games: dict[int, LiveGame] = {}
        self._last_ended: PlayedGame | None = None
        self._last_frame_cache: FrameCache | None = None
        self._leaderboard = self._tables = b""
        self._watchers: set[_Watcher] = set()
        self._calls = self._move_watchers = 0
        self._pending: list[TableEvent] = []
        self._changed, self._ticked, self._joined = trio.Event(), trio.Event(), trio.Event()
        self._rate_limiter = FrameRateLimiter()
        self._is_closing = False

    def on_event(self, event: TableEvent) -> None:
        if type(event) is Moved:
            if game := self._games.get(event.game):
                game.events.append(event)
        elif isinstance(event, GameStarted):
            self.forget(event.spec.number)
            self._games[event.spec.number] = LiveGame(event, self._viewpoint)
        elif isinstance(event, GameEnded):
            if game := self._games.pop(event.played.record.game or 0, None):
                game.events.append(event)
                game.is_over = True
            self._last_ended, self._last_frame_cache = event.played, game.frame_cache if game else None
        if self._calls:
            if self._move_watchers:
                self._pending.append(event)
            self._changed.set()

    def forget(self, game: int) -> None:
        """Remove a game that was interrupted, and so will have no `GameEnded`."""
        if forgotten := self._games.pop(game, None):
            forgotten.is_over = True
            self._changed.set()

    def show(self, leaderboard: Leaderboard) -> None:
        """Send the standings to every watcher, if they have changed."""
        if (data := feed_codec.write_feed_event([leaderboard])) != self._leaderboard:
            self._leaderboard = data
            self._put(data)

    def is_watched(self) -> bool:
        """Return whether anybody is watching the tables or following a game."""
        return self._calls > 0

    async def until_watched(self) -> None:
        while not self._watchers:
            self._joined = trio.Event() if self._joined.is_set() else self._joined
            await self._joined.wait()

    async def watch(self, on_event: OnFeedEvents, *, moves: bool = False) -> None:
        await self.send_feed_events(lambda data: on_event(feed_codec.read_feed_event(data)), moves=moves)

    async def follow(self, on_event: OnFrames, game: int = 0, *, skip_game: int = 0) -> None:
        await self._follow(lambda frame_batch, _: on_event(frame_batch), game, skip_game)

    async def send_feed_events(self, send: Send, *, moves: bool) -> None:
        """Send the standings, the tables and any moves, as serialised `WatchResponse` messages."""
        self._admit()
        self._flush()
        if not self._watchers:
            self._list_tables()
        watcher = _Watcher(moves)
        watcher.put(self._leaderboard + self._tables + (self._games_so_far() if moves else b""))
        self._watchers.add(watcher)
        self._move_watchers += moves
        self._joined.set()
        try:
            with watcher.scope:
                while watcher.backlog or not self._is_closing:
                    await watcher.has_data.wait()
                    data, watcher.backlog = bytes(watcher.backlog), bytearray()
                    watcher.has_data = trio.Event()
                    if data:
                        await send(data)
                return
            raise DroppedError("This watcher fell too far behind the games, and was dropped.")
        finally:
            self._watchers.remove(watcher)
            self._move_watchers -= moves
            self._calls -= 1

    async def send_frames(self, send: Send, game: int, skip_game: int) -> None:
        """Send one game's frames until it ends, as serialised `FollowResponse` messages."""

        async def write(frame_batch: FrameBatch, frame_cache: FrameCache) -> None:
            head = pb.FollowResponse(
                game=frame_batch.game,
                past_frames=frame_batch.past_frames,
                past_seconds=frame_batch.past_seconds,
            )
            frames = frame_cache.written(frame_batch.frames[0].step, frame_batch.frames[-1].step + 1)
            await send(head.SerializeToString() + frames)

        await self._follow(write, game, skip_game)

    async def _follow(
        self, on_event: Callable[[FrameBatch, FrameCache], Awaitable[None]], number: int, skip_game: int
    ) -> None:
        self._admit()
        try:
            while not number and not (number := self._pick(skip_game)):
                if self._is_closing:
                    return
                await self._ticked.wait()
            game = self._games.get(number)
            frame_cache = game.frame_cache if game else self._frames_of_last_ended(number)
            past = (game.count_frames(), trio.current_time() - game.began) if game else (0, 0.0)
            step = 0
            while True:
                known = len(frame_cache.frames)
                if frames := frame_cache.frames_from(step):
                    step, made = step + len(frames), len(frame_cache.frames) - known
                    await on_event(FrameBatch(number, frames, *past), frame_cache)
                    await self._rate_limiter.spend(made)
                elif not game or game.is_over or self._is_closing:
                    return
                else:
                    await self._ticked.wait()
        finally:
            self._calls -= 1

    def _admit(self) -> None:
        if self._calls >= MAX_CALLS:
            raise DroppedError(f"There are {MAX_CALLS:,} watchers already. Try again later.")
        self._calls += 1

    def _pick(self, skip_game: int) -> int:
        """Pick a recent game, or return 0. One whose frames are built already is cheapest."""
        newest = list(itertools.islice((n for n in reversed(self._games) if n != skip_game), 4))
        if newest:
            return max(newest, key=lambda number: bool(self._games[number].frame_cache.frames))
        ended = (self._last_ended and self._last_ended.record.game) or 0
        return 0 if ended == skip_game else ended

    def _frames_of_last_ended(self, number: int) -> FrameCache:
        if not self._last_ended or self._last_ended.record.game != number:
            raise NotInPlayError(number)
        self._last_frame_cache = self._last_frame_cache or FrameCache.of_finished(
            self._last_ended, self._viewpoint
        )
        return self._last_frame_cache

    def _games_so_far(self) -> bytes:
        events = (event for game in self._games.values() for event in (game.started, *game.events))
        return feed_codec.write_feed_event(map(self._as_feed_event, events))

    def _as_feed_event(self, event: TableEvent) -> FeedEvent:
        """Convert a table's event for watchers, and remove what they may not see."""
        if isinstance(event, Moved):
            if self._shows_cards:
                return event
            # Only a seat that could take the pile is asked before it draws, so its clock would reveal a pair.
            clock = None if event.actions[0].kind in (Kind.DRAW, Kind.RED) else event.clock
            return Moved(event.game, event.seat, event.actions, "", clock)
        if isinstance(event, GameStarted):
            return TableOpened(event.spec.number, event.seats, event.spec.rules)
        record = event.played.record
        forfeit = record.forfeit
        if forfeit and not self._shows_cards:
            forfeit = replace(forfeit, detail="")
        return TableClosed(
            record.game or 0, record.seats or (), GameResult(record.totals, record.winner, forfeit)
        )

    def _put(self, data: bytes, *, is_moves: bool = False) -> None:
        for watcher in self._watchers:
            if watcher.wants_moves or not is_moves:
                watcher.put(data)

    def _flush(self) -> None:
        if self._pending:
            self._put(feed_codec.write_feed_event(map(self._as_feed_event, self._pending)), is_moves=True)
            self._pending.clear()
        self._ticked.set()
        self._ticked = trio.Event()

    def _list_tables(self) -> None:
        listed = tuple(game.table() for game in itertools.islice(self._games.values(), MAX_TABLES_LISTED))
        if (data := feed_codec.write_feed_event([Tables(listed, len(self._games))])) != self._tables:
            self._tables = data
            self._put(data)

    async def _tick(self) -> None:
        tables_due = 0.0
        while True:
            await self._changed.wait()
            self._changed = trio.Event()
            self._flush()
            if self._watchers and (began := trio.current_time()) >= tables_due:
                self._list_tables()
                tables_due = began + max(_TABLES_SECONDS, 50 * (trio.current_time() - began))
            elif self._watchers:
                self._changed.set()  # the list of tables is still to be brought up to date
            await trio.sleep(min(_TICK_SECONDS + _TICK_SECONDS_PER_WATCHER * self._calls, _MAX_TICK_SECONDS))

    async def close(self) -> None:
        """End every watcher's call, after a moment for the last events. Call it before the server stops."""
        self._is_closing = True
        self._flush()
        self._put(b"")
        with trio.move_on_after(_CLOSING_SECONDS):
            while self._calls:
                await trio.sleep(0.005)


@asynccontextmanager
async def open_hub(*, shows_cards: bool) -> AsyncIterator[Hub]:
    """Run a hub until the block ends. Without `shows_cards`, it sends no hidden card and no note."""
    hub = Hub(shows_cards=shows_cards)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(hub._tick)
        yield hub
        await hub.close()
        nursery.cancel_scope.cancel()
