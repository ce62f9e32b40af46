"""This module asks the evaluator for the value of a position, and of each legal action in it."""

from ctypes import POINTER, c_float, c_int, c_int32, c_uint8, c_void_p
from dataclasses import dataclass
from typing import Final

from ..._actions import ACTIONS, Action
from ..._view import View
from .._library import check, declare
from .._structs import SamplerStruct
from .._views import Known, sampler_struct
from ._networks import PLAYER_WEIGHTS, network

_SAMPLER: Final = POINTER(SamplerStruct)
_hf_view_value: Final = declare("hf_view_value", c_int, c_void_p, _SAMPLER, c_void_p)
_hf_rank_actions: Final = declare(
    "hf_rank_actions", c_int, c_void_p, _SAMPLER, c_void_p, c_void_p, POINTER(c_int32), releases_gil=True
)
_Actions: Final = c_uint8 * len(ACTIONS)
_Values: Final = c_float * (2 * len(ACTIONS))


@dataclass(frozen=True, slots=True)
class Value:
    """What a position is worth to the team of the view's seat, if every seat plays well from there."""

    points: float
    """The expected margin of this round: the team's score minus the other team's."""
    win_chance: float
    """The chance of winning the game, from 0 to 1. A draw counts as half."""


@dataclass(frozen=True, slots=True)
class ActionValue:
    """A legal action, and what the position is worth to the seat's team after it."""

    action: Action
    points: float
    """The expected margin of this round: the team's score minus the other team's."""
    win_chance: float
    """The chance of winning the game, from 0 to 1. A draw counts as half."""


def evaluate(view: View, *, known: Known | None = None) -> list[ActionValue]:
    """Return the view's legal actions with their values, best first. The first is what `expert` plays.

    The order is by the chance of winning plus `points / 12000`. Each value assumes that the rest of the turn
    is played well, so lays that differ only in their order get the same one. `known` gives, by seat, the
    cards that it is known to hold, as `KnownCards.known_to` does. A seat that is not to act gets no actions.
    """
    actions, values, count = _Actions(), _Values(), c_int32()
    check(_hf_rank_actions(network(PLAYER_WEIGHTS), sampler_struct(view, known), actions, values, count))
    return [ActionValue(ACTIONS[actions[i]], values[2 * i], values[2 * i + 1]) for i in range(count.value)]


def position_value(view: View, *, known: Known | None = None) -> Value:
    """Return what a position is worth to the team of the view's seat, by what that seat can see.

    It is quickest and most exact for the seat in turn. For another seat it takes a few milliseconds, because
    sampled rounds are played on to that seat's turn.
    """
    value = (c_float * 2)()
    check(_hf_view_value(network(PLAYER_WEIGHTS), sampler_struct(view, known), value))
    return Value(*value)
