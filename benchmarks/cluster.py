"""What a second worker gains, and how many games a second a coordinator can take in.

Usage: python -m benchmarks.cluster

For the intake, real workers of a local cluster send back games that were played beforehand, in blocks
as usual, as fast as they are asked. The coordinator does all its work on them: scheduling, receiving,
storing and scoring. Its scheduler runs in the same process, so the figure includes Dask's bookkeeping.
"""

import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from benchmarks.rows import Row
from benchmarks.timed_runs import time_match
from benchmarks.workers import stored_game
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.executors import dask_worker
from handfoot_harness.executors.base import Block
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.model.games import PlayedGame, TableEvent
from handfoot_harness.tournament.folder import create_run
from handfoot_harness.tournament.runner import RunOptions, play_run
from handfoot_harness.tournament.settings import parse_settings

THINKER = """
import time
from handfoot_bot import Bot, run

class Thinker(Bot):
    def act(self, view):
        until = time.process_time() + 0.004
        while time.process_time() < until:
            pass
        return view.legal[0]

run(Thinker)
"""
INTAKE_GAMES = 8000


def scaling_rows(scratch: Path) -> Iterator[Row]:
    (bot := scratch / "thinker.py").write_text(THINKER)
    one, two = (time_match(str(bot), str(bot), 48, "--cluster", "local", "--jobs", jobs) for jobs in (1, 2))
    yield Row("bots that think for 4 ms a decision, one worker", one.games, "games/s")
    yield Row("two workers", two.games, "games/s")
    yield Row("two / one", two.games / one.games, "times")
    yield Row("  with the cluster's start", two.whole_command / one.whole_command, "times")


def play_nothing(
    visit: dask_worker.ClusterSession, bots: Sequence[BotCopy], block: Block
) -> tuple[list[PlayedGame], None]:
    """The run's seed is the folder of the game to send."""
    played = stored_game(block.seed)
    assert played
    return [
        replace(
            played,
            record=replace(played.record, game=number, deal=deal, swapped=block.swapped),
            answers=tuple(answer._replace() for answer in played.answers),  # or pickle would send them once
        )
        for number, deal in block.games
    ], None


def intake_rows(scratch: Path) -> Iterator[Row]:
    from benchmarks.cluster import play_nothing  # under the name by which a worker can import it

    bots, sample = ["greedy", "greedy"], scratch / "sample"
    with create_run(bots, parse_settings(games=2, seed="bench"), sample) as run:
        run_trio(play_run, run, RunOptions())
    stamps: list[tuple[float, float]] = []

    def stamp(_: TableEvent) -> None:
        stamps.append((time.perf_counter(), time.process_time()))

    settings = parse_settings(games=INTAKE_GAMES, seed=str(sample))
    with (
        create_run(bots, settings, scratch / "intake") as run,
        patch.object(dask_worker, "play", play_nothing),
    ):
        run_trio(play_run, run, RunOptions(cluster="local", jobs=2, listener=stamp))
    wall, cpu = (last - first for first, last in zip(stamps[0], stamps[-1], strict=True))
    yield Row("a coordinator's intake, sharing cores with its workers", len(stamps) / wall, "games/s")
    yield Row("  per second of its own CPU time", len(stamps) / cpu, "games/s")


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from scaling_rows(Path(scratch))
        yield from intake_rows(Path(scratch))


if __name__ == "__main__":
    for row in rows():
        print(row, flush=True)
