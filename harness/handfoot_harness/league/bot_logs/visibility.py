"""Remove from a stored game what a visitor may not see."""

from collections.abc import Container
from dataclasses import replace

from handfoot_harness.model.games import PlayedGame


def without_secrets(played: PlayedGame, own_seats: Container[int]) -> PlayedGame:
    """Return the game without the notes and the crash output of other members' bots."""
    forfeit = played.record.forfeit
    return replace(
        played,
        notes=tuple(note for note in played.notes if note.seat in own_seats),
        fault_output=played.fault_output if forfeit and forfeit.seat in own_seats else "",
    )
