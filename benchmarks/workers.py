"""Measure what a game costs the coordinator and a worker, and what the pool of referees gains.

Usage: python -m benchmarks.workers [--games N]

`greedy` plays itself. The CPU times are taken between the ends of two games in the middle of a run, so they
leave out starting up and the report. The runs over gRPC have a quarter as many games.

To find the coordinator's limit, real workers send it copies of one finished game as fast as they are asked.
It does all its usual work on them: scheduling, receiving, storing and scoring.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil

from benchmarks.rows import Row
from handfoot_harness.evaluation.luck import measure_luck
from handfoot_harness.executors import process_pool, referee_tasks, worker_main
from handfoot_harness.executors.base import Block
from handfoot_harness.live.run import broadcast_run
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.model.games import GameEnded, PlayedGame, TableEvent
from handfoot_harness.store import packing
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.folder import create_run
from handfoot_harness.tournament.runner import RunOptions, play_run
from handfoot_harness.tournament.settings import parse_settings

GAMES = 1200


class Seconds(NamedTuple):
    wall: float
    coordinator: float
    others: float


def seconds_so_far() -> Seconds:
    others = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))
    return Seconds(time.perf_counter(), time.process_time(), others)


def seconds_per_game(games: int, *, in_process: bool, seed: str = "bench") -> Seconds:
    """Play a match, and return the mean times of the games after its first third."""
    first, last, ended = games // 3, games - 1, 0
    marks: list[Seconds] = []

    def count(event: TableEvent) -> None:
        nonlocal ended
        if type(event) is GameEnded and (ended := ended + 1) in (first, last):
            marks.append(seconds_so_far())

    options = RunOptions(
        in_process=in_process, listener=count, listener_needs_moves=False, broadcast=broadcast_run
    )
    with (
        tempfile.TemporaryDirectory() as scratch,
        create_run(["greedy", "greedy"], parse_settings(games=games, seed=seed), Path(scratch, "run")) as run,
    ):
        run_trio(play_run, run, options)
    return Seconds(*((after - before) / (last - first) for before, after in zip(*marks, strict=True)))


@cache
def stored_game(folder: str) -> PlayedGame | None:
    """Return a run's first game as a worker sends it, which is with its luck."""
    with GameStore.open(Path(folder)) as store:
        played = store.game(1)
    return played and replace(played, luck=measure_luck(played.record))


def send_copies(block: Block, is_watched: bool) -> None:
    """Replace a worker's `play`. The run's seed is the folder of the game to send."""
    played = stored_game(block.seed)
    assert played
    for number, deal in block.games:
        copy = replace(played, record=replace(played.record, game=number, deal=deal, swapped=block.swapped))
        object.__setattr__(copy, "packed", packing.pack(played))
        worker_main.send_update([GameEnded(copy)])


def seconds_per_copy(games: int) -> Seconds:
    from benchmarks.workers import send_copies  # under the name by which a worker can import it

    with tempfile.TemporaryDirectory() as scratch:
        sample = Path(scratch, "sample")
        with create_run(["greedy", "greedy"], parse_settings(games=2, seed="bench"), sample) as run:
            run_trio(play_run, run, RunOptions(in_process=True))
        with (
            patch.object(referee_tasks, "play", send_copies),
            patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1])),
        ):
            return seconds_per_game(games, in_process=True, seed=str(sample))


def rows(games: int = GAMES) -> Iterator[Row]:
    inside = seconds_per_game(games, in_process=True)
    yield Row("--in-process, after starting up", 1 / inside.wall, "games/s")
    yield Row("  a worker's CPU time for a game", 1000 * inside.others, "ms")
    yield Row("  the coordinator's CPU time for a game", 1000 * inside.coordinator, "ms")
    flooded = seconds_per_copy(4 * games)
    yield Row("a coordinator whose workers only send copies", 1 / flooded.wall, "games/s")
    yield Row("  its CPU time for a game", 1000 * flooded.coordinator, "ms")
    yield Row("  workers that it could keep busy", inside.others / flooded.coordinator, "workers")
    for name, threshold in (("one referee", float("inf")), ("the pool of referees", 0.0)):
        with patch.object(process_pool, "_WORTHWHILE_CPU_SECONDS", threshold):
            over_grpc = seconds_per_game(games // 4, in_process=False)
        yield Row(f"gRPC with {name}, after starting up", 1 / over_grpc.wall, "games/s")
        yield Row(
            "  CPU time for a game, in all processes", 1000 * (over_grpc.coordinator + over_grpc.others), "ms"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=GAMES)
    for row in rows(parser.parse_args().games):
        print(row, flush=True)
