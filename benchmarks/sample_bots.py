"""How the sample bots fare against each other, in one process and with no clock.

Usage: python -m benchmarks.sample_bots [heuristics] [hoarder] [family] [search] [--games N] [--seed TEXT]

The first three parts are the default, and take about four minutes. `family` is played under that preset, and
the others under `partners`. `search` plays `sampler` at full strength, which costs six seconds a game.
Each deal is played twice with sides swapped, and intervals are 95%.
"""

import argparse
import statistics
from collections.abc import Sequence
from pathlib import Path

from handfoot import PARTNERS, Bot, Rules, play_game
from handfoot_bot import load

SAMPLES = Path(__file__).parent.parent / "sample_bots"
Random, Greedy, Steady, Sampler = (load(SAMPLES / name) for name in ("random", "greedy", "steady", "sampler"))


class Habits(Sampler):
    """`sampler` without its search."""

    work = 0


class Hoarder(Steady):
    """Takes every pile, and lays nothing that it need not until 30 cards are left in the stock."""

    def wants_pile(self, view):
        return True

    def wants_to_lay(self, view, lay):
        return view.stock_size <= 30 and super().wants_to_lay(view, lay)


class Rusher(Steady):
    """Goes out as soon as it can."""

    def wants_to_go_out(self, view):
        return True


class Stayer(Steady):
    """Does not go out while the stock lasts."""

    def wants_to_go_out(self, view):
        return not view.stock_size


# Each part has its default number of games, and its pairings.
PARTS = {
    "heuristics": (
        400,
        [(Greedy, Random), (Steady, Random), (Steady, Greedy), (Habits, Greedy), (Habits, Steady)],
    ),
    "hoarder": (200, [(Stayer, Hoarder), (Rusher, Hoarder), (Steady, Hoarder), (Greedy, Hoarder)]),
    "family": (1000, [(Steady, Greedy)]),
    "search": (20, [(Sampler, Random), (Sampler, Greedy)]),
}


def margins(
    a: type[Bot], b: type[Bot], games: int, seed: str, rules: Rules = PARTNERS
) -> list[tuple[int, int]]:
    """For each deal, by how much `a` won its two games."""
    deals = []
    for deal in range((games + 1) // 2):
        first = play_game([a, b], rules, seed=seed, deal=deal).totals
        second = play_game([b, a], rules, seed=seed, deal=deal).totals
        deals.append((first[0] - first[1], second[1] - second[0]))
    return deals


def mean_and_interval(by_deal: Sequence[float]) -> tuple[float, float]:
    return statistics.mean(by_deal), 1.96 * statistics.stdev(by_deal) / len(by_deal) ** 0.5


def row(a: type[Bot], b: type[Bot], games: int, seed: str, preset: str) -> str:
    deals = margins(a, b, games, seed, Rules.from_json({"preset": preset}))
    score, score95 = mean_and_interval([sum(50 * (m > 0) + 25 * (m == 0) for m in deal) for deal in deals])
    margin, margin95 = mean_and_interval([sum(deal) / 2 for deal in deals])
    interval = f" ± {score95:.1f}" if score95 else ""  # a sweep has no spread to go by
    pairing = f"{a.__name__.lower()} | {b.__name__.lower()} | {preset}"
    return f"| {pairing} | {2 * len(deals):,} | {score:.1f}%{interval} | {margin:+,.0f} ± {margin95:,.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS)[:3], help=", ".join(PARTS))
    parser.add_argument("--games", type=int, help="per pairing, at least 4")
    parser.add_argument("--seed", default="ladder")
    options = parser.parse_args()
    if not set(options.parts) <= PARTS.keys():
        parser.error(f"the parts are {', '.join(PARTS)}")
    if options.games is not None and options.games < 4:
        parser.error("an interval needs --games 4 or more")
    print("| bot | against | rules | games | score | margin |\n|---|---|---|--:|--:|--:|")
    for part in options.parts:
        games, pairings = PARTS[part]
        preset = "family" if part == "family" else "partners"
        for a, b in pairings:
            print(row(a, b, options.games or games, options.seed, preset), flush=True)


if __name__ == "__main__":
    main()
