"""This module writes a game's log as lines."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Final, TextIO

from rich.text import Text

from handfoot_harness.frames import Frame, Line, LiveFrames, Tone, build_frames
from handfoot_harness.model.games import GameEnded, Listener, TableEvent
from handfoot_harness.terminal.buffered_output import open_buffered_output

TEAM_COLOURS: Final = ("cyan", "yellow")
_TONES: Final = {
    Tone.NOTABLE: "bold",
    Tone.HEADING: "bold green",
    Tone.NOTE: "italic",
    Tone.FAULT: "bold red",
}


def styled(line: Line) -> Text:
    text = Text(line.text, _TONES.get(line.tone, ""))
    if line.seat is not None and line.tone is not Tone.FAULT:
        text.stylize(TEAM_COLOURS[line.seat % 2], 0, len(line.label))
    return text


def _plain(frames: Iterable[Frame], mark: str) -> str:
    return "".join(f"{mark}{line.text}\n" for frame in frames for line in frame.lines)


def write_lines(frames: Iterable[Frame], mark: str = "") -> None:
    print(_plain(frames, mark), end="", flush=True)


def write_steps(frames: Iterable[Frame], pace: float) -> None:
    """Print each line of the log with the number of its step."""
    for frame in frames:
        write_lines([frame], mark=f"{frame.step:>4}  ")
        time.sleep(pace)


@contextmanager
def open_log(stream: TextIO) -> Iterator[Listener]:
    """Provide a listener that writes each action of each game as a plain line, with its game's number."""
    live_frames = LiveFrames()

    def listen(event: TableEvent) -> None:
        number, frames = live_frames.on_event(event)
        if not frames and isinstance(event, GameEnded):  # a cluster's workers send only finished games
            frames = list(build_frames(event.played))
        write(_plain(frames, f"game {number}: "))

    with open_buffered_output(stream) as write:
        yield listen
