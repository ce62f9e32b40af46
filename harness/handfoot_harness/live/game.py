"""This module holds a game's events, and builds frames and scores only when a watcher asks for them."""

import itertools
import math
from collections.abc import Iterator
from typing import Final, Self

import trio

from handfoot import Game
from handfoot_harness.frames import Frame, LiveFrames, Viewpoint, build_frames
from handfoot_harness.live.feed import TableInPlay
from handfoot_harness.live.frame_codec import write_frame
from handfoot_harness.model.games import GameEnded, GameStarted, Moved, PlayedGame

_BUILD_BATCH: Final = 16
"""Building this many frames takes about 3 ms. After that, other tasks may run."""
_SEND_BATCH: Final = 128
_FRAMES_PER_SECOND: Final = 120
"""This costs a few percent of a core, and is several times what anybody can watch."""
_BURST_FRAMES: Final = 1000


class FrameRateLimiter:
    """This limits how many frames are built each second, so that spectators do not slow the games."""

    def __init__(self) -> None:
        self._available_at = -math.inf

    async def spend(self, frames: int) -> None:
        """Count frames that were built, and wait if they exceed the limit.

        A follower that keeps up with a slow game builds only a few at a time, and never waits.
        """
        full_since = trio.current_time() - _BURST_FRAMES / _FRAMES_PER_SECOND
        self._available_at = max(self._available_at, full_since) + frames / _FRAMES_PER_SECOND
        await trio.sleep_until(self._available_at if frames >= _BUILD_BATCH else -math.inf)


class FrameCache:
    """This builds and serialises each of a game's frames once, for all of its followers."""

    def __init__(self, source: Iterator[Frame | None]) -> None:
        self.frames: list[Frame] = []
        self._source = source
        self._written: list[bytes] = []

    @classmethod
    def of_finished(cls, played: PlayedGame, viewpoint: Viewpoint) -> Self:
        return cls(build_frames(played, viewpoint))

    def frames_from(self, start: int) -> list[Frame]:
        """Return the next few frames from step `start`, or none if the game has no more yet."""
        while len(self.frames) < start + _BUILD_BATCH and (frame := next(self._source, None)):
            self.frames.append(frame)
        return self.frames[start : start + _SEND_BATCH]

    def written(self, start: int, end: int) -> bytes:
        """Return a range of frames as serialised messages."""
        self._written += map(write_frame, self.frames[len(self._written) : end])
        return b"".join(self._written[start:end])


class LiveGame:
    """This is one game in play, stored as the list of its events."""

    def __init__(self, started: GameStarted, viewpoint: Viewpoint) -> None:
        self.started = started
        self.began = trio.current_time()
        self.events: list[Moved | GameEnded] = []
        self.is_over = False
        """Whether the game has ended or was interrupted."""
        # A generator method would form a reference cycle, and keep finished games in memory for longer.
        self.frame_cache = FrameCache(_frames(started, self.events, viewpoint))
        self._game: Game | None = None
        self._applied = self._actions = 0

    def table(self) -> TableInPlay:
        """Return the game's current round and totals."""
        spec = self.started.spec
        game = self._game = self._game or Game(spec.rules, spec.decks)
        for event in self.events[self._applied :]:
            if isinstance(event, Moved):
                self._actions += len(event.actions)
                for action in event.actions:
                    game.apply(action)
        self._applied = len(self.events)
        return TableInPlay(spec.number, self.started.seats, game.round.round, spec.rules.rounds, game.totals)

    def count_frames(self) -> int:
        """Count the frames so far without building them. Each deal and each action has one."""
        return self.table().round + 1 + self._actions


def _frames(
    started: GameStarted, events: list[Moved | GameEnded], viewpoint: Viewpoint
) -> Iterator[Frame | None]:
    """Yield the frames of a growing list of events, and None whenever there is no new event."""
    builder = LiveFrames(viewpoint)
    yield from builder.on_event(started)[1]
    for index in itertools.count():
        while index == len(events):
            yield None
        yield from builder.on_event(events[index])[1]
