"""This module keeps the current step of a game that is being shown, and moves it."""

import math
from collections.abc import Callable, Sequence
from typing import Final

import trio

from handfoot import Phase
from handfoot_harness.errors import UsageError
from handfoot_harness.frames import Frame, Line, Tone, Viewpoint

DEFAULT_PACE: Final = 0.5
_PACES: Final = (0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3, 5)
_SLOWEST_PACE: Final = 60
_LOG_FRAMES: Final = 200
_PACE_FACTORS: Final = {Tone.NOTABLE: 2, Tone.NOTE: 2, Tone.HEADING: 3}

FrameSource = Callable[[Viewpoint], Sequence[Frame]]
"""A function that returns the frames so far. There is always at least one."""


def check_pace(pace: float | None) -> None:
    if pace is not None and not 0 <= pace <= _SLOWEST_PACE:
        raise UsageError(f"--pace needs seconds from 0 to {_SLOWEST_PACE}; got {pace:g}.")


def starts_turn(frame: Frame) -> bool:
    return frame.phase is Phase.DRAW or frame.to_act is None


def starts_round(frame: Frame) -> bool:
    return frame.action is None


def has_note(frame: Frame) -> bool:
    return bool(frame.note)


class Playback:
    """A playback is a position in a game's frames, with a viewpoint and a pace."""

    def __init__(self, frame_source: FrameSource, viewpoint: Viewpoint, pace: float, step: int = 0) -> None:
        self.viewpoint, self.pace, self.step = viewpoint, pace, step
        self._frame_source = frame_source
        self._shown_at: float | None = None

    @property
    def frames(self) -> Sequence[Frame]:
        return self._frame_source(self.viewpoint)

    @property
    def frame(self) -> Frame:
        return self.frames[self.step]

    @property
    def has_caught_up(self) -> bool:
        return self.step == len(self.frames) - 1

    def log(self) -> list[Line]:
        recent = self.frames[max(self.step - _LOG_FRAMES, 0) : self.step + 1]
        return [line for frame in recent for line in frame.lines]

    def go_to(self, step: float) -> None:
        self.step, self._shown_at = int(min(max(step, 0), len(self.frames) - 1)), None

    def seek(self, direction: int, wanted: Callable[[Frame], bool]) -> bool:
        """Go to the nearest wanted frame, forward (1) or back (-1). Return whether there is one."""
        frames = self.frames
        for step in range(self.step + direction, len(frames) if direction > 0 else -1, direction):
            if wanted(frames[step]):
                self.go_to(step)
                return True
        return False

    def change_pace(self, *, faster: bool) -> None:
        if faster:
            self.pace = max((pace for pace in _PACES if pace < self.pace), default=self.pace)
        else:
            self.pace = min((pace for pace in _PACES if pace > self.pace), default=self.pace)

    def advance(self, stop: Callable[[Frame], bool] = lambda _: False) -> float:
        """Move on to the frame that is due now, but not past a `stop`. Return when the next is due."""
        now = trio.current_time()
        while True:
            if self._shown_at is None:
                self._shown_at = now
            if self.has_caught_up or stop(self.frame):
                return math.inf
            due = self._shown_at + self.pace * max(
                _PACE_FACTORS.get(line.tone, 1) for line in self.frame.lines
            )
            if due > now:
                return due
            self.go_to(self.step + 1)
