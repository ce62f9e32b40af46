"""Matches over gRPC, beside a bare echo and Kaggle's environments; and what --batch gains.

Usage: python -m benchmarks.matches [--jobs 2 4 8]      (Kaggle's come with the extra `bench`)

Each figure is that of the best --jobs, for the unbatched and the batched match alike.
"""

import argparse
import contextlib
import io
import random
import shutil
import time
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks import echo
from benchmarks.rows import Row
from benchmarks.timed_runs import Speed, time_match

JOBS = (2, 4, 8)
BATCH = 64
SEATS = 4


def connectx_decisions_per_second(seconds: float = 5.0) -> float:
    with contextlib.redirect_stdout(io.StringIO()):  # it lists the games that it could not load
        from kaggle_environments import make

    decisions, choice = 0, random.Random(1).choice

    def agent(observation: Any, configuration: Any) -> int:
        nonlocal decisions
        legal = [column for column in range(configuration.columns) if not observation.board[column]]
        decisions += len(legal) > 1
        return choice(legal)

    environment, start = make("connectx"), time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        environment.run([agent, agent])
    return decisions / elapsed


def best(bot: str, games_a_table: int, batch: int, all_jobs: Sequence[int]) -> tuple[int, Speed]:
    speeds = {
        jobs: time_match(bot, bot, games_a_table * max(jobs, 4), "--jobs", jobs, "--batch", batch)
        for jobs in all_jobs
    }
    return max(speeds.items(), key=lambda item: item[1].games)


def games_rows(bot: str, flags: str, speed: Speed) -> Iterator[Row]:
    yield Row(f"{bot} {flags}", speed.games, "games/s")
    yield Row("  with the command's start and report", speed.whole_command, "games/s")


def batch_rows(bot: str, unbatched: Speed, all_jobs: Sequence[int]) -> Iterator[Row]:
    jobs, batched = best(bot, 8 * BATCH, BATCH, all_jobs[:2])
    yield from games_rows(bot, f"--jobs {jobs} --batch {BATCH}", batched)
    yield Row(f"{bot}, batched / unbatched", batched.games / unbatched.games, "times")
    if bot == "greedy":
        yield Row("stored size, with move times", batched.bytes_in_a_game, "bytes a game")


def rows(all_jobs: Sequence[int] = JOBS) -> Iterator[Row]:
    jobs, speed = best("greedy", 60, 1, all_jobs)
    yield from games_rows("greedy", f"--jobs {jobs}", speed)
    ours, bare = speed.games * speed.round_trips_in_a_game, echo.round_trips_per_second(SEATS * jobs)
    yield Row("handfoot", ours, "round trips/s")
    yield Row(f"grpc.aio echo, {SEATS * jobs} streams", bare, "round trips/s")
    yield Row("handfoot / echo", 100 * ours / bare, "%")
    ours, kaggle = speed.games * speed.decisions_in_a_game, connectx_decisions_per_second()
    yield Row("handfoot", ours, "decisions/s")
    yield Row("kaggle-environments connectx", kaggle, "decisions/s")
    yield Row("handfoot / connectx", ours / kaggle, "times")
    yield from batch_rows("greedy", speed, all_jobs)

    if not shutil.which("go"):
        print("Go is not installed, so greedy-go is left out.")
        return
    jobs, speed = best("greedy-go", 32, 1, all_jobs)
    yield from games_rows("greedy-go", f"--jobs {jobs}", speed)
    yield from batch_rows("greedy-go", speed, all_jobs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, nargs="+", default=JOBS)
    for row in rows(parser.parse_args().jobs):
        print(row, flush=True)


if __name__ == "__main__":
    main()
