"""This package turns a game into frames: the table after each action, and what happened in plain words."""

from handfoot_harness.frames.frame import ALL_HANDS, SPECTATOR, Frame, Line, SeatFrame, Tone, Viewpoint
from handfoot_harness.frames.frame_builder import FrameBuilder, LiveFrames, build_frames

__all__ = [
    "ALL_HANDS",
    "SPECTATOR",
    "Frame",
    "FrameBuilder",
    "Line",
    "LiveFrames",
    "SeatFrame",
    "Tone",
    "Viewpoint",
    "build_frames",
]
