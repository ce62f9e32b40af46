"""`handfoot watch DIR`, beside a real match."""

import json
import signal

import pytest

from handfoot_harness.live.run_address import ADDRESS_FILE, find_socket
from tests.frames.games import HOSTILE
from tests.live.games import NOTE, HeldMatch
from tests.report.runs import stored_run
from tests.terminal.terminal import open_terminal


def read_until(process, text):
    lines = []
    while not lines or text not in lines[-1]:
        lines.append(process.stdout.readline())
        assert lines[-1], f"{text!r} never came: {lines} {process.stderr.read()}"
    return lines


@pytest.mark.slow
def test_json_tells_every_action_of_the_run_whoever_else_comes_goes_or_stalls(handfoot):
    match = HeldMatch(handfoot)
    socket = find_socket(match.folder)
    watcher, stalled = (handfoot.start("watch", "run", "--json") for _ in range(2))
    plain = handfoot.start("watch", "run")
    lines = read_until(watcher, NOTE)
    read_until(stalled, NOTE)
    assert read_until(plain, NOTE)[-1] == f"game 1: ada (seat 0) notes: {NOTE}\n"
    stalled.send_signal(signal.SIGSTOP)
    plain.kill()
    match.release()

    events = list(map(json.loads, lines + watcher.stdout.readlines()))
    assert watcher.wait() == match.process.wait() == 0
    for record in handfoot.records("run"):
        start, *moves, end = (event for event in events if event.get("game") == record["game"])
        assert (start["event"], start["seats"]) == ("game_start", record["seats"])
        assert [action for move in moves for action in move["actions"]] == record["rounds"][0]["actions"]
        assert (end["event"], end["totals"]) == ("game_end", record["totals"])
    assert events[-1] == {"event": "finished"}
    assert [event["games"] for event in events if event["event"] == "standings"][-1] == 2
    assert not socket.parent.exists() and not (match.folder / ADDRESS_FILE).exists()


def test_the_screen_fits_80_by_24_and_says_when_the_run_is_killed(handfoot):
    match = HeldMatch(handfoot, note=HOSTILE)
    with open_terminal(handfoot.folder, "watch", "run", "--pace", 0) as terminal:
        terminal.wait_for(r"notes: \x1b[2J[red]x[/red] :smile:")
        rows = terminal.wait_for("0 of 2 games · 1 in play").splitlines()
        assert "1 in play" in rows[0] and "> 1 ada v bo" in rows[1] and "q quit" in rows[23]
        terminal.press("s")
        terminal.wait_for("Drawn")
        match.process.kill()
        assert "handfoot resume run" in terminal.wait_for("exit 0 restored")


def test_a_finished_run_shows_its_result_and_says_so(handfoot):
    stored_run(handfoot.folder / "run", ["ada", "bo"], deals=1)
    shown = handfoot("watch", "run").stdout
    assert "ada v bo" in shown and "This run has finished." in shown


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "nowhere is not a folder"),
        ([".", "--web"], "has no games.db"),
        ([".", "--web", "--json"], "Choose one"),
        ([".", "--listen", "127.0.0.1:0"], "--listen works only with --web"),
        (["127.0.0.1:0", "--web"], "A league serves its own pages"),
    ],
)
def test_a_wrong_call_gets_its_cause(handfoot, arguments, words):
    assert words in handfoot("watch", *arguments, status=2).stderr


@pytest.mark.slow
def test_a_run_on_a_cluster_can_be_watched(handfoot):
    match = HeldMatch(handfoot, "--cluster", "local")
    watcher = handfoot.start("watch", "run", "--json")
    read_until(watcher, '"tables"')
    match.release()
    events = list(map(json.loads, watcher.stdout))
    assert sorted(event["game"] for event in events if event["event"] == "game_end") == [1, 2]
    assert events[-1] == {"event": "finished"}
