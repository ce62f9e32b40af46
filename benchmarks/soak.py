"""Whether the referee stays small and steady through a long run, and through one of many bots.

python -m benchmarks.soak [--games 20000] [--bots 50] [flags of `handfoot tournament`]
"""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

MEMORY_LIMIT_MIB = 300
# Short games, of 14 turns at most, so that whatever is kept for each game shows soonest.
RULES = "players = 2\ndecks = 2\nrounds = 1\nhand_size = 20\n"


class Sample(NamedTuple):
    """Of the referee, and the number of processes below it."""

    memory_mib: float
    descriptors: int
    threads: int
    processes: int


@dataclass(frozen=True)
class Soak:
    games: int
    faults: int
    seconds: float
    cpu_seconds: float
    """The referee's own."""
    samples: list[Sample]

    def most(self, start: float = 0, end: float = 1) -> Sample:
        """The highest figures between these shares of the run's time."""
        first, last = (round(share * (len(self.samples) - 1)) for share in (start, end))
        return Sample._make(map(max, zip(*self.samples[first : last + 1], strict=True)))


def soak(bots: int, games_per_pairing: int, *flags: str) -> Soak:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as report:
        Path(folder, "short.toml").write_text(RULES)
        command = [sys.executable, "-m", "handfoot_harness", "tournament", *["greedy"] * bots, "--json"]
        command += ["--games", str(games_per_pairing), "--rules", "short.toml", "--jobs", "2", *flags]
        samples, cpu_seconds, started = [], 0.0, time.monotonic()
        with subprocess.Popen(command, cwd=folder, stdout=report) as process:
            referee = psutil.Process(process.pid)
            while process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    memory, below = referee.memory_info().rss / 2**20, referee.children(recursive=True)
                    samples.append(Sample(memory, referee.num_fds(), referee.num_threads(), len(below)))
                    cpu_seconds = sum(referee.cpu_times()[:2])
                time.sleep(0.25)
        seconds = time.monotonic() - started
        if process.returncode:
            sys.exit(f"The run ended with status {process.returncode}.")
        report.seek(0)
        results = json.load(report)
    faults = sum(sum(row["faults"].values()) for row in results["standings"])
    return Soak(results["games"], faults, seconds, cpu_seconds, samples)


def shown(bots: int, games_per_pairing: int, flags: list[str]) -> Soak:
    run = soak(bots, games_per_pairing, "--batch", "1", *flags)
    print(
        f"{bots} bots, {run.games:,} games, {run.faults} faults: {run.seconds:.0f} s, "
        f"{run.cpu_seconds:.0f} CPU s in the referee"
    )
    for span, start, end in (("second tenth", 0.1, 0.2), ("ninth tenth", 0.8, 0.9), ("whole run", 0, 1)):
        most = run.most(start, end)
        print(
            f"  most in the {span + ':':<13} {most.memory_mib:4.0f} MiB, {most.descriptors} descriptors, "
            f"{most.threads} threads, {most.processes} processes",
            flush=True,
        )
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000, help="in the long run; 0 leaves it out")
    parser.add_argument("--bots", type=int, default=50, help="in the round robin; 0 leaves it out")
    sizes, flags = parser.parse_known_args()
    runs = [shown(sizes.bots, 2, flags)] if sizes.bots else []
    if sizes.games:
        short, long = shown(2, sizes.games // 10, flags), shown(2, sizes.games, flags)
        runs += [short, long]
        print(
            f"Ten times the games: {long.seconds / short.seconds:.1f} times the time, "
            f"{long.cpu_seconds / short.cpu_seconds:.1f} times the referee's CPU"
        )
    if any(run.faults or run.most().memory_mib >= MEMORY_LIMIT_MIB for run in runs):
        sys.exit(f"A bot had a fault, or the referee used {MEMORY_LIMIT_MIB} MiB of memory or more.")


if __name__ == "__main__":
    main()
