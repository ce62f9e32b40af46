"""`--until-sure` on real margins: its error rates, and the games that it needs beside `--sprt`.

Usage: python -m benchmarks.ratings_until_sure [--deals 500] [--runs 1000]

`steady` plays each of its copies in one process. Simulated matches then draw from those deals with
replacement, so the true difference in each simulation is known.
"""

import argparse
from collections import Counter

import numpy as np
from numpy.typing import NDArray
from scipy.stats import kurtosis

from benchmarks.ratings_deals import COPIES, WEAKENED, real_margins
from benchmarks.ratings_sprt import run_sprt
from handfoot_harness.ratings import Sprt, SprtDecision, UntilSure, UntilSureDecision
from handfoot_harness.ratings.head_to_head import elo_difference, mean_margin
from handfoot_harness.ratings.scale import elo_of
from handfoot_harness.ratings.tally import MarginSums, PairingTally
from handfoot_harness.report.formatting import with_interval

POINTS = 200
SMALLEST_ELO = 20
GAMES_PER_PAIRING = (20, 200, 2000)

Margins = NDArray[np.int64]


def run_until_sure(
    rule: UntilSure, deals: Margins, rng: np.random.Generator
) -> tuple[UntilSureDecision, int]:
    """The decision and the games that it took. Each of `deals` is the sum of two games' margins."""
    pairing = PairingTally("a", "b")
    while True:
        for both_games in rng.choice(deals, size=256).tolist():
            pairing.margins.add(both_games)
            if decision := rule.judge(pairing).decision:
                return decision, 2 * pairing.margins.deals


def shifted(deals: Margins, mean: float) -> Margins:
    """The same shape, tails and skew, about another mean."""
    return deals + round(2 * mean - deals.mean())


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def print_errors(pools: dict[str, Margins], runs: int, rng: np.random.Generator) -> None:
    header(
        "copy",
        "SD of a deal",
        "excess kurtosis",
        "“ahead” when level",
        f"wrong at ±{POINTS}",
        "games when level",
    )
    rule = UntilSure(POINTS)
    for copy, margins in pools.items():
        deals = margins.sum(axis=1)
        right = {0: UntilSureDecision.WITHIN, POINTS: UntilSureDecision.A, -POINTS: UntilSureDecision.B}
        wrong, games = {}, {}
        for mean, decision in right.items():
            pool = shifted(deals, mean)
            decisions, games[mean] = zip(*(run_until_sure(rule, pool, rng) for _ in range(runs)), strict=True)
            wrong[mean] = 1 - decisions.count(decision) / runs
        worse = max(wrong[POINTS], wrong[-POINTS])
        shape = f"{deals.std() / 2:,.0f}", f"{kurtosis(deals):.1f}"
        row(copy, *shape, f"{wrong[0]:.1%}", f"{worse:.1%}", f"{np.mean(games[0]):,.0f}")


def print_rare_swings(runs: int, rng: np.random.Generator) -> None:
    """The hardest case: most deals tie exactly, and a few large swings make the whole lead."""
    header(f"a mean lead of {POINTS} that comes only from", "lead not detected")
    for one_in in (10, 20, 30, 50):
        pool = np.array([2 * POINTS * one_in] + [0] * (one_in - 1))
        decisions = [run_until_sure(UntilSure(POINTS), pool, rng)[0] for _ in range(runs)]
        missed = 1 - decisions.count(UntilSureDecision.A) / runs
        row(f"1 deal of {one_in}, by {POINTS * one_in:,} a game", f"{missed:.1%}")


def print_coverage(pools: dict[str, Margins], runs: int, rng: np.random.Generator) -> None:
    header("margin's interval, %", *(f"{games:,} games" for games in GAMES_PER_PAIRING))
    for copy, margins in pools.items():
        deals, shares = margins.sum(axis=1), []
        for games in GAMES_PER_PAIRING:
            samples = rng.choice(deals, size=(runs, games // 2))
            found = [mean_margin(MarginSums(len(one), int(one.sum()), int(one @ one))) for one in samples]
            held = [abs(one.mean - deals.mean() / 2) <= one.half_width for one in found if one.half_width]
            shares.append(np.mean(held))
        row(copy, *(f"{100 * share:.1f}" for share in shares))


def print_gaps(pools: dict[str, Margins]) -> None:
    """The last column compares tests of fixed length with the same errors: it is what points are worth."""
    header("copy", "Elo of `steady`", "its margin", "games by points ÷ games by wins")
    for copy, margins in pools.items():
        half_points, deals = (np.sign(margins) + 1).sum(axis=1), margins.sum(axis=1)
        elo = elo_difference(np.bincount(half_points, minlength=5).tolist())
        margin = mean_margin(MarginSums(len(deals), int(deals.sum()), int(deals @ deals)))
        ratio = ((half_points.mean() - 2) / half_points.std() * deals.std() / deals.mean()) ** 2
        gaps = with_interval(elo.elo, elo.elo95), with_interval(margin.mean, margin.half_width)
        row(copy, *gaps, f"{ratio:.2f}" if copy in WEAKENED else "")


def print_games(pools: dict[str, Margins], runs: int, rng: np.random.Generator, hindsight: bool) -> None:
    """Both tests are set to find the same gap, in Elo and in its worth in points, with 5% errors."""
    header("copy", "`--sprt`", "games (wrong)", "`--within`", "games (wrong)", "ratio")
    for copy in WEAKENED:
        margins = pools[copy]
        half_points = (np.sign(margins) + 1).sum(axis=1)
        chances = np.bincount(half_points, minlength=5) / len(margins)
        elo, margin = elo_of(half_points.mean() / 4), margins.mean()
        gap = round(elo) if hindsight else SMALLEST_ELO
        on_wins, on_points = Sprt(0, gap), UntilSure(round(margin * gap / elo))
        by_wins = [run_sprt(on_wins, chances, rng) for _ in range(runs)]
        by_points = [run_until_sure(on_points, margins.sum(axis=1), rng) for _ in range(runs)]
        lengths, cells = [], []
        for matches, right in ((by_wins, SprtDecision.H1), (by_points, UntilSureDecision.A)):
            decisions, games = zip(*matches, strict=True)
            lengths.append(np.mean(games))
            cells.append(f"{lengths[-1]:,.0f} ({1 - Counter(decisions)[right] / runs:.1%})")
        ratio = f"{lengths[1] / lengths[0]:.2f}"
        row(copy, f"0,{gap}", cells[0], on_points.points, cells[1], ratio)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=500)
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    pools = {copy: np.array(real_margins(copy, options.deals)) for copy in COPIES}
    rng = np.random.default_rng(1)
    print_gaps(pools)
    print_games(pools, options.runs, rng, hindsight=False)
    print_games(pools, options.runs, rng, hindsight=True)
    print_errors(pools, options.runs, rng)
    print_rare_swings(options.runs, rng)
    print_coverage(pools, 4 * options.runs, np.random.default_rng(1))


if __name__ == "__main__":
    main()
