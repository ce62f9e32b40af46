"""One league with remote bots, as its members' commands use it, and as a broken client would."""

import html
import json
import queue
import re
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from handfoot_harness.errors import HandfootError
from handfoot_protocol.v1 import bot_pb2
from handfoot_protocol.v1 import league_pb2 as pb
from tests.commands import Handfoot, wait_until
from tests.league.leagues import ServedLeague, bot

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[3] / "docs" / "remote-bots.md"
HELLO = bot_pb2.PlayRequest(hello={"protocol_revision": 1, "rules_revision": 2}).SerializeToString()
MILESTONE = '[{name = "easy", against = "greedy", score = 0.01, games = 2}]'


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    settings = {"remote_bots": "true", "games_per_pairing": 4, "remote_wait": 5, "milestones": MILESTONE}
    with Handfoot(tmp_path_factory.mktemp("remote")) as handfoot:
        club = ServedLeague(handfoot, **settings).serve("--trust-bots")
        club.ada, club.bo = club.invite("ada"), club.invite("bo")
        club.flags = lambda token: ("--league", club.address, "--token", token)
        handfoot.write("cat.py", bot("print('my plan')"))
        yield club
        assert (club.stop(), "Traceback" in club.stderr) == (0, False), club.stderr


def connect(club, token, *requests, **offer):
    """Make the call by hand. Yield the league's messages, and send `requests` when it asks for a process."""
    sent = queue.SimpleQueue()
    sent.put(pb.ConnectRequest(offer={"bot_name": "raw", "hash": "0" * 64} | offer))
    try:
        with club.client(token) as client:
            for response in client.connect(iter(sent.get, None)):
                for request in requests if response.start_process else ():
                    sent.put(request)
                yield response
    finally:
        sent.put(None)


def decks(records):
    return [record["rounds"][0]["deck"] for record in records]


def test_a_local_bot_challenges_with_nothing_uploaded_and_no_deal_twice(club):
    handfoot = club.handfoot
    result = handfoot.json(
        "challenge", "greedy", "--bot", "cat.py", "--games", 4, "--out", "run", *club.flags(club.ada)
    )
    (pairing,), records = result["pairings"], handfoot.records("run")
    assert (pairing["a"], pairing["margin_deals"], result["finished"]) == ("cat", 4, True)
    assert [each["swapped"] for each in records] == [False, True] * 2 and len(set(decks(records))) == 4
    handfoot.write("run.jsonl", handfoot("export", "run").stdout)
    handfoot("verify", "run.jsonl", "--seed", result["seed"])
    assert (handfoot.folder / "run/logs/cat.log").read_text().count("=== game") == 4
    assert not any(b"my plan" in path.read_bytes() for path in club.folder.rglob("*") if path.is_file())
    assert list(club.rows()) == ["greedy"]


def test_a_local_bot_that_crashes_forfeits_and_is_started_again(club):
    club.handfoot.write("bad.py", bot("1 / 0"))
    result = club.handfoot.json("challenge", "greedy", "--bot", "bad.py", "--games", 2, *club.flags(club.ada))
    (fault,) = result["forfeits"]
    assert (fault["reason"], fault["count"]) == ("crash", 2) and "ZeroDivisionError" in str(fault)


def test_a_visitor_another_team_and_a_third_stream_are_refused(club):
    with club.client(club.ada) as client:
        first, second, third = (client.start_challenge("greedy", 2, "raw").id for _ in range(3))
    for token, message in ("", "token"), (club.bo, "no challenge"):
        with pytest.raises(HandfootError, match=message):
            next(connect(club, token, challenge=first))
    held = [connect(club, club.ada, challenge=each) for each in (first, second)]
    assert all(next(each).start_process for each in held)
    with pytest.raises(HandfootError, match="2 challenges"):
        next(connect(club, club.ada, challenge=third))
    with pytest.raises(HandfootError, match="another owner"):
        next(connect(club, club.bo, bot_name="greedy"))


@pytest.mark.parametrize(
    ("requests", "message"),
    [
        ([pb.ConnectRequest()] * 50, "nobody asked for"),
        ([pb.ConnectRequest(from_bot={"process": 1, "data": bytes(2**17)})], "64 KiB"),
        ([pb.ConnectRequest(from_bot={"process": 1, "data": b"\xff"})], "league.proto"),
        ([pb.ConnectRequest(from_bot={"process": 1})], "protocol_revision"),
    ],
)
def test_a_client_that_breaks_the_limits_is_told_and_dropped(club, requests, message):
    with pytest.raises(HandfootError, match=message):
        list(connect(club, club.bo, *requests))


def test_revoking_a_token_ends_its_stream_and_forfeits_its_game(club):
    hello = pb.ConnectRequest(from_bot={"process": 1, "data": HELLO})
    responses = connect(club, club.invite("cy"), hello, bot_name="mute")
    next(each for each in responses if each.HasField("to_bot"))
    club.organise("revoke", "cy")
    with pytest.raises(HandfootError, match="revoked"):
        list(responses)
    assert [row.fault for row in wait_until(lambda: club.games("mute@1"))] == ["crash"]
    club.organise("retire", "mute")


def test_a_connected_bot_is_rated_and_plays_the_final_and_an_offline_one_forfeits(club):
    handfoot = club.handfoot
    client = handfoot.start("connect", "cat.py", *club.flags(club.ada))
    assert all("against greedy@1" in client.stdout.readline() for _ in range(4))
    assert club.until_rated("cat").online and club.rows()["raw"].HasField("online")
    with club.browser() as browser:
        assert "remote, online" in browser.get("/bots/cat").text
        assert wait_until(lambda: "remote, offline" in browser.get("/").text)
        records = [json.loads(line) for line in browser.get("/records.jsonl?bot=cat").text.splitlines()]
    assert [each["swapped"] for each in records] == [False, True] * 2 and len(set(decks(records))) == 4

    client.send_signal(signal.SIGINT)
    assert client.wait() == 0
    handfoot.write("cat.py", bot())
    client = handfoot.start("connect", "cat.py", *club.flags(club.ada))
    assert "version 2" in client.stderr.readline()
    client.stdout.readline()
    result = json.loads(club.organise("final", "--games", 2, "--json").stdout)
    assert {row["name"]: sum(row["faults"].values()) for row in result["standings"]} == {
        "greedy": 0,
        "cat": 0,
        "raw": 4,
    }
    handfoot.write("final.jsonl", handfoot("export", club.folder / "finals/1").stdout)
    assert "6 games" in handfoot("verify", "final.jsonl", "--seed", result["seed"]).stdout
    assert len(set(decks(handfoot.records(club.folder / "finals/1")))) == 6
    assert club.organise("grades").stdout.split() == ["user,easy", "ada,", "bo,", "cy,"]
    club.organise("backup", "copy")


def test_the_count_of_faults_links_to_just_those_games(club):
    club.organise("freeze", "--lift")
    club.handfoot.write("bad.py", bot("1 / 0"))
    client = club.handfoot.start("connect", "cat=bad.py", *club.flags(club.ada))
    wait_until(lambda: len(club.games("cat@3")) == 4)
    with club.browser() as browser:
        link = wait_until(lambda: re.search(r'href="(/games\?bot=cat[^"]+)">4<', browser.get("/").text))[1]
        assert browser.get(html.unescape(link)).text.count('class="cover"') == 4
    client.send_signal(signal.SIGINT)
    assert "ZeroDivisionError" in client.communicate()[0]


def test_the_manuals_bot_follows_a_model_and_survives_nonsense_and_silence(handfoot):
    prompts = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            prompts.append(prompt := body["messages"][0]["content"])
            if len(prompts) == 1:
                return time.sleep(4)
            answer = "I fold." if len(prompts) == 2 else prompt.splitlines()[-1]
            self.send_response(200 if self.path == "/v1/chat/completions" else 404)
            self.end_headers()
            return self.wfile.write(json.dumps({"choices": [{"message": {"content": answer}}]}).encode())

    handfoot.write("llm_bot.py", re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {"LLM_URL": f"http://127.0.0.1:{server.server_port}/v1", "LLM_MODEL": "any", "no_proxy": "*"}
        flags = (*handfoot.quick, "--time", "12+5", "--games", 2, "--out", "run")
        result = handfoot.json("match", "llm_bot.py", "greedy", *flags, env=env)
        server.shutdown()
    log = (handfoot.folder / "run/logs/llm_bot.log").read_text()
    assert result["forfeits"] == [] and len(prompts) > 10 and "Your hand: " in prompts[0]
    assert re.findall(r"Falling back: (\w+)", log)[1:] == ["ValueError"]
