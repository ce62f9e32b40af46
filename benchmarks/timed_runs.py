"""Running the real `handfoot match`, and reading its speed from what it stored."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from handfoot import Record, steps
from handfoot_harness.store.games import GameStore

HANDFOOT = [sys.executable, "-m", "handfoot_harness"]


@dataclass(frozen=True)
class Speed:
    games: float
    """Per second, once the processes have started: over the last three quarters of the games to finish."""
    whole_command: float
    """Games per second, from the command's start to its end."""
    round_trips_in_a_game: float
    """Unbatched, with the messages for its start and end."""
    decisions_in_a_game: float
    bytes_in_a_game: float


def time_match(a: str, b: str, games: int, *flags: object) -> Speed:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        command = [*HANDFOOT, "match", a, b, "--games", games, "--seed", "bench", "--out", out, *flags]
        start = time.perf_counter()
        ended = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if ended.returncode:
            sys.exit(ended.stderr)
        stored = sum(path.stat().st_size for path in out.glob("games.db*"))
        with GameStore.open(out) as store:
            rows = list(store.rows())
            if any(row.fault for row in rows):
                sys.exit(f"A bot forfeited, so the figures would be wrong:\n{ended.stdout}")
            warm = len(rows) // 4
            return Speed(
                games=(len(rows) - warm) / (rows[-1].finished_at - rows[warm - 1].finished_at),
                whole_command=len(rows) / seconds,
                round_trips_in_a_game=sum(len(times.seconds) + 2 for _, times in store.times()) / len(rows),
                decisions_in_a_game=sum(map(_decisions, store.records())) / len(rows),
                bytes_in_a_game=stored / len(rows),
            )


def _decisions(record: Record) -> int:
    return sum(len(step.before.legal) > 1 for step in steps(record))
