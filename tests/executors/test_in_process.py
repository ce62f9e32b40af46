"""`--in-process` as a user meets it. Games over gRPC are the reference."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from dataclasses import replace

import psutil
import pytest

import handfoot_harness
from handfoot_harness.store.games import GameStore
from tests.commands import QUICK_RULES, wait_until
from tests.executors.holding import have_ended, held, write_holder

# It plays five actions with notes, and then does its own thing.
BOT = """
    import os, random, signal, subprocess, sys, time
    from handfoot_bot import Bot, run

    class Mine(Bot):
        acts = events = 0

        def on_game_start(self):
            random.seed(self.rng.random())

        def on_event(self, event):
            self.events += 1

        def act(self, view):
            self.acts += 1
            if self.acts % 2:
                self.note(f"{{self.events}} events \\ud800 " + "long " * 50)
            if self.acts == 6:
                print("my last words")
                {misdeed}
            return random.choice(view.legal)

    run(Mine)
"""
MISDEEDS = {
    "sound": ("pass", None),
    "illegal": ("return 'yes'", "illegal"),
    "nonsense": ("return 'fold   ' * 60", "illegal"),
    "raises": ("1 / 0", "crash"),
    "exits": ("sys.exit(3)", "crash"),
    "vanishes": ("os._exit(7)", "crash"),
    "segfaults": ("os.kill(os.getpid(), signal.SIGSEGV)", "crash"),
    "kills": ("os.kill(os.getpid(), signal.SIGKILL)", "crash"),
}


def write_bot(handfoot, name, misdeed):
    return handfoot.write(f"{name}.py", BOT.format(misdeed=misdeed))


def stored_games(folder):
    with GameStore.open(folder) as store:
        return [store.game(number) for number in sorted(row.number for row in store.rows())]


def without_measurements(game):
    return replace(game, usage=(), answers=[(answer.step, answer.seat) for answer in game.answers])


def log_of(handfoot, run, name):
    return (handfoot.folder / run / "logs" / f"{name}.log").read_text()


@pytest.mark.parametrize(
    ("names", "flags"),
    [
        (["vanishes"], ["--games", "2"]),
        pytest.param(list(MISDEEDS), ["--games", "2"], marks=pytest.mark.slow),
        pytest.param(["illegal", "vanishes"], ["--games", "6", "--batch", "3"], marks=pytest.mark.slow),
    ],
)
def test_games_notes_and_logs_equal_those_over_grpc(handfoot, names, flags):
    bots = [write_bot(handfoot, name, MISDEEDS[name][0]) for name in names]
    first = write_bot(handfoot, "first", "pass")
    command = ("tournament", first, *bots, "--gauntlet", *handfoot.quick, "--seed", "s", *flags)
    handfoot(*command, "--out", "grpc")
    handfoot(*command, "--out", "inside", "--in-process")
    games = stored_games(handfoot.folder / "inside")
    expected = stored_games(handfoot.folder / "grpc")
    assert list(map(without_measurements, games)) == list(map(without_measurements, expected))
    for game in games:
        (name,) = set(game.record.seats) - {"first"}
        assert (game.record.forfeit and game.record.forfeit.reason) == MISDEEDS[name][1]
        assert game.notes
    for name in ("first", *names):
        assert log_of(handfoot, "inside", name) == log_of(handfoot, "grpc", name)


@pytest.mark.slow
def test_a_bot_that_hangs_loses_on_time_and_the_run_goes_on(handfoot):
    bots = [
        write_bot(handfoot, "stuck", "9 ** 9 ** 9 ** 9"),  # holds the GIL
        write_bot(handfoot, "floods", "while True: print('x' * 1000)"),
    ]
    flags = (*handfoot.quick, "--move-time", "2", "--games", "2", "--in-process", "--out", "run")
    handfoot("tournament", "greedy", *bots, "--gauntlet", *flags)
    records = handfoot.records("run")
    assert len(records) == 4
    for record in records:
        forfeit = record["forfeit"]
        assert (forfeit["reason"], forfeit["detail"]) == ("timeout", "an answer took more than 2 s")
        assert record["seats"][forfeit["seat"]] != "greedy"
    handfoot("verify", "-", input=handfoot("export", "run").stdout)
    assert log_of(handfoot, "run", "stuck").count("my last words") == 2
    assert len(log_of(handfoot, "run", "floods")) < 200_000


def test_all_output_goes_to_the_log_of_the_bot_that_wrote_it(handfoot):
    misdeed = "os.write(2, b'raw\\x1b\\xff\\n'); subprocess.run(['echo', 'child']); print('x' * 10**6, 'end')"
    bot = write_bot(handfoot, "noisy", misdeed)
    result = handfoot("match", "greedy", bot, *handfoot.quick, "--games", "2", "--in-process", "--out", "run")
    log = log_of(handfoot, "run", "noisy")
    assert log.count("my last words\nraw\\x1b\ufffd\nchild\nxxx") == log.count("xxx end\n") == 2
    assert log.count("bytes left out") == 2
    assert "last words" not in result.stdout + result.stderr
    assert not (handfoot.folder / "run/logs/greedy.log").exists()
    assert not any("forfeit" in record for record in handfoot.records("run"))


def test_each_seat_and_side_has_its_own_modules_and_globals(tmp_path):
    main = """
from handfoot_bot import Bot, run
import search

class Mine(Bot):
    def on_game_start(self):
        assert search.OWNER == {name!r}
        assert search.playing is None, "it sits in two seats"
        search.playing = self
        seed = self.rng.random()
        assert seed not in search.seeds, "it has seen this deal"
        search.seeds.add(seed)

    def on_game_end(self, result):
        print("game", len(search.seeds), "in seat", self.seat)
        search.playing = None

    def act(self, view):
        return view.legal[0]

run(Mine)
"""
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "bot.toml").write_text('run = ["python", "main.py"]')
        (tmp_path / name / "main.py").write_text(main.format(name=name))
        (tmp_path / name / "search.py").write_text(f"OWNER, playing, seeds = {name!r}, None, set()")
    (tmp_path / "rules.toml").write_text("rounds = 1")
    run = handfoot_harness.play_match(
        tmp_path / "a",
        tmp_path / "b",
        games=6,
        jobs=1,
        rules=tmp_path / "rules.toml",
        in_process=True,
        out=tmp_path / "run",
    )
    assert [record.forfeit for record in run.records()] == [None] * 6
    log = (tmp_path / "run/logs/a.log").read_text()
    assert [log.count(f"game {count} in seat") for count in (1, 2, 3, 4)] == [4, 4, 4, 0]


@pytest.mark.slow
def test_a_single_file_does_not_hide_the_module_that_it_is_named_after(handfoot):
    bot = handfoot.write(
        "bots/random.py", "import random\nrandom.Random\n" + textwrap.dedent(BOT.format(misdeed="pass"))
    )
    handfoot("match", f"mine={bot}", "greedy", *handfoot.quick, "--games", "2", "--in-process")


@pytest.mark.parametrize(
    ("code", "detail"),
    [
        ("os._exit(9)", "its worker exited with status 9"),
        pytest.param("while True: pass", "it ran out of time", marks=pytest.mark.slow),
    ],
)
def test_a_bot_that_cannot_load_in_process_plays_as_a_process(handfoot, code, detail):
    top = f"import os\nif 'HANDFOOT_TOKEN' not in os.environ:\n    {code}\n"
    bot = handfoot.write("picky.py", top + textwrap.dedent(BOT.format(misdeed="pass")))
    flags = (*handfoot.quick, "--games", 2, "--in-process", "--start-time", 5, "--out", "run")
    assert (
        f"picky failed only inside the harness: {detail}." in handfoot("match", bot, "greedy", *flags).stderr
    )
    assert [record.get("forfeit") for record in handfoot.records("run")] == [None] * 2


@pytest.mark.parametrize(
    ("files", "flags", "reason"),
    [
        ({"bot.toml": 'run = ["node", "main.js"]'}, {}, "started by `node`, and only Python bots"),
        ({"requirements.txt": "numpy"}, {}, "it has a requirements.txt"),
        ({}, {"sandbox": True}, "cannot be used with --sandbox"),
    ],
)
def test_what_cannot_play_in_process_is_refused_with_the_reason(tmp_path, files, flags, reason):
    (tmp_path / "bot").mkdir()
    for name, text in ({"bot.toml": 'run = ["python", "main.py"]', "main.py": ""} | files).items():
        (tmp_path / "bot" / name).write_text(text)
    with pytest.raises(handfoot_harness.HandfootError, match=reason):
        handfoot_harness.play_match(
            tmp_path / "bot", "greedy", in_process=True, out=tmp_path / "run", **flags
        )
    assert not (tmp_path / "run").exists()


def test_a_league_refuses_the_flag_with_the_reason(handfoot):
    errors = handfoot("league", "serve", "club", "--in-process", status=2).stderr
    assert "A league cannot use --in-process: it runs other people's code" in errors


def test_a_worker_that_is_killed_costs_no_game_and_no_forfeit(handfoot):
    run = handfoot.start(
        "match",
        write_holder(handfoot),
        "greedy",
        *handfoot.quick,
        "--games",
        "4",
        "--in-process",
        "--out",
        "run",
    )
    (worker,) = wait_until(lambda: held(handfoot))
    worker.kill()
    (handfoot.folder / "hold").unlink()
    assert run.wait() == 0, run.stderr.read()
    assert [record.get("forfeit") for record in handfoot.records("run")] == [None] * 4


@pytest.mark.parametrize("stop", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.slow)])
def test_a_stopped_run_leaves_no_process_and_can_be_resumed(handfoot, stop):
    run = handfoot.start(
        "match",
        write_holder(handfoot),
        "greedy",
        *handfoot.quick,
        "--games",
        "4",
        "--in-process",
        "--out",
        "run",
    )
    wait_until(lambda: held(handfoot))
    processes = psutil.Process(run.pid).children(recursive=True)
    os.kill(run.pid, stop)
    errors = run.communicate()[1]
    wait_until(lambda: have_ended(processes))
    assert ("handfoot resume run --in-process" in errors) == (stop == signal.SIGINT)
    (handfoot.folder / "hold").unlink()
    handfoot("resume", "run", "--in-process", "--jobs", "1")
    assert [record.get("forfeit") for record in handfoot.records("run")] == [None] * 4


@pytest.mark.slow
def test_a_watcher_who_comes_late_sees_the_game_in_play(handfoot):
    flags = (*handfoot.quick, "--games", "2", "--in-process", "--out", "run")
    run = handfoot.start("match", "greedy", write_holder(handfoot), *flags)
    wait_until(lambda: held(handfoot))
    events = map(json.loads, handfoot.start("watch", "run", "--json").stdout)
    of_games = (event for event in events if "game" in event)
    assert [next(of_games)["event"] for _ in range(2)] == ["game_start", "move"]
    (handfoot.folder / "hold").unlink()
    assert run.wait() == 0


@pytest.mark.slow
def test_the_printed_log_equals_that_over_grpc(handfoot):
    bot = write_bot(handfoot, "sound", "time.sleep(0.3)")
    command = ("match", "greedy", bot, *handfoot.quick, "--games", "2", "--seed", "s", "--log", "--json")
    logs = [
        [line for line in handfoot(*command, *flag).stderr.splitlines() if line.startswith("game ")]
        for flag in ((), ("--in-process",))
    ]
    assert logs[0] == logs[1]
    assert len(logs[0]) > 10


@pytest.mark.slow
def test_a_script_needs_no_main_guard(handfoot):
    handfoot.write("quick.toml", QUICK_RULES)
    script = """
        from handfoot_harness import play_match
        print(play_match("greedy", "greedy", games=8, rules="quick.toml", in_process=True).games)
    """
    command = [sys.executable, handfoot.write("script.py", script)]
    assert subprocess.run(command, cwd=handfoot.folder, capture_output=True, text=True).stdout == "8\n"
