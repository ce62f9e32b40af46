"""This module writes frames as JSON for the scripts. Each holds only what differs from the frame before."""

from collections.abc import Iterable
from typing import Any

from handfoot import Kind, Phase, Team
from handfoot.internal import CLEAN_BONUS, DIRTY_BONUS, RED_THREE_BONUS
from handfoot_harness.replay import Frame, SeatFrame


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
            parts |= {f"team{number}": _team(team) for number, team in enumerate(frame.teams)}
        if not self._parts:
            parts |= {
                "teamNames": frame.team_names,
                "players": len(frame.seats),
                "rounds": frame.rules.rounds,
            }
        if frame.action and frame.phase is Phase.OVER:
            parts["breakdown"] = _score_breakdown(frame)
        if chance is not None:
            parts["chance"] = chance
        changes = {key: part for key, part in parts.items() if self._parts.get(key, ...) != part}
        self._parts |= changes
        self.written.append(changes)


def _score_breakdown(frame: Frame) -> list[tuple[str, int, int]]:
    """Return the parts of the score of the round that has just ended, each with both teams' points."""
    teams = frame.teams
    went_out = {
        number % 2 for number, seat in enumerate(frame.seats) if not seat.hand_size + seat.back_hand_size
    }
    bonuses = [frame.rules.out_bonus * (team in went_out) for team in (0, 1)]
    parts = {
        "Melded cards": [team.points for team in teams],
        "Clean canastas": [CLEAN_BONUS * team.clean for team in teams],
        "Dirty canastas": [DIRTY_BONUS * team.dirty for team in teams],
        "Red threes": [RED_THREE_BONUS * team.red_threes for team in teams],
        "Going out": bonuses,
        "Cards left in hands": [frame.scores[-1][n] - teams[n].score - bonuses[n] for n in (0, 1)],
    }
    return [(name, first, second) for name, (first, second) in parts.items()]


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


def _team(team: Team) -> dict[str, Any]:
    return {
        "melds": [str(meld) for meld in sorted(team.melds.values(), key=lambda meld: meld.rank.number)],
        "canastas": [str(meld) for meld in team.canastas],
        "redThrees": team.red_threes,
        "score": team.score,
        "toOpen": None if team.opened else team.threshold,
    }
