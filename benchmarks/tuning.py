"""Measure how much the tuner regains, how often it claims a false gain, and how optimisers compare.

`python -m benchmarks.tuning [regain|false-gains|crash|optimizers]...` runs the named parts.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.rows import Row
from benchmarks.timed_runs import HANDFOOT
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.tournament.runner import RunOptions
from handfoot_harness.tournament.settings import parse_settings
from handfoot_harness.tuning import search
from handfoot_harness.tuning.folder import create_tuning
from handfoot_harness.tuning.optimizer import Optimizer
from handfoot_harness.tuning.results import TuningSummary

SPOILED = {"take_from": 14, "take_from_back": 14, "out_lead": -1500, "keep_weight": -5.0}
SPOILED_BOT = "steady:" + ",".join(f"{name}={value}" for name, value in SPOILED.items())
SHORT_RULES = "players = 2\ndecks = 3\nrounds = 1\n"
RANDOM_BOT = """
import random
from handfoot_bot import Bot, param, run

SALT = param("salt", 0, min=0, max=1000)
PEPPER = param("pepper", 0.5, min=0, max=1)

class Dice(Bot):
    def on_game_start(self):
        self.dice = random.Random(f"{self.rng.random()} {SALT} {PEPPER}")

    def act(self, view):
        lays = [action for action in view.legal if action.kind in ("take", "meld", "add", "red")]
        return self.dice.choice(lays or view.legal)

run(Dice)
"""
# It plays better as `eagerness` rises, but crashes above 7, so the search is drawn towards the crash.
CRASHING_BOT = """
from handfoot_bot import Bot, param, run

EAGERNESS = param("eagerness", 1, min=0, max=10)

class Risky(Bot):
    def act(self, view):
        assert EAGERNESS <= 7
        lays = [action for action in view.legal if action.kind in ("take", "meld", "add", "red")]
        return lays[0] if lays and self.rng.random() < EAGERNESS / 10 else view.legal[-1]

run(Risky)
"""


class TpeOptimizer:
    """Offers Optuna's TPE, with the methods of the tuner's own `Optimizer`."""

    def __init__(self, start: Sequence[float], population: int, seed: str) -> None:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=sum(seed.encode()), multivariate=True, constant_liar=True)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        self._start, self._population = list(start), population
        self._trials: list[optuna.Trial] = []
        self._history: list[tuple[float, Sequence[float]]] = []

    def ask(self) -> list[list[float]]:
        self._trials = [self._study.ask() for _ in range(self._population)]
        return [
            [trial.suggest_float(str(axis), 0, 1) for axis in range(len(self._start))]
            for trial in self._trials
        ]

    def tell(self, points: Sequence[Sequence[float]], scores: Sequence[float]) -> None:
        for trial, score in zip(self._trials, scores, strict=True):
            self._study.tell(trial, score)
        self._history += zip(scores, points, strict=True)

    def best(self) -> list[float]:
        """Return the mean of the best tenth of the points, as the single best one is mostly luck."""
        top = sorted(self._history, reverse=True)[: max(len(self._history) // 10, 1)]
        return [statistics.fmean(axis) for axis in zip(*(point for _, point in top), strict=True)]


def command(folder: Path, *words: object) -> dict[str, Any]:
    """Run the real command in `folder`, and return its JSON."""
    call = [*HANDFOOT, *map(str, words), "--json"]
    return json.loads(subprocess.run(call, cwd=folder, check=True, capture_output=True).stdout)


def margin_against_steady(folder: Path, bot: str, games: int, rules: object) -> tuple[float, float]:
    """Return a bot's luck-adjusted margin against `steady`, and its 95% interval, on new deals."""
    flags = "--games", games, "--rules", rules, "--seed", "judge", "--in-process", "--adjust-luck"
    pairing = command(folder, "match", f"judged={bot}", "steady", *flags)["pairings"][0]
    return pairing["adjusted_margin"], pairing["adjusted_margin95"] or 0


def tune_here(folder: Path, bot: str, games: int, seed: str, only: Sequence[str] = ()) -> TuningSummary:
    """Tune in this process, under the short rules."""
    settings = parse_settings(games=games, seed=seed, rules=folder / "short.toml")
    with (
        tempfile.TemporaryDirectory() as out,
        create_tuning(bot, [], only, settings, Path(out)) as tuning,
    ):
        run_trio(search.play_tuning, tuning, RunOptions())
        return tuning.summary()


def regain(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    """Tune all the parameters of a `steady` in which four are spoiled, and judge it against the real one."""
    began = time.monotonic()
    result = command(folder, "tune", SPOILED_BOT, "--games", options.games, "--seed", "regain")
    yield Row(f"tuning a spoiled steady, {result['games']:,} games", time.monotonic() - began, "s")
    yield Row(
        "its test's gain", result["test"]["gain"], f"± {result['test']['gain95']:.0f} by {result['bot']}"
    )
    before, before95 = margin_against_steady(folder, SPOILED_BOT, options.judged, "partners")
    after, after95 = margin_against_steady(folder, result["bot"], options.judged, "partners")
    yield Row("points a game behind steady, spoiled", -before, f"± {before95:.0f}")
    yield Row("points a game behind steady, tuned", -after, f"± {after95:.0f}")
    yield Row("regained", 100 * (1 - after / before), "%")


def false_gains(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    (bot := folder / "dice.py").write_text(RANDOM_BOT)
    claims = sum(tune_here(folder, str(bot), 100, str(seed)).is_gain_shown for seed in range(options.tunings))
    yield Row(f"false gains in {options.tunings} tunings of 100 short games", claims, "")


def crash(folder: Path, _: argparse.Namespace) -> Iterator[Row]:
    (bot := folder / "risky.py").write_text(CRASHING_BOT)
    results = [tune_here(folder, str(bot), 200, str(seed)) for seed in range(5)]
    yield Row("candidates that crashed, in 5 tunings", sum(each.faulty_candidates for each in results), "")
    yield Row("tunings that finished", sum(each.is_finished for each in results), "")
    yield Row(
        "tunings that chose a value that crashes", sum(each.best["eagerness"] > 7 for each in results), ""
    )


def optimizers(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    """Tune the spoiled `steady` with each optimiser, under the short rules and on the same seeds."""
    for name, optimizer in (("CMA-ES", Optimizer), ("TPE", TpeOptimizer)):
        for seed in range(options.seeds):
            with patch.object(search, "Optimizer", optimizer):
                summary = tune_here(folder, SPOILED_BOT, options.short_games, str(seed))
            gain, gain95 = summary.gain
            yield Row(f"gain in a short game by {name}, seed {seed}", gain or 0, f"± {gain95 or 0:.0f}")


PARTS = {"regain": regain, "false-gains": false_gains, "crash": crash, "optimizers": optimizers}


def rows(arguments: Sequence[str] = ()) -> Iterator[Row]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--games", type=int, default=6000, help="the budget for regain")
    parser.add_argument("--judged", type=int, default=1000, help="the games that judge a bot against steady")
    parser.add_argument("--tunings", type=int, default=100, help="for false-gains")
    parser.add_argument("--seeds", type=int, default=3, help="for optimizers")
    parser.add_argument("--short-games", type=int, default=2000, help="the budget for optimizers")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "short.toml").write_text(SHORT_RULES)
        for part in options.parts:
            yield from PARTS[part](Path(folder), options)


if __name__ == "__main__":
    import sys

    for row in rows(sys.argv[1:]):
        print(row, flush=True)
