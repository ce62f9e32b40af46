"""Whether bots are charged the time that they take, and no more. Run it on a quiet machine.

python -m benchmarks.clocks [--games 2000]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

SLEEP_SECONDS = 0.02

# It lays nothing, so the kit calls `act` once for each answer.
SLEEPER = f"""
import time
from handfoot_bot import Bot, run

class Sleeper(Bot):
    def act(self, view):
        time.sleep({SLEEP_SECONDS})
        return "draw" if "draw" in view.legal else view.legal[-1]

run(Sleeper)
"""


def match(folder: Path, *arguments: object) -> Any:
    command = [sys.executable, "-m", "handfoot_harness", "match", *map(str, arguments), "--json"]
    done = subprocess.run([*command, "--seed", "clocks"], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def in_words(clocks: dict[str, Any]) -> str:
    times = ", ".join(f"{key} {clocks[key] * 1000:.1f} ms" for key in ("median", "p99", "longest"))
    return f"{times}, over {clocks['answers']:,} answers"


def print_sleeper_times(folder: Path, jobs: int) -> None:
    (folder / "sleeper.py").write_text(SLEEPER)
    report = match(folder, "sleeper.py", "greedy", "--jobs", jobs, "--games", 4 * jobs)
    [clocks] = [each for each in report["clocks"] if each["name"] == "sleeper"]
    print(f"Sleeping {SLEEP_SECONDS * 1000:g} ms, against greedy, --jobs {jobs}: {in_words(clocks)}")


def instant_bots_never_time_out(folder: Path, games: int) -> bool:
    started = time.monotonic()
    report = match(
        folder, "greedy", "greedy", "--games", games, "--jobs", 16, "--time", "1+0.05", "--batch", 1
    )
    timeouts = sum(row["faults"]["timeout"] for row in report["standings"])
    others = sum(sum(row["faults"].values()) for row in report["standings"]) - timeouts
    print(
        f"greedy against itself, --jobs 16 --time 1+0.05: {timeouts} time-outs and {others} other faults "
        f"in {report['games']:,} games ({time.monotonic() - started:.0f} s)"
    )
    for clocks in report["clocks"]:
        print(f"  {clocks['name']}: {in_words(clocks)}")
    return not (timeouts or others)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000, help="between the instant bots; 0 leaves them out")
    games = parser.parse_args().games
    with tempfile.TemporaryDirectory() as folder:
        for jobs in (1, 16):
            print_sleeper_times(Path(folder), jobs)
        if games and not instant_bots_never_time_out(Path(folder), games):
            sys.exit("A bot that answers instantly forfeited a game.")


if __name__ == "__main__":
    main()
