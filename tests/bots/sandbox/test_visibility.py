"""What a bot and its build can see and reach."""

import os
import socket
import sys

import pytest

from tests.bots.sandbox.trials import make_bot, printed, run_to_its_end, sandboxed


@pytest.fixture(params=["play", "build"])
def tried(request, tmp_path):
    """The words that some code prints, run as a bot and as a build."""

    async def run(code, **limits):
        if request.param == "play":
            return await printed(tmp_path, code, **limits)
        build = f"sys.stdout = open('said', 'w')\n{code}\nsys.stdout.close()"
        return await printed(tmp_path, "print(open('said').read())", build, **limits)

    return run


async def test_it_sees_no_files_of_the_league_or_of_other_bots(tried, tmp_path):
    (tmp_path / "league.db").write_text("deals")
    rival = make_bot(tmp_path, "# a rival")
    paths = [str(tmp_path / "league.db"), str(rival.folder / "main.py"), __file__]
    assert await tried(f"print(*(attempt(open, path) for path in {paths}))") == ["ENOENT"] * 3


async def test_a_hidden_folder_is_empty_even_under_a_runtime(tried, tmp_path):
    runtime = tmp_path / "runtime"
    (runtime / "league" / "bots").mkdir(parents=True)
    (runtime / "tool").write_text("")
    (tmp_path / "alias").symlink_to(runtime)
    code = f"""
for top in {[str(runtime), str(tmp_path / "alias")]}:
    print(attempt(open, top + "/tool"), os.listdir(top + "/league"), attempt(write, top + "/league/x"))
"""
    hidden = (runtime / "league", runtime / "league" / "bots", tmp_path / "absent")
    assert await tried(code, runtimes=(tmp_path / "alias",), hidden=hidden) == ["worked", "[]", "EROFS"] * 2


async def test_it_has_no_network(tried, listener, tmp_path):
    name = f"\0handfoot-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind(name)
        abstract.listen()
        code = f"print(attempt(connect, ('127.0.0.1', {listener})), attempt(connect, {name!r}))"
        assert await tried(code) == ["ECONNREFUSED"] * 2


async def test_it_sees_no_other_process_and_none_of_the_environment(tried, monkeypatch):
    monkeypatch.setenv("LEAGUE_SECRET", "swordfish")
    code = f"""
pids = [name for name in os.listdir("/proc") if name.isdigit()]
seen = repr(os.environ).encode()
for path in (f"/proc/{{pid}}/{{name}}" for pid in pids for name in ("environ", "cmdline")):
    seen += open(path, "rb").read() if attempt(open, path) == "worked" else b""
print(len(pids) <= 3, b"swordfish" in seen, os.path.exists("/proc/{os.getpid()}"))
"""
    assert await tried(code) == ["True", "False", "False"]


async def test_it_is_not_root_and_cannot_gain_rights(tried):
    code = """
import ctypes
status = dict(line.split(":") for line in open("/proc/self/status"))
print(os.getuid() != 0, int(status["CapPrm"], 16), status["NoNewPrivs"])
print(ctypes.CDLL(None).unshare(0x10000000))
"""
    assert await tried(code) == ["True", "0", "1", "-1"]


async def test_a_bot_can_write_to_its_scratch_folder_alone(tmp_path):
    places = ["main.py", "new", "/new", "/dev/new", "/etc/new", "/run/new", f"{sys.prefix}/lib/new"]
    words = await printed(tmp_path, f"print(*(attempt(write, path) for path in {[*places, '/tmp/new']}))")
    assert set(words[:-1]) <= {"EROFS", "EACCES"}
    assert words[-1] == "worked"


async def test_each_process_has_a_scratch_folder_of_its_own(tmp_path):
    play = """
        print(os.path.exists("/tmp/cards"), os.path.exists("/tmp/built"), flush=True)
        write("/tmp/cards")
        from handfoot_bot import Bot, run
        run(type("Waits", (Bot,), {"act": lambda self, view: view.legal[0]}))
    """
    bot = make_bot(tmp_path, play, build="write('/tmp/built')")
    async with sandboxed(tmp_path) as arena:
        partners = [await arena.start_or_raise(bot) for _ in range(2)]
        assert [partner.take_usage().output for partner in partners] == ["False False\n"] * 2


async def test_a_strict_umask_does_not_lock_a_bot_out_of_its_files(tmp_path):
    before = os.umask(0o077)
    try:
        async with sandboxed(tmp_path) as arena:
            for build in (None, "os.umask(0o077); write('made')"):
                play = "print({attempt(os.open, name, os.O_RDONLY) for name in os.listdir()})"
                bot = make_bot(tmp_path, play, build)
                assert (await run_to_its_end(arena, bot))[1] == "{'worked'}\n"
    finally:
        os.umask(before)
