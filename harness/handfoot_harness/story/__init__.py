"""A game told step by step: the table after each action, and what happened in plain words."""

from handfoot_harness.story.frames import ALL_HANDS, SPECTATOR, Frame, Line, Seat, Tone, Viewpoint
from handfoot_harness.story.narrator import LiveStories, Narrator, tell

__all__ = [
    "ALL_HANDS",
    "SPECTATOR",
    "Frame",
    "Line",
    "LiveStories",
    "Narrator",
    "Seat",
    "Tone",
    "Viewpoint",
    "tell",
]
