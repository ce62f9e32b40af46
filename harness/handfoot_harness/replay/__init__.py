"""This package turns a game into frames: the table after each action, and what happened in plain words."""

from handfoot_harness.replay.frame_builder import FrameBuilder, LiveFrames, build_frames
from handfoot_harness.replay.frames import ALL_HANDS, SPECTATOR, Frame, Line, SeatFrame, Tone, Viewpoint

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
