"""What may be told of a stored game: nothing hidden until both games of its deal are over."""

from collections.abc import Container
from dataclasses import replace
from typing import Final

from handfoot_harness.model.games import PlayedGame
from handfoot_harness.store.games import GameStore

IS_PUBLIC: Final = (
    "EXISTS (SELECT 1 FROM games AS other WHERE other.number = games.number + 1 - 2 * games.swapped)"
)
"""SQL over the table `games`. On the ladder and in a run alike, a deal's games have numbers in a row."""


def is_public(store: GameStore, number: int) -> bool:
    return bool(store.database.row(f"SELECT 1 FROM games WHERE number = ? AND {IS_PUBLIC}", number))


def without_secrets(played: PlayedGame, own_seats: Container[int]) -> PlayedGame:
    """What a bot wrote, in notes or as it crashed, is for its owner alone."""
    forfeit = played.record.forfeit
    return replace(
        played,
        notes=tuple(note for note in played.notes if note.seat in own_seats),
        fault_output=played.fault_output if forfeit and forfeit.seat in own_seats else "",
    )
