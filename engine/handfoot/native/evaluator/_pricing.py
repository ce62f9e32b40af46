"""This module prices actions by rollouts on the same sampled cards, with the evaluator in every seat."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Sequence
from ctypes import POINTER, c_char_p, c_int, c_int32, c_uint64, c_void_p
from dataclasses import dataclass, field
from operator import sub
from typing import Final, TypeAlias

from ..._actions import Action
from ..._refusal import refusal
from ..._view import View
from .._arguments import LARGEST_INT32, seed_number, whole_number
from .._library import check, declare
from .._structs import SamplerStruct
from .._views import Known, sampler_struct
from ._networks import PLAYER_WEIGHTS, network

Plan: TypeAlias = Action | str | Sequence[Action | str]
"""One action, or several that the seat plays in a row without seeing a hidden card."""

_END_OF_PLAN: Final = 255
_MAX_ROLLOUTS: Final = 10_000_000
_ROLLOUTS_PER_CALL: Final = 256  # a fraction of a second, after which Python can react to Ctrl-C
_hf_price_plans: Final = declare(
    "hf_price_plans",
    c_int,
    *(c_void_p, POINTER(SamplerStruct), c_char_p, c_int32, c_int32, c_uint64, c_uint64, c_int32, c_void_p),
    releases_gil=True,
)


@dataclass(frozen=True, slots=True)
class PlanPrice:
    """How one plan did, for the team of the view's seat."""

    actions: tuple[Action, ...]
    points: float
    """The mean margin of the round."""
    win_chance: float
    margins: Sequence[float] = field(repr=False, hash=False)
    """The margin in each sample."""

    def error_of_difference(self, other: PlanPrice) -> float:
        """Return the standard error of `self.points - other.points`, for two results of one call."""
        count = len(self.margins)
        if len(other.margins) != count:
            raise ValueError("the two results must come from the same samples")
        if count == 1:
            return math.inf
        mean = self.points - other.points
        squares = math.fsum((gain - mean) * (gain - mean) for gain in map(sub, self.margins, other.margins))
        return math.sqrt(squares / (count * (count - 1)))


def price(
    view: View,
    plans: Iterable[Plan],
    samples: int,
    *,
    turns: int | None = None,
    seed: int = 0,
    known: Known | None = None,
) -> list[PlanPrice]:
    """Play each plan in the same sampled rounds, and return a result for each, in order.

    After a plan, the evaluator's player finishes the turn and plays `turns` more turns, in every seat. The
    network's value at the end of the last one is the result. `turns=view.rules.players` gives each seat one
    turn, and ends with this seat's next. With None, the round is played to its end. The same seed gives the
    same results on every machine.
    """
    sampler = sampler_struct(view, known)
    if isinstance(plans, str):
        raise TypeError("plans must be a list, such as view.legal, and not a single action")
    checked = [_checked_plan(view, plan) for plan in plans]
    count = len(checked)
    samples = whole_number("samples", samples, 1, _MAX_ROLLOUTS // max(count, 1))
    turns = LARGEST_INT32 if turns is None else whole_number("turns", turns, 0, LARGEST_INT32)
    if not checked:
        return []

    encoded = b"".join(bytes([*(action.number for action in plan), _END_OF_PLAN]) for plan in checked)
    settings = (network(PLAYER_WEIGHTS), sampler, encoded, count, turns, seed_number(seed))
    stride = 2 * count
    values = array("f", [0]) * (samples * stride)
    batch = max(_ROLLOUTS_PER_CALL // count, 1)
    for first in range(0, samples, batch):
        address = values.buffer_info()[0] + first * stride * values.itemsize
        check(_hf_price_plans(*settings, first, min(batch, samples - first), address))
    columns = [values[index::stride] for index in range(stride)]
    return [
        PlanPrice(plan, math.fsum(margins) / samples, math.fsum(wins) / samples, margins)
        for plan, margins, wins in zip(checked, columns[::2], columns[1::2], strict=True)
    ]


def _checked_plan(view: View, plan: Plan) -> tuple[Action, ...]:
    actions = (Action(plan),) if isinstance(plan, str) else tuple(map(Action, plan))
    if not actions:
        raise ValueError("a plan needs at least one action")
    for action in actions[:-1]:
        after = view.after(action)
        if after is None:
            raise ValueError(f"a plan must end at '{action}', since what follows depends on hidden cards")
        view = after
    if actions[-1] not in view.legal:
        raise refusal(view, actions[-1])
    return actions
