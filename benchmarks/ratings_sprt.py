"""How often `--sprt` decides wrongly, and how long it takes, in simulated matches.

Usage: python -m benchmarks.ratings_sprt [--runs 2000]
"""

import argparse
import functools

import numpy as np

from benchmarks.ratings_model import DIFFERENT_STYLES, NEAR_COPIES, deal_chances
from handfoot_harness.ratings import Sprt, SprtDecision
from handfoot_harness.ratings.tally import PairingTally

DESIGNS = (
    (Sprt(0, 20), DIFFERENT_STYLES, "different styles"),
    (Sprt(0, 20), NEAR_COPIES, "near-copies"),
    (Sprt(0, 50), DIFFERENT_STYLES, "different styles"),
    (Sprt(0, 50), NEAR_COPIES, "near-copies"),
    (Sprt(0, 200), DIFFERENT_STYLES, "different styles"),
)


@functools.lru_cache(maxsize=500_000)
def _decision(rule: Sprt, deals: tuple[int, ...]) -> SprtDecision | None:
    return rule.judge(PairingTally("a", "b", deals=list(deals))).decision


def run_sprt(rule: Sprt, chances: list[float], rng: np.random.Generator) -> tuple[SprtDecision, int]:
    """The decision and the games that it took, looking after every deal."""
    deals = [0] * 5
    while True:
        for half_points in rng.choice(5, size=256, p=chances).tolist():
            deals[half_points] += 1
            if decision := _decision(rule, tuple(deals)):
                return decision, 2 * sum(deals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    rng = np.random.default_rng(1)
    print("| test | bots | H1 when H0 is true | H0 when H1 is true | mean games |\n|---|---|---|---|---|")
    for rule, correlation, title in DESIGNS:
        errors, lengths = [], []
        for elo, right in ((rule.elo0, SprtDecision.H0), (rule.elo1, SprtDecision.H1)):
            chances = deal_chances(elo, correlation)
            decisions, games = zip(*(run_sprt(rule, chances, rng) for _ in range(runs)), strict=True)
            errors.append(f"{1 - decisions.count(right) / runs:.1%}")
            lengths += games
        cells = [f"`--sprt {rule.elo0},{rule.elo1}`", title, *errors, f"{np.mean(lengths):,.0f}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
