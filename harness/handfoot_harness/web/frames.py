"""Frames as JSON for the card table's script. Each holds only the parts that differ from the one before."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from handfoot import Kind, Team
from handfoot_harness.replay import Frame, SeatFrame


class FrameWriter:
    """For one game's frames, in order."""

    def __init__(self) -> None:
        self._parts: dict[str, Any] = {}
        self._teams: tuple[Team, ...] = ()
        self._written: list[dict[str, Any]] = []

    def write(self, frames: Iterable[Frame]) -> list[dict[str, Any]]:
        """A frame may be asked for again, and is worked out only once."""
        written = []
        for frame in frames:
            if frame.step == len(self._written):
                self._written.append(self._changes(frame))
            written.append(self._written[frame.step])
        return written

    def _changes(self, frame: Frame) -> dict[str, Any]:
        parts = _parts(frame)
        if frame.teams is not self._teams:
            self._teams = frame.teams
            parts |= {f"team{number}": _team(team) for number, team in enumerate(frame.teams)}
        if not self._parts:
            parts |= {
                "teamNames": frame.team_names,
                "players": len(frame.seats),
                "rounds": frame.rules.rounds,
            }
        changes = {key: part for key, part in parts.items() if self._parts.get(key, ...) != part}
        self._parts |= changes
        return changes


class FrameWriters:
    """Browsers that follow one game get the very same frames, and so can share a writer."""

    def __init__(self) -> None:
        self._latest: deque[tuple[Frame, FrameWriter]] = deque(maxlen=8)

    def starting_with(self, first: Frame) -> FrameWriter:
        for frame, writer in self._latest:
            if frame is first:
                return writer
        self._latest.append((first, writer := FrameWriter()))
        return writer


def _parts(frame: Frame) -> dict[str, Any]:
    action, result = frame.action, frame.result
    return {
        "round": frame.round,
        "scores": frame.scores,
        "pile": "".join(frame.pile),
        "due": "".join(frame.due),
        "stock": frame.stock_size,
        "toAct": frame.to_act,
        "actor": frame.actor,
        "kind": action and action.kind.name.lower(),
        "startsTurn": action is not None and action.kind in (Kind.DRAW, Kind.TAKE),
        "note": frame.note,
        "lines": [(line.text, line.tone, line.seat, line.name) for line in frame.lines],
        "result": result and {"winner": result.winner},
        **{f"seat{number}": _seat(seat) for number, seat in enumerate(frame.seats)},
    }


def _seat(seat: SeatFrame) -> dict[str, Any]:
    return {
        "name": seat.name,
        "hand": "?" * seat.hand_size if seat.hand is None else str(seat.hand),
        "back": "?" * seat.back_hand_size if seat.back_hand is None else str(seat.back_hand),
        "clock": None if seat.clock is None else round(seat.clock, 1),
    }


def _team(team: Team) -> dict[str, Any]:
    return {
        "melds": [str(meld) for meld in sorted(team.melds.values(), key=lambda meld: meld.rank.number)],
        "canastas": [str(meld) for meld in team.canastas],
        "redThrees": team.red_threes,
        "score": team.score,
        "toOpen": None if team.opened else team.threshold,
    }
