"""This module has the two stopping rules, which are tested after every deal: one on wins, one on points."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from handfoot import PARTNERS, Rules
from handfoot_harness.errors import UsageError
from handfoot_harness.ratings.evidence import ERROR_RATE
from handfoot_harness.ratings.head_to_head import cells
from handfoot_harness.ratings.margins import UNSEEN_SWING, MarginSample
from handfoot_harness.ratings.results import (
    Requirement,
    SprtDecision,
    SprtState,
    UntilSureDecision,
    UntilSureState,
)
from handfoot_harness.ratings.scale import score_of
from handfoot_harness.ratings.tally import Outcome, PairingTally

LLR_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
MAX_SPRT_ELO = 1000

_LIKELIHOOD_LOSS_TO_GIVE_UP = math.log(1000)

_PRIOR_DEALS = 25
"""The interval on points is tightest at about ten times this many deals."""

_UNSEEN_SWING_WHEN_LEVEL = 8000
"""The verdict `within` allows for a swing of this size, because a few rare swings can be a whole lead."""

_BETS_ON_NOT_WORSE = ((0.0, 0.8), (0.5, 0.2))
"""How far behind the first bot is, as a share of the points that are allowed, with the stake on each."""

_FORFEITS_TO_GIVE_UP = 20
"""This many forfeited deals end a match in which nobody is ahead, if they are half of all deals."""


@dataclass(frozen=True)
class Sprt:
    """This rule tests whether the first bot is `elo0` (H0) or `elo1` (H1) stronger than the second."""

    elo0: float
    elo1: float

    def __post_init__(self) -> None:
        if not -MAX_SPRT_ELO <= self.elo0 < self.elo1 <= MAX_SPRT_ELO:
            raise UsageError(
                f"--sprt needs ELO0 below ELO1, both within ±{MAX_SPRT_ELO}, as in --sprt 0,20; "
                f"got {self.elo0:g},{self.elo1:g}."
            )

    def judge(self, pairing: PairingTally) -> SprtState:
        sample = pairing.sample
        lost = [_likelihood_loss(sample, elo) if any(sample) else 0.0 for elo in (self.elo0, self.elo1)]
        llr = lost[0] - lost[1]
        if abs(llr) >= LLR_BOUND:
            decision = SprtDecision.H1 if llr > 0 else SprtDecision.H0
            return SprtState(self.elo0, self.elo1, llr, LLR_BOUND, decision)
        stalled = sample[len(sample) // 2] == sum(sample) and min(lost) > _LIKELIHOOD_LOSS_TO_GIVE_UP
        return SprtState(self.elo0, self.elo1, llr, LLR_BOUND, None, stalled)


def _likelihood_loss(sample: Sequence[int], elo: float) -> float:
    """Return the log-likelihood that the sample loses when its mean is forced to the score of `elo`."""
    expected = score_of(elo)
    gaps = [(score - expected, count) for score, count in cells(sample)]
    # The Lagrange multiplier is the root of a falling function: Newton's method, kept inside a bracket.
    low, high, tilt = -1 / (1 - expected), 1 / expected, 0.0
    for _ in range(100):
        value = slope = 0.0
        for gap, count in gaps:
            term = gap / (1 + tilt * gap)
            value += count * term
            slope += count * term * term
        if value * value < 1e-14 * slope:
            break
        low, high = (tilt, high) if value > 0 else (low, tilt)
        tilt += value / slope
        if not low < tilt < high:
            tilt = (low + high) / 2
    return sum(count * math.log1p(tilt * gap) for gap, count in gaps)


@dataclass(frozen=True)
class UntilSure:
    """This rule tests whether one bot is ahead on points, or the difference is within `points` a game."""

    points: float
    may_drop_stored_deals: bool = True
    """False for a run from 1.1.0 or before. It stopped by other formulas, and keeps all its deals."""
    require: Requirement | None = None
    """With NOT_WORSE, `within` only limits how far behind the first bot is, and the second is ahead only
    by more than half of `points`. So a small loss passes, however clear it is."""

    def __post_init__(self) -> None:
        if not 0 < self.points < math.inf:
            raise UsageError(f"--within needs a number of points above 0, such as 200; got {self.points:g}.")

    def judge(self, pairing: PairingTally, *, adjusted: bool = False) -> UntilSureState:
        if not (sample := pairing.margins.sample(adjusted=adjusted)):
            return UntilSureState(self.points, 0, None, None, 0.0, 0.0, None, adjusted, self.require)
        radius = _anytime_radius(sample)
        if self.require is Requirement.NOT_WORSE:
            llr = _llr_of_not_worse(sample, self.points)
            lead = max(0, sample.mean, -sample.mean - self.points / 2)
        else:
            lead, llr = abs(sample.mean), _llr_of_gaps(sample, abs(sample.mean), 0, self.points)
        ahead = min(1.0, (lead / radius) ** 2) if radius else 0.0
        within = min(1.0, max(0.0, llr / -math.log(ERROR_RATE)))
        decision = None
        is_small_loss = self.require is Requirement.NOT_WORSE and within == 1 and sample.mean < 0
        if ahead == 1 and not is_small_loss:
            decision = UntilSureDecision.A if sample.mean > 0 else UntilSureDecision.B
        elif pairing.forfeited_deals >= max(_FORFEITS_TO_GIVE_UP, sample.deals / 2):
            decision = UntilSureDecision.FORFEITS
        elif within == 1:
            decision = UntilSureDecision.WITHIN
        return UntilSureState(
            self.points, sample.deals, sample.mean, radius, ahead, within, decision, adjusted, self.require
        )


def _llr_of_not_worse(sample: MarginSample, points: float) -> float:
    """Return the log of the evidence that the first bot is behind by less than `points`, if at all."""
    bets = [
        math.log(stake) + _llr_of_gaps(sample, -sample.mean, share * points, points)
        for share, stake in _BETS_ON_NOT_WORSE
    ]
    return max(bets) + math.log(sum(math.exp(bet - max(bets)) for bet in bets))


def _llr_of_gaps(sample: MarginSample, seen: float, small: float, large: float) -> float:
    """Return the log-likelihood ratio of a `small` true gap against a `large` one, given the gap `seen`."""
    if sample.deals < 2:
        return 0.0
    spread = math.sqrt((sample.scatter + _UNSEEN_SWING_WHEN_LEVEL**2) / sample.deals)
    return sample.deals * math.log(math.hypot(spread, large - seen) / math.hypot(spread, small - seen))


def _anytime_radius(sample: MarginSample) -> float | None:
    """Return half the width of a confidence sequence for the mean, or None while it is unbounded.

    It holds the means not refuted by a t-test martingale, mixed over a normal prior on the effect size.
    """
    if sample.deals < 2:
        return None
    weight = sample.deals + _PRIOR_DEALS
    level = (ERROR_RATE**2 * _PRIOR_DEALS / weight) ** (1 / sample.deals)
    room = weight * level - _PRIOR_DEALS
    if room <= 0:
        return None
    variance = (sample.scatter + UNSEEN_SWING**2) / sample.deals
    return math.sqrt(variance * weight * (1 - level) / room)


StoppingRule: TypeAlias = Sprt | UntilSure


class SequentialTest:
    """This applies a stopping rule to one pairing's deals, numbered from 0, as their games finish.

    Deals are counted in order of number. In order of finishing, short games would bias the test.
    The rule is about the bot `first`, which by default is the `a` of the first outcome.

    From the deal `adjust_luck_from` on, a test on points uses the luck-adjusted margins of all deals so far.
    So turning adjustment on for a match in progress changes no decision about the deals before.
    No deal before `first_deal_to_decide` ends the test.
    A rule with a requirement ends as soon as it is given a forfeit of `first`, whatever deal that is in.
    """

    def __init__(
        self,
        rule: StoppingRule,
        first: str | None = None,
        rules: Rules = PARTNERS,
        *,
        adjust_luck_from: int | None = None,
        first_deal_to_decide: int = 0,
    ) -> None:
        self.rule = rule
        self.first = first
        self.deciding_deal: int | None = None
        self._counted = PairingTally("a", "b", rules=rules)
        self._adjust_luck_from = adjust_luck_from
        self._first_deal_to_decide = first_deal_to_decide
        self._next_deal = 0
        self._early: dict[Hashable, list[Outcome]] = {}
        self.state: SprtState | UntilSureState = self._judge()

    def add(self, outcome: Outcome) -> None:
        if self.deciding_deal is not None:
            return
        self.first = self.first or outcome.a
        outcome = outcome.seen_by(self.first)
        if (
            outcome.fault
            and not outcome.score
            and isinstance(self.state, UntilSureState)
            and self.state.require
        ):
            assert isinstance(outcome.deal, int)
            self.state = replace(self.state, decision=UntilSureDecision.A_FORFEITED)
            self.deciding_deal = outcome.deal
            return
        self._early.setdefault(outcome.deal, []).append(outcome)
        while len(self._early.get(self._next_deal, ())) == 2:
            for game in self._early.pop(self._next_deal):
                self._counted.add(game.half_points, game.deal, game.margin, game.fault, game.luck)
            self.state = self._judge()
            if self.state.is_over and self._next_deal >= self._first_deal_to_decide:
                self.deciding_deal = self._next_deal
                self._early.clear()
            self._next_deal += 1

    def _judge(self) -> SprtState | UntilSureState:
        if isinstance(self.rule, Sprt):
            return self.rule.judge(self._counted)
        adjusted = self._adjust_luck_from is not None and self._next_deal >= self._adjust_luck_from
        return self.rule.judge(self._counted, adjusted=adjusted)
