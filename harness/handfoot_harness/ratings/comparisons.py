"""This module compares the challengers of a gauntlet deal by deal, when all played the same deals.

Two challengers never meet. Each plays the same opponent with the same cards, so the difference between
their results on one deal has much less luck in it than either result.
"""

import itertools
from typing import Final

from handfoot_harness.ratings.evidence import ENOUGH, Evidence, evidence_of_points, evidence_of_wins
from handfoot_harness.ratings.margins import MarginSums
from handfoot_harness.ratings.results import Comparison
from handfoot_harness.ratings.tally import DealResult, Tally

MAX_CHALLENGERS_FOR_ALL_PAIRS: Final = 8
"""With more challengers than this, each is compared only with the first."""

_UNSEEN_SWING_IN_WINS: Final = 1
"""A deal that two challengers play differently can turn one game from a loss into a win."""


def compare_challengers(tally: Tally, *, adjusted: bool = False) -> tuple[Comparison, ...]:
    """Return the comparisons of a gauntlet on shared deals, or nothing for any other tally.

    All the comparisons share one error rate for naming a better challenger.
    """
    if not (tally.same_deals and (opponent := common_opponent(tally))):
        return ()
    challengers = [name for name in tally.names if name != opponent]
    pairs = list(itertools.combinations(challengers, 2))
    if len(challengers) > MAX_CHALLENGERS_FOR_ALL_PAIRS:
        pairs = pairs[: len(challengers) - 1]
    comparisons = (compare(a, b, opponent, tally, adjusted, ENOUGH * len(pairs)) for a, b in pairs)
    return tuple(comparison for comparison in comparisons if comparison)


def common_opponent(tally: Tally) -> str | None:
    """Return the bot that is in every pairing, if there are several pairings and such a bot."""
    pairings = [{pairing.a, pairing.b} for pairing in tally.pairings]
    in_all = set.intersection(*pairings) if pairings else set()
    return in_all.pop() if len(in_all) == 1 else None


def compare(a: str, b: str, opponent: str, tally: Tally, adjusted: bool, enough: float) -> Comparison | None:
    deals = _shared_deals(a, b, opponent, tally)
    half_points, margins, by_half_points = MarginSums(), MarginSums(), [0] * 9
    for of_a, of_b in deals:
        half_points.add(of_a.half_points - of_b.half_points)
        by_half_points[4 + of_a.half_points - of_b.half_points] += 1
        if of_a.margin is not None and of_b.margin is not None:
            margins.add(of_a.margin - of_b.margin, of_a.luck - of_b.luck)
    if not (wins := half_points.sample()):
        return None
    forfeited = sum(of_a.forfeited or of_b.forfeited for of_a, of_b in deals)
    if margins.deals < len(deals) and margins.deals <= forfeited:  # the results give no points
        margins = MarginSums()
    points = margins.sample(adjusted=adjusted)
    evidence = Evidence(evidence_of_wins(by_half_points), evidence_of_points(points) if points else None)
    lead = points.mean if points and (evidence.points or 0) >= evidence.wins else wins.mean
    score95 = wins.margin(_UNSEEN_SWING_IN_WINS).half_width
    return Comparison(
        a=a,
        b=b,
        opponent=opponent,
        deals=len(deals),
        score=wins.mean / 2,
        score95=score95 and score95 / 2,
        margin=margins.margin(),
        forfeited_deals=forfeited,
        adjusted_margin=margins.margin(adjusted=True) if adjusted else None,
        better=(a if lead > 0 else b) if evidence.combined >= enough else None,
        identical=margins.ties == half_points.ties == len(deals) and not forfeited,
    )


def _shared_deals(a: str, b: str, opponent: str, tally: Tally) -> list[tuple[DealResult, DealResult]]:
    """Return the results of `a` and of `b` against `opponent`, on each deal that both have finished."""
    of_a, of_b = (tally.deal_results(name, opponent) for name in (a, b))
    return [(result, of_b[deal]) for deal, result in of_a.items() if deal in of_b]
