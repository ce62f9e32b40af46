"""What earlier releases made still opens, whole, and plays. scripts/make_release_fixtures.sh stored it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import wait_until
from tests.league.leagues import ServedLeague, bot

RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("*/folders.tar.xz"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def kept(request, tmp_path):
    """Unpacks a release's folders, and gives a way to read what that release said of them."""
    subprocess.run(["tar", "--no-same-owner", "-xf", request.param, "-C", tmp_path], check=True)
    return lambda name: (tmp_path / name).read_text()


since_1_1, since_2_0 = (
    pytest.mark.parametrize("kept", RELEASES[first:], ids=lambda path: path.parent.name, indirect=True)
    for first in (1, 2)
)


def holds(now, then):
    """Later releases may add keys."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == pytest.approx(then, abs=0.05) if isinstance(then, float) else now == then


def lasting_figures(report):
    """Return a report without what 1.1.0 and before computed in another way.

    That is the verdict, the margins' intervals, luck-adjusted margins, and figures that left forfeits out.
    """

    def lasting(fields):
        changed = {"verdict", "margin95", "score95", "adjusted_margin", "adjusted_margin95"}
        if fields.get("forfeited_deals", at_fault):  # 1.0.0 did not count them for a bot
            changed |= {"margin", "margin_deals"}
        if "rounds" in fields and fields.get("name") in at_fault:
            changed |= fields.keys() - {"name"}
        return {key: value for key, value in fields.items() if key not in changed}

    forfeits = json.loads(report)["forfeits"]
    at_fault = {kind["name"] for kind in forfeits}
    return json.loads(report, object_hook=lasting)


def kept_standings(text):
    """Return a league's standings without the next final's hash, which restoring its folder changes."""
    standings = json.loads(text)
    if standings["finals"][-1]["seed"] is None:
        del standings["finals"][-1]["seed_hash"]
    return standings


def lines(text):
    return list(map(json.loads, text.splitlines()))


def test_the_fixtures_of_each_release_are_found():
    assert [path.parent.name for path in RELEASES[:3]] == ["1.0.0", "1.1.0", "2.0.0"]


def test_its_run_opens_with_the_same_games_and_figures_and_can_be_made_longer(kept, handfoot):
    records = lines(kept("run.jsonl"))
    assert any(record.get("forfeit") for record in records)
    assert holds(handfoot.records("run"), records)
    assert holds(handfoot.json("report", "run"), lasting_figures(kept("run.json")))
    notes = kept("replay.txt").count("to choose from")
    assert handfoot("replay", "run", "--game", 1).stdout.count("to choose from") == notes > 0

    longer = handfoot.json("resume", "run", "--games", 4, "--jobs", 1, "--adjust-luck")
    assert longer["games"] == 12
    assert all((one["adjusted_margin"] is None) == (one["margin"] is None) for one in longer["pairings"])
    assert holds(handfoot.records("run")[:6], records)
    handfoot("verify", "-", "--seed", "kept", input=handfoot("export", "run").stdout)


@pytest.mark.slow
def test_its_run_takes_another_bot_and_its_final_does_not(kept, handfoot):
    records = lines(kept("run.jsonl"))
    assert handfoot.json("resume", "run", "--add", "new=random", "--jobs", 1)["games"] == 12
    assert holds(handfoot.records("run")[:6], records)
    handfoot("verify", "-", "--seed", "kept", input=handfoot("export", "run").stdout)
    assert "final" in handfoot("resume", "league/finals/1", "--add", "random", status=2).stderr


def test_its_bots_play_the_same_games_on_the_same_seed(kept, handfoot, tmp_path):
    subprocess.run([sys.executable, "-m", "unittest", "--quiet"], cwd=tmp_path / "ada", check=True)
    handfoot("match", "ada", "noter.py", *handfoot.quick, "--games", 2, "--seed", "kept", "--out", "again")
    for now, then in zip(handfoot.records("again"), lines(kept("run.jsonl"))[:2], strict=True):
        assert holds(now["rounds"], then["rounds"])
        assert now["hashes"] == then["hashes"]


@since_1_1
def test_its_run_keeps_its_parameters_and_its_luck(kept, handfoot):
    assert holds(handfoot.json("report", "variants"), lasting_figures(kept("variants.json")))
    longer = handfoot.json("resume", "variants", "--games", 6, "--in-process", "--jobs", 1)
    assert (longer["games"], longer["params"]) == (6, {"bold": {"take_from": 2, "risk_weight": 0.1}})


@since_1_1
def test_its_tuning_opens_with_the_same_result(kept, handfoot):
    for command in ("report", "resume"):
        assert holds(handfoot.json(command, "tuning"), json.loads(kept("tuning.json")))


@since_1_1
def test_its_league_keeps_its_grades_and_their_games(kept, handfoot):
    assert holds(handfoot.json("league", "grades", "league"), json.loads(kept("grades.json")))
    assert holds(handfoot.records("league/milestone-games"), lines(kept("milestones.jsonl")))


@pytest.mark.slow
def test_its_league_serves_its_members_games_and_final_and_plays_on(kept, handfoot):
    assert holds(handfoot.records("league"), lines(kept("league.jsonl")))
    club = ServedLeague(handfoot).serve("--trust-bots")
    standings = handfoot.json("standings", "--league", club.address)
    then = kept_standings(kept("standings.json"))
    then["pairings"] = then["pairings"] or standings["pairings"]  # 1.0.0 left this list empty
    assert holds(standings, then)
    final = handfoot("export", "league/finals/1").stdout
    handfoot("verify", "-", "--seed", standings["finals"][0]["seed"], input=final)

    club.organise("freeze", "--lift")
    assert club.submit(kept("token").strip(), "ada.py", bot())[0].version == 2
    wait_until(lambda: len(club.games("ada@2")) == 4)


@since_2_0
@pytest.mark.slow
def test_its_event_keeps_its_teams_link_challenge_review_and_held_final(kept, handfoot):
    assert holds(handfoot.records("event"), lines(kept("event.jsonl")))
    assert holds(handfoot.records("event/challenge-games"), lines(kept("challenges.jsonl")))
    assert holds(handfoot.json("league", "users", "event"), json.loads(kept("users.json")))
    event = ServedLeague(handfoot, "event").serve("--trust-bots")
    standings = handfoot.json("standings", "--league", event.address)
    assert holds(standings, kept_standings(kept("event-standings.json")))
    with event.browser(kept("owls.token").strip()) as browser:
        assert "gives away" in browser.get("/bots/owl").text
        assert (
            browser.get("/challenges/1").is_success and browser.get(kept("sign-up.link").strip()).is_success
        )
        assert not browser.get("/finals/1/records.jsonl").is_success
        event.organise("reveal")
        wait_until(lambda: browser.get("/finals/1/records.jsonl").is_success)
