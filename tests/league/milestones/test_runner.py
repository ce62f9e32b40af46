"""Milestones in a league that is being served."""

import json
import re
import signal

import pytest

from handfoot_harness.league.db.milestones import all_attempts
from handfoot_harness.league.submissions.starter_archives import python_example
from handfoot_harness.store.games import GameStore
from tests.commands import QUICK_RULES, wait_until
from tests.league.leagues import ServedLeague, bot

MILESTONE = '[[milestones]]\nname = "{}"\nagainst = "{}"\nscore = 0.6\ngames = 6\n'
# The check plays the league's rules from seat 1 alone. So this passes it, and crashes in every other game.
CRASHING = bot("assert (view.rules.hand_size, view.seat) != (12, 0), 'my secret'")
HONEST = python_example().replace("< TAKE_FROM", "< TAKE_FROM + 99 * ('R' in view.pile)")


def milestone_games(club):
    with GameStore.open(club.league.milestones_folder) as store:
        return list(store.rows())


def are_decided(club, count):
    with club.league.database() as database:
        return sum(each.state != "playing" for each in all_attempts(database)) == count


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_milestone_added_to_a_running_league_is_graded_privately_despite_a_kill(handfoot):
    club = ServedLeague(handfoot, rules=QUICK_RULES + "hand_size = 12\n", house='["random"]').serve(
        "--trust-bots"
    )
    ada, bo, _ = map(club.invite, ("ada", "bo", "idle"))
    club.submit(ada, "good.py", HONEST), club.submit(bo, "bad.py", CRASHING)
    settings = club.folder / "league.toml"
    text = settings.read_text()
    settings.write_text(text + MILESTONE.format("first", "nobody"))
    wait_until(lambda: "The milestones stay as they were" in club.stderr)
    settings.write_text(text + MILESTONE.format("first", "random"))
    before = wait_until(lambda: milestone_games(club))
    club.stop(signal.SIGKILL)
    club.serve("--trust-bots")
    wait_until(lambda: are_decided(club, 2), 600)

    assert club.organise("grades").stdout == "user,first\nada,pass\nbo,fail\nidle,\n"
    games = milestone_games(club)
    assert games[: len(before)] == before
    assert [sum(row.a == label for row in games) for label in ("good@1", "bad@1")] == [12, 6]
    wait_until(lambda: len(club.games()) == 6)  # the ladder has its own games, and only those

    logs = handfoot("logs", "bad", "--league", club.address, "--token", bo).stdout
    assert "first, version 1: failed" in logs
    assert "with 3 faults" in logs
    assert re.search(r"=== game \d+ of the milestones, seat 0", logs)
    assert re.search(r"Game \d+ of the milestones, version 1: crash", logs)
    with club.browser(ada) as owner, club.browser(bo) as other, club.browser() as stranger:
        page = owner.get("/milestones").text
        assert "You passed with version 1 of good" in page
        attempt = re.search(r'"(/milestones/\d+)"', page)[1]
        game = re.search(r'"(/games/\d+)"', owner.get(attempt).text)[1]
        for path in (attempt, f"{attempt}/records.jsonl", game, f"{game}/frames", f"{game}/record.json"):
            assert owner.get(path).is_success
            assert other.get(path).is_client_error
            assert stranger.get(path).is_client_error
        assert "good" not in stranger.get("/milestones").raise_for_status().text
        assert "3 faults" in other.get("/milestones").text
        records = list(map(json.loads, owner.get(f"{attempt}/records.jsonl").text.splitlines()))
    assert len({str(record["rounds"][0]["deck"]) for record in records}) == 6

    club.organise("backup", "copy")
    assert handfoot("league", "grades", "copy").stdout == club.organise("grades").stdout
    assert handfoot("export", "copy/milestone-games").stdout.count("\n") == 18
    assert "Traceback" not in club.stderr


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_copy_of_a_sample_does_not_pass_until_its_owner_changes_it(handfoot):
    club = ServedLeague(handfoot, house='["random"]', games_per_pairing=0)
    settings = club.folder / "league.toml"
    settings.write_text(settings.read_text() + MILESTONE.format("first", "random"))
    club.serve("--trust-bots")
    ada, bo = club.invite("ada"), club.invite("bo")
    club.submit(ada, "mine.py", python_example().replace("< TAKE_FROM", "< 5"))
    handfoot("submit", "tuned=steady:take_from=2", "--league", club.address, "--token", bo)
    wait_until(lambda: are_decided(club, 2), 600)

    grades = club.organise("grades")
    assert grades.stdout == "user,first\nada,copy\nbo,copy\n"
    assert "mine@1 makes the same choices as the sample bot greedy" in grades.stderr
    assert "sample bot greedy" in handfoot("logs", "mine", "--league", club.address, "--token", ada).stdout
    with club.browser(bo) as owner:
        attempt = re.search(r'"(/milestones/\d+)"', owner.get("/milestones").text)[1]
        assert "sample bot steady" in owner.get(attempt).text

    club.submit(ada, "mine.py", HONEST)
    wait_until(lambda: are_decided(club, 3), 600)
    assert club.organise("grades").stdout == "user,first\nada,pass\nbo,copy\n"
