"""Whether a run that is killed at random instants, and resumed each time, ends as an unbroken one does.

python -m benchmarks.kills [--kills 50] [--seed 0]
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from handfoot_harness.store.games import FILE_NAME, GameStore

COMMAND = [sys.executable, "-m", "handfoot_harness"]
RULES = "players = 2\ndecks = 2\nrounds = 1\n"

# So that kills also fall on forfeits, restarts and logs.
SHAKY = """
from handfoot_bot import Bot, run

class Shaky(Bot):
    def act(self, view):
        if self.rng.random() < 0.001:
            raise RuntimeError("shaken")
        return "yes" if self.rng.random() < 0.001 else self.rng.choice(view.legal)

run(Shaky)
"""


@dataclass
class Trial:
    kills: Counter[str] = field(default_factory=Counter)
    """By what the run was doing."""
    games: int = 0
    """In one run."""
    identical: list[bool] = field(default_factory=list)
    """For each broken run, whether its export is that of the unbroken one."""
    survivors: list[int] = field(default_factory=list)


def stored(run: Path) -> int:
    if not (run / FILE_NAME).exists():
        return 0
    with GameStore.open(run) as store:
        return sum(1 for _ in store.rows())


def working_in(folder: Path) -> list[int]:
    """The processes whose working folder lies in this one, or did until it was removed."""
    inside = f"{folder.resolve()}/"
    return [each.pid for each in psutil.process_iter(["cwd"]) if (each.info["cwd"] or "").startswith(inside)]


class Tournament:
    def __init__(self, folder: Path, scratch: Path, games: int) -> None:
        self._folder, self._scratch = folder, scratch
        (folder / "short.toml").write_text(RULES)
        (folder / "shaky.py").write_text(SHAKY)
        self._first = ["tournament", "random", "greedy", "shaky.py", "--games", str(games), "--seed", "kills"]
        self._first += ["--rules", "short.toml", "--time", "600", "--out"]

    def start(self, run: Path) -> subprocess.Popen[str]:
        """Until a run has stored its settings, there is nothing to resume."""
        arguments = ["resume"] if (run / FILE_NAME).exists() else self._first
        return subprocess.Popen(
            [*COMMAND, *arguments, run, "--jobs", "2"],
            cwd=self._folder,
            env=os.environ | {"TMPDIR": str(self._scratch)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, process: subprocess.Popen[str]) -> bool:
        """Whether it ran to its end. Its stderr stays open until the supervisor, too, has ended."""
        _, errors = process.communicate()
        if process.returncode not in (0, -signal.SIGKILL):
            raise RuntimeError(f"The run ended with status {process.returncode}:\n{errors}")
        return process.returncode == 0


def export(run: Path) -> bytes:
    return subprocess.run([*COMMAND, "export", run], capture_output=True, check=True).stdout


def await_a_game(process: subprocess.Popen[str], run: Path) -> None:
    before = stored(run)
    while process.poll() is None and stored(run) == before:
        time.sleep(0.02)


def kill_and_resume(kills: int, seed: int, folder: Path, scratch: Path) -> Trial:
    """Bots work in `scratch`, whose path must be short. A run that ends makes way for a new one."""
    rng, trial = random.Random(seed), Trial()
    tournament = Tournament(folder, scratch, games=2 * kills)
    unbroken, broken = folder / "unbroken", folder / "broken"

    started = time.monotonic()
    process = tournament.start(unbroken)
    await_a_game(process, unbroken)
    start_seconds = time.monotonic() - started
    tournament.finish(process)
    expected, trial.games = export(unbroken), stored(unbroken)

    while trial.kills.total() < kills or broken.exists():
        before, process = stored(broken), tournament.start(broken)
        if trial.kills.total() < kills:
            if rng.random() < 0.3:
                time.sleep(rng.uniform(0, start_seconds))
            else:
                await_a_game(process, broken)
                time.sleep(rng.uniform(0, 0.15))
            process.kill()
        if tournament.finish(process) or (after := stored(broken)) == trial.games:
            trial.identical.append(export(broken) == expected)
            shutil.rmtree(broken)
        if process.returncode:
            doing = "ending" if after == trial.games else "playing" if after > before else "starting"
            trial.kills[doing] += 1
        trial.survivors += working_in(scratch)
    return trial


def seconds_to_stop(folder: Path, scratch: Path) -> float:
    """From Ctrl-C in mid-run until the standings are printed and every process has ended."""
    tournament, run = Tournament(folder, scratch, games=100_000), folder / "interrupted"
    process = tournament.start(run)
    for _ in range(10):
        await_a_game(process, run)
    started = time.monotonic()
    process.send_signal(signal.SIGINT)
    process.communicate()
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0, help="for the instants")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        trial = kill_and_resume(arguments.kills, arguments.seed, Path(folder), Path(scratch))
        stops = [seconds_to_stop(Path(folder), Path(scratch)) for _ in range(3)]
    when = ", ".join(f"{count} while {doing}" for doing, count in trial.kills.most_common())
    print(f"{trial.kills.total()} kills: {when}")
    print(f"Identical exports: {sum(trial.identical)} of {len(trial.identical)}, of {trial.games} games each")
    print(f"Processes left: {len(trial.survivors)}")
    print(f"From Ctrl-C to the end: {', '.join(f'{seconds:.2f}' for seconds in stops)} s")
    sys.exit(not all(trial.identical) or bool(trial.survivors))


if __name__ == "__main__":
    main()
