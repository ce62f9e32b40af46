"""This module finds where a seat's moves differ from the evaluator's, and estimates what each one cost.

The network only proposes the other move. Both moves are then priced by rollouts on the same sampled cards,
because the gap between the network's own values is mostly its noise. An estimate may be negative, and must
stay so: clipping the estimates would turn their noise into a loss.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Final, Self

from handfoot import Action, Kind, Phase
from handfoot.native.evaluator import ActionValue
from handfoot.native.evaluator.internal import price
from handfoot_harness.reviews.pricing.decisions import Decision
from handfoot_harness.reviews.pricing.kinds import LeakKind, classify
from handfoot_harness.reviews.pricing.plans import (
    Plan,
    complete_plan,
    goes_out,
    have_same_result,
    ranked_actions,
    remainder,
)

_SAMPLES: Final = 4
"""Few samples are enough here, because the noise of thousands of estimates cancels in their sum."""
_SAMPLES_FOR_LARGE_STAKES: Final = 12
"""Decisions about the pile and about going out are rare, but their results vary much more."""
_TURNS: Final = 4
"""How many turns a rollout plays after the seat's own, before the network values the position."""


@dataclass(frozen=True, slots=True)
class Difference:
    """A decision at which another plan was proposed than the one played."""

    step: int
    kind: LeakKind
    played: Plan
    better: Plan
    """The proposed plan. It is not always better: `cost` may be negative."""
    cost: float
    """A rough but unbiased estimate of the points that the proposed plan would have gained."""
    ranking_cost: float
    """A steadier but biased estimate. It only decides which differences are priced again, as examples."""

    def to_json(self) -> list[Any]:
        return [self.step, self.kind, self.played, self.better, self.cost, self.ranking_cost]

    @classmethod
    def from_json(cls, data: Sequence[Any]) -> Self:
        step, kind, played, better, cost, ranking_cost = data
        return cls(
            step, LeakKind(kind), tuple(map(Action, played)), tuple(map(Action, better)), cost, ranking_cost
        )


@dataclass(frozen=True, slots=True)
class SeatReview:
    """The first, quick pricing of one seat's play in one game."""

    choices: int
    """The number of decisions with more than one legal action."""
    differences: tuple[Difference, ...]

    @property
    def agreed(self) -> int:
        """Return the number of choices at which nothing else was proposed."""
        return self.choices - len({each.step for each in self.differences})

    def to_json(self) -> list[Any]:
        return [self.choices, [each.to_json() for each in self.differences]]

    @classmethod
    def from_json(cls, data: Sequence[Any]) -> Self:
        return cls(data[0], tuple(map(Difference.from_json, data[1])))


def compare_with_evaluator(decisions: Iterable[Decision]) -> SeatReview:
    """Compare each decision of one seat with the evaluator's plan.

    A move is judged as if the evaluator played the rest of the turn. So the costs of several bad moves in one
    turn add up without overlap, and laying the same cards in another order costs nothing.
    """
    choices = 0
    differences: list[Difference] = []
    expected: Plan | None = None  # the evaluator's plan for this position, if it is already known
    for decision in decisions:
        view, played = decision.view, decision.played
        if len(view.legal) == 1 or played.kind is Kind.ASK:
            expected = None
            continue
        choices += 1
        if expected and (rest := remainder(view, expected, played)) is not None:
            expected = rest
            continue
        ranked = ranked_actions(view, decision.known)
        expected = None
        if played is ranked[0].action:
            continue
        best = _plan(decision, ranked[0].action)
        expected = remainder(view, best, played)
        if expected is None:
            plan = _plan(decision, played)
            expected = plan[1:]
            if not have_same_result(view, plan, best):
                differences += _price_difference(decision, ranked, plan, best)
    return SeatReview(choices, tuple(differences))


def quick_prices(decision: Decision, plans: Sequence[Plan]) -> list[float]:
    """Return a rough estimate of the round's margin after each plan, from the same few samples."""
    view = decision.view
    has_large_stakes = view.phase is Phase.DRAW or any(goes_out(view, plan) for plan in plans)
    samples = _SAMPLES_FOR_LARGE_STAKES if has_large_stakes else _SAMPLES
    prices = price(view, plans, samples, turns=_TURNS, seed=decision.seed, known=decision.known)
    return [each.points for each in prices]


def _plan(decision: Decision, first: Action) -> Plan:
    if decision.view.phase is not Phase.PLAY:
        return (first,)
    return complete_plan(decision.view, first, decision.known)


def _price_difference(
    decision: Decision, ranked: Sequence[ActionValue], played: Plan, best: Plan
) -> Iterator[Difference]:
    """Yield the cost of playing one plan instead of the best.

    A discard can be wrong twice: more cards should have been laid, and it was the wrong card. Its cost is
    then split at the best discard, so that each leak is charged its own part.
    """
    chain = [played, best]
    if played[0].kind is Kind.DISCARD and not goes_out(decision.view, best):
        best_discard = (next(each.action for each in ranked if each.action.kind is Kind.DISCARD),)
        if best_discard not in chain:
            chain.insert(1, best_discard)
    prices = quick_prices(decision, chain)
    network = {each.action: each.points for each in ranked}
    gaps = [network[after[0]] - network[before[0]] for before, after in pairwise(chain)]
    for index, (before, after) in enumerate(pairwise(chain)):
        cost = prices[index + 1] - prices[index]
        # An example shows the move that was played, so it must not owe most of its cost to the other leak.
        ranking_cost = (cost + 2 * gaps[index]) / 3 if gaps[index] >= gaps[0] else 0.0
        kind = classify(decision.view, before, after)
        yield Difference(decision.step, kind, played, after, round(cost, 1), round(ranking_cost, 1))
