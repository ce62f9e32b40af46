"""How fast a review is, and whether its figures are right.

Usage: python -m benchmarks.review [speed] [accuracy] [family] [--games N] [--examples N] [--seed TEXT]

`speed` times `handfoot review` on games of `steady` against `greedy`, with an empty cache and then again.
`accuracy` plays each of several bots against `expert`, and reviews those games. It compares each bot's loss
with its real deficit, looks for five flaws that were planted in `steady`, and prices a sample of the examples
again with fresh rollouts to the end of the round. Its results do not depend on the machine.
`family` compares the loss with the real deficit under that preset, for three bots.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.rows import Row
from benchmarks.sample_bots import SAMPLES, Greedy, Steady, mean_and_interval
from handfoot import FAMILY, PARTNERS, Bot, Record, Rules, play_game
from handfoot.native.evaluator.internal import game_luck, price
from handfoot_bot import load
from handfoot_harness.reviews.pricing.decisions import decision_at
from handfoot_harness.reviews.results import BotReview, Example
from handfoot_harness.reviews.runner import review_source

Expert = load(SAMPLES / "expert")
LONG_ROLLOUTS = 1000
EXPERT_GAMES = 10  # it agrees with every proposal, so more games would show nothing new


class NeverTakes(Steady):
    def wants_pile(self, view):
        return False


class SpendsWilds(Steady):
    def wants_to_spend_wild(self, view, lay):
        return True


class DiscardsWilds(Steady):
    def cost_of_discard(self, view, card):
        return -1000 if card.is_wild else super().cost_of_discard(view, card)


class KeepsThrees(Steady):
    def cost_of_discard(self, view, card):
        return 900 if card in "RB" else super().cost_of_discard(view, card)


class LaysLate(Steady):
    def wants_to_lay(self, view, lay):
        return view.stock_size <= 60 and super().wants_to_lay(view, lay)


PLANTED_FLAWS = {
    NeverTakes: "missed-pile",
    SpendsWilds: "spent-wild",
    DiscardsWilds: "discarded-wild",
    KeepsThrees: "kept-three",
    LaysLate: "held-back",
}
BOTS = (Steady, Greedy, *PLANTED_FLAWS, Expert)


def play(bot: type[Bot], opponent: type[Bot], games: int, seed: str, rules: Rules = PARTNERS) -> list[Record]:
    """Play each deal twice with sides swapped. The seats are named `bot` and `opponent`."""
    records = []
    for number in range(games):
        order = slice(None, None, -1 if number % 2 else 1)
        record = play_game([bot, opponent][order], rules, seed=seed, deal=number // 2)
        records.append(replace(record, game=number + 1, seats=("bot", "opponent")[order] * 2))
    return records


def write(records: Sequence[Record], folder: str) -> str:
    path = Path(folder, "games.jsonl")
    path.write_text("".join(json.dumps(record.to_json()) + "\n" for record in records))
    return str(path)


def review(records: Sequence[Record]) -> BotReview:
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, HANDFOOT_CACHE=folder):
        return review_source(write(records, folder), bot="bot", max_games=len(records), jobs=1).bots[0]


def real_deficit(records: Sequence[Record]) -> tuple[float, float]:
    """Return the points a game by which the bot lost, with the luck taken out, and their interval."""
    margins = [record.totals[0] - record.totals[1] - game_luck(record) for record in records]
    return mean_and_interval(
        [(second - first) / 2 for first, second in zip(margins[::2], margins[1::2], strict=True)]
    )


def rows(games: int = 100, seed: str = "review") -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "handfoot_harness",
            "review",
            write(play(Steady, Greedy, games, seed), folder),
        ]
        for what in (f"review of {games} games, both bots", "  a second look"):
            started = time.perf_counter()
            subprocess.run(
                command, env=os.environ | {"HANDFOOT_CACHE": folder}, capture_output=True, check=True
            )
            yield Row(what, time.perf_counter() - started, "s")


def measure(
    index: int, games: int, seed: str, rules: Rules = PARTNERS
) -> tuple[BotReview, tuple[float, float]]:
    """Return the review and the real deficit of one of `BOTS`, which cannot be pickled themselves."""
    bot = BOTS[index]
    records = play(bot, Expert, min(games, EXPERT_GAMES) if bot is Expert else games, seed, rules)
    return review(records), real_deficit(records)


def loss_rows(bot: type[Bot], found: BotReview, deficit: tuple[float, float]) -> Iterator[Row]:
    yield Row(f"{bot.__name__}: loss in its review", found.loss, f"points a game ± {found.loss95:,.0f}")
    yield Row("  real deficit against expert", deficit[0], f"points a game ± {deficit[1]:,.0f}")


def under_family(games: int, seed: str) -> Iterator[Row]:
    for bot in (Steady, Greedy, NeverTakes):
        yield from loss_rows(bot, *measure(BOTS.index(bot), games, seed, FAMILY))


def accuracy(games: int, examples: int, seed: str) -> Iterator[Row]:
    reviews = {}
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(measure, games=games, seed=seed), range(len(BOTS)))
        for bot, (found, deficit) in zip(BOTS, results, strict=True):
            reviews[bot] = found
            yield from loss_rows(bot, found, deficit)
            if bot in PLANTED_FLAWS:
                yield from growth(reviews[Steady], found, PLANTED_FLAWS[bot])
        shown = [example for found in reviews.values() for leak in found.leaks for example in leak.examples]
        sample = random.Random(seed).sample(shown, min(examples, len(shown)))
        yield from confirmation(sample, list(pool.map(price_again, sample)))


def growth(steady: BotReview, flawed: BotReview, planted: str) -> Iterator[Row]:
    """Yield how much the planted leak grew, and the most that any other leak grew."""
    before = {leak.kind: leak.loss for leak in steady.leaks}
    grown = {str(leak.kind): leak.loss - before.get(leak.kind, 0) for leak in flawed.leaks}
    yield Row(f"  growth of the planted leak, {planted}", grown.pop(planted, 0), "points a game")
    other = max(grown, key=grown.__getitem__)
    yield Row(f"  most growth of another leak, {other}", grown[other], "points a game")


def price_again(example: Example) -> tuple[float, float]:
    """Return a mistake's cost in fresh rollouts to the end of the round, and its standard error."""
    mistake = example.mistake
    decision = decision_at(example.record, mistake.step, mistake.seat)
    plans = mistake.played, mistake.better
    played, better = price(decision.view, plans, LONG_ROLLOUTS, seed=1, known=decision.known)
    return better.points - played.points, better.error_of_difference(played)


def confirmation(examples: Sequence[Example], prices: Sequence[tuple[float, float]]) -> Iterator[Row]:
    worse = statistics.mean(cost > 0 for cost, _ in prices)
    clearly_worse = statistics.mean(cost > 1.96 * error for cost, error in prices)
    yield Row(f"of {len(examples)} examples, worse in long rollouts too", 100 * worse, "%")
    yield Row("  by more than those rollouts' 95% interval", 100 * clearly_worse, "%")
    yield Row("  mean cost, as shown", statistics.mean(each.mistake.cost for each in examples), "points")
    yield Row("  mean cost, in the long rollouts", statistics.mean(cost for cost, _ in prices), "points")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["speed", "accuracy", "family"])
    parser.add_argument("--games", type=int, default=100, help="an even number, 4 or more")
    parser.add_argument("--examples", type=int, default=100)
    parser.add_argument("--seed", default="review")
    arguments = parser.parse_args()
    parts = {
        "speed": rows(arguments.games, arguments.seed),
        "accuracy": accuracy(arguments.games, arguments.examples, arguments.seed),
        "family": under_family(arguments.games, arguments.seed),
    }
    for part in arguments.parts:
        for row in parts[part]:
            print(row, flush=True)


if __name__ == "__main__":
    main()
