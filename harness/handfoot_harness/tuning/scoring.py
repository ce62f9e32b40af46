"""Turn a stage's games into scores for its candidates, and the test's games into a gain."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from handfoot_harness.ratings.scale import mean_with_interval
from handfoot_harness.store.games import GameRow

DealMargins = dict[tuple[str, int], float]
"""A candidate's mean margin over the two games of each deal, by the opponent's name and the deal."""

_VARIANCE_AT_WHICH_LUCK_PAYS: Final = 0.85
"""Measuring luck makes the games of the quickest bots about this much slower, and others less."""


def has_forfeited(row: GameRow) -> bool:
    """Return whether the candidate, which is each pairing's first bot, forfeited this game."""
    return bool(row.fault) and row.score == 0


def deal_margins(games: Iterable[tuple[GameRow, int]], heavy_loss: int) -> DealMargins:
    """Return one candidate's margins, from its games and the luck to take out of each.

    Its own forfeit counts as `heavy_loss`. The opponent's earns it nothing: that deal is left out, unless
    the candidate forfeited the other game.
    """
    by_deal: defaultdict[tuple[str, int], list[tuple[GameRow, int]]] = defaultdict(list)
    for row, luck in games:
        by_deal[row.b, row.deal].append((row, luck))
    margins = {}
    for deal, both in sorted(by_deal.items()):
        played = [row.a_points - row.b_points - luck for row, luck in both if not row.fault]
        forfeits = sum(has_forfeited(row) for row, _ in both)
        if forfeits or len(played) == 2:
            margins[deal] = (sum(played) - forfeits * heavy_loss) / 2
    return margins


def adjusting_saves_time(plain: Sequence[DealMargins], adjusted: Sequence[DealMargins]) -> bool:
    """Return whether adjusted margins vary so much less among the candidates that they save time."""
    return _variance_within_deals(adjusted) <= _VARIANCE_AT_WHICH_LUCK_PAYS * _variance_within_deals(plain)


def measure_gain(
    best: DealMargins, defaults: Mapping[tuple[str, int], float] | None
) -> tuple[float | None, float | None]:
    """Return the mean gain of `best` and the half-width of its 95% interval, each None if it is unknown.

    `defaults` is None if `best` played the defaults themselves, so that its margin is the gain.
    """
    if defaults is None:
        gains = list(best.values())
    else:
        gains = [margin - defaults[deal] for deal, margin in best.items() if deal in defaults]
    return mean_with_interval(gains) if gains else (None, None)


def _variance_within_deals(candidates: Sequence[DealMargins]) -> float:
    deals = {deal for margins in candidates for deal in margins}
    return math.fsum(
        statistics.pvariance([each[deal] for each in candidates if deal in each]) for deal in deals
    )
