"""A game's story as lines."""

import sys
from collections.abc import Iterable
from typing import Final, TextIO

from rich.text import Text

from handfoot_harness.referee.games import Listener, TableEvent
from handfoot_harness.story import Frame, Line, LiveStories, Tone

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
        name, seat, _ = line.text.partition(f"(seat {line.seat})")
        text.stylize(TEAM_COLOURS[line.seat % 2], 0, len(name + seat))
    return text


def write_lines(frames: Iterable[Frame], stream: TextIO | None = None, mark: str = "") -> None:
    stream = stream or sys.stdout
    stream.write("".join(f"{mark}{line.text}\n" for frame in frames for line in frame.lines))
    stream.flush()


def logging_listener(stream: TextIO) -> Listener:
    """Writes each action of each game as a plain line, marked with its game."""
    stories = LiveStories()

    def listen(event: TableEvent) -> None:
        number, frames = stories.hear(event)
        write_lines(frames, stream, f"game {number}: ")

    return listen
