"""This module defines the phases of a turn."""

from enum import StrEnum


class Phase(StrEnum):
    """A phase says which kind of action comes next in a round."""

    DRAW = "draw"
    """The turn starts: draw, or take the pile."""
    PLAY = "play"
    """Lay cards, ask, or discard."""
    ANSWER = "answer"
    """The partner of the player in turn says yes or no."""
    OVER = "over"
