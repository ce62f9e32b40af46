"""Measure what a game costs the coordinator and a worker, and what the pool of referees gains.

Usage: python -m benchmarks.workers [--games N]

`greedy` plays itself. The CPU times are taken between the ends of two games in the middle of a run, so they
leave out starting up and the report. The runs over gRPC have a quarter as many games.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil

from benchmarks.rows import Row
from handfoot_harness.event_loop import run_trio
from handfoot_harness.executors import process_pool
from handfoot_harness.live.run import broadcast_run
from handfoot_harness.model.games import GameEnded, TableEvent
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


def seconds_per_game(games: int, *, in_process: bool) -> Seconds:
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
        create_run(
            ["greedy", "greedy"], parse_settings(games=games, seed="bench"), Path(scratch, "run")
        ) as run,
    ):
        run_trio(play_run, run, options)
    return Seconds(*((after - before) / (last - first) for before, after in zip(*marks, strict=True)))


def rows(games: int = GAMES) -> Iterator[Row]:
    inside = seconds_per_game(games, in_process=True)
    yield Row("--in-process, after starting up", 1 / inside.wall, "games/s")
    yield Row("  a worker's CPU time for a game", 1000 * inside.others, "ms")
    yield Row("  the coordinator's CPU time for a game", 1000 * inside.coordinator, "ms")
    yield Row("  workers that one coordinator can keep busy", inside.others / inside.coordinator, "")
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
