"""How soon a move reaches a watcher, and what 50 watchers cost a run.

    python -m benchmarks.watchers [--batch N] [--rounds N] [--seconds S]

The runs and the web server are the real commands. The watchers are connections from this process, which
shares the machine with the run: their reading is on the run's bill, and their drawing is not.
"""

import argparse
import asyncio
import contextlib
import json
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from handfoot_harness.live.feed_codec import SERVICE
from handfoot_harness.live.run_address import find_socket
from handfoot_harness.rpc.grpcio import grpc
from handfoot_harness.store.games import GameStore
from handfoot_protocol.v1 import watch_pb2 as pb

WATCHERS = 50
STAMPER = """
import time
from handfoot_bot import Bot, run

class Stamper(Bot):
    def act(self, view):
        time.sleep(self.rng.uniform(0.01, 0.05))
        self.note(repr(time.time()))
        return view.legal[0]

run(Stamper)
"""


@contextlib.contextmanager
def command(*arguments):
    call = [sys.executable, "-m", "handfoot_harness", *map(str, arguments)]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


@contextlib.contextmanager
def endless_match(folder, *arguments):
    with command(
        "match", "--batch", 1, *arguments, "--games", 10**6, "--time", 3600, "--out", folder
    ) as process:
        while not find_socket(folder):
            if process.poll() is not None:
                sys.exit("The match did not start.")
            time.sleep(0.1)
        yield psutil.Process(process.pid)


async def stream(folder, request):
    """On a connection of its own."""
    method = type(request).__name__.removesuffix("Request")
    options = [("grpc.use_local_subchannel_pool", 1)]
    async with grpc.aio.insecure_channel(f"unix://{find_socket(folder)}", options) as channel:
        async for data in channel.unary_stream(f"/{SERVICE}/{method}")(request.SerializeToString()):
            yield data


async def drain(folder, request):
    async for _ in stream(folder, request):
        pass


async def of_every_move(folder):
    """As `handfoot watch --json`."""
    await drain(folder, pb.WatchRequest(moves=True))


async def of_one_game(folder):
    """As `handfoot watch`. It takes minutes to show a game, but here each measurement starts a new one."""
    await asyncio.gather(drain(folder, pb.WatchRequest()), drain(folder, pb.FollowRequest()))


async def stalled(folder):
    async for _ in stream(folder, pb.WatchRequest(moves=True)):
        await asyncio.Event().wait()


async def notes_of_moves(folder):
    async for data in stream(folder, pb.WatchRequest(moves=True)):
        yield [event.moved.note for event in pb.WatchResponse.FromString(data).events]


async def notes_of_frames(folder):
    frame_batch = pb.FollowResponse()
    while True:
        async for data in stream(folder, pb.FollowRequest(skip_game=frame_batch.game)):
            frame_batch = pb.FollowResponse.FromString(data)
            yield [frame.note for frame in frame_batch.frames]


async def notes_for_a_browser(url):
    frame_batch, site = {"game": 0}, urlsplit(url)
    while True:
        reader, writer = await asyncio.open_connection(site.hostname, site.port, limit=2**24)
        with contextlib.closing(writer):
            path = f"{site.path}/live/events?skip={frame_batch['game']}"
            writer.write(f"GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
            async for line in reader:
                if line.startswith(b"data: {"):
                    frame_batch = json.loads(line[6:])
                    yield [frame.get("note") for frame in frame_batch["frames"]]


@contextlib.asynccontextmanager
async def running(coroutines):
    """A watcher that fails, or is dropped, fails the benchmark."""
    async with asyncio.TaskGroup() as group:
        tasks = list(map(group.create_task, coroutines))
        yield
        for task in tasks:
            task.cancel()


async def delays(sources, others, seconds):
    """By source: from the instant at which a bot chose a move, to that at which a watcher had read it."""
    found, began = defaultdict(list), time.time() + 2  # moves from before a watcher came are not late

    async def listen(name):
        async for notes in sources[name]:
            now = time.time()
            found[name] += [now - float(note) for note in notes if note and float(note) > began]

    async with running([*map(listen, sources), *others]):
        await asyncio.sleep(2 + seconds)
    return found


def measure_latency(scratch, seconds):
    (bot := scratch / "stamper.py").write_text(STAMPER)
    folder = scratch / "latency"
    print("Milliseconds from a bot's move to   watchers  moves  median  99%  longest")
    with (
        endless_match(folder, bot, bot, "--jobs", 1),
        command("watch", folder, "--web") as web,
    ):
        url = web.stdout.readline().strip()
        time.sleep(3)
        for count in (3, WATCHERS):
            sources = {
                "the stream of every move": notes_of_moves(folder),
                "the frames of a followed game": notes_of_frames(folder),
                "a browser's stream": notes_for_a_browser(url),
            }
            others = [of_every_move(folder) for _ in range(count - len(sources))]
            found = asyncio.run(delays(sources, others, seconds))
            for name in sources:
                times = sorted(1000 * delay for delay in found[name])
                median, high = statistics.median(times), times[int(0.99 * len(times))]
                print(f"  {name:<34}{count:>8}{len(times):>7}{median:>8.0f}{high:>5.0f}{times[-1]:>9.0f}")


async def speed(folder, referee, watcher, seconds):
    """Games, seconds, and the referee's CPU seconds, from the end of one game to the end of another."""

    async def next_end():
        with GameStore.open(folder) as store:
            before = store.database.row("SELECT count(*) FROM games")
            while (now := store.database.row("SELECT count(*) FROM games")) == before:
                await asyncio.sleep(0.01)
        return now[0], time.monotonic(), sum(referee.cpu_times()[:2])

    async with running([watcher(folder) for _ in range(WATCHERS if watcher else 0)]):
        first = await next_end()
        await asyncio.sleep(seconds)
        last = await next_end()
    return [after - before for before, after in zip(first, last, strict=True)]


def measure_cost(scratch, batch, rounds, seconds):
    kinds = {"none": None, "of one game": of_one_game, "of every move": of_every_move, "stalled": stalled}
    folder, samples = scratch / "cost", defaultdict(list)
    with endless_match(folder, "greedy", "greedy", "--batch", batch) as referee:
        asyncio.run(speed(folder, referee, of_one_game, 2))  # the first standings import NumPy
        for _ in range(rounds):  # in turn, so that a change in the machine's load falls on all alike
            for name, watcher in kinds.items():
                samples[name].append(asyncio.run(speed(folder, referee, watcher, seconds)))
    print(
        f"\n{WATCHERS} watchers, greedy v greedy, --batch {batch}   games/s   cost  referee's CPU ms a game"
    )
    totals = {name: list(map(sum, zip(*each, strict=True))) for name, each in samples.items()}
    unwatched = totals["none"][0] / totals["none"][1]
    for name, (games, elapsed, cpu) in totals.items():
        rate = games / elapsed
        print(f"  {name:<40}{rate:>8.2f}{1 - rate / unwatched:>7.0%}{1000 * cpu / games:>25.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=4, help="of one measurement")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure_latency(Path(scratch), 2 * options.seconds)
        measure_cost(Path(scratch), options.batch, options.rounds, options.seconds)


if __name__ == "__main__":
    main()
