import re
import shutil
import signal
from collections import defaultdict

import pytest

from handfoot import Rules
from handfoot_harness import HandfootError, read_tuning, resume_tuning, tune
from handfoot_harness.machine.locks import only_writer
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.folder import LOCK
from tests.commands import Handfoot, require, wait_until

BOT = """
from handfoot_bot import Bot, param, run

LAYS = param("lays", False)
STYLE = param("style", "calm", choices=["calm", "crashes", "exits"])
LABEL = param("label", 3)
if STYLE == "exits":
    raise SystemExit(1)

class Mine(Bot):
    def act(self, view):
        assert STYLE != "crashes"
        lays = [a for a in view.legal if a.kind in ("take", "meld", "add", "red")]
        return lays[0] if LAYS and lays else view.legal[-1] if "draw" not in view.legal else "draw"

run(Mine)
"""
GAMES = 160
ONLY_ONCE = "import multiprocessing; multiprocessing.set_start_method('spawn'); run(Mine)"


def arguments(handfoot, out):
    bot = handfoot.write("mine.py", BOT)
    return "tune", bot, "--games", GAMES, "--seed", "tune", "--out", out, *handfoot.quick


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    with Handfoot(tmp_path_factory.mktemp("tune")) as handfoot:
        yield handfoot, handfoot.json(*arguments(handfoot, "run")), handfoot.records("run")


@pytest.mark.slow
def test_it_finds_the_gain_within_its_budget_and_avoids_values_that_crash(tuned):
    handfoot, result, records = tuned
    assert (result["best"], result["bot"]) == ({"lays": True, "style": "calm"}, "mine.py:lays=true")
    assert result["games"] == len(records) == GAMES
    assert result["test"]["gain"] > result["test"]["gain95"] > 0
    logs = "".join(path.read_text() for path in (handfoot.folder / "run" / "logs").iterdir())
    assert "AssertionError" in logs
    assert "cannot start" in logs


@pytest.mark.slow
def test_a_candidate_that_forfeits_is_reported_with_its_values(tuned):
    handfoot, result, _ = tuned
    assert {bot.rpartition("style=")[2] for bot in result["forfeited"]} == {"crashes", "exits"}
    printed, page = handfoot("report", "run").stdout, (handfoot.folder / "run/report.html").read_text()
    for bot in result["forfeited"]:
        log = re.search(rf"  {bot}  (\S+)", printed)[1]
        assert bot in (handfoot.folder / "run/logs" / log).read_text().splitlines()[0]
        assert f"<code>{bot}</code>" in page


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('assert STYLE != "crashes"', "1 / 0", "Every deal had a forfeit"),
        ('STYLE == "exits"', '"HANDFOOT_PARAMS" in __import__("os").environ', "No candidate can start"),
    ],
)
def test_a_tuning_that_cannot_play_gives_no_verdict(handfoot, old, new, cause):
    bot = handfoot.write("mine.py", BOT.replace(old, new))
    failed = handfoot("tune", bot, "--only", "lays", "--games", 24, "--seed", 1, *handfoot.quick, status=1)
    assert f"it has no result. {cause}" in failed.stderr
    assert "defaults" not in failed.stdout


@pytest.mark.slow
def test_a_generation_shares_its_deals_and_no_other_stage_plays_them(tuned):
    _, result, records = tuned
    stages, candidates = defaultdict(set), defaultdict(set)
    for record in records:
        deck = record["rounds"][0]["deck"]
        stages[deck].add(record["pairing"].split("-")[0])
        candidates[record["pairing"]].add(deck)
    assert all(len(each) == 1 for each in stages.values())
    first = [decks for pairing, decks in candidates.items() if pairing.startswith("stage1-")]
    assert len(first) > 1
    assert all(decks == first[0] for decks in first)
    assert sum("mine-best" in record["seats"] for record in records) == result["test"]["games"]


@pytest.mark.slow
def test_report_shows_the_result_again_and_plots_each_parameter(tuned):
    handfoot, result, _ = tuned
    assert handfoot.json("report", "run") == result
    printed = handfoot("report", "run").stdout
    assert printed.endswith("Use: mine.py:lays=true\n")
    page = (handfoot.folder / "run" / "report.html").read_text()
    assert (result["seed"], "seed tune" in printed, "seed <b>tune" in page) == ("tune", True, True)
    assert page.count("<figure>") == 2
    assert 'class="forfeit"' in page
    assert "tested only once" in handfoot("resume", "run", "--games", 500, status=2).stderr


@pytest.mark.slow
def test_watch_refuses_a_tuning_that_is_being_played(tuned):
    handfoot, result, _ = tuned
    with only_writer(handfoot.folder / result["folder"] / LOCK):
        assert "holds a tuning, not a run" in handfoot("watch", result["folder"], status=2).stderr


@pytest.mark.slow
def test_a_killed_tuning_resumes_to_the_same_games_and_result(tuned):
    handfoot, result, records = tuned
    process = handfoot.start(*arguments(handfoot, "killed"))

    def has_played():
        with GameStore.open(handfoot.folder / "killed") as store:
            return sum(1 for _ in store.rows()) > 30

    wait_until(lambda: (handfoot.folder / "killed" / "games.db").exists() and has_played())
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert handfoot.json("resume", "killed") == result | {"folder": "killed"}
    assert handfoot.records("killed") == records


@pytest.mark.slow
def test_against_an_opponent_a_parameter_without_effect_shows_no_gain(handfoot):
    bot = handfoot.write("idle.py", BOT.replace('"label", 3', '"label", 3, min=0, max=1000'))
    flags = "--only", "label", "--against", "greedy", "--games", 40, "--seed", 1, "--out", "run"
    printed = handfoot("tune", f"{bot}:lays=true", *flags, *handfoot.quick).stdout
    assert "No gain was shown" in printed
    assert printed.endswith("Keep the defaults: idle.py:lays=true\n")
    tested = {name for record in handfoot.records("run")[-8:] for name in record["seats"]}
    assert {"idle-defaults", "greedy"} <= tested


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["mine.py", "--only", "lay"], "Did you mean 'lays'?"),
        (["mine.py", "--only", "label"], "These parameters have neither: label."),
        (["mine.py", "--games", "10"], "--games must be at least 24"),
        (["random"], "random has no parameters"),
    ],
)
def test_a_tuning_that_cannot_work_is_refused_and_leaves_nothing(handfoot, words, message):
    handfoot.write("mine.py", BOT)
    assert message in handfoot("tune", *words, "--out", "run", status=2).stderr
    assert not (handfoot.folder / "run").exists()


@pytest.mark.slow
@pytest.mark.parametrize("place", [["--cluster", "local"], ["--sandbox"]])
def test_it_plays_the_same_games_on_a_cluster_and_in_the_sandbox(tuned, place):
    handfoot, result, _ = tuned
    if "--sandbox" in place:
        require(shutil.which("bwrap"), "bubblewrap")
    out = place[0].lstrip("-")
    assert handfoot.json(*arguments(handfoot, out), *place) == result | {"folder": out}


def test_help_lists_no_flag_that_a_tuning_cannot_use(handfoot):
    printed = handfoot("tune", "--help").stdout
    assert "--anchor" not in printed
    assert "--skip-broken" not in printed


@pytest.mark.slow
def test_a_program_reads_a_tuning_as_the_commands_do(tuned):
    handfoot, result, _ = tuned
    folder = handfoot.folder / "run"
    for found in (read_tuning(folder), resume_tuning(folder)):
        assert found.to_json() == result | {"folder": str(folder)}
        assert (found.best, found.bot, found.finished) == (result["best"], result["bot"], True)
        assert (found.gain, found.gain95) == (result["test"]["gain"], result["test"]["gain95"])
    with pytest.raises(HandfootError, match="holds no tuning"):
        read_tuning(handfoot.folder)
    with pytest.raises(TypeError, match="against needs a list of bots"):
        tune("steady", against="greedy")


@pytest.mark.slow
def test_a_program_tunes_a_bot_that_needs_its_own_process(handfoot, caplog):
    handfoot.write("own.py", BOT.replace("run(Mine)", ONLY_ONCE))
    rules, out = Rules(players=2, rounds=1), handfoot.folder / "run"
    flags = {"games": 24, "rules": rules, "seed": 1, "jobs": 1, "in_process": True}
    found = tune(handfoot.folder / "own.py", only=["lays"], out=out, **flags)
    assert (found.finished, found.to_json()["games"], found.to_json()["forfeited"]) == (True, 24, [])
    assert caplog.text.count("own failed only inside the harness") == 1
    assert (out / "report.html").exists()
