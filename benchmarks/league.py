"""A league under load: 100 bots, 200,000 stored games, 20 uploads at once and 100 watchers.

Meanwhile 20 teams have a challenge, 10 people play at tables, and every bot is being reviewed.

    python -m benchmarks.league [--seconds S] [--uploads N] [--games N] [--keep DIR]

The league is the real command, in its sandbox, and its ladder plays throughout. The stored games have made-up
results, and repeat the moves of a few real ones. Visitors, watchers and uploads come from this process, which
shares the machine. Pages are asked for at a steady rate, whether or not earlier ones have been answered.
"""

import argparse
import asyncio
import contextlib
import functools
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import httpx
import psutil

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.league.accounts import invitations
from handfoot_harness.league.client.archive import BotArchive
from handfoot_harness.league.client.connection import LeagueClient
from handfoot_harness.league.client.target import GrpcTarget
from handfoot_harness.league.db.reviews import games_at_last_review
from handfoot_harness.league.db.submissions import active_versions, all_submissions
from handfoot_harness.league.db.users import all_users
from handfoot_harness.league.folder import League, create_league
from handfoot_harness.league.ladder.house_bots import check_rules_unchanged
from handfoot_harness.league.submissions.lifecycle import accept_or_reject, add_house_bot, enqueue
from handfoot_harness.live.feed_codec import SERVICE
from handfoot_harness.rpc.grpcio import grpc
from handfoot_harness.store import packing
from handfoot_harness.store.games import GameStore
from handfoot_protocol.v1 import watch_pb2

BOTS, GAMES, UPLOADS, WATCHERS = 100, 200_000, 20, 100
CHALLENGES, PEOPLE = 20, 10
SECONDS_FOR_A_MOVE = 1
UPLOAD_BYTES = 4 * 2**20
PAGES_A_SECOND = 10
VIEWING_SECONDS = 30
"""What the card table takes to show a game at its top speed. A watcher asks for the next one sooner."""
CLOCK = "2+0.1"
"""A tenth of the usual bank, so that a false time-out shows sooner."""
COMMAND = [sys.executable, "-m", "handfoot_harness"]
BOT = """
from handfoot_bot import Bot, run

class Mine(Bot):  # {}
    def act(self, view):
        return self.rng.choice(view.legal)

run(Mine)
"""


def make_league(scratch: Path, games: int) -> tuple[League, list[str]]:
    """Every member is on a second version. Also returns their tokens."""
    (scratch / "league").mkdir()
    (scratch / "league" / "league.toml").write_text(f'time = "{CLOCK}"\n')
    league = create_league(scratch / "league")
    names = [f"member{number:02}" for number in range(BOTS - len(league.settings.house))]
    with league.database() as database:
        for name in league.settings.house:
            add_house_bot(database, name, name, copy_bot(name, league.bots).hash)
        with invitations.invite(database, names) as tokens:
            members = all_users(database)
        fields = []
        for version in (1, 2):
            for user in members:
                (file := scratch / f"bot{user.name[-2:]}.py").write_text(BOT.format((user.name, version)))
                copy = copy_bot(str(file), league.bots)
                sent, _ = enqueue(database, user, copy.name, copy.hash, time.time(), 1)
                accept_or_reject(database, sent, passed=True, log="")
            fields.append(active_versions(database))
    match = ["match", "greedy", "steady", "--games", "2", "--jobs", "1", "--out", str(scratch / "real")]
    subprocess.run([*COMMAND, *match], check=True, capture_output=True)
    with GameStore.open(scratch / "real") as real, GameStore.open(league.folder, write=True) as store:
        check_rules_unchanged(league, store)
        played = [real.game(number) for number in (1, 2)]
        made_up = list(made_up_games(fields, games))

        @functools.cache
        def blobs(a: str, b: str, swapped: int) -> tuple[bytes, bytes]:
            record = replace(played[swapped].record, seats=(b, a, b, a) if swapped else (a, b, a, b))
            return packing.pack(replace(played[swapped], record=record))

        with store.database.transaction() as connection:
            connection.executemany(f"INSERT INTO games VALUES (NULL{', ?' * 11})", made_up)
            rows = ((number, *blobs(a, b, swapped)) for number, _, _, swapped, a, b, *_ in made_up)
            connection.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
    return league, list(tokens.values())


def made_up_games(fields, games):
    chance = random.Random(0)
    strength = defaultdict(lambda: chance.gauss(0, 1500))
    pairs = [pair for field in fields for pair in itertools.combinations(field, 2)]
    for deal, (a, b) in zip(range(games // 2), itertools.cycle(pairs)):
        for swapped in (0, 1):
            lead = 5 * round(chance.gauss(strength[a.name] - strength[b.name], 3000) / 5) or 5
            head = 2 * deal + swapped + 1, f"{a.id}-{b.id}", deal, swapped, a.label, b.label
            yield *head, 9000 + lead, 9000, float(lead > 0), None, time.time()


def page_paths(chance: random.Random, games: int) -> dict[str, str]:
    bot, game = f"bot{chance.randrange(90):02}", chance.randrange(games) + 1
    return {
        "standings": "/",
        "cross table": "/cross",
        "a bot": f"/bots/{bot}",
        "games": f"/games?before={game}",
        "a bot's games": f"/games?bot={bot}&result=lost",
        "a replay": f"/games/{game}",
        "its frames": f"/games/{game}/frames",
        "a record": f"/games/{game}/record.json",
        "how to join": "/join",
        "finals": "/finals",
    }


async def fetch(url: str, path: str, received: Counter[str] | None = None) -> None:
    host, port = url.removeprefix("http://").split(":")
    reader, writer = await asyncio.open_connection(host, int(port))
    with contextlib.closing(writer):
        writer.write(f"GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n".encode())
        if (status := (await reader.readline()).split()[1]) != b"200":
            raise RuntimeError(f"{path} was answered with {status.decode()}")
        while data := await reader.read(2**20):
            if received is not None:
                received[path] += len(data)


async def watch(number: int, address: str, url: str, received: Counter[str]) -> None:
    """A quarter each: the standings and a live table, in a browser and in a terminal."""
    if number % 2:
        while True:
            await fetch(url, "/events" if number % 4 == 1 else "/live/events", received)
            await asyncio.sleep(random.uniform(0, VIEWING_SECONDS))
    method, request = (
        ("Watch", watch_pb2.WatchRequest(moves=True)) if number % 4 else ("Follow", watch_pb2.FollowRequest())
    )
    async with grpc.aio.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        while True:
            async for data in channel.unary_stream(f"/{SERVICE}/{method}")(request.SerializeToString()):
                received[method] += len(data)
            await asyncio.sleep(random.uniform(0, VIEWING_SECONDS))


def pack(scratch: Path, number: int) -> BotArchive:
    with zipfile.ZipFile(file := scratch / f"{number}.zip", "w") as archive:
        archive.writestr("bot.toml", 'run = ["python", "main.py"]')
        archive.writestr("main.py", BOT.format("a third version"))
        archive.writestr("weights", os.urandom(UPLOAD_BYTES))
    return BotArchive(file, f"bot{number:02}")


def upload(address: str, token: str, archive: BotArchive) -> float:
    began = time.monotonic()
    with LeagueClient(GrpcTarget.parse(address), token) as client:
        client.submit(archive)
    return time.monotonic() - began


async def sit_and_play(url: str, token: str, waits: dict[str, list[float]]) -> None:
    """Play as a person would, one action a second, and sit down again after each game."""
    async with httpx.AsyncClient(base_url=url, timeout=60, trust_env=False, verify=False) as browser:
        await browser.post("/sign-in", data={"token": token})
        while True:
            seated = await browser.post("/challenges", data={"rival": "steady", "seat": "person"})
            table = seated.headers["location"]
            async with browser.stream("GET", f"{table}play/events") as events:
                async for line in events.aiter_lines():
                    state = json.loads(line.removeprefix("data: ")) if line.startswith("data: ") else {}
                    if any(frame.get("result") for frame in state.get("frames", ())):
                        break
                    if question := state.get("question"):
                        await asyncio.sleep(SECONDS_FOR_A_MOVE)
                        began, move = time.monotonic(), {"actions": question["legal"][-1:]}
                        await browser.post(f"{table}play/move", json=move | {"position": state["position"]})
                        waits["a move"].append(time.monotonic() - began)


def challenge(address: str, token: str) -> None:
    with LeagueClient(GrpcTarget.parse(address), token) as client:
        client.start_challenge("steady", 20)


async def load(
    address: str,
    url: str,
    tokens: list[str],
    uploads: list[tuple[str, BotArchive]],
    seconds: float,
    games: int,
) -> None:
    chance, received, waits = random.Random(0), Counter[str](), defaultdict(list)

    async def visit(kind: str, path: str, due: float) -> None:
        await fetch(url, path)
        waits[kind].append(time.monotonic() - due)

    watchers = [asyncio.create_task(watch(number, address, url, received)) for number in range(WATCHERS)]
    for token in tokens[-CHALLENGES:]:
        await asyncio.to_thread(challenge, address, token)
    people = [asyncio.create_task(sit_and_play(url, token, waits)) for token in tokens[-PEOPLE:]]
    await asyncio.sleep(3)
    loop, began, visits = asyncio.get_running_loop(), time.monotonic(), []
    with ThreadPoolExecutor(len(uploads)) as threads:
        sent = [loop.run_in_executor(threads, upload, address, *each) for each in uploads]
        for number in range(round(seconds * PAGES_A_SECOND)):
            await asyncio.sleep((due := began + number / PAGES_A_SECOND) - time.monotonic())
            visits.append(
                asyncio.create_task(visit(*chance.choice([*page_paths(chance, games).items()]), due))
            )
        await asyncio.gather(*visits)
        acknowledged = await asyncio.gather(*sent)
    dropped = sum(watcher.done() for watcher in watchers)
    seated = sum(not person.done() for person in people)
    for task in (*watchers, *people):
        task.cancel()
    await asyncio.gather(*watchers, *people, return_exceptions=True)

    print(f"{'ms':14}{'median':>8}{'95%':>8}{'most':>8}")
    moves = waits.pop("a move")
    for kind, times in (
        *sorted(waits.items()),
        ("all pages", [*itertools.chain(*waits.values())]),
        ("a move", moves),
        ("both", [*moves, *itertools.chain(*waits.values())]),
    ):
        ordered = sorted(times)
        figures = (ordered[int(share * (len(ordered) - 1))] for share in (0.5, 0.95, 1))
        print(f"{kind:14}", *(f"{1000 * each:8.0f}" for each in figures), sep="")
    size = UPLOAD_BYTES // 2**20
    print(f"{len(uploads)} uploads of {size} MiB were acknowledged in {max(acknowledged):.1f} s")
    print(f"{WATCHERS} watchers got {received.total() / 2**20:.0f} MiB, and {dropped} were dropped")
    print(f"{seated} of {PEOPLE} people were still playing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--uploads", type=int, default=UPLOADS, help="how many members submit at once")
    parser.add_argument("--games", type=int, default=GAMES, help="how many games are stored; an even number")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the league")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="handfoot-bench-") as temporary:
        (scratch := arguments.keep or Path(temporary)).mkdir(exist_ok=not arguments.keep)
        league, tokens = make_league(scratch, arguments.games)
        uploads = [(tokens[number], pack(scratch, number)) for number in range(arguments.uploads)]
        os.sync()
        serve = ["league", "serve", str(league.folder), "--listen", "127.0.0.1:0", "--web", "127.0.0.1:0"]
        began = time.monotonic()
        with subprocess.Popen(
            [*COMMAND, *serve], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                address, url = (server.stdout.readline().split()[1] for _ in range(2))
                seconds = time.monotonic() - began
                print(f"{BOTS} bots and {arguments.games:,} games: serving after {seconds:.1f} s")
                process = psutil.Process(server.pid)
                before = sum(process.cpu_times()[:2])
                asyncio.run(load(address, url, tokens, uploads, arguments.seconds, arguments.games))
                used, memory = sum(process.cpu_times()[:2]) - before, process.memory_info().rss
            finally:
                server.terminate()
        with GameStore.open(league.folder) as store, league.database() as database:
            rows = list(store.rows(arguments.games))
            answers = [answer for row in rows for answer in store.game(row.number).answers]
            longest = max((answer.seconds for answer in answers), default=0)
            checked = Counter(str(each.state) for each in all_submissions(database)[-arguments.uploads :])
            reviews = len(games_at_last_review(database))
        with GameStore.open(league.challenges_folder) as store:
            unrated = list(store.rows())
    faults = dict(Counter(row.fault for row in rows + unrated if row.fault)) or "none"
    print(f"{len(rows)} games at {CLOCK} s; longest answer {1000 * longest:.0f} ms; forfeits: {faults}")
    print(f"{len(unrated)} games of challenges, and {reviews} reviews")
    print(f"The uploads at the end: {dict(checked)}")
    print(f"The server used {used:.0f} CPU s and {memory / 2**20:.0f} MiB; load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
