"""Turn a stage's games into scores for its candidates, and the test's games into a gain."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence

from handfoot import Rules
from handfoot_harness.ratings.margins import MarginSums, fit_luck
from handfoot_harness.store.games import GameRow

DealMargins = dict[tuple[str, int], tuple[int, int]]
"""A candidate's margin and its luck in both games of each deal, by the opponent's name and the deal."""


def has_forfeited(row: GameRow) -> bool:
    """Return whether the candidate, which is each pairing's first bot, forfeited this game."""
    return bool(row.fault) and row.score == 0


def deal_margins(games: Iterable[tuple[GameRow, int]], rules: Rules) -> DealMargins:
    """Return one candidate's margins, from its games and the luck of each."""
    margins: DealMargins = {}
    for row, luck in games:
        margin_so_far, luck_so_far = margins.get((row.b, row.deal), (0, 0))
        margins[row.b, row.deal] = (margin_so_far + row.outcome.scored_margin(rules), luck_so_far + luck)
    return margins


def scores(candidates: Sequence[DealMargins]) -> list[float | None]:
    """Return each candidate's luck-adjusted margin in points a game, or None if it has no deal.

    The luck has the weight that best separates the candidates, which all played the same deals.
    """
    by_deal: defaultdict[tuple[str, int], MarginSums] = defaultdict(MarginSums)
    for margins in candidates:
        for deal, (margin, luck) in margins.items():
            by_deal[deal].add(margin, luck)
    varied = [sums for _, sums in sorted(by_deal.items()) if sums.scatters[0]]
    of_margins, shared, of_luck = (sum(sums.scatters[index] for sums in varied) for index in range(3))
    weight, _ = fit_luck(of_margins, shared, of_luck, freedom=sum(sums.deals - 1 for sums in varied))
    return [
        statistics.fmean(margin - weight * luck for margin, luck in margins.values()) / 2 if margins else None
        for margins in candidates
    ]


def measure_gain(best: DealMargins, defaults: DealMargins | None) -> tuple[float | None, float | None]:
    """Return the mean gain of `best` and the half-width of its 95% interval, each None if it is unknown.

    `defaults` is None if `best` played the defaults themselves, so that its margin is the gain.
    """
    gains = MarginSums()
    for deal, (margin, luck) in best.items():
        if defaults is None:
            gains.add(margin, luck)
        elif deal in defaults:
            gains.add(margin - defaults[deal][0], luck - defaults[deal][1])
    gain = gains.margin(adjusted=True)
    return (gain.mean, gain.half_width) if gain else (None, None)
