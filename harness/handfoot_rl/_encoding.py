"""This module encodes a seat's view as arrays. It reads only the view, so training and play agree."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from types import MappingProxyType
from typing import Final, TypedDict

import numpy as np
from numpy.typing import NDArray

from handfoot import (
    ACTIONS,
    NATURALS,
    Action,
    Card,
    Cards,
    IllegalActionError,
    Phase,
    Rules,
    Team,
    View,
    shuffled_deck,
)

_SEATS: Final = 4
_MAX_CARDS: Final = 540  # ten decks
_MAX_POINTS: Final = 2_000_000  # more than twenty rounds can score, unless house rules raise the points
_PHASES: Final = (Phase.DRAW, Phase.PLAY, Phase.ANSWER)


class Observation(TypedDict):
    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]


@dataclass(frozen=True, slots=True)
class _Field:
    """A field is a named part of the observation, with the function that reads it from a view."""

    name: str
    size: int
    read: Callable[[View], Iterable[float]]
    unit: float = 1
    """Values are divided by this, which brings the usual ones near the range from 0 to 1."""
    maximum: float = 1
    minimum: float = 0


def _flags(cards: Iterable[Card | None], among: Sequence[Card] = NATURALS) -> list[bool]:
    marked = set(cards)
    return [card in marked for card in among]


def _from_own_seat(view: View, by_seat: Sequence[float]) -> list[float]:
    """Reorder values so that this seat's comes first. With two players, the last two are zero."""
    return [*by_seat[view.seat :], *by_seat[: view.seat], *[0] * (_SEATS - len(by_seat))]


def _whose_turn(view: View) -> list[float]:
    return _from_own_seat(view, [seat == view.turn for seat in range(view.rules.players)])


def _team_fields(side: str, team: Callable[[View], Team]) -> list[_Field]:
    def by_rank(attribute: str) -> Callable[[View], list[float]]:
        def read(view: View) -> list[float]:
            melds = team(view).melds
            return [getattr(melds[rank], attribute) if rank in melds else 0 for rank in NATURALS]

        return read

    def named(*attributes: str) -> Callable[[View], list[float]]:
        return lambda view: [getattr(team(view), attribute) for attribute in attributes]

    return [
        _Field(f"{side}_naturals", len(NATURALS), by_rank("naturals"), 7, 6),
        _Field(f"{side}_wilds", len(NATURALS), by_rank("wilds"), 3, 3),
        _Field(f"{side}_canastas", 3, named("clean", "dirty", "red_threes"), 5, _MAX_CARDS // 7),
        _Field(f"{side}_opened", 1, named("opened")),
        _Field(f"{side}_to_open", 1, lambda v: [max(team(v).threshold - team(v).points, 0)], 150, 150),
        _Field(f"{side}_scores", 2, named("score", "total"), 5000, _MAX_POINTS, -_MAX_POINTS),
    ]


_FIELDS: Final = [
    _Field("hand", len(Card), lambda view: view.hand.counts, 4, 40),
    _Field("due", len(Card), lambda view: view.due.counts, 4, 40),
    _Field("pile", len(Card), lambda view: Cards(view.pile).counts, 4, 40),
    _Field("pile_top", len(Card), lambda view: _flags(view.pile[-1:], list(Card))),
    _Field("unseen", len(Card), lambda view: view.unseen.counts, 16, 40),
    *_team_fields("our", lambda view: view.us),
    *_team_fields("their", lambda view: view.them),
    _Field("hand_sizes", _SEATS, lambda view: _from_own_seat(view, view.hand_sizes), 13, _MAX_CARDS),
    _Field("has_back_hand", _SEATS, lambda view: _from_own_seat(view, view.has_back_hand)),
    _Field("turn", _SEATS, _whose_turn),
    _Field("phase", len(_PHASES), lambda view: [view.phase is phase for phase in _PHASES]),
    _Field("question", len(NATURALS), lambda view: _flags([view.question])),
    _Field("asked", len(NATURALS), lambda view: _flags(view.asked)),
    _Field("refused", len(NATURALS), lambda view: _flags(view.refused)),
    _Field("stock_size", 1, lambda view: [view.stock_size], 100, _MAX_CARDS),
    _Field("rounds_left", 1, lambda view: [view.rules.rounds - 1 - view.round], 2, 19),
    _Field("players", 1, lambda view: [view.rules.players], _SEATS, _SEATS),
    _Field("out_bonus", 1, lambda view: [view.rules.out_bonus], 500, 10_000),
    _Field("out_canastas", 2, lambda view: [view.rules.out_clean, view.rules.out_dirty], 5, 5),
]

FIELDS: Final[Mapping[str, slice]] = MappingProxyType(
    {
        field.name: slice(end - field.size, end)
        for field, end in zip(_FIELDS, accumulate(field.size for field in _FIELDS), strict=True)
    }
)
"""Where each part of the view lies in the observation."""


def _per_entry(attribute: str) -> NDArray[np.float32]:
    return np.array([getattr(field, attribute) for field in _FIELDS for _ in range(field.size)], np.float32)


_UNITS: Final = _per_entry("unit")
OBSERVATION_SIZE: Final = len(_UNITS)


def bounds(rules: Rules) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the lowest and the highest observation. Only house rules that need wider bounds change them."""
    low, high = _per_entry("minimum"), _per_entry("maximum")
    whole_decks = Cards(shuffled_deck(rules, "any"))
    bonuses = len(whole_decks) // 7 * max(rules.clean_bonus, rules.dirty_bonus) + rules.out_bonus
    points = max(_MAX_POINTS, rules.rounds * (bonuses + rules.points(whole_decks)))
    for side in ("our", "their"):
        low[FIELDS[f"{side}_scores"]], high[FIELDS[f"{side}_scores"]] = -points, points
        high[FIELDS[f"{side}_to_open"]] = max([*high[FIELDS[f"{side}_to_open"]], *rules.thresholds])
    return low / _UNITS, high / _UNITS


def encode(view: View) -> Observation:
    """Return the view as `OBSERVATION_SIZE` numbers, and a 1 for each legal action in `handfoot.ACTIONS`."""
    values: list[float] = []
    for field in _FIELDS:
        values += field.read(view)
    mask = np.zeros(len(ACTIONS), np.int8)
    mask[[action.number for action in view.legal]] = 1
    return {"observation": np.array(values, np.float32) / _UNITS, "action_mask": mask}


def decode(number: object) -> Action:
    """Return the action with this number, which may be a NumPy integer."""
    try:
        position = operator.index(number)  # type: ignore[arg-type]
    except TypeError:
        position = -1
    if not 0 <= position < len(ACTIONS):
        raise IllegalActionError(
            f"an action is a whole number from 0 to {len(ACTIONS) - 1}, not {number!r:.60}"
        )
    return ACTIONS[position]
