"""This module defines the results of a review, and their JSON form."""

from dataclasses import dataclass, field
from typing import Any

from handfoot import Record, View
from handfoot.internal import position_at
from handfoot_harness.reviews.game_selection import Selection
from handfoot_harness.reviews.pricing.kinds import LeakKind
from handfoot_harness.reviews.pricing.mistakes import Mistake
from handfoot_harness.reviews.win_chances import TurningPoint


@dataclass(frozen=True, slots=True)
class Example:
    """A mistake, with the game in which it was made."""

    record: Record = field(repr=False)
    mistake: Mistake

    @property
    def game(self) -> int:
        return self.record.game or 0

    @property
    def name(self) -> str:
        """Return the name of the bot that made the move."""
        return (self.record.seats or ())[self.mistake.seat]

    @property
    def view(self) -> View:
        """Return what the seat could see when it made the move."""
        return position_at(self.record, self.mistake.step)[0].view()

    @property
    def replay_flags(self) -> tuple[object, ...]:
        return "--game", self.game, "--step", self.mistake.step

    def to_json(self) -> dict[str, Any]:
        return {"game": self.game, **self.mistake.to_json()}


@dataclass(frozen=True, slots=True)
class Leak:
    """What one kind of mistake costs a bot, in points a game."""

    kind: LeakKind
    loss: float
    loss95: float | None
    """The half-width of the 95% interval. None if there is only one deal."""
    per_game: float
    """How often in a game the bot's move differs in this way. Many such moves cost almost nothing."""
    examples: tuple[Example, ...]

    @property
    def is_clear(self) -> bool:
        """Return whether the interval leaves out zero."""
        return self.loss95 is not None and abs(self.loss) > self.loss95

    def to_json(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("kind", "loss", "loss95", "per_game")}
        return {**figures, "examples": [each.to_json() for each in self.examples]}


@dataclass(frozen=True, slots=True)
class BotReview:
    """What a bot's moves cost in points a game, compared with the proposed moves, and where."""

    name: str
    games: int
    loss: float
    loss95: float | None
    agreement: float | None
    """The share of its choices that are the proposed move. None if it never had a choice."""
    leaks: tuple[Leak, ...]
    """Sorted by loss, largest first."""

    def to_json(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("name", "games", "loss", "loss95", "agreement")}
        return {**figures, "leaks": [each.to_json() for each in self.leaks]}


@dataclass(frozen=True, slots=True)
class GameReview:
    """The course of one game, and the moves that mattered in it."""

    record: Record = field(repr=False)
    mistakes: tuple[Example, ...]
    """In the order of play."""
    turning_points: tuple[TurningPoint, ...]
    win_chances: tuple[float, ...] = field(repr=False)
    """Team 0's chance of winning at each step."""

    def to_json(self) -> dict[str, Any]:
        return {
            "number": self.record.game,
            "mistakes": [each.to_json() for each in self.mistakes],
            "turning_points": [each.to_json() for each in self.turning_points],
            "win_chances": list(self.win_chances),
        }


@dataclass(frozen=True, slots=True)
class Review:
    """The results of `handfoot review`."""

    selection: Selection = field(repr=False)
    bots: tuple[BotReview, ...]
    """Sorted by loss, smallest first."""
    alternative: str | None
    """The name of the bot that proposed the moves, or None for the evaluator."""
    game: GameReview | None
    """None unless a single game was reviewed."""

    def to_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "games": len(self.selection.games),
            "forfeited_games": self.selection.forfeited,
            "older_games": self.selection.older,
            "alternative": self.alternative,
            "rough": False,  # part of format 1; a review whose figures would be rough is refused
            "bots": [each.to_json() for each in self.bots],
            "game": self.game and self.game.to_json(),
        }
