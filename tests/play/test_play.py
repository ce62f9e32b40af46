"""`handfoot play`, `handfoot replay` and `--log` without a terminal."""

import json
import os
import queue
import re
import signal
import subprocess
import sys

import grpc
import pytest

from handfoot_protocol.codec import PLAY_METHOD
from handfoot_protocol.v1 import bot_pb2 as pb
from tests.commands import QUICK_RULES
from tests.frames.games import HOSTILE

NOTER = f"""
    from handfoot_bot import Bot, run

    class Noter(Bot):
        def act(self, view):
            self.note({HOSTILE!r})
            return view.legal[0]

    run(Noter)
"""


def quick(handfoot):
    return "--rules", handfoot.write("quick.toml", QUICK_RULES), "--time", "600", "--seed", "1"


def read_until(stream, wanted):
    lines = []
    while not lines or wanted not in lines[-1]:
        lines.append(stream.readline())
        assert lines[-1], "".join(lines)
    return lines


def test_play_match_and_replay_tell_the_same_game_in_the_same_lines(handfoot):
    bots = handfoot.write("noter.py", NOTER), "greedy"
    played = handfoot("play", *bots, *quick(handfoot), "--out", "one")
    lines = played.stdout.splitlines()
    assert lines[0] == "Round 1 of 1: noter (seat 0) starts"
    assert [line for line in lines if line.startswith("Game over")] == lines[-1:]
    assert lines[3].startswith(r"noter (seat 0) notes: \x1b[2J[red]x[/red]")
    assert all(line.isprintable() for line in lines)
    assert "handfoot replay one" in played.stderr

    match = handfoot("match", *bots, *quick(handfoot), "--games", "2", "--jobs", "1", "--log", "--json")
    assert json.loads(match.stdout)["games"] == 2
    assert re.findall("^game 1: (.*)", match.stderr, re.MULTILINE) == lines
    assert "game 2: Game over" in match.stderr
    assert [line[6:] for line in handfoot("replay", "one").stdout.splitlines()] == lines

    shown = handfoot("replay", "one", "--step", "1", "--seat", "0").stdout
    (handfoot.folder / "my_bot.py").write_text((handfoot.folder / "noter.py").read_text())
    snippet = [sys.executable, "-c", shown[shown.index("from handfoot") :]]
    printed = subprocess.run(snippet, cwd=handfoot.folder, capture_output=True, text=True, check=True).stdout
    assert re.fullmatch(r"View\(hand=.*\n(.+) was \1\n", printed)


def test_a_person_plays_a_whole_game_off_the_clock_and_sees_only_their_own_cards(handfoot):
    bot = handfoot.write("noter.py", NOTER)
    game = handfoot.start("play", "ada=human", bot, *quick(handfoot), "--out", "run", stdin=subprocess.PIPE)
    lines = read_until(game.stdout, "Your move")
    print("take", file=game.stdin, flush=True)
    assert "only once, at the start of a turn" in read_until(game.stdout, "'take' is not allowed")[-1]
    typed, line = [], lines[-1]
    while line:
        if found := re.match(r"  (?:Your move|\d+ more to open): ([^,\n]+)", line):
            typed.append(found[1])
            print(found[1], file=game.stdin, flush=True)
        lines.append(line := game.stdout.readline())
    assert game.wait() == 0
    told = "".join(lines)
    assert set(re.findall(r"noter \(seat 1\) draws (.*)", told)) <= {"two cards", "the last card"}
    assert set(re.findall(r"hand \(seat (\d)\)", told)) == {"0"}
    assert "notes:" not in told
    [record] = handfoot.records("run")
    assert record["seats"] == ["ada", "noter"] and "forfeit" not in record
    actions = iter(record["rounds"][0]["actions"])
    assert len(typed) > 10 and all(action in actions for action in typed)


def test_a_game_whose_input_ends_says_so_and_leaves_nothing(handfoot):
    ended = handfoot("play", "human", "human", "--seed", "1", input="\ufeffD b\r\nhelp", status=2)
    assert "human (seat 0) discards a black three" in ended.stdout
    assert "Canasta" in ended.stdout
    assert "The input ended before the game did" in ended.stderr
    assert not (handfoot.folder / "runs").exists()


def test_an_endless_line_is_refused(handfoot):
    with open("/dev/zero") as zeros:
        game = handfoot.start("play", "human", "human", stdin=zeros)
    assert "longer than the limit" in game.communicate()[1]
    assert game.returncode == 2


def test_ctrl_c_at_the_prompt_gives_the_seed(handfoot):
    game = handfoot.start("play", "human", "human", "--seed", "a b", stdin=subprocess.PIPE)
    read_until(game.stdout, "Your move")
    game.send_signal(signal.SIGINT)
    assert game.wait() == 130
    assert game.stderr.read().endswith("For the same cards: --seed 'a b'\n")


def test_a_closed_pipe_ends_the_game_quietly(handfoot):
    reader, writer = os.pipe()
    os.close(reader)
    game = handfoot.start("play", "human", "human", stdout=writer)
    os.close(writer)
    assert (game.communicate()[1], game.returncode) == ("", 0)


def test_a_bot_that_dies_in_a_persons_turn_ends_the_game_and_shows_its_output(handfoot):
    dying = """
        import os, threading
        from handfoot_bot import Bot, run

        def die():
            open(FIFO).read()
            print("last words", flush=True)
            os._exit(3)

        threading.Thread(target=die).start()
        run(Bot)
    """
    os.mkfifo(fifo := handfoot.folder / "fifo")
    bot = handfoot.write("dying.py", dying.replace("FIFO", repr(str(fifo))))
    game = handfoot.start("play", "human", bot, *quick(handfoot), stdin=subprocess.PIPE)
    read_until(game.stdout, "Your move")
    fifo.write_text("")
    assert game.wait() == 0
    assert game.stdout.read().endswith("Game over: human wins by forfeit\n")
    assert "last words" in game.stderr.read()


def test_an_attached_bot_has_no_clock_and_never_gets_a_note(handfoot):
    bot = handfoot.write("noter.py", NOTER)
    game = handfoot.start("play", "attach", bot, *quick(handfoot))
    variables = dict(word.split("=") for word in read_until(game.stderr, "HANDFOOT_TOKEN")[-1].split())
    replies, received = queue.SimpleQueue(), b""
    hello = pb.Hello(token=variables["HANDFOOT_TOKEN"], protocol_revision=1, rules_revision=1)
    replies.put(pb.PlayRequest(hello=hello).SerializeToString())
    with grpc.insecure_channel(variables["HANDFOOT_ADDRESS"], [("grpc.enable_http_proxy", 0)]) as channel:
        for data in channel.stream_stream(PLAY_METHOD)(iter(replies.get, None)):
            received += data
            message = pb.PlayResponse.FromString(data)
            reply = pb.PlayRequest(request_id=message.request_id, ack=pb.Ack())
            for question in message.questions.questions:
                assert not question.HasField("clock")
                reply.answers.answers.add(game_id=question.game_id, actions=question.legal[:1])
            replies.put(reply.SerializeToString())
            if message.HasField("ends"):
                replies.put(None)
    told = game.communicate()[0]
    assert "notes:" in told and "Game over" in told and "forfeit" not in told
    assert b"script" not in received


@pytest.mark.slow
def test_with_four_different_bots_each_gets_its_own_times_and_faults(handfoot):
    slow = """
        import time
        from handfoot_bot import Bot, run

        class Slow(Bot):
            def act(self, view):
                time.sleep(0.2)
                return "take"

        run(Slow)
    """
    seats = "a=greedy", "b=greedy", "c=greedy", handfoot.write("slow.py", slow)
    handfoot("play", *seats, "--seed", "1", "--out", "run")
    report = json.loads(handfoot("report", "run", "--json").stdout)
    clocks = {row["name"]: row for row in report["clocks"]}
    assert clocks.keys() == {"a", "b", "c", "slow"}
    assert all(row["answers"] >= 1 for row in clocks.values())
    assert clocks["slow"]["median"] >= 0.19
    assert [fault["name"] for fault in report["forfeits"]] == ["slow"]
    assert "slow" in handfoot("report", "run").stdout
