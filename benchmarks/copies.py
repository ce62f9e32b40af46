"""Measure how the milestones' copy test treats copies of the sample bots, and their honest relatives.

Each bot plays `greedy` in this process. copies.md has the results.
"""

import random
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from handfoot import play_game
from handfoot_bot.internal import load_copy
from handfoot_harness.bots.sources.samples import SAMPLES
from handfoot_harness.league.milestones.sample_choices import (
    ALL_SAMPLES,
    CHOICES_NEEDED,
    SeatHistory,
    seat_histories,
)

TUTORIAL = Path(__file__).parents[1] / "docs" / "writing-a-bot.md"
# Each relative is a sample with one text replaced.
RELATIVES = {
    "greedy that never discards a wild": (
        "greedy",
        "view.hand[action.card])",
        "(action.card.is_wild, view.hand[action.card]))",
    ),
    "greedy that leaves piles with threes": (
        "greedy",
        'len(view.effect("take").taken) < TAKE_FROM',
        "'R' in view.pile",
    ),
    "steady that ignores its own melds": ("steady", "4 * (card in view.us.melds)", "0"),
    "steady with an earlier last turn": ("steady", "stock_size < 2 * view", "stock_size < 4 * view"),
    "steady that never asks": ("steady", "return bool(lay.wild) and", "return False and"),
}


def play(path: Path, seed: str) -> list[SeatHistory]:
    """Return the histories of as many games as the test needs."""
    bots, histories = [load_copy(path).kind, load_copy(SAMPLES / "greedy").kind], []
    for deal in count():
        histories += seat_histories(replace(play_game(bots, seed=seed, deal=deal), swapped=False), seed)
        if sum(len(each.choices) for each in histories) >= CHOICES_NEEDED:
            break
    return histories


def differences(sample: str, histories: list[SeatHistory]) -> int:
    """Count the choices in which a sample with its default values differs."""
    kind, total = load_copy(SAMPLES / sample).kind, 0
    for history in histories:
        bot = kind.for_seat(history.seat, history.rules, seed=history.seed)
        for decision in history.decisions:
            for event in decision.news:
                bot.on_event(event)
            total += bot.act(decision.view) != decision.action
    return total


def bots(folder: Path, tunings: int) -> Iterator[tuple[str, str, Path]]:
    """Write each bot into the folder, and yield its name, its nearest sample and its file."""

    def write(text: str) -> Path:
        (folder / "bot.py").write_text(text)
        return folder / "bot.py"

    def source(sample: str) -> str:
        return (SAMPLES / sample / "main.py").read_text()

    for text, name in re.findall(r"```python\n(# (\w+\.py)\n.*?)```", TUTORIAL.read_text(), re.DOTALL)[:2]:
        yield f"the tutorial's {name}", "greedy", write(text)
    for name, (sample, old, new) in RELATIVES.items():
        assert old in source(sample)
        yield name, sample, write(source(sample).replace(old, new))
    yield "evaluate(view)[0]", "expert", write(source("expert").replace("self.known.observe(event)", "pass"))
    yield "greedy with take_from = 7", "greedy", write(source("greedy").replace('m", 0,', 'm", 7,'))
    for seed in range(tunings):
        text, rng = source("steady"), random.Random(seed)
        for name, param in load_copy(SAMPLES / "steady").params.items():
            assert param.min is not None and param.max is not None
            value = type(param.default)(rng.uniform(param.min, param.max))
            text = re.sub(rf'param\("{name}".*\)  #', f"{value}  #", text)
        yield f"steady with random values {seed + 1}", "steady", write(text)


def main(tunings: str = "10") -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, nearest, file in bots(Path(folder), int(tunings)):
            histories, began = play(file, name), time.process_time()
            copied = next((each.name for each in ALL_SAMPLES if each.matches(histories, {})), None)
            seconds, choices = time.process_time() - began, sum(len(each.choices) for each in histories)
            print(
                f"{name:<40}{differences(nearest, histories):>5} of {choices:,} differ from {nearest:<8}"
                f"{f'copy of {copied}' if copied else 'no copy':<16}{seconds:5.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
