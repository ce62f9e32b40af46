"""A game told step by step: the table after each action, and what happened in plain words."""

from handfoot_harness.replay.frame_builder import LiveStories, Narrator, tell
from handfoot_harness.replay.frames import ALL_HANDS, SPECTATOR, Frame, Line, Seat, Tone, Viewpoint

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
