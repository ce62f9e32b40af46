"""This module defines the events that a seat receives during a game."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from ._actions import Action
from ._cards import Card
from ._record import Forfeit


@dataclass(frozen=True, slots=True)
class RoundStarted:
    round: int
    hand: tuple[Card, ...] = ()
    """The front hand of the seat that is told."""


@dataclass(frozen=True, slots=True)
class Played:
    seat: int
    action: Action
    cards: tuple[Card, ...] = ()
    """For `take`, the cards taken, top card last. For a seat's own `draw` or `red`, the cards drawn."""


@dataclass(frozen=True, slots=True)
class BackHandPickedUp:
    seat: int
    cards: tuple[Card, ...] = ()
    """Shown to their owner alone."""


@dataclass(frozen=True, slots=True)
class RoundEnded:
    round: int
    scores: tuple[int, int]
    went_out: int | None


Event: TypeAlias = RoundStarted | Played | BackHandPickedUp | RoundEnded


@dataclass(frozen=True, slots=True)
class GameResult:
    totals: tuple[int, int]
    """By team, over the finished rounds."""
    winner: int | None
    """A team, or None for a draw."""
    forfeit: Forfeit | None = None
