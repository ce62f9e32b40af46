"""How much sooner `--until-sure` reaches a verdict with `--adjust-luck`, for two bots as slow as `steady`.

Usage: python -m benchmarks.luck_verdict [--games N] [--runs N]

`steady` plays a changed copy of itself by the real command, in process: once with --adjust-luck, and once
without. That gives the time of a game each way. The length of one match is mostly chance, so the games
to a verdict come from many simulated matches, which draw from those deals and use the real stopping rule.
The deals' margins are shifted so that `steady` has a small lead, or none.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.ratings_until_sure import POINTS, Margins, run_until_sure, shifted
from benchmarks.rows import Row
from benchmarks.timed_runs import HANDFOOT
from handfoot_harness.bots.samples import sample_folders
from handfoot_harness.ratings import UntilSure, UntilSureDecision

LEADS = (400, 0)
CHANGED_COPY = """
class SpendsWilds(Steady):
    def wants_to_spend_wild(self, view, lay):
        return True


run(SpendsWilds)
"""


def handfoot(*arguments: object) -> str:
    command = [*HANDFOOT, *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True)
    if ended.returncode:
        sys.exit(ended.stderr)
    return ended.stdout


def play(bot: Path, out: Path, games: int, *flags: str) -> float:
    """Play `steady` against `bot`, and return the whole command's seconds for each game."""
    start = time.perf_counter()
    handfoot(
        "match", "steady", bot, "--games", games, "--seed", "bench", "--in-process", "--out", out, *flags
    )
    return (time.perf_counter() - start) / games


def margins_by_deal(run: Path, column: str) -> Margins:
    deals: defaultdict[str, int] = defaultdict(int)
    for row in csv.DictReader(handfoot("report", run, "--csv", "--rows", "games").splitlines()):
        deals[row["deal"]] += int(row[column])
    return np.array(list(deals.values()))


def rows(games: int = 1000, runs: int = 300) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        bot, run = Path(scratch, "copy_of_steady.py"), Path(scratch, "adjusted")
        source = (sample_folders()["steady"] / "main.py").read_text()
        bot.write_text(source.replace("run(Steady)", CHANGED_COPY))
        seconds = play(bot, Path(scratch, "plain"), games), play(bot, run, games, "--adjust-luck")
        plain, adjusted = (margins_by_deal(run, column) for column in ("margin", "adjusted_margin"))
    yield Row("a game without --adjust-luck", 1000 * seconds[0], "ms")
    yield Row("a game with it", 1000 * seconds[1], "ms")
    yield Row("variance of a deal, plain ÷ adjusted", plain.var() / adjusted.var(), "×")

    rng = np.random.default_rng(1)
    for lead in LEADS:
        right = UntilSureDecision.A if lead else UntilSureDecision.WITHIN
        needed, wrong = [], []
        for deals in (plain, adjusted):
            matches = [run_until_sure(UntilSure(POINTS), shifted(deals, lead), rng) for _ in range(runs)]
            needed.append(float(np.mean([length for _, length in matches])))
            wrong.append(100 * float(np.mean([decision is not right for decision, _ in matches])))
        yield Row(f"a lead of {lead} points: games to a verdict", needed[0], f"({wrong[0]:.1f}% wrong)")
        yield Row("  with --adjust-luck", needed[1], f"({wrong[1]:.1f}% wrong)")
        yield Row("  sooner, in time", needed[0] * seconds[0] / (needed[1] * seconds[1]), "×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=1000, help="for each of the two real matches")
    parser.add_argument("--runs", type=int, default=300, help="simulated matches for each figure")
    options = parser.parse_args()
    for row in rows(options.games, options.runs):
        print(row, flush=True)


if __name__ == "__main__":
    main()
