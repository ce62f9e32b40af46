"""How often the 95% intervals hold the true rating, in simulated runs.

Usage: python -m benchmarks.ratings_coverage [--runs 2000]
"""

import argparse
import itertools
from dataclasses import dataclass

import numpy as np

from benchmarks.ratings_model import DIFFERENT_STYLES, NEAR_COPIES, deal_chances
from handfoot_harness.ratings import Tally, summarize

GAMES_PER_PAIRING = (20, 200, 2000)


@dataclass(frozen=True)
class Design:
    title: str
    elos: tuple[float, ...]
    correlation: float = DIFFERENT_STYLES
    gauntlet: bool = False
    remote: int = 0
    """This many of the first bots play each deal once."""

    @property
    def pairings(self) -> list[tuple[int, int]]:
        pairs = itertools.combinations(range(len(self.elos)), 2)
        return [(a, b) for a, b in pairs if a == 0 or not self.gauntlet]


DESIGNS = (
    Design("match, 30 Elo apart", (30, 0)),
    Design("match, 150 Elo apart", (150, 0)),
    Design("match of near-copies, 20 Elo apart", (20, 0), NEAR_COPIES),
    Design("round robin of 4, over 300 Elo", (300, 180, 100, 0)),
    Design("round robin of 8, over 500 Elo", (500, 420, 350, 300, 200, 150, 60, 0)),
    Design("gauntlet of 5, over 250 Elo", (150, 250, 170, 80, 0), gauntlet=True),
    Design("match with a remote bot, 150 Elo apart", (150, 0), remote=1),
    Design("round robin of 8, with 3 remote bots", (300, 500, 60, 420, 350, 200, 150, 0), remote=3),
    Design("round robin of 4 remote bots", (300, 180, 100, 0), remote=4),
)


def coverage(design: Design, games: int, runs: int, rng: np.random.Generator) -> tuple[float, float]:
    """The share of table intervals, and of pairing intervals, that hold the truth."""
    truth = {str(bot): elo - np.mean(design.elos) for bot, elo in enumerate(design.elos)}
    chances = {
        (a, b): deal_chances(design.elos[a] - design.elos[b], design.correlation) for a, b in design.pairings
    }
    in_table, in_pairings = [], []
    for _ in range(runs):
        tally = Tally(list(truth))
        for (a, b), cells in chances.items():
            pairing = tally.pairing(str(a), str(b))
            if a < design.remote:
                wins = int(rng.binomial(games, 1 / (1 + 10 ** ((design.elos[b] - design.elos[a]) / 400))))
                pairing.games = pairing.unpaired = [games - wins, 0, wins]
                continue
            lost, half, split, most, won = pairing.deals = rng.multinomial(games // 2, cells).tolist()
            pairing.games = [2 * lost + half + split, half + most, split + most + 2 * won]
        results = summarize(tally)
        in_table += [abs(one.elo - truth[one.name]) <= one.elo95 for one in results.standings]
        in_pairings += [abs(one.elo - truth[one.a] + truth[one.b]) <= one.elo95 for one in results.pairings]
    return float(np.mean(in_table)), float(np.mean(in_pairings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    rng = np.random.default_rng(1)
    print("| table / pairing, % |", " | ".join(f"{games:,} games" for games in GAMES_PER_PAIRING), "|")
    print("|---" * (1 + len(GAMES_PER_PAIRING)) + "|")
    for design in DESIGNS:
        shares = [coverage(design, games, runs, rng) for games in GAMES_PER_PAIRING]
        cells = [f"{100 * table:.1f} / {100 * pairing:.1f}" for table, pairing in shares]
        print(f"| {design.title} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
