"""Freezing, and finals from their hash to their report."""

import csv
import hashlib
import json
import shutil
import signal

import pytest

from handfoot_harness.errors import HandfootError
from handfoot_harness.league.db.finals import Stage, all_finals
from handfoot_harness.store.games import GameStore
from tests.commands import wait_until
from tests.league.leagues import MANIFEST, ServedLeague, bot, zipped


@pytest.mark.slow
def test_a_final_takes_what_arrived_before_the_freeze_and_anyone_can_verify_it(handfoot):
    club = ServedLeague(handfoot, games_per_pairing=0).serve()
    token, _ = club.invite("ada"), club.invite("idle")
    with club.client() as client:
        (promised,) = client.standings().finals
    assert promised.seed_hash in club.organise("freeze", "--at", "2999-01-01 12:00").stdout
    club.send(token, "cat.py", bot("print('in the final')"))
    club.organise("freeze")
    with pytest.raises(HandfootError, match="were frozen"):
        club.send(token, "cat.py", bot())

    results = json.loads(club.organise("final", "--games", 4, "--json").stdout)
    assert {row["name"]: row["games"] for row in results["standings"]} == {"cat": 4, "greedy": 4}
    with club.client(token) as client, club.browser() as browser:
        over, following = client.standings().finals
        assert hashlib.sha256(over.seed.encode()).hexdigest() == promised.seed_hash
        assert not following.HasField("seed")
        assert "in the final" in client.logs("cat").output
        assert over.seed in browser.get("/finals/1").text
        assert "final 1" in browser.get("/finals/1/report").text
        assert "Game 3 of final 1" in browser.get("/games/1000000003").text
        records = browser.get("/finals/1/records.jsonl").text
    assert "4 games" in handfoot("verify", "-", "--seed", over.seed, input=records).stdout
    assert handfoot("export", club.folder / "finals" / "1").stdout == records

    assert "--again" in club.organise("final").stderr
    with (club.folder / "finals" / "1" / "members.csv").open(encoding="utf-8-sig") as file:
        marks = [(row["user"], row["bot"], row["wins"]) for row in csv.DictReader(file)]
    wins = next(row["wins"] for row in results["standings"] if row["name"] == "cat")
    assert marks == [("ada", "cat", str(wins)), ("idle", "", "")]

    club.organise("backup", "copy")
    assert handfoot("export", "copy/finals/1").stdout == records
    club.organise("freeze", "--lift")
    assert club.send(token, "cat.py", bot()).submission.id
    assert club.submit(token, "cat.py", bot("print('in the final')"))[0].version == 3  # the same files as 1
    with club.browser() as browser:
        assert '"/bots/cat@1"' in browser.get("/finals/1").text


def stored(folder):
    if not (folder / "games.db").exists():
        return []
    with GameStore.open(folder) as store:
        return list(store.rows())


@pytest.mark.slow
def test_a_final_that_a_kill_cuts_short_is_finished_by_the_command_alone(handfoot):
    club = ServedLeague(handfoot, games_per_pairing=0).serve()
    for name in ("ada", "bo"):
        club.send(club.invite(name), f"{name}.py", bot("import time; time.sleep(0.01)"))
    caller = handfoot.start("league", "final", club.folder, "--games", 40, "--no-house")
    final = club.folder / "finals" / "1"
    before = wait_until(lambda: stored(final))
    club.stop(signal.SIGKILL)
    assert "server has stopped" in caller.communicate()[1]
    assert "in progress" in club.organise("freeze", "--lift", status=2).stderr

    results = json.loads(club.organise("final", "--jobs", 1, "--json").stdout)
    assert {row["name"]: row["games"] for row in results["standings"]} == {"ada": 40, "bo": 40}
    assert stored(final)[: len(before)] == before
    handfoot("verify", "-", "--seed", results["seed"], input=handfoot("export", final).stdout)


@pytest.mark.slow
def test_a_final_without_two_bots_that_pass_is_cancelled_with_its_hash_still_good(handfoot):
    club = ServedLeague(handfoot, games_per_pairing=0).serve()
    token = club.invite("ada")
    club.send(token, "cat.py", "import time; time.sleep(600)")
    with club.client() as client:
        promised = list(client.standings().finals)
    club.stop()
    with (club.folder / "league.toml").open("a") as settings:
        settings.write("start_time = 1\n")
    assert "Fewer than two bots" in club.organise("final", status=1).stderr
    with club.serve().client() as client:
        assert list(client.standings().finals) == promised


@pytest.mark.slow
def test_a_cluster_plays_the_ladder_and_the_final(handfoot):
    club = ServedLeague(handfoot, games_per_pairing=20).serve("--cluster", "local")
    assert club.submit(club.invite("ada"), "cat.py", bot())[0].version == 1
    wait_until(lambda: len(club.games()) == 20)
    assert json.loads(club.organise("final", "--games", 4, "--json").stdout)["games"] == 4
    assert not any(row.fault for row in club.games())
    assert (club.stop(), "Traceback" in club.stderr) == (0, False)


@pytest.mark.slow
def test_a_final_says_which_bot_holds_it_up_and_retiring_that_bot_frees_it(handfoot):
    club = ServedLeague(handfoot, games_per_pairing=0).serve("--trust-bots")
    compiler = handfoot.folder / handfoot.write("compiler", "")
    manifest = MANIFEST + f'build = ["cat", "{compiler}"]\n'
    files = {"bot.toml": manifest, "main.py": bot("import time; time.sleep(0.01)")}
    token = club.invite("ada")
    assert club.submit(token, "elm.zip", zipped(files))[0].version == 1
    caller = handfoot.start("league", "final", club.folder, "--games", 40)
    final = club.folder / "finals" / "1"
    before = wait_until(lambda: stored(final))
    club.stop()
    caller.wait()
    compiler.unlink()
    shutil.rmtree(club.folder / "cache")
    assert "league retire" in club.organise("final", "--trust-bots", status=1).stderr

    club.serve("--trust-bots")
    caller = handfoot.start("league", "final", club.folder, "--json")
    assert "elm cannot be built" in next(line for line in caller.stderr if "held up" in line)
    with club.browser() as browser:
        health = browser.get("/health")
        assert health.status_code == 503
        assert health.json()["status"].startswith("final 1 is held up: elm cannot be built")
        assert "compiler" not in health.text
        assert "elm stays in it" in club.organise("retire", "elm").stdout
        results = json.loads(caller.communicate()[0])
        assert browser.get("/health").json()["status"] == "ok"
        assert browser.get("/games/1000000040").status_code == 200
        for path in ("/games?fault=crash", "/games?fault=any&bot=elm&result=lost", "/bots/elm"):
            assert '"/games/1000000040">40 of final 1<' in browser.get(path).text
        assert "of final 1" not in browser.get("/games?fault=any&before=1000000001").text
    logs = handfoot("logs", "elm", "--league", club.address, "--token", token).stdout
    assert "Game 40 of final 1, version 1: crash" in logs
    games = stored(final)
    assert (len(games), games[: len(before)]) == (40, before)
    assert [(row.b, row.score, row.fault) for row in games[-2:]] == [("elm", 1, "crash")] * 2
    handfoot("verify", "-", "--seed", results["seed"], input=handfoot("export", final).stdout)


@pytest.mark.slow
def test_a_final_does_not_begin_without_a_member_whose_bot_cannot_start(handfoot):
    club = ServedLeague(handfoot, games_per_pairing=0).serve("--trust-bots")
    needed = handfoot.folder / handfoot.write("model", "")
    assert club.submit(club.invite("ada"), "elm.py", f"open('{needed}')\n{bot()}")[0].version == 1
    assert club.submit(club.invite("bo"), "oak.py", bot())[0].version == 1
    club.stop()
    needed.unlink()
    refusal = club.organise("final", "--games", 2, "--trust-bots", status=1).stderr
    assert "elm" in refusal and "begins without it" in refusal
    with club.league.database() as database:
        assert [(each.stage, each.seed) for each in all_finals(database)] == [(Stage.CALLED, None)]

    club.organise("backup", "copy")
    assert "elm will not play" in handfoot("league", "retire", "copy", "elm").stdout
    without = handfoot.json("league", "final", "copy", "--trust-bots")
    assert {row["name"] for row in without["standings"]} == {"oak", "greedy"}
    needed.touch()
    fixed = handfoot.json("league", "final", club.folder, "--trust-bots")
    assert {row["name"] for row in fixed["standings"]} == {"elm", "oak", "greedy"}
