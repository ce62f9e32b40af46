"""Memory, processes, scratch and CPU. Each bot stops by itself at a size that cannot hurt the machine."""

import signal

import pytest

from tests.bots.sandbox.trials import make_bot, printed, run_to_its_end, sandboxed

_HOARDS = {
    "in one process": "hoard = b'x' * 100 * 2**20",
    "among its children": "os.fork(); os.fork(); hoard = b'x' * 25 * 2**20",
    "behind a first thread that has ended": """
import ctypes, threading
def later():
    while "zombie" not in open("/proc/self/status").read():
        time.sleep(0.01)
    hoard = b'x' * 100 * 2**20
    time.sleep(60)
    os._exit(0)
threading.Thread(target=later).start()
ctypes.CDLL(None).pthread_exit(None)
""",
    "as empty files": "for name in range(70_000): os.mknod(f'/tmp/{name}')",
}


@pytest.mark.parametrize("how", _HOARDS)
async def test_a_bot_that_hoards_memory_is_killed_and_told_why(tmp_path, how):
    async with sandboxed(tmp_path, memory_mib=64) as arena:
        player = await arena.start(make_bot(tmp_path, f"{_HOARDS[how]}\ntime.sleep(60)"))
    assert player.seat.fault.detail == "it used more than the sandbox's 64 MiB of memory"


async def test_memory_that_could_not_be_counted_is_refused(tmp_path):
    play = """
        import ctypes, mmap
        zero = os.open("/dev/zero", os.O_RDWR)
        print(os.read(zero, 1), attempt(mmap.mmap, zero, 4096), attempt(mmap.mmap, -1, 4096))
        print(attempt(os.memfd_create, "x"), ctypes.CDLL(None).shmget(0, 4096, 0o600))
        print(attempt(mmap.mmap, -1, 2**30, mmap.MAP_PRIVATE))  # never touched
    """
    words = await printed(tmp_path, play, memory_mib=64)
    assert words == ["b'\\x00'", "ENODEV", "EPERM", "ENOSYS", "-1", "ENOMEM"]


async def test_forks_stop_at_the_limit_and_leave_other_bots_theirs(tmp_path):
    play = """
        from handfoot_bot import Bot, run
        children = []
        while len(children) < 80 and attempt(
            lambda: children.append(os.posix_spawnp("sleep", ["sleep", "120"], os.environ))
        ) == "worked":
            pass
        print(len(children), flush=True)
        for child in children[-28:]:  # room for gRPC's threads
            os.kill(child, 9)
            os.waitpid(child, 0)
        run(type("Waits", (Bot,), {"act": lambda self, view: view.legal[0]}))
    """
    bot = make_bot(tmp_path, play)
    async with sandboxed(tmp_path, processes=48) as arena:
        counts = [int((await arena.start_or_raise(bot)).take_usage().output) for _ in range(2)]
    assert all(44 <= count < 48 for count in counts)


async def test_a_bot_that_hoards_sockets_is_killed_and_told_why(tmp_path):
    play = "import socket; held = [socket.socketpair() for _ in range(150)]; time.sleep(60)"
    async with sandboxed(tmp_path) as arena:
        player = await arena.start(make_bot(tmp_path, play))
    assert player.seat.fault.detail == "it opened more than the sandbox's 256 sockets"


async def test_the_scratch_folder_fills_at_its_size(tmp_path):
    play = "print(attempt(write, '/tmp/a', 3), attempt(write, '/dev/shm/b', 3))"
    assert await printed(tmp_path, play, scratch_mib=4) == ["worked", "ENOSPC"]


async def test_a_bot_that_takes_more_cores_is_pinned_to_its_share(tmp_path):
    play = """
        everywhere = os.sched_getaffinity(0)
        for _ in range(4):
            if not os.fork():
                while time.process_time() < 5:
                    pass
                os._exit(0)
        give_up = time.monotonic() + 60
        while len(os.sched_getaffinity(0)) > 1 and time.monotonic() < give_up:
            time.sleep(0.01)
        os.sched_setaffinity(0, everywhere)
        print(len(os.sched_getaffinity(0)))
    """
    assert await printed(tmp_path, play) == ["1"]


async def test_cpu_seconds_and_memory_are_reported_with_those_of_children(tmp_path):
    play = """
        if os.fork():
            os.wait()
        else:
            held = b"x" * 60 * 2**20
            while time.process_time() < 0.2:
                pass
    """
    async with sandboxed(tmp_path) as arena:
        process, _ = await run_to_its_end(arena, make_bot(tmp_path, play))
    cpu_seconds, memory = process.usage()
    assert cpu_seconds >= 0.2
    assert 60 * 2**20 < memory < 100 * 2**20


async def test_how_a_bot_ended_is_told_as_without_the_sandbox(tmp_path):
    async with sandboxed(tmp_path) as arena:
        exits, _ = await run_to_its_end(arena, make_bot(tmp_path, "sys.exit(3)"))
        aborts, _ = await run_to_its_end(arena, make_bot(tmp_path, "os.abort()"))
        _, traceback = await run_to_its_end(arena, make_bot(tmp_path, "1 / 0"))
    assert (exits.status, aborts.status) == (3, -signal.SIGABRT)
    assert 'File "main.py"' in traceback
