"""Under which of the allowed settings the evaluator's figures can be trusted.

Usage: python -m benchmarks.evaluator_reach [presets] [edges] [deals] [random] [options]

`edges` moves one setting at a time of `partners` and of `family` toward the ends of its range. `deals` leaves
them a small stock. `random` draws every setting evenly from its whole range. Under each rule set, the
evaluator's quick player plays itself, which tests its chance of winning, and plays a quarter as many games
against `steady`. The error is that of the tenth whose 95% interval lies furthest from zero.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import trials
from benchmarks.rows import Row
from benchmarks.sample_bots import mean_and_interval
from handfoot import FAMILY, PARTNERS, Rules
from handfoot.internal import PRESETS
from handfoot.native.evaluator.internal import PLAYER_WEIGHTS, out_of_reach

SEED = "reach"
RANDOM_SETS = 20
EDGES = {
    "decks": [3, 7, 10],
    "hand_size": [5, 20],
    "rounds": [1, 20],
    "out_bonus": [1000, 3000, 10_000],
    "out_clean": [5],
    "out_dirty": [5],
    "thresholds": [(15,), (200,), (300,)],
    "take_cards": [1, 20],
    "red_threes": ["dead"],
    "red_three_points": [0, 1000],
    "black_three_points": [1000],
    "wilds": ["half"],
    "clean_bonus": [0, 10_000],
    "dirty_bonus": [0, 1000, 10_000],
}
SMALL_DEALS = [(2, 11), (2, 6), (3, 17), (3, 15)]
"""Numbers of decks, and hand sizes."""
FOUR_PLAYERS = {"partners": PARTNERS, "family": FAMILY}


def edges() -> dict[str, Rules]:
    return {
        f"{name}, {key} {value}": replace(preset, **{key: value})
        for name, preset in FOUR_PLAYERS.items()
        for key, values in EDGES.items()
        for value in values
    }


def small_deals() -> dict[str, Rules]:
    return {
        f"{name}, {decks} decks, hands of {size}": replace(preset, decks=decks, hand_size=size)
        for name, preset in FOUR_PLAYERS.items()
        for decks, size in SMALL_DEALS
    }


def rows(rule_sets: dict[str, Rules], games: int, weights: Path) -> Iterator[Row]:
    for name, rules in rule_sets.items():
        errors, intervals = trials.errors_by_tenth(
            trials.play((weights, weights), rules, games, SEED, quick=True)
        )
        worst = np.argmax(abs(errors) - intervals)
        scores, _, _ = trials.match(weights, trials.STEADY, rules, games // 4, SEED, quick=True)
        score, score95 = mean_and_interval(scores)
        refused = ", refused" if out_of_reach(rules) else ""
        yield Row(f"{name}{refused}: error", errors[worst], f"points ± {intervals[worst]:.1f}")
        yield Row("  score against steady", score, f"% ± {score95:.1f}")


def main() -> None:
    random_sets = trials.random_rule_sets(RANDOM_SETS, SEED)
    parts = {"presets": PRESETS, "edges": edges(), "deals": small_deals(), "random": random_sets}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--games", type=int, default=1000, help="for each rule set, at least 16")
    parser.add_argument("--weights", type=Path, default=PLAYER_WEIGHTS, help="such as those of a checkpoint")
    options = parser.parse_args()
    if not set(options.parts) <= parts.keys():
        parser.error(f"the parts are {', '.join(parts)}")
    if options.games < 16:
        parser.error("an interval needs --games 16 or more")
    rule_sets = {name: rules for part in options.parts for name, rules in parts[part].items()}
    for row in rows(rule_sets, options.games, options.weights):
        print(row, flush=True)


if __name__ == "__main__":
    main()
