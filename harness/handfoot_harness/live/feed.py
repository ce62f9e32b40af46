"""What a watcher hears, wherever it comes from. watch.proto describes the fields."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol, Self, TypeAlias

from handfoot import GameResult, Rules
from handfoot_harness.errors import HandfootError
from handfoot_harness.model.games import Moved
from handfoot_harness.ratings import Results, Standing
from handfoot_harness.replay import Frame


@dataclass(frozen=True, slots=True)
class Row:
    """The fields after `standing` are for a league."""

    standing: Standing
    owner: str | None = None
    version: int | None = None
    provisional: bool | None = None

    def to_json(self) -> dict[str, Any]:
        in_league = {"owner": self.owner, "version": self.version, "provisional": self.provisional}
        return self.standing.to_json() | ({} if self.version is None else in_league)


@dataclass(frozen=True, slots=True)
class Leaderboard:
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
        """Without the pairings, which do not travel."""
        return Results(self.games, tuple(row.standing for row in self.rows), (), self.anchor, self.verdict)


@dataclass(frozen=True, slots=True)
class TableInPlay:
    game: int
    seats: tuple[str, ...]
    round: int
    rounds: int
    totals: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Tables:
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
    """Why a run has no more news. Its watcher reads this from the run's folder."""

    FINISHED = "finished"
    STOPPED = "stopped"


FeedEvent: TypeAlias = Leaderboard | Tables | TableOpened | Moved | TableClosed | Ending
HearNews: TypeAlias = Callable[[Sequence[FeedEvent]], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class FrameBatch:
    """The next frames of a followed game."""

    game: int
    frames: Sequence[Frame]
    past_frames: int
    past_seconds: float

    @property
    def first_step(self) -> int:
        """Where a viewer should start: a game that has only just begun is shown whole."""
        return 0 if self.past_seconds < 3 else max(self.past_frames - 1, 0)


HearFrames: TypeAlias = Callable[[FrameBatch], Awaitable[None]]


class DroppedError(HandfootError):
    """The watcher fell too far behind, or there are too many."""


class NotInPlayError(HandfootError):
    def __init__(self, game: int) -> None:
        super().__init__(f"Game {game} is not in play. `handfoot replay` shows a finished game.")


class UnreachableError(HandfootError):
    """Nothing answers at the address, or the connection was lost."""


class Feed(Protocol):
    async def watch(self, on_event: HearNews, *, moves: bool = False) -> None:
        """How things stand, and then what changes, until play stops."""

    async def follow(self, on_event: HearFrames, game: int = 0, *, skip_game: int = 0) -> None:
        """One game in play, from its first frame to its last. With 0, any but `skip_game`."""
