"""This module defines the events that a watcher receives. watch.proto describes their fields."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol, Self, TypeAlias

from handfoot import GameResult, Rules
from handfoot_harness.errors import HandfootError
from handfoot_harness.frames import Frame
from handfoot_harness.model.game_ids import game_name
from handfoot_harness.model.games import Moved
from handfoot_harness.ratings import Results, Standing


@dataclass(frozen=True, slots=True)
class Row:
    """A row is one bot in the standings. The fields after `standing` are set only in a league."""

    standing: Standing
    owner: str | None = None
    version: int | None = None
    provisional: bool | None = None
    online: bool | None = None
    """This is set only for a remote bot."""

    def to_json(self) -> dict[str, Any]:
        in_league = {"owner": self.owner, "version": self.version, "provisional": self.provisional}
        in_league |= {"remote": self.online is not None, "online": self.online}
        return self.standing.to_json() | ({} if self.version is None else in_league)


@dataclass(frozen=True, slots=True)
class Leaderboard:
    """A leaderboard holds the standings of a run or a league at one moment."""

    games: int
    rows: tuple[Row, ...]
    total_games: int | None = None
    anchor: str | None = None
    verdict: str | None = None

    @classmethod
    def of(cls, results: Results, total_games: int | None = None) -> Self:
        rows = tuple(map(Row, results.standings))
        return cls(results.games, rows, total_games, results.anchor, results.verdict)

    @property
    def results(self) -> Results:
        """Return the standings as `Results`. They have no pairings, because a feed does not send those."""
        return Results(self.games, tuple(row.standing for row in self.rows), (), self.anchor, self.verdict)


@dataclass(frozen=True, slots=True)
class TableInPlay:
    """This summarises one game that is being played."""

    game: int
    seats: tuple[str, ...]
    round: int
    rounds: int
    totals: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Tables:
    """This lists the first few games in play, and counts all of them."""

    listed: tuple[TableInPlay, ...] = ()
    count: int = 0


@dataclass(frozen=True, slots=True)
class TableOpened:
    game: int
    seats: tuple[str, ...]
    rules: Rules


@dataclass(frozen=True, slots=True)
class TableClosed:
    game: int
    seats: tuple[str, ...]
    result: GameResult


class Ending(StrEnum):
    """This says why a run sends no more events. A watcher reads it from the run's folder."""

    FINISHED = "finished"
    STOPPED = "stopped"


FeedEvent: TypeAlias = Leaderboard | Tables | TableOpened | Moved | TableClosed | Ending
OnFeedEvents: TypeAlias = Callable[[Sequence[FeedEvent]], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class FrameBatch:
    """A batch holds the next frames of a followed game."""

    game: int
    frames: Sequence[Frame]
    past_frames: int
    past_seconds: float

    @property
    def first_step(self) -> int:
        """Return the step at which a viewer should start. A game that has just begun is shown whole."""
        return 0 if self.past_seconds < 3 else max(self.past_frames - 1, 0)


OnFrames: TypeAlias = Callable[[FrameBatch], Awaitable[None]]


class DroppedError(HandfootError):
    """The watcher fell too far behind, or there are too many watchers."""


class NotInPlayError(HandfootError):
    def __init__(self, game: int) -> None:
        super().__init__(f"Game {game_name(game)} is not in play. `handfoot replay` shows a finished game.")


class UnreachableError(HandfootError):
    """Nothing answers at the address, or the connection was lost."""


class Feed(Protocol):
    """A feed is a source of live events, in this process or in another."""

    async def watch(self, on_event: OnFeedEvents, *, moves: bool = False) -> None:
        """Send the current standings and tables, and then every change, until play stops."""

    async def follow(self, on_event: OnFrames, game: int = 0, *, skip_game: int = 0) -> None:
        """Send all frames of one game in play. With `game` 0, pick any game except `skip_game`."""
