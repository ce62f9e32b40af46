"""Kills, stops, backups and logs."""

import json
import random
import signal
import time

import psutil
import pytest

from handfoot_harness.errors import UsageError
from handfoot_harness.league.backup import back_up
from handfoot_harness.league.bot_logs import writing
from tests.commands import QUICK_RULES, wait_until
from tests.league.leagues import ServedLeague, bot

# The check plays the league's rules from seat 1 alone. So this passes, and stalls in a deal's second game.
STALLING = bot(
    "print('saw', view.hand)\n"
    "        import os, time\n"
    "        while (view.rules.hand_size, view.seat) == (12, 0) and os.path.exists({brake!r}):\n"
    "            time.sleep(0.05)"
)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_half_a_deal_is_kept_secret_and_nothing_is_lost_to_a_kill_or_missing_from_a_backup(handfoot):
    club = ServedLeague(handfoot, rules=QUICK_RULES + "hand_size = 12\n").serve("--trust-bots")
    token, brake = club.invite("ada"), handfoot.folder / handfoot.write("brake", "")
    sent = club.send(token, "cat.py", STALLING.format(brake=str(brake))).submission
    club.stop(signal.SIGKILL)
    assert club.serve("--trust-bots").verdict(token, sent)[0].version == 1
    (first,) = wait_until(club.games)

    with club.browser(token) as browser, club.client(token) as client:
        assert "until the other game of this deal is over" in browser.get("/games/1").text
        frames = browser.get("/games/1/frames?seat=1").json()
        seats = [part for frame in frames for key, part in frame.items() if key.startswith("seat")]
        assert {card for seat in seats for card in seat["hand"] + seat["back"]} == {"?"}
        assert browser.get("/games/1/record.json").status_code == 404
        assert browser.get("/records.jsonl").text == client.logs("cat").output == ""

    club.organise("backup", "copy")
    bots = psutil.Process(club.server.pid).children(recursive=True)
    assert club.stop() == 0
    wait_until(lambda: all(map(is_gone, bots)))
    assert "Traceback" not in club.stderr

    brake.unlink()
    restored = ServedLeague(handfoot, "copy").serve("--trust-bots")
    restored.until_rated("cat")
    assert restored.games()[0] == first
    assert [(row.number, row.deal, row.fault) for row in restored.games()] == [(1, 0, None), (2, 0, None)]
    with restored.browser() as browser, restored.client(token) as client:
        assert len(browser.get("/records.jsonl").text.splitlines()) == 2
        printed = client.logs("cat").output
        assert "saw" in printed
        assert printed.index("=== game 1,") < printed.index("=== game 2,")
    restored.stop()
    handfoot.write("copy/quick.toml", QUICK_RULES)
    assert "the rules have changed" in restored.organise("serve", "--trust-bots", status=2).stderr


def test_without_a_sandbox_it_refuses_to_start_and_says_how_to_get_one(handfoot):
    refusal = ServedLeague(handfoot).organise("serve", env={"PATH": "/nowhere"}, status=2).stderr
    assert "bubblewrap" in refusal
    assert "--trust-bots" in refusal


def test_a_backup_overwrites_nothing(league, tmp_path):
    for target, message in ((tmp_path, "never overwrites"), (league.folder / "copy", "inside the league")):
        with pytest.raises(UsageError, match=message):
            back_up(league, target)


def test_a_bots_log_stays_small_and_keeps_the_latest(league):
    for number in range(1, 100):
        writing.append_league_message(league, "cat", f"game {number}, {'x' * 100_000}")
    files = list((league.folder / "logs").iterdir())
    assert sum(file.stat().st_size for file in files) < 2.2 * writing.FILE_LIMIT
    assert any("game 99," in file.read_text() for file in files)


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_kills_at_any_instant_lose_no_acknowledged_submission_and_no_finished_game(handfoot):
    club = ServedLeague(handfoot, house='["greedy", "random"]', games_per_pairing=12)
    token, chance = club.invite("ada"), random.Random(1)
    sent, seen = [], []
    for number in range(5):
        club.serve()
        sent.append(club.send(token, "cat.py", bot(f"print({number})")).submission)
        time.sleep(chance.uniform(0, 2) ** 2)  # any instant will do, so this waits for nothing
        before = club.games()
        assert before[: len(seen)] == seen
        seen = before
        club.stop(signal.SIGKILL)
    club.serve()
    assert [club.verdict(token, each)[0].version for each in sent] == list(range(1, 6))
    wait_until(lambda: len(club.games("cat@5")) == 24, 600)
    wait_until(lambda: sum("cat" not in row.b for row in club.games()) == 12, 600)
    club.stop()

    games = club.games()
    assert games[: len(seen)] == seen
    assert not any(row.fault for row in games)
    exported = handfoot("export", club.folder).stdout
    handfoot("verify", "-", input=exported)
    decks = [json.loads(line)["rounds"][0]["deck"] for line in exported.splitlines()]
    assert decks[0::2] == decks[1::2]
    assert len(set(decks)) == len(games) / 2
