"""Convert a played game to and from two compact blobs: one for its moves, and one for its times.

Stored runs depend on both layouts. A change needs a migration.
"""

import json
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Final, NamedTuple

from handfoot import ACTIONS, Record
from handfoot_harness.model.games import AnswerTime, Note, PlayedGame, SeatUsage

_SEAT: Final = struct.Struct("<fQI")  # CPU seconds, peak bytes, number of answers
_MAX_HALF_FLOAT: Final = 65504.0
_BYTE_OF: Final = {action: action.number for action in ACTIONS}


class SeatTimes(NamedTuple):
    """Holds one seat's resource use and answer times in one game."""

    usage: SeatUsage
    steps: tuple[int, ...]
    """Each answer's step, minus the step of the seat's previous answer."""
    seconds: tuple[float, ...]
    """To three significant digits."""


def pack(played: PlayedGame) -> tuple[bytes, bytes]:
    """Return the blobs of times and play. The game keeps them, so that a worker can do this in advance."""
    blobs = played.packed or (_pack_times(played), _pack_play(played))
    object.__setattr__(played, "packed", blobs)
    return blobs


def _pack_play(played: PlayedGame) -> bytes:
    """Compress the record as JSON without its actions, then a zero byte, then a byte for each action."""
    rounds = played.record.rounds
    bare = replace(played.record, rounds=tuple(replace(each, actions=()) for each in rounds))
    head = {
        "record": bare.to_json(),
        "lengths": [len(each.actions) for each in rounds],
        "notes": played.notes,
        "output": played.fault_output,
    }
    actions = b"".join(bytes(map(_BYTE_OF.__getitem__, each.actions)) for each in rounds)
    return zlib.compress(json.dumps(head, separators=(",", ":")).encode() + b"\0" + actions)


def unpack_play(blob: bytes) -> PlayedGame:
    text, _, actions = zlib.decompress(blob).partition(b"\0")
    head = json.loads(text)
    bare = Record.from_json(head["record"])
    spans = pairwise(accumulate(head["lengths"], initial=0))
    rounds = tuple(
        replace(each, actions=tuple(map(ACTIONS.__getitem__, actions[start:end])))
        for each, (start, end) in zip(bare.rounds, spans, strict=True)
    )
    notes = tuple(Note(*note) for note in head["notes"])
    return PlayedGame(replace(bare, rounds=rounds), notes=notes, fault_output=head["output"])


def _pack_times(played: PlayedGame) -> bytes:
    """Compress each seat's usage, then its answers' steps, then their seconds as half floats."""
    by_seat: list[list[AnswerTime]] = [[] for _ in played.usage]
    for answer in played.answers:
        by_seat[answer.seat].append(answer)
    parts = []
    for usage, answers in zip(played.usage, by_seat, strict=True):
        steps = [after - before for before, after in pairwise([0, *(answer.step for answer in answers)])]
        seconds = [min(answer.seconds, _MAX_HALF_FLOAT) for answer in answers]
        parts.append(_SEAT.pack(usage.cpu_seconds, usage.peak_memory, len(answers)))
        parts.append(struct.pack(f"<{len(answers)}I{len(answers)}e", *steps, *seconds))
    return zlib.compress(b"".join(parts), 1)


def unpack_times(blob: bytes) -> Iterator[SeatTimes]:
    data, offset = zlib.decompress(blob), 0
    while offset < len(data):
        cpu_seconds, peak_memory, count = _SEAT.unpack_from(data, offset)
        values = struct.unpack_from(f"<{count}I{count}e", data, offset + _SEAT.size)
        offset += _SEAT.size + 6 * count
        yield SeatTimes(SeatUsage(cpu_seconds, peak_memory), values[:count], values[count:])


def unpack(play: bytes, times: bytes) -> PlayedGame:
    seats = list(unpack_times(times))
    answers = sorted(
        AnswerTime(step, seat, seconds)
        for seat, each in enumerate(seats)
        for step, seconds in zip(accumulate(each.steps), each.seconds, strict=True)
    )
    return replace(unpack_play(play), answers=tuple(answers), usage=tuple(each.usage for each in seats))
