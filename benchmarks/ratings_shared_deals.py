"""How often the 95% intervals contain the truth when all pairings play the same deals, in simulated runs.

Usage: python -m benchmarks.ratings_shared_deals [--runs N]

A game's margin is the bots' difference in strength, plus noise from three sources: the cards, which change
sides with the bots; how well the deal suits each bot, which is the same in all its pairings; and the play.
"""

import argparse
import itertools
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from handfoot_harness.ratings import Outcome, Tally, summarize

GAMES_PER_PAIRING = (20, 200)
MARGIN_DEVIATION = 3500
CARDS_SHARE = 0.15


@dataclass(frozen=True)
class Design:
    title: str
    elos: tuple[float, ...]
    suits_share: float
    """The share of a margin's variance that comes from how well the deal suits the bots."""
    gauntlet: bool = False
    """The challengers of a gauntlet are versions of one bot, so a deal suits them all equally well."""
    anchor: int | None = None


DESIGNS = (
    Design("gauntlet of 5 near-copies", (50, 20, 10, 0, 0, -10), 0.8, gauntlet=True),
    Design("the same, anchored at a copy", (50, 20, 10, 0, 0, -10), 0.8, gauntlet=True, anchor=1),
    Design("gauntlet of 4 unrelated bots", (150, 250, 170, 80, 0), 0.05, gauntlet=True),
    Design("round robin of 5, over 300 Elo", (300, 220, 180, 100, 0), 0.5),
)


def simulate(design: Design, deals: int, rng: np.random.Generator) -> tuple[list[Outcome], dict]:
    """Return the games of one run, and the true mean margin of each pairing."""
    bots = range(len(design.elos))
    cards = rng.normal(size=deals) * np.sqrt(CARDS_SHARE)
    suits = rng.normal(size=(len(bots), 2, deals)) * np.sqrt(design.suits_share / 2)
    if design.gauntlet:
        suits[2:] = suits[1]
    outcomes, truth = [], {}
    for a, b in itertools.combinations(bots, 2):
        if a == 0 or not design.gauntlet:
            lead = norm.ppf(1 / (1 + 10 ** ((design.elos[b] - design.elos[a]) / 400)))
            play = rng.normal(size=(2, deals)) * np.sqrt(1 - CARDS_SHARE - design.suits_share)
            margins = MARGIN_DEVIATION * (lead + np.array([cards, -cards]) + suits[a] - suits[b][::-1] + play)
            truth[str(a), str(b)] = MARGIN_DEVIATION * lead
            for side in margins.tolist():
                outcomes += [
                    Outcome(str(a), str(b), int(margin > 0), deal, round(margin))
                    for deal, margin in enumerate(side)
                ]
    return outcomes, truth


def coverage(design: Design, games: int, runs: int, rng: np.random.Generator) -> dict[str, list[float]]:
    """Return the percentage of each kind of interval that contains the truth; for standings, by bot."""
    origin = np.mean(design.elos) if design.anchor is None else design.elos[design.anchor]
    anchor = None if design.anchor is None else (str(design.anchor), 0.0)
    covered = defaultdict(list)
    for _ in range(runs):
        outcomes, truth = simulate(design, games // 2, rng)
        for kind, same_deals in (("ignoring shared deals", False), ("standings", True)):
            tally = Tally([str(bot) for bot in range(len(design.elos))], same_deals=same_deals)
            for outcome in outcomes:
                tally.add(outcome)
            results = summarize(tally, anchor=anchor)
            for one in results.standings:
                if one.name != results.anchor:
                    covered[kind, one.name].append(
                        abs(one.elo - design.elos[int(one.name)] + origin) <= one.elo95
                    )
        for one in results.pairings:
            covered["margins", ""].append(abs(one.margin.mean - truth[one.a, one.b]) <= one.margin.half_width)
        for one in results.comparisons:
            lead = truth[one.opponent, one.b] - truth[one.opponent, one.a]
            covered["comparisons", ""].append(abs(one.margin.mean - lead) <= one.margin.half_width)
    shares = defaultdict(list)
    for (kind, _), hits in covered.items():
        shares[kind].append(100 * float(np.mean(hits)))
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    rng = np.random.default_rng(1)
    kinds = ("standings", "ignoring shared deals", "margins", "comparisons")
    print(f"| run | games | {' | '.join(kinds)} |\n{'|---' * (2 + len(kinds))}|")
    for design, games in itertools.product(DESIGNS, GAMES_PER_PAIRING):
        shares = coverage(design, games, runs, rng)
        ends = [sorted({min(shares[kind]), max(shares[kind])}) if kind in shares else [] for kind in kinds]
        cells = ["–".join(f"{share:.1f}" for share in cell) for cell in ends]
        print(f"| {design.title} | {games} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
