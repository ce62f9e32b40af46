"""What may be told of a stored game: nothing hidden until both games of its deal are over."""

from collections.abc import Container
from dataclasses import replace

from handfoot_harness.model.games import PlayedGame


def without_secrets(played: PlayedGame, own_seats: Container[int]) -> PlayedGame:
    """What a bot wrote, in notes or as it crashed, is for its owner alone."""
    forfeit = played.record.forfeit
    return replace(
        played,
        notes=tuple(note for note in played.notes if note.seat in own_seats),
        fault_output=played.fault_output if forfeit and forfeit.seat in own_seats else "",
    )
