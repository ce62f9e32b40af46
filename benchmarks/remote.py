"""Fifty remote bots that each wait 200 ms for an answer play in one league, while pages are asked for.

    python -m benchmarks.remote [--bots N] [--seconds S]

The league is the real command. The bots are threads of this process that speak its protocol, because fifty
real ones with their relays would need more than the two cores that they share with the league.
"""

import argparse
import asyncio
import queue
import random
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.league import COMMAND, PAGES_A_SECOND, fetch
from handfoot_harness.errors import HandfootError
from handfoot_harness.league.accounts import invitations
from handfoot_harness.league.client.connection import LeagueClient
from handfoot_harness.league.client.target import GrpcTarget
from handfoot_harness.league.folder import create_league
from handfoot_harness.store.games import GameStore
from handfoot_protocol.v1 import bot_pb2
from handfoot_protocol.v1 import league_pb2 as pb

THINKING_SECONDS = 0.2
SETTINGS = 'rules = "duel"\nremote_bots = true\ntime = "2+0.1"\n'


def reply_to(data: bytes) -> bot_pb2.PlayRequest:
    asked = bot_pb2.PlayResponse.FromString(data)
    if not asked.HasField("questions"):
        return bot_pb2.PlayRequest(request_id=asked.request_id, ack={})
    time.sleep(THINKING_SECONDS)
    (question,) = asked.questions.questions
    answer = bot_pb2.Answer(game_id=question.game_id, actions=question.legal[:1])
    return bot_pb2.PlayRequest(request_id=asked.request_id, answers={"answers": [answer]})


def play(address: str, token: str, name: str, answers: Counter[str]) -> None:
    requests = queue.SimpleQueue()

    def send(process: int, message: bot_pb2.PlayRequest) -> None:
        requests.put(pb.ConnectRequest(from_bot={"process": process, "data": message.SerializeToString()}))

    requests.put(pb.ConnectRequest(offer={"bot_name": name, "hash": "0" * 64}))
    with suppress(HandfootError), LeagueClient(GrpcTarget.parse(address), token) as client:
        for response in client.connect(iter(requests.get, None)):
            if response.start_process:
                send(
                    response.start_process,
                    bot_pb2.PlayRequest(hello={"protocol_revision": 1, "rules_revision": 2}),
                )
            elif response.HasField("to_bot"):
                send(response.to_bot.process, reply_to(response.to_bot.data))
                answers[name] += 1


async def visit_pages(url: str, bots: list[str], seconds: float) -> list[float]:
    chance, began = random.Random(0), time.monotonic()

    async def visit(due: float, path: str) -> float:
        await asyncio.sleep(due - time.monotonic())
        await fetch(url, path)
        return time.monotonic() - due

    def path() -> str:
        return chance.choice(["/", "/cross", "/games", "/join", f"/bots/{chance.choice(bots)}"])

    count = round(seconds * PAGES_A_SECOND)
    return sorted(await asyncio.gather(*(visit(began + n / PAGES_A_SECOND, path()) for n in range(count))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bots", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=90)
    arguments = parser.parse_args()
    names, answers = [f"bot{number:02}" for number in range(arguments.bots)], Counter[str]()
    with tempfile.TemporaryDirectory(prefix="handfoot-bench-") as folder:
        Path(folder, "league.toml").write_text(SETTINGS)
        with (
            create_league(Path(folder)).database() as database,
            invitations.invite(database, names) as tokens,
        ):
            pass
        serve = ["league", "serve", folder, "--listen", "127.0.0.1:0", "--web", "127.0.0.1:0"]
        with subprocess.Popen(
            [*COMMAND, *serve], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                address, url = (server.stdout.readline().split()[1] for _ in range(2))
                asyncio.run(visit_pages(url, ["greedy"], 5))
                process = psutil.Process(server.pid)
                memory, cpu = process.memory_info().rss, sum(process.cpu_times()[:2])
                for name in names:
                    threading.Thread(
                        target=play, args=(address, tokens[name], name, answers), daemon=True
                    ).start()
                time.sleep(5)
                waits = asyncio.run(visit_pages(url, names, arguments.seconds))
                memory, cpu = process.memory_info().rss - memory, sum(process.cpu_times()[:2]) - cpu
            finally:
                server.terminate()
        with GameStore.open(Path(folder)) as store:
            rows = [row for row in store.rows() if row.is_played_once]
    median, high = (1000 * waits[int(share * len(waits))] for share in (0.5, 0.95))
    print(f"Pages: median {median:.0f} ms, 95% {high:.0f} ms")
    print(f"{len(rows)} games; forfeits: {dict(Counter(row.fault for row in rows if row.fault)) or 'none'}")
    counts = [answers[name] for name in names]
    print(f"{sum(counts):,} answers; each bot gave from {min(counts)} to {max(counts)}")
    print(f"The league used {cpu:.0f} CPU s, and grew by {memory / len(names) / 2**20:.2f} MiB for each bot")


if __name__ == "__main__":
    main()
