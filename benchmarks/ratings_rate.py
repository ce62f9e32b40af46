"""The time that `handfoot rate` takes over a million games among 200 bots, start-up and reading included.

Usage: python -m benchmarks.ratings_rate [--games 1000000] [--bots 200]
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_games(path: Path, games: int, bots: int) -> None:
    """Shuffled, so that most deals wait long for their second game."""
    rng = random.Random(1)
    elos = [rng.gauss(0, 200) for _ in range(bots)]
    rows = []
    for deal in range(games // 2):
        pair = rng.sample(range(bots), 2)
        for a, b in (pair, pair[::-1]):
            won = rng.random() < 1 / (1 + 10 ** ((elos[b] - elos[a]) / 400))
            rows.append(f"bot-{a},bot-{b},{won:d},{deal}\n")
    rng.shuffle(rows)
    path.write_text("a,b,score,deal\n" + "".join(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--bots", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.csv")
        write_games(path, options.games, options.bots)
        command = [Path(sys.executable).with_name("handfoot"), "rate", path, "--json"]
        start = time.perf_counter()
        output = subprocess.run(command, check=True, capture_output=True).stdout
        seconds = time.perf_counter() - start
    results, used = json.loads(output), resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{results['games']:,} games among {len(results['standings'])} bots: "
        f"{seconds:.1f} s, {used.ru_utime + used.ru_stime:.1f} s of CPU"
    )


if __name__ == "__main__":
    main()
