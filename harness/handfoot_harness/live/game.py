"""A game as the hub holds it: bare events, which become frames and scores only when a watcher asks."""

import itertools
import math
from collections.abc import Iterator
from typing import Final, Self

import trio

from handfoot import Game
from handfoot_harness.live.feed import TableInPlay
from handfoot_harness.live.frame_codec import write_frame
from handfoot_harness.model.games import GameEnded, GameStarted, Moved, PlayedGame
from handfoot_harness.replay import Frame, LiveFrames, Viewpoint, build_frames

_MADE_AT_ONCE: Final = 16
"""About 3 ms of work, after which the tables have their turn."""
_GIVEN_AT_ONCE: Final = 128
_FRAMES_A_SECOND: Final = 120
"""A few percent of a core, and several times what anybody can watch."""
_FRAMES_IN_A_BURST: Final = 1000


class FrameRateLimiter:
    """Making every frame of fast bots' games would slow them, so their followers wait instead."""

    def __init__(self) -> None:
        self._paid_at = -math.inf

    async def spend(self, frames: int) -> None:
        """A follower that keeps up with a slow game makes only a few at a time, and never waits."""
        full_since = trio.current_time() - _FRAMES_IN_A_BURST / _FRAMES_A_SECOND
        self._paid_at = max(self._paid_at, full_since) + frames / _FRAMES_A_SECOND
        await trio.sleep_until(self._paid_at if frames >= _MADE_AT_ONCE else -math.inf)


class FrameCache:
    """A game's frames, each made and serialised once for all of its followers."""

    def __init__(self, source: Iterator[Frame | None]) -> None:
        self.frames: list[Frame] = []
        self._source = source
        self._written: list[bytes] = []

    @classmethod
    def of_finished(cls, played: PlayedGame, viewpoint: Viewpoint) -> Self:
        return cls(build_frames(played, viewpoint))

    def frames_from(self, start: int) -> list[Frame]:
        """The next few. Empty if the game has no more yet."""
        while len(self.frames) < start + _MADE_AT_ONCE and (frame := next(self._source, None)):
            self.frames.append(frame)
        return self.frames[start : start + _GIVEN_AT_ONCE]

    def written(self, start: int, end: int) -> bytes:
        self._written += map(write_frame, self.frames[len(self._written) : end])
        return b"".join(self._written[start:end])


class LiveGame:
    def __init__(self, started: GameStarted, viewpoint: Viewpoint) -> None:
        self.started = started
        self.began = trio.current_time()
        self.events: list[Moved | GameEnded] = []
        self.is_over = False
        """It has ended, or was cut short."""
        # Not a method's generator: a cycle would keep every finished game until the collector ran.
        self.telling = FrameCache(_frames(started, self.events, viewpoint))
        self._game: Game | None = None
        self._applied = self._actions = 0

    def table(self) -> TableInPlay:
        setup = self.started.setup
        game = self._game = self._game or Game(setup.rules, setup.decks)
        for event in self.events[self._applied :]:
            if isinstance(event, Moved):
                self._actions += len(event.actions)
                for action in event.actions:
                    game.apply(action)
        self._applied = len(self.events)
        return TableInPlay(
            setup.number, self.started.seats, game.round.round, setup.rules.rounds, game.totals
        )

    def count_frames(self) -> int:
        """So far, without making them: one for each deal and each action."""
        return self.table().round + 1 + self._actions


def _frames(
    started: GameStarted, events: list[Moved | GameEnded], viewpoint: Viewpoint
) -> Iterator[Frame | None]:
    """None whenever it has caught up with `events`, which is still growing."""
    stories = LiveFrames(viewpoint)
    yield from stories.on_event(started)[1]
    for index in itertools.count():
        while index == len(events):
            yield None
        yield from stories.on_event(events[index])[1]
