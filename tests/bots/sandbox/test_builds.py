"""Builds in the sandbox: their limits, their cache, and what they leave behind."""

import stat

import pytest

from handfoot_harness.bots.processes.process import Launch
from handfoot_harness.bots.processes.supervisor_client import open_supervisor
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sandbox.launcher import open_sandbox_launcher
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.referee.arena import ArenaOptions, open_arena
from tests.bots.sandbox.trials import make_bot, printed, run_to_its_end, sandboxed


async def _refusal(arena, bot):
    with pytest.raises(BrokenBotError) as refusal:
        await arena.builder.program(bot)
    return str(refusal.value)


async def test_a_build_has_the_network_only_on_request_and_is_cached_apart(tmp_path, listener):
    reach = f"attempt(connect, ('127.0.0.1', {listener}))"
    bot = make_bot(tmp_path, f"print(open('said').read(), {reach})", f"open('said', 'w').write({reach})")
    said = []
    for opening in (
        open_arena(ArenaOptions(cache=tmp_path / "cache")),
        sandboxed(tmp_path, build_network=True),
        sandboxed(tmp_path),
    ):
        async with opening as arena:
            said.append((await run_to_its_end(arena, bot))[1])
    assert said == ["worked worked\n", "worked ECONNREFUSED\n", "ECONNREFUSED ECONNREFUSED\n"]


async def test_a_build_runs_once_and_leaves_nothing_for_another(tmp_path):
    build = """
        print(os.path.exists(os.path.expanduser("~/poison")), os.urandom(8).hex())
        write(os.path.expanduser("~/poison"))
    """
    first, second = make_bot(tmp_path, "1", build), make_bot(tmp_path, "2", build)
    logs = []
    for bot in (first, second, first):
        async with sandboxed(tmp_path) as arena:
            logs.append((await arena.builder.program(bot)).build_log)
    assert logs[0] == logs[2] != logs[1]
    assert "\nFalse " in logs[1]


async def test_a_build_cannot_fill_the_disk(tmp_path):
    builds = {
        "write('big', 20)": "No space left on device",
        "write('/tmp/big', 20)": "No space left on device",
        "write('sparse'); os.truncate('sparse', 20 * 2**20)": "more than the sandbox's 4 MiB of files",
        "write('a', 2); [os.link('a', str(n)) for n in range(9)]": "more than the sandbox's 4 MiB of files",
        "os.makedirs('a/' * 120)": "more than 100 deep",
    }
    async with sandboxed(tmp_path, build_size_mib=4) as arena:
        for build, cause in builds.items():
            assert cause in await _refusal(arena, make_bot(tmp_path, build=build))
    assert sum(path.stat().st_size for path in (tmp_path / "cache").rglob("*")) < 2**16


async def test_a_build_is_stopped_at_its_time(tmp_path):
    async with sandboxed(tmp_path, build_seconds=1) as arena:
        assert "took more than the sandbox's 1 s" in await _refusal(
            arena, make_bot(tmp_path, build="time.sleep(60)")
        )


async def test_a_build_is_held_to_its_memory_and_processes(tmp_path):
    hoards = make_bot(tmp_path, build="hoard = b'x' * 100 * 2**20; time.sleep(60)")
    forks = make_bot(tmp_path, build="[os.posix_spawnp('sleep', ['sleep', '60'], {}) for _ in range(40)]")
    async with sandboxed(tmp_path, build_memory_mib=64, processes=16) as arena:
        assert "used more than the sandbox's 64 MiB of memory" in await _refusal(arena, hoards)
        assert "BlockingIOError" in await _refusal(arena, forks)


async def test_links_and_odd_files_that_a_build_leaves_lead_nowhere(tmp_path):
    secret = tmp_path / "league" / "tokens"
    secret.parent.mkdir()
    secret.write_text("swordfish")
    secret.chmod(0o600)
    build = f"""
        os.symlink({str(secret)!r}, "file")
        os.symlink({str(secret.parent)!r}, "folder")
        os.mkfifo("pipe")
        write("setuid"); os.chmod("setuid", 0o6777)
        os.mkdir("locked"); write("locked/in"); os.chmod("locked/in", 0); os.chmod("locked", 0)
    """
    play = "print(*(attempt(open, name) for name in ('file', 'folder/tokens', 'pipe', 'locked/in')))"
    assert await printed(tmp_path, play, build) == ["ENOENT", "ENOENT", "ENOENT", "worked"]
    (setuid,) = (tmp_path / "cache").glob("*/*/setuid")
    assert (stat.S_IMODE(setuid.stat().st_mode), stat.S_IMODE(secret.stat().st_mode)) == (0o755, 0o600)


async def test_a_build_that_wanted_the_network_is_told_what_to_do(tmp_path):
    async with sandboxed(tmp_path) as arena:
        offline = await _refusal(arena, make_bot(tmp_path, build="sys.exit('Could not resolve host')"))
        mistaken = await _refusal(arena, make_bot(tmp_path, build="sys.exit('syntax error')"))
    assert "--build-network" in offline
    assert "exited with status 1" in mistaken
    assert "--build-network" not in mistaken


async def test_a_failed_build_names_its_step_even_if_the_log_does_not(tmp_path):
    def step(code):
        return Launch(("sh", "-c", code), tmp_path / "bot", {"PATH": "/usr/bin:/bin"})

    (tmp_path / "bot").mkdir()
    steps = [step("true"), step(r"printf '$ sh -c \047exit 0\047\n'; exit 3"), step("exit 0")]
    async with (
        open_supervisor() as supervisor,
        open_sandbox_launcher(SandboxLimits(), supervisor, tmp_path / "cache") as launcher,
    ):
        log, failure = await launcher.build(steps)
    assert f"$ {steps[2]}\n" in log
    assert (failure.step.command, failure.how) == (steps[1].command, "exited with status 3")
