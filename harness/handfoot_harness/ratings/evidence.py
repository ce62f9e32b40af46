"""Measure the evidence that one bot is ahead, in a way that stays valid however often it is looked at.

Evidence is the factor by which a fair bet against "the bots are equal" has multiplied its stake. Between
equal bots, the chance that it ever reaches 20 is at most 1 in 20 (Ville's inequality).
"""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

from handfoot_harness.ratings.margins import MarginSample

ERROR_RATE: Final = 0.05
ENOUGH: Final = 1 / ERROR_RATE

_PRIOR_DEALS: Final = 8
"""The bet on points is best for a lead that takes about eight times this many deals to show."""
_PRIORS: Final = ((_PRIOR_DEALS, 0.8), (0.5, 0.2))
"""Prior deals, with their shares of the bet. The second lets a very large lead show in a few deals."""
_STAKE_ON_POINTS: Final = 0.75
"""The rest is on wins, which show a difference later."""
_BETS_ON_WINS: Final = 100
_MAX_LOG_EVIDENCE: Final = 100.0


class Evidence(NamedTuple):
    """This holds the evidence from two bots' wins, and from their points if those are known."""

    wins: float
    points: float | None

    @property
    def combined(self) -> float:
        """Return the evidence of one stake, divided between both bets, so that they share one error rate."""
        if self.points is None:
            return self.wins
        return _STAKE_ON_POINTS * self.points + (1 - _STAKE_ON_POINTS) * self.wins


def evidence_of_wins(sample: Sequence[int]) -> float:
    """Return the evidence in the counts of independent results, which go from the lowest score up.

    It is the mean gain of all bets that put a fixed share of their money on the same bot each time.
    """
    steps = len(sample) - 1
    results = [(2 * step / steps - 1, count) for step, count in enumerate(sample) if count]
    evidence = 0.0
    for bet in range(_BETS_ON_WINS):
        # The shares are spaced as squares, because a long run needs fine steps near zero.
        share, weight = ((bet + 0.5) / _BETS_ON_WINS) ** 2, (bet + 0.5) / _BETS_ON_WINS**2
        for side in (share, -share):
            gain = sum(count * math.log1p(side * result) for result, count in results)
            evidence += weight * math.exp(min(gain, _MAX_LOG_EVIDENCE))
    return evidence


def evidence_of_points(sample: MarginSample) -> float:
    """Return the evidence in margins. It is a t-test martingale, mixed over normal priors on the effect."""
    scatter, lead = sample.cautious_scatter(), sample.deals * sample.mean**2
    if not lead:
        scatter = 1.0
    evidence = 0.0
    for prior_deals, stake in _PRIORS:
        prior_share = prior_deals / (prior_deals + sample.deals)
        gain = sample.deals / 2 * math.log((scatter + lead) / (scatter + lead * prior_share))
        evidence += stake * math.sqrt(prior_share) * math.exp(min(gain, _MAX_LOG_EVIDENCE))
    return evidence


def errors_to_be_sure(deals: float) -> float:
    """Return about how many standard errors of lead give enough evidence after this many deals."""
    growth = 1 + deals / _PRIOR_DEALS
    return math.sqrt(growth / (growth - 1) * math.log(growth * (ENOUGH / _STAKE_ON_POINTS) ** 2))
