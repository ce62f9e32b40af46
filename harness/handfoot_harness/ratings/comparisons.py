"""This module compares the challengers of a gauntlet deal by deal, when all played the same deals.

Two challengers never meet. Each plays the same opponent with the same cards, so the difference between
their results on one deal has much less luck in it than either result.
"""

import itertools
from collections.abc import Iterable
from typing import Final

from handfoot_harness.ratings.head_to_head import mean_margin
from handfoot_harness.ratings.results import Comparison, Margin
from handfoot_harness.ratings.tally import DealResult, MarginSums, Tally

MAX_CHALLENGERS_FOR_ALL_PAIRS: Final = 8
"""With more challengers than this, each is compared only with the first."""


def compare_challengers(tally: Tally, adjusted: Tally | None = None) -> tuple[Comparison, ...]:
    """Return the comparisons of a gauntlet on shared deals, or nothing for any other tally.

    `adjusted` holds the same games with luck-adjusted margins.
    """
    if not (tally.same_deals and (opponent := _common_opponent(tally))):
        return ()
    challengers = [name for name in tally.names if name != opponent]
    pairs: Iterable[tuple[str, str]] = itertools.combinations(challengers, 2)
    if len(challengers) > MAX_CHALLENGERS_FOR_ALL_PAIRS:
        pairs = ((challengers[0], other) for other in challengers[1:])
    comparisons = (_compare(a, b, opponent, tally, adjusted) for a, b in pairs)
    return tuple(comparison for comparison in comparisons if comparison)


def _common_opponent(tally: Tally) -> str | None:
    """Return the bot that is in every pairing, if there are several pairings and such a bot."""
    pairings = [{pairing.a, pairing.b} for pairing in tally.pairings]
    in_all = set.intersection(*pairings) if pairings else set()
    return in_all.pop() if len(in_all) == 1 else None


def _compare(a: str, b: str, opponent: str, tally: Tally, adjusted: Tally | None) -> Comparison | None:
    if not (deals := _shared_deals(a, b, opponent, tally)):
        return None
    half_points = MarginSums()
    for of_a, of_b in deals:
        half_points.add(of_a.half_points - of_b.half_points)
    wins = mean_margin(half_points)
    assert wins
    return Comparison(
        a=a,
        b=b,
        opponent=opponent,
        deals=len(deals),
        score=wins.mean / 2,
        score95=None if wins.half_width is None else wins.half_width / 2,
        margin=_margin_difference(deals),
        forfeited_deals=sum(of_a.forfeited or of_b.forfeited for of_a, of_b in deals),
        adjusted_margin=_margin_difference(_shared_deals(a, b, opponent, adjusted)) if adjusted else None,
    )


def _shared_deals(a: str, b: str, opponent: str, tally: Tally) -> list[tuple[DealResult, DealResult]]:
    """Return the results of `a` and of `b` against `opponent`, on each deal that both have finished."""
    of_a, of_b = (tally.deal_results(name, opponent) for name in (a, b))
    return [(result, of_b[deal]) for deal, result in of_a.items() if deal in of_b]


def _margin_difference(deals: Iterable[tuple[DealResult, DealResult]]) -> Margin | None:
    sums = MarginSums()
    for of_a, of_b in deals:
        if of_a.margin is not None and of_b.margin is not None:
            sums.add(of_a.margin - of_b.margin)
    return mean_margin(sums)
