"""The Python kit, under the real referee."""

import json
import os
import subprocess
import sys
import textwrap

from handfoot import Record, play_game
from handfoot_bot import load
from handfoot_harness.bots.sources.samples import sample_folders
from tests.executors.test_shortcuts import write_bot

WITNESS = """
    import json
    from handfoot_bot import Bot, run

    class Witness(Bot):
        def on_game_start(self):
            self.seen = [f"start {self.seat} {self.rules}"]

        def on_event(self, event):
            self.seen.append(repr(event))

        def act(self, view):
            assert view.legal != ("draw",)
            assert 0 < self.time_left
            self.seen.append(f"{view.hand} {view.pile} {view.legal}")
            return str(self.rng.choice(view.legal))

        def on_game_end(self, result):
            print(json.dumps([*self.seen, repr(result)]))

    run(Witness)
"""


def test_a_bot_sees_the_same_over_grpc_as_in_one_process(handfoot, capsys):
    file = handfoot.write("witness.py", WITNESS)
    handfoot("match", file, "greedy", *handfoot.quick, "--games", 2, "--seed", "s", "--out", "run")
    record = Record.from_json(handfoot.records("run")[0])
    log = (handfoot.folder / "run/logs/witness.log").read_text()
    over_grpc = json.loads(log[log.index('["start 0') :].splitlines()[0])

    bots = load(handfoot.folder / file), load(sample_folders()["greedy"])
    in_process = play_game(bots, record.rules, seed="s")
    assert in_process.rounds == record.rounds
    assert json.loads(capsys.readouterr().out) == over_grpc
    assert len(over_grpc) > 50


def test_a_bot_plays_exits_cleanly_and_says_when_it_is_refused(handfoot):
    source = textwrap.dedent(WITNESS)
    assert "clean exit" in handfoot("check", handfoot.write("witness.py", source), "--time", 600).stdout
    handfoot.write("stranger.py", f"import os; os.environ['HANDFOOT_TOKEN'] = 'wrong'\n{source}")
    assert "ended the stream: the token is unknown" in handfoot("check", "stranger.py", status=1).stdout


def test_a_bot_started_by_hand_says_how_to_play_it(handfoot):
    file = handfoot.write("witness.py", WITNESS)
    ended = subprocess.run([sys.executable, file], cwd=handfoot.folder, capture_output=True, text=True)
    assert ended.returncode == 1
    assert "handfoot match witness.py greedy" in ended.stderr


def test_files_that_a_bot_leaves_open_are_flushed_when_it_exits(handfoot):
    source = """
        import sys
        first = open(sys.argv[1], "a")
        from handfoot_bot import Bot

        class Mine(Bot):
            second = open(sys.argv[1], "a")

        first.write("1")
        Mine.second.write("2")
    """
    command = [sys.executable, handfoot.write("bot.py", source), "notes.txt"]
    subprocess.run(command, cwd=handfoot.folder, env=os.environ | {"HANDFOOT_TOKEN": "any"}, check=True)
    assert sorted((handfoot.folder / "notes.txt").read_text()) == ["1", "2"]


def test_a_bot_that_ends_well_never_spends_time_on_importing_hpack(handfoot):
    seen = handfoot.folder / "seen"
    top = f"import atexit; atexit.register(lambda: open({str(seen)!r}, 'a').write(' '.join(sys.modules)))"
    handfoot("match", write_bot(handfoot, "mine", top), "random", *handfoot.quick, "--games", 2)
    assert {"handfoot_bot._stream", "hpack"} & set(seen.read_text().split()) == {"handfoot_bot._stream"}
