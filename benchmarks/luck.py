"""What luck adjustment saves, what it costs, and whether its intervals cover the truth.

Usage: python -m benchmarks.luck [--games N] [--seed TEXT]

Each deal is played twice with sides swapped, as in a match, so the savings come on top of those from
swapping. For coverage, a pairing's deals are split into matches of 10 deals. The truth is the plain mean
margin of all the other deals, and its own error is allowed for.
"""

import argparse
import time
from collections.abc import Iterator

import numpy as np
from scipy import stats

from benchmarks.evaluator import Expert, play_deal
from benchmarks.rows import Row
from benchmarks.sample_bots import Greedy, Hoarder, Random, Steady
from handfoot import DUEL, PARTNERS, Bot, Rules
from handfoot.native.evaluator.internal import game_luck

DEALS_IN_A_MATCH = 10
PAIRINGS = [
    (Expert, Steady, PARTNERS),
    (Steady, Greedy, PARTNERS),
    (Steady, Greedy, DUEL),
    (Greedy, Random, PARTNERS),
    (Greedy, Hoarder, PARTNERS),
]


def coverage(margins: np.ndarray, adjusted: np.ndarray) -> tuple[float, int]:
    """Return the percentage of matches whose adjusted 95% interval covers the truth, and their number."""
    covered = []
    for first in range(0, len(margins) - DEALS_IN_A_MATCH + 1, DEALS_IN_A_MATCH):
        deals = slice(first, first + DEALS_IN_A_MATCH)
        others = np.delete(margins, deals)
        error = np.hypot(stats.sem(adjusted[deals]), stats.sem(others))
        half_width = stats.t.ppf(0.975, DEALS_IN_A_MATCH - 1) * error
        covered.append(abs(adjusted[deals].mean() - others.mean()) <= half_width)
    return 100 * float(np.mean(covered)), len(covered)


def pairing_rows(a: type[Bot], b: type[Bot], rules: Rules, games: int, seed: str) -> Iterator[Row]:
    started = time.process_time()
    deals = [play_deal(a, b, rules, seed, deal) for deal in range(games // 2)]
    played = time.process_time()
    luck = np.array([game_luck(first) - game_luck(second) for first, second in deals]) / 2
    adjusting = time.process_time() - played
    margins = (
        np.array([np.subtract(*first.totals) - np.subtract(*second.totals) for first, second in deals]) / 2
    )
    saving = margins.var() / (margins - luck).var()
    covered, matches = coverage(margins, margins - luck)

    title = f"{a.__name__} against {b.__name__}, {'duel' if rules == DUEL else 'partners'}".lower()
    yield Row(title, saving, f"× fewer games, from {games:,}")
    yield Row("  CPU time of the adjustment", 1000 * adjusting / games, "ms a game")
    yield Row("  sooner, in CPU time", saving * (played - started) / (played - started + adjusting), "×")
    yield Row("  mean luck", luck.mean(), f"points a game ± {1.96 * stats.sem(luck):.0f}")
    yield Row("  coverage of the 95% interval", covered, f"% of {matches} matches")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=2000, help="for each pairing, at least 40")
    parser.add_argument("--seed", default="luck")
    options = parser.parse_args()
    if options.games < 4 * DEALS_IN_A_MATCH:
        parser.error(f"coverage needs --games {4 * DEALS_IN_A_MATCH} or more")
    for pairing in PAIRINGS:
        for row in pairing_rows(*pairing, options.games, options.seed):
            print(row, flush=True)


if __name__ == "__main__":
    main()
