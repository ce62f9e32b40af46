"""The Windows wheel under Wine, beside the same handfoot on Linux."""

import json
import zipfile

import psutil
import pytest

from tests.commands import wait_until
from tests.league.leagues import ServedLeague, bot
from tests.play.test_web import Client, start

pytestmark = pytest.mark.timeout(900)

PARENT = """\
import subprocess, sys, time
from handfoot_bot import Bot, run

subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", {mark!r}], creationflags=0x208)

class Mine(Bot):
    def act(self, view):
        print(time.sleep(0.004))
        return view.legal[-1]

run(Mine)
"""
"""Its child is detached, in a process group of its own."""


def moves(records):
    return sorted((record["game"], json.dumps(record["rounds"])) for record in records)


def marked(mark):
    return [each for each in psutil.process_iter(["cmdline"]) if mark in " ".join(each.info["cmdline"] or ())]


def test_a_match_has_the_same_records_hashes_and_review_as_on_linux_and_either_reads_the_other(
    windows, handfoot
):
    source = 'from handfoot_bot import param\nFROM = param("take_from", 4, min=0, max=9)\n' + bot()
    (windows.folder / "my bots").mkdir()
    (windows.folder / "my bots" / "my bot.py").write_bytes(source.replace("\n", "\r\n").encode())
    flags = ("expert", "--games", 2, "--seed", "süß", *windows.quick, "--out")
    path = f"Z:{windows.folder}/my bots/my bot.py".replace("/", "\\")
    there = windows.json("match", f"{path}:take_from=2", *flags, "windows")
    here = handfoot.json("match", "my bots/my bot.py:take_from=2", *flags, "linux")

    assert there["pairings"] == here["pairings"]
    assert windows("export", "linux").stdout == handfoot("export", "linux").stdout
    assert moves(handfoot.records("windows")) == moves(handfoot.records("linux"))
    copies = [
        {each.name for each in (windows.folder / run / "bots").iterdir()} for run in ("windows", "linux")
    ]
    assert copies[0] == copies[1]
    review = ("--bot", "my-bot", "--jobs", 1)
    assert (
        windows.json("review", "windows", *review)["bots"]
        == handfoot.json("review", "linux", *review)["bots"]
    )

    windows("resume", "linux", "--games", 4)
    handfoot("resume", "windows", "--games", 4)
    assert moves(handfoot.records("windows")) == moves(handfoot.records("linux"))


def test_each_kind_of_fault_is_a_forfeit_with_the_bots_output(windows):
    faults = {
        "con": ("print('♠ José'); raise SystemExit(3)", "crash"),
        "hangs": ("__import__('time').sleep(600)", "timeout"),
        "illegal": ("return 'yes'", "illegal"),
        "garbles": ("send_rubbish()", "protocol"),
    }
    rubbish = (
        "import gc\nfrom handfoot_bot._stream import Stream\n"
        "def send_rubbish(): next(x for x in gc.get_objects() if type(x) is Stream).exchange(b'\\xff')\n"
    )
    bots = [
        f"{name}={windows.write(f'b_{name}.py', rubbish + bot(act))}" for name, (act, _) in faults.items()
    ]
    rules = windows.quick[:4]
    windows("tournament", "greedy", *bots, "--gauntlet", "--games", 2, *rules, "--time", 5, "--out", "run")

    forfeits = [(each["seats"][each["forfeit"]["seat"]], each["forfeit"]) for each in windows.records("run")]
    assert {name: each["reason"] for name, each in forfeits} == {
        name: why for name, (_, why) in faults.items()
    }
    assert dict(forfeits)["con"]["detail"] == "it exited with status 3"
    assert "♠ José\n" in (windows.folder / "run" / "logs" / "_con.log").read_text()


def test_a_refused_run_leaves_nothing_and_an_archive_needs_trust(windows):
    broken = windows(
        "match", windows.write("broken.py", "import nothing"), "greedy", "--out", "run", status=1
    )
    assert 'File "broken.py", line 1' in broken.stderr
    assert not (windows.folder / "run").exists()

    with zipfile.ZipFile(windows.folder / "bot.zip", "w") as packed:
        packed.writestr("bot.toml", 'run = ["python", "main.py"]')
        packed.writestr("inner/D:main.py", "")
    refusal = windows("match", "bot.zip", "greedy", "--trust-bots", status=2).stderr
    assert "no file on this system can have the path" in refusal
    assert "it needs Linux" in windows("check", "greedy", "--sandbox", status=None).stderr
    assert "needs Linux" in windows("league", "serve", "club", status=2).stderr


def test_a_killed_run_leaves_no_process_and_resumes_to_the_same_games(windows, handfoot):
    mark = f"child-of-{windows.folder.name}"
    flags = ("greedy", "--games", 12, "--seed", 1, *windows.quick, "--out")
    match = windows.start("match", windows.write("parent.py", PARENT.format(mark=mark)), *flags, "run")
    wait_until(lambda: (windows.folder / "run" / "logs" / "parent.log").exists() and marked(mark))
    match.kill()
    wait_until(lambda: not marked(mark) and not marked("parent.py"))

    windows("resume", "run")
    assert not marked(mark)
    handfoot("match", handfoot.write("plain.py", bot()), *flags, "unbroken")
    assert moves(handfoot.records("run")) == moves(handfoot.records("unbroken"))


def test_ctrl_c_keeps_the_finished_games_and_only_the_runs_user_can_watch(windows):
    mark = f"child-of-{windows.folder.name}"
    windows.write("parent.py", PARENT.format(mark=mark))
    printed = windows.python(
        """
        import ctypes, pathlib, subprocess, sys, time
        import grpc
        from subprocess import PIPE

        handfoot = [sys.executable, "-m", "handfoot_harness"]
        command = [*handfoot, "match", "parent.py", "greedy", "--games=9999", "--out", "run", *sys.argv[1:]]
        match = subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW, stdout=PIPE, stderr=PIPE)
        while not (address := pathlib.Path("run/watch.address")).exists():
            assert match.poll() is None, match.communicate()
            time.sleep(0.1)

        channel = grpc.insecure_channel(address.read_text().split()[0], [("grpc.enable_http_proxy", 0)])
        print(channel.unary_stream("/handfoot.v1.WatchService/Watch")(b"").code().name)
        watcher = subprocess.Popen([*handfoot, "watch", "run", "--json"], stdout=PIPE)
        next(line for line in watcher.stdout if b'"game_end"' in line)

        kernel = ctypes.windll.kernel32
        kernel.FreeConsole()
        assert kernel.AttachConsole(match.pid)
        kernel.SetConsoleCtrlHandler(None, True)
        kernel.GenerateConsoleCtrlEvent(0, 0)
        kernel.FreeConsole()
        print(match.communicate()[1].decode(), match.returncode)
        watcher.communicate()
        """,
        *windows.quick,
    )
    assert printed.startswith("UNAUTHENTICATED\n")
    assert printed.endswith(" 130\n") and "To go on: handfoot resume run" in printed
    records = windows.records("run")
    assert records and not any(record.get("forfeit") for record in records)
    assert not marked(mark)


def test_a_new_bot_with_a_build_passes_the_check_and_joins_a_league_on_linux(windows, handfoot):
    windows("new", "ada")
    manifest = windows.folder / "ada" / "bot.toml"
    manifest.write_bytes(manifest.read_bytes() + b'build = ["python", "-c", "import handfoot_bot"]\r\n')
    windows("check", "ada")

    league = ServedLeague(handfoot).serve()
    member = ("--league", league.address, "--token", league.invite("ada"))
    windows("submit", "ada", *member)
    assert "ada" in windows("standings", "--league", league.address).stdout
    windows("logs", "ada", *member)
    assert windows.json("challenge", "greedy", "--bot", "random", "--games", 2, *member)["games"] == 2


def test_browser_play_serves_its_scripts_and_takes_a_move(windows):
    client = Client(start(windows, "human", "expert")[1])
    assert client.http.get("/static/viewer.js").headers["content-type"].startswith("text/javascript")
    assert client.draw()["question"]


def test_workers_tuning_reports_and_the_learning_environments(windows):
    hangs = windows.write("hangs.py", bot("print('thinking'); __import__('time').sleep(600)"))
    flags = (*windows.quick[:4], "--games", 2, "--in-process")
    windows("tournament", "greedy", "random", hangs, "--gauntlet", *flags, "--time", 3, "--out", "run")
    assert [each["forfeit"]["reason"] for each in windows.records("run") if each.get("forfeit")] == [
        "timeout"
    ] * 2
    windows("report", "run", "--html", "report.html")
    assert "±" in (windows.folder / "report.html").read_text()
    windows("replay", "run", "--html", "replay.html")
    assert windows.json("tune", "greedy", "--games", 24, *windows.quick)["games"]

    code = "import handfoot_rl; print(handfoot_rl.vector_env(2, opponent='expert', seed=1).reset()[0])"
    assert "observation" in windows.python(code)
