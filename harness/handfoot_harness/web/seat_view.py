"""This module limits a frame to one seat's view. A feed sends the same frames to all of its watchers."""

from dataclasses import replace

from handfoot_harness.frames import Frame, Line, Tone
from handfoot_harness.frames.words import describe_draw


def seen_by(seat: int, frame: Frame) -> Frame:
    """Return a frame without the cards, notes and clocks of the other seats."""
    seats = tuple(
        replace(each, back_hand=None)
        if number == seat
        else replace(each, hand=None, back_hand=None, clock=None)
        for number, each in enumerate(frame.seats)
    )
    lines = tuple(
        line if line.seat == seat else _without_cards(line, frame)
        for line in frame.lines
        if line.seat == seat or line.tone is not Tone.NOTE
    )
    if frame.actor == seat:
        return replace(frame, seats=seats, lines=lines)
    return replace(frame, seats=seats, lines=lines, drawn=(), note="", seconds=None)


def _without_cards(line: Line, frame: Frame) -> Line:
    """Reword a line about another seat, if it may name a hidden card."""
    if line.tone is Tone.FAULT and frame.result and frame.result.forfeit:
        return replace(line, text=f"{line.label} forfeits ({frame.result.forfeit.reason})")
    if frame.drawn and frame.action:
        return replace(line, text=f"{line.label} {describe_draw(frame.action, len(frame.drawn))}")
    return line
