"""This module prices a difference again with many fresh samples, before it is shown as a mistake."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final, Self

from handfoot import Action, Record
from handfoot.native.evaluator.internal import price
from handfoot_harness.reviews.pricing.decisions import Decision, decision_at
from handfoot_harness.reviews.pricing.differences import Difference
from handfoot_harness.reviews.pricing.kinds import LeakKind
from handfoot_harness.reviews.pricing.plans import Plan

MIN_COST: Final = 50
"""A move that costs fewer points than this is never shown as a mistake."""

_TURNS: Final = 8
_BATCH: Final = 64
_MAX_BATCHES: Final = 6
_ERRORS_TO_BE_SURE: Final = 3.5
"""How many standard errors a cost must be from zero. It is high because we look after every batch."""


@dataclass(frozen=True, slots=True)
class Mistake:
    """A move that is clearly worse than another, judged only by what its seat could see.

    In a comparison with another bot, `cost` is negative where that bot's move is the clearly worse one.
    """

    step: int
    """The step at which `handfoot replay --step` shows the position before the move."""
    seat: int
    kind: LeakKind
    played: Plan
    """The action that was played, and the rest of the turn with which it was priced."""
    better: Plan
    cost: float
    """The points that `better` would have gained in the round."""
    cost95: float
    win_chance_cost: float
    """The chance of winning that `better` would have gained, from -1 to 1."""

    def to_json(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "seat": self.seat,
            "kind": self.kind,
            "played": self.played[0],
            "better": self.better[0],
            "played_plan": list(self.played),
            "better_plan": list(self.better),
            "cost": self.cost,
            "cost95": self.cost95,
            "win_chance_cost": self.win_chance_cost,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        played, better = (tuple(map(Action, data[key])) for key in ("played_plan", "better_plan"))
        costs = data["cost"], data["cost95"], data["win_chance_cost"]
        return cls(data["step"], data["seat"], LeakKind(data["kind"]), played, better, *costs)


def confirm(record: Record, seat: int, difference: Difference) -> Mistake | None:
    """Price a difference with batches of fresh samples. Return None unless one plan is clearly better."""
    decision = decision_at(record, difference.step, seat)
    plans = difference.played, difference.better
    gains: list[float] = []
    win_gains = 0.0
    for batch in range(1, _MAX_BATCHES + 1):
        batch_gains, win_gain = _price_batch(decision, plans, batch)
        gains += batch_gains
        win_gains += win_gain
        cost = math.fsum(gains) / len(gains)
        error = math.sqrt(math.fsum((gain - cost) ** 2 for gain in gains) / (len(gains) - 1) / len(gains))
        final_error = error * math.sqrt(batch / _MAX_BATCHES)
        if abs(cost) + error < max(MIN_COST, _ERRORS_TO_BE_SURE * final_error):
            return None  # more samples are unlikely to make it clear
        if abs(cost) > 2 * _ERRORS_TO_BE_SURE * error:
            break
    win_chance_cost = round(win_gains / batch, 3)
    # Giving up points to be surer of winning the game is no mistake.
    if abs(cost) < max(MIN_COST, _ERRORS_TO_BE_SURE * error) or cost * win_chance_cost < 0:
        return None
    costs = float(round(cost)), float(round(1.96 * error)), win_chance_cost
    return Mistake(difference.step, seat, difference.kind, *plans, *costs)


def _price_batch(decision: Decision, plans: Sequence[Plan], batch: int) -> tuple[list[float], float]:
    """Return the second plan's gain in points in each sample, and its mean gain in the chance of winning."""
    seed = decision.seed + (batch << 56)
    first, second = price(decision.view, plans, _BATCH, turns=_TURNS, seed=seed, known=decision.known)
    gains = [after - before for before, after in zip(first.margins, second.margins, strict=True)]
    return gains, second.win_chance - first.win_chance
