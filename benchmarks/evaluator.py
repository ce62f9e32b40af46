"""The strength of `expert`, and the calibration of the evaluator's chance of winning.

Usage: python -m benchmarks.evaluator [steady] [random] [calibration] [rival] [sampler] [options]

The first three parts are the default. `steady` also measures what luck adjustment saves. `random` plays
`steady` under ten rule sets of three rounds, whose other settings are drawn evenly from all that is allowed.
`rival` plays --weights against the package's weights. These parts play in C. `sampler` plays in
Python, and costs six seconds a game. No part has a clock, or a deal that training could have seen.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import trials
from benchmarks.rows import Row
from benchmarks.sample_bots import SAMPLES, Sampler, mean_and_interval
from handfoot import PARTNERS, Bot, Record, Rules, play_game
from handfoot.internal import PRESETS
from handfoot.native.evaluator.internal import PLAYER_WEIGHTS
from handfoot_bot import load

Expert = load(SAMPLES / "expert")
RANDOM_SETS = 10


def play_deal(a: type[Bot], b: type[Bot], rules: Rules, seed: str, deal: int) -> tuple[Record, Record]:
    """Play a deal twice. `a` is team 0 in the first game, and team 1 in the second."""
    return play_game([a, b], rules, seed=seed, deal=deal), play_game([b, a], rules, seed=seed, deal=deal)


def timed(bot: type[Bot], seconds: Counter[str]) -> type[Bot]:
    """Return a bot that plays in the same way, and adds its CPU time to `seconds`."""

    class Timed(bot):
        def act(self, view):
            started = time.process_time()
            action = super().act(view)
            seconds[bot.__name__] += time.process_time() - started
            return action

    return Timed


def strength(title: str, scores: Sequence[float], margins: Sequence[float]) -> Iterator[Row]:
    score, score95 = mean_and_interval(scores)
    margin, margin95 = mean_and_interval(margins)
    yield Row(f"{title}, {2 * len(scores):,} games", score, f"% ± {score95:.1f}")
    yield Row("  margin", margin, f"points a game ± {margin95:,.0f}")


def against_steady(weights: Path, games: int, seed: str) -> Iterator[Row]:
    for preset, rules in PRESETS.items():
        of_luck = weights.with_name("luck.weights")
        scores, margins, luck = trials.match(weights, trials.STEADY, rules, games, seed, luck=of_luck)
        yield from strength(f"expert against steady, {preset}", scores, margins)
        yield Row("  with luck adjustment", margins.var() / (margins - luck).var(), "× fewer games")


def under_random_rules(weights: Path, games: int, seed: str) -> Iterator[Row]:
    for name, rules in trials.random_rule_sets(RANDOM_SETS, seed).items():
        scores, margins, _ = trials.match(weights, trials.STEADY, rules, games, seed)
        yield from strength(f"expert against steady, {name}", scores, margins)


def against_rival(weights: Path, games: int, seed: str) -> Iterator[Row]:
    for preset, rules in PRESETS.items():
        scores, margins, _ = trials.match(weights, PLAYER_WEIGHTS, rules, games, seed)
        yield from strength(f"against the package's expert, {preset}", scores, margins)


def against_sampler(_weights: Path, games: int, seed: str) -> Iterator[Row]:
    seconds: Counter[str] = Counter()
    bots = timed(Expert, seconds), timed(Sampler, seconds)
    scores, margins = [], []
    for deal in range(games // 2):
        first, second = play_deal(*bots, PARTNERS, seed, deal)
        both = first.totals[0] - first.totals[1], second.totals[1] - second.totals[0]
        scores.append(sum(50 * (margin > 0) + 25 * (margin == 0) for margin in both))
        margins.append(sum(both) / 2)
    yield from strength("expert against sampler, partners", scores, margins)
    yield Row("  expert's CPU time", 1000 * seconds[Expert.__name__] / games, "ms a game")
    yield Row("  as a share of sampler's", 100 * seconds[Expert.__name__] / seconds[Sampler.__name__], "%")


def calibration(weights: Path, games: int, seed: str) -> Iterator[Row]:
    """Compare the chances that the quick player gives itself after each turn with how its games end."""
    for preset, rules in PRESETS.items():
        played = trials.play((weights, weights), rules, games, seed, quick=True)
        for tenth, (error, error95) in enumerate(zip(*trials.errors_by_tenth(played), strict=True), start=5):
            yield Row(
                f"{preset}, {10 * tenth}–{10 * tenth + 10}%: too high by", error, f"points ± {error95:.1f}"
            )


PARTS = {
    "steady": (against_steady, 2000),
    "random": (under_random_rules, 400),
    "calibration": (calibration, 5000),
    "rival": (against_rival, 4000),
    "sampler": (against_sampler, 400),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS)[:3], help=", ".join(PARTS))
    parser.add_argument("--games", type=int, help="for each pairing and preset, at least 4")
    parser.add_argument("--seed", default="evaluator")
    parser.add_argument(
        "--weights", type=Path, default=PLAYER_WEIGHTS.parent, help="a folder with other weights"
    )
    options = parser.parse_args()
    if "sampler" in options.parts and options.weights != PLAYER_WEIGHTS.parent:
        parser.error("sampler plays only the package's weights")
    if not set(options.parts) <= PARTS.keys():
        parser.error(f"the parts are {', '.join(PARTS)}")
    if options.games is not None and options.games < 4:
        parser.error("an interval needs --games 4 or more")
    for part in options.parts:
        rows, games = PARTS[part]
        for row in rows(options.weights / "player.weights", options.games or games, options.seed):
            print(row, flush=True)


if __name__ == "__main__":
    main()
