"""The league survives builds and bots that misbehave. Each of them stops by itself at a harmless size."""

import json
import socket

import pytest

from tests.commands import QUICK_RULES, Handfoot, wait_until
from tests.league.leagues import MANIFEST, ServedLeague, bot, zipped

pytestmark = pytest.mark.slow

LIMITS = {"memory_mib": 200, "build_memory_mib": 200, "build_size_mib": 8, "scratch_mib": 8, "processes": 64}
MISBEHAVIOURS = {
    "reads the ledger": ("open({folder!r} + '/league.db')", "FileNotFoundError"),
    "reads other bots": ("import os; os.listdir({folder!r} + '/bots')", "FileNotFoundError"),
    "uses the network": ("import socket; socket.create_connection(('127.0.0.1', {port}))", "Error: [Errno"),
    "forks": (
        "import subprocess; [subprocess.Popen(['sleep', '60']) for _ in range(100)]",
        "Resource temporarily unavailable",
    ),
    "allocates": ("import time; hoard = b'x' * 300 * 2**20; time.sleep(60)", "200 MiB"),
    "fills the disk": ("open('/tmp/x', 'wb').write(bytes(20 * 2**20))", "No space left"),
}


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with Handfoot(tmp_path_factory.mktemp("unruly")) as handfoot:
        rules = QUICK_RULES + "hand_size = 12\n"
        club = ServedLeague(handfoot, rules=rules, games_per_pairing=4, **LIMITS).serve()
        yield club
        assert (club.stop(), "Traceback" in club.stderr) == (0, False)


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.mark.parametrize("misbehaviour", MISBEHAVIOURS)
def test_a_build_that_misbehaves_is_rejected_with_its_log(club, listener, misbehaviour):
    code, trace = MISBEHAVIOURS[misbehaviour]
    build = json.dumps(["python", "-c", code.format(folder=str(club.folder), port=listener)])
    files = {"bot.toml": f"{MANIFEST}build = {build}\n", "main.py": bot()}
    settled, log = club.submit(club.invite(f"build {misbehaviour}"), "built.zip", zipped(files))
    assert (settled.version, trace in log) == (0, True), log


@pytest.mark.parametrize("misbehaviour", MISBEHAVIOURS)
def test_a_bot_that_passes_its_check_and_then_misbehaves_only_loses_its_own_games(
    club, listener, misbehaviour
):
    code, trace = MISBEHAVIOURS[misbehaviour]
    name, token = misbehaviour.replace(" ", "-"), club.invite(f"bot {misbehaviour}")
    # The check plays the league's rules from seat 1 alone.
    act = "if (view.rules.hand_size, view.seat) == (12, 0): " + code.format(
        folder=str(club.folder), port=listener
    )
    assert club.submit(token, f"{name}.py", bot(act))[0].version == 1
    wait_until(lambda: len(club.games(f"{name}@1")) == 4, 280)
    assert [row.fault for row in club.games(f"{name}@1")] == [None, "crash"] * 2
    with club.client(token) as client:
        logs = client.logs(name)
    assert [fault.reason for fault in logs.faults] == ["crash"] * 2
    assert trace in logs.output
    assert not club.rows()["greedy"].faults
    club.organise("retire", name)


def test_a_check_that_never_ends_is_rejected_at_the_limit(handfoot):
    club = ServedLeague(handfoot, check_time=2).serve()
    settled, log = club.submit(club.invite("ada"), "cat.py", "import time; time.sleep(600)")
    assert (settled.version, "limit of 2 s" in log) == (0, True)


def test_a_version_that_can_no_longer_be_built_is_not_scheduled_and_the_others_play_on(handfoot):
    club = ServedLeague(handfoot, house='["greedy", "random", "broken"]')
    handfoot.write("league/broken/bot.toml", MANIFEST + 'build = ["false"]')
    club.serve()
    wait_until(lambda: "broken@1 is not scheduled" in club.stderr and len(club.games()) == 2)
    assert {(row.a, row.b, row.fault) for row in club.games()} == {("greedy@1", "random@1", None)}
