"""This module writes frames as JSON for the scripts. Each holds only what differs from the frame before."""

from collections.abc import Iterable
from typing import Any, Final

from handfoot import Kind, Score, Team
from handfoot.native.evaluator.internal import out_of_reach
from handfoot_harness.frames import Frame, SeatFrame

_SCORE_PARTS: Final = {
    "melded_cards": "Melded cards",
    "clean_canastas": "Clean canastas",
    "dirty_canastas": "Dirty canastas",
    "red_threes": "Red threes",
    "going_out": "Going out",
    "cards_left": "Cards left in hands",
}


class FrameWriter:
    """This converts one game's frames, which must be added in order."""

    def __init__(self, frames: Iterable[Frame] = ()) -> None:
        self.written: list[dict[str, Any]] = []
        self._parts: dict[str, Any] = {}
        self._teams: tuple[Team, ...] = ()
        self._seats: dict[int, SeatFrame] = {}
        for frame in frames:
            self.add(frame)

    def add(self, frame: Frame, chance: float | None = None) -> None:
        """Append a frame to `written`. `chance` is team 0's chance of winning, if that may be shown."""
        parts = _parts(frame)
        for number, seat in enumerate(frame.seats):
            if seat is not self._seats.get(number):
                self._seats[number], parts[f"seat{number}"] = seat, _seat(seat)
        if frame.teams is not self._teams:
            self._teams = frame.teams
            parts |= {f"team{number}": _team(frame, number) for number in (0, 1)}
        if not self._parts:
            parts |= {
                "teamNames": frame.team_names,
                "players": len(frame.seats),
                "rounds": frame.rules.rounds,
            }
            if reason := out_of_reach(frame.rules):
                parts["whyNoChances"] = reason
        if frame.itemised_scores:
            parts["breakdown"] = _score_breakdown(*frame.itemised_scores)
        if chance is not None:
            parts["chance"] = chance
        changes = {key: part for key, part in parts.items() if self._parts.get(key, ...) != part}
        self._parts |= changes
        self.written.append(changes)


def _score_breakdown(first: Score, second: Score) -> list[tuple[str, int, int]]:
    """Return the parts of a round's score, each with its name and both teams' points."""
    return [(name, getattr(first, part), getattr(second, part)) for part, name in _SCORE_PARTS.items()]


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
    }


def _seat(seat: SeatFrame) -> dict[str, Any]:
    return {
        "name": seat.name,
        "hand": "?" * seat.hand_size if seat.hand is None else str(seat.hand),
        "back": "?" * seat.back_hand_size if seat.back_hand is None else str(seat.back_hand),
        "clock": None if seat.clock is None else round(seat.clock, 1),
    }


def _team(frame: Frame, number: int) -> dict[str, Any]:
    team, (on_canastas, laid) = frame.teams[number], frame.red_threes(number)
    return {
        "melds": [str(meld) for meld in sorted(team.melds.values(), key=lambda meld: meld.rank.number)],
        "canastas": [str(meld) for meld in team.canastas],
        "redThrees": on_canastas,
        "laidThrees": laid,
        "points": team.points,
        "score": team.score,
        "toOpen": None if team.opened else team.threshold,
    }
