"""The strength of `expert`, and the calibration of the evaluator's chance of winning.

Usage: python -m benchmarks.evaluator [steady] [calibration] [sampler] [--games N] [--seed TEXT]

The first two parts are the default. `sampler` costs six seconds a game. Games are played in one process with
no clock. Training shuffles its decks with another generator, so it has seen none of these deals.
"""

import argparse
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator

from benchmarks.rows import Row
from benchmarks.sample_bots import SAMPLES, Sampler, Steady, mean_and_interval
from handfoot import DUEL, PARTNERS, Bot, Phase, Record, Rules, play_game
from handfoot.native.evaluator import evaluate
from handfoot_bot import load

Expert = load(SAMPLES / "expert")
PRESETS = {"partners": PARTNERS, "duel": DUEL}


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


def strength(opponent: type[Bot], preset: str, games: int, seed: str) -> Iterator[Row]:
    seconds: Counter[str] = Counter()
    bots = timed(Expert, seconds), timed(opponent, seconds)
    scores, margins = [], []
    for deal in range(games // 2):
        first, second = play_deal(*bots, PRESETS[preset], seed, deal)
        both = first.totals[0] - first.totals[1], second.totals[1] - second.totals[0]
        scores.append(sum(50 * (margin > 0) + 25 * (margin == 0) for margin in both))
        margins.append(sum(both) / 2)
    name = opponent.__name__.lower()
    score, score95 = mean_and_interval(scores)
    margin, margin95 = mean_and_interval(margins)
    yield Row(f"expert against {name}, {preset}, {games:,} games", score, f"% ± {score95:.1f}")
    yield Row("  margin", margin, f"points a game ± {margin95:,.0f}")
    yield Row("  expert's CPU time", 1000 * seconds[Expert.__name__] / games, "ms a game")
    if opponent is Sampler:
        share = 100 * seconds[Expert.__name__] / seconds[Sampler.__name__]
        yield Row("  as a share of sampler's", share, "%")


def against_steady(games: int, seed: str) -> Iterator[Row]:
    for preset in PRESETS:
        yield from strength(Steady, preset, games, seed)


def against_sampler(games: int, seed: str) -> Iterator[Row]:
    yield from strength(Sampler, "partners", games, seed)


def calibration(games: int, seed: str) -> Iterator[Row]:
    """Compare the chances that `expert` gives itself, once in each turn, with how its games end."""
    claims: list[tuple[int, float]] = []  # in the game being played: a team, and its chance

    class Claiming(Expert):
        def act(self, view):
            best = evaluate(view, known=self.known.known_to(view.seat))[0]
            if view.phase is Phase.PLAY and best.action.startswith("discard"):
                claims.append((view.seat % 2, best.win_chance))
            return best.action

    for preset, rules in PRESETS.items():
        by_tenth: defaultdict[int, list[tuple[float, float]]] = defaultdict(list)
        for deal in range(games):
            winner = play_game([Claiming, Claiming], rules, seed=seed, deal=deal).winner
            for team, chance in claims:
                result = 0.5 if winner is None else float(winner == team)
                by_tenth[min(int(10 * chance), 9)].append((chance, result))
            claims.clear()
        errors = []
        for tenth, pairs in sorted(by_tenth.items()):
            claimed, won = (100 * statistics.fmean(column) for column in zip(*pairs, strict=True))
            errors.append(abs(claimed - won))
            yield Row(
                f"  {preset}, claimed {10 * tenth}–{10 * tenth + 10}%, mean {claimed:.1f}%", won, "% won"
            )
        yield Row(f"largest error, {preset}, {games:,} games", max(errors), "points")


PARTS = {
    "steady": (against_steady, 2000),
    "calibration": (calibration, 1000),
    "sampler": (against_sampler, 400),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["steady", "calibration"], help=", ".join(PARTS))
    parser.add_argument("--games", type=int, help="for each pairing and preset, at least 4")
    parser.add_argument("--seed", default="evaluator")
    options = parser.parse_args()
    if not set(options.parts) <= PARTS.keys():
        parser.error(f"the parts are {', '.join(PARTS)}")
    if options.games is not None and options.games < 4:
        parser.error("an interval needs --games 4 or more")
    for part in options.parts:
        rows, games = PARTS[part]
        for row in rows(options.games or games, options.seed):
            print(row, flush=True)


if __name__ == "__main__":
    main()
