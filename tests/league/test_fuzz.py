"""No message to either port stops a league, or leaves anything behind in it."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import psutil
import pytest

from tests.commands import wait_until
from tests.league.fuzzing import Fuzzer
from tests.league.leagues import ServedLeague

BATCH = 300
CONNECTIONS = int(os.environ.get("HANDFOOT_FUZZ_CONNECTIONS", 2 * BATCH))
MEMORY_SLACK = 48 * 2**20
"""The allocator keeps some freed memory, and the games add a little."""
DATABASE_SLACK = 80
"""SQLite keeps closed files open for reuse: at most one for each of two databases and 40 threads."""
BOT_SLACK = 8
"""Up to four processes of bots come and go, each with a pipe and a socket."""


class Descriptors(NamedTuple):
    tcp: int
    database: int
    other: int


def descriptors(process):
    tcp = len(process.net_connections("tcp"))
    database = sum(file.path.endswith(".db") for file in process.open_files())
    return Descriptors(tcp, database, process.num_fds() - tcp - database)


@pytest.mark.slow
def test_a_league_plays_on_through_bad_messages_and_frees_what_they_used(handfoot):
    settings = {"house": '["greedy", "random"]', "games_per_pairing": 10**6, "uploads_per_hour": 10**5}
    club = ServedLeague(handfoot, upload_mib=1, remote_bots="true", **settings).serve("--trust-bots")
    league, fuzzer = psutil.Process(club.server.pid), Fuzzer(club, token := club.invite("ada"))
    wait_until(club.games)
    before, memory = descriptors(league), []

    with ThreadPoolExecutor(8) as threads:
        for seed in range(0, CONNECTIONS, BATCH):
            list(threads.map(fuzzer.connection, range(seed, seed + BATCH)))
            with club.browser() as browser:
                assert browser.get("/health").is_success, f"after seed {seed}: {club.stderr}"
            fuzzer.hang_up()
            wait_until(lambda: descriptors(league).tcp == before.tcp)
            memory.append(league.memory_info().rss)

    games, after = len(club.games()), descriptors(league)
    print(f"{CONNECTIONS} connections, {games} games, {before} -> {after}, MiB {[m >> 20 for m in memory]}")
    assert memory[-1] < memory[0] + MEMORY_SLACK  # the first batch makes the threads and fills the caches
    assert after.database <= before.database + DATABASE_SLACK
    with club.browser(token) as browser:  # a table that the fuzzer sat down at is kept for minutes
        for number in re.findall(r'/challenges/(\d+)"', browser.get("/challenges").text):
            browser.post(f"/challenges/{number}/cancel")
    wait_until(lambda: descriptors(league).other <= before.other + BOT_SLACK)
    wait_until(lambda: len(club.games()) > games)
    assert not any(game.fault for game in club.games())
    assert club.stop() == 0
    # gRPC's Cython code prints a traceback of its own if a client leaves just before an error is sent to it.
    assert '.py", line' not in club.stderr, club.stderr
