"""Whole commands, compared with the same commands of release 1.0.0.

Usage: python -m benchmarks.baseline [--scale 1] [--rounds 2] [--only startup grpc ...] [--release PROGRAM]

The release is installed from this repository's history, with the same versions of all other packages.
The commands that are compared take turns, and each figure is a median over the rounds.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.rows import Row

RELEASE_COMMIT = "83f9522"
ROOT = Path(__file__).resolve().parent.parent
CURRENT = Path(sys.executable).with_name("handfoot")
PARTS = ("startup", "grpc", "go", "in-process", "memory")
STARTUP_RUNS_IN_A_ROUND = 5


@dataclass(frozen=True)
class Match:
    """Describes one `handfoot match` of a bot against itself."""

    program: Path
    bot: str
    games: int
    flags: tuple[str, ...] = ()
    cores: int | None = None
    """The number of cores that the command may use. The default is all of them."""

    def run(self, *, watch_memory: bool = False) -> tuple[float, float]:
        """Return the command's seconds, and the peak MiB of its own process if that is watched."""

        def limit_cores() -> None:
            if self.cores:
                os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: self.cores])

        command = [str(self.program), "match", self.bot, self.bot, "--games", str(self.games), *self.flags]
        with tempfile.TemporaryDirectory() as scratch:
            report, log, peak = Path(scratch, "report"), Path(scratch, "log"), 0.0
            with report.open("w") as stdout, log.open("w") as stderr:
                start = time.perf_counter()
                process = subprocess.Popen(
                    [*command, "--seed", "bench", "--json"],
                    cwd=scratch,
                    stdout=stdout,
                    stderr=stderr,
                    preexec_fn=limit_cores,
                )
                while watch_memory and process.poll() is None:
                    peak = max(peak, peak_mib(process.pid))
                    time.sleep(0.02)
                status = process.wait()
                seconds = time.perf_counter() - start
            if status:
                sys.exit(log.read_text())
            results = json.loads(report.read_text())
        if results["games"] != self.games or any(any(row["faults"].values()) for row in results["standings"]):
            sys.exit(f"A game was forfeited or is missing, so the figures would be wrong: {command}")
        return seconds, peak


def peak_mib(pid: int) -> float:
    """Return the peak resident memory of a process, without its children, or 0 if it has ended."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return 0.0


def install_release() -> Path:
    """Install the release in a virtual environment that later runs reuse, and return its command."""
    folder = ROOT / ".venv-1.0.0"
    program = folder / "bin" / "handfoot"
    freeze = [sys.executable, "-m", "pip", "list", "--format=freeze", "--exclude-editable"]
    versions, installed = subprocess.check_output(freeze, text=True), folder / "versions.txt"
    if program.exists() and installed.exists() and installed.read_text() == versions:
        return program
    print(f"Installing handfoot 1.0.0 into {folder.name}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as source:
        archive = subprocess.run(["git", "archive", RELEASE_COMMIT], cwd=ROOT, capture_output=True)
        if archive.returncode:
            sys.exit(f"This needs a git clone with commit {RELEASE_COMMIT}. Or name a copy with --release.")
        subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        installed.write_text(versions)
        install = ["install", "--quiet", "--disable-pip-version-check", "--constraint", str(installed)]
        subprocess.run([str(folder / "bin" / "pip"), *install, source], check=True)
    return program


def median_seconds(matches: Sequence[Match], rounds: int) -> list[float]:
    """Time the matches in turns, and reverse their order in every second round."""
    seconds: dict[Match, list[float]] = {match: [] for match in matches}
    for number in range(rounds):
        for match in matches[:: -1 if number % 2 else 1]:
            seconds[match].append(match.run()[0])
    return [statistics.median(seconds[match]) for match in matches]


def grpc_rows(old: Match, old_seconds: float, new_seconds: float) -> Iterator[Row]:
    yield Row(f"{old.bot} over gRPC, {old.games:,} games, 1.0.0", old.games / old_seconds, "games/s")
    yield Row("  this version", old.games / new_seconds, "games/s")
    yield Row("  this version / 1.0.0", old_seconds / new_seconds, "times")


def rows(
    scale: float = 1.0, rounds: int = 2, parts: Collection[str] = PARTS, release: Path | None = None
) -> Iterator[Row]:
    def scaled(games: int) -> int:
        return 2 * max(round(games * scale / 2), 2)

    release = release or install_release()
    short = [Match(program, "greedy", 2) for program in (release, CURRENT)]
    median_seconds(short, 1)  # compiles the bytecode
    old_start, new_start = median_seconds(
        short, rounds * STARTUP_RUNS_IN_A_ROUND if "startup" in parts else 1
    )
    if "startup" in parts:
        yield Row("a two-game match, 1.0.0", old_start, "s")
        yield Row("  this version", new_start, "s")
        yield Row("  this version / 1.0.0", new_start / old_start, "times")

    old = Match(release, "greedy", scaled(200))
    inside = Match(CURRENT, "greedy", scaled(2000), ("--in-process",), cores=2)
    if "grpc" in parts or "in-process" in parts:
        matches = [old, replace(old, program=CURRENT)]
        matches += [inside, replace(inside, cores=1)] if "in-process" in parts else []
        old_seconds, new_seconds, *in_process = median_seconds(matches, rounds)
        yield from grpc_rows(old, old_seconds, new_seconds)
        if in_process:
            two_cores, one_core = (inside.games / seconds for seconds in in_process)
            # 1.0.0 plays fewer games here, so its start would otherwise count against it too heavily.
            old_rate = (old.games - 2) / (old_seconds - old_start)
            yield Row(f"greedy --in-process, {inside.games:,} games, two cores", two_cores, "games/s")
            yield Row("  / 1.0.0 over gRPC, without its start", two_cores / old_rate, "times")
            yield Row("  one core", one_core, "games/s")
            yield Row("  two cores / one core", two_cores / one_core, "times")

    if "go" in parts and not shutil.which("go"):
        print("Go is not installed, so greedy-go is left out.")
    elif "go" in parts:
        matches = [Match(program, "greedy-go", scaled(100)) for program in (release, CURRENT)]
        median_seconds([replace(match, games=2) for match in matches], 1)  # builds the bots
        yield from grpc_rows(matches[0], *median_seconds(matches, rounds))

    if "memory" in parts:
        sizes = scaled(1000), scaled(10_000)
        small, large = (replace(inside, games=games).run(watch_memory=True)[1] for games in sizes)
        yield Row(f"the coordinator's peak memory, {sizes[0]:,} games", small, "MiB")
        yield Row(f"  {sizes[1]:,} games", large, "MiB")
        yield Row("  the longer run / the shorter", large / small, "times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every number of games")
    parser.add_argument("--rounds", type=int, default=2, help="how often each command is timed")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to measure")
    parser.add_argument("--release", type=Path, help="the handfoot command of an installed 1.0.0")
    flags = parser.parse_args()
    for row in rows(flags.scale, flags.rounds, flags.only, flags.release and flags.release.absolute()):
        print(row, flush=True)


if __name__ == "__main__":
    main()
