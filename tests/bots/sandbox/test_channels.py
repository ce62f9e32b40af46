"""Two seats of one bot cannot pass messages through the files that both can see."""

import signal
import textwrap

import psutil
import pytest
import trio

from handfoot_harness.referee.grpc_seat import GrpcSeat
from tests.bots.sandbox.trials import make_bot, printed, sandboxed

# Each seat looks for the other's marks, leaves its own, and then looks for the other's activity.
_SEAT = """
import ctypes, fcntl, mmap, select, signal, struct, threading
libc = ctypes.CDLL(None, use_errno=True)
signal.signal(signal.SIGIO, lambda *_: found.add("signal from a watch or a lease"))
found = set()
paths = ["main.py", ".", sys.executable, "/usr", "/dev/null", "/dev/urandom", "/proc/self/ns/user"]
files = {path: os.open(path, os.O_RDONLY) for path in paths}

def lock(kind, start):
    return struct.pack("hhqqi4x", kind, 0, start, 1, 0)

def times():
    return [(each.st_atime_ns, each.st_mtime_ns) for each in map(os.stat, [*paths[:2], "/dev/full", "data"])]

for path, file in files.items():
    for kind, start in (("POSIX lock", 7001), ("OFD lock", 7002)):
        for query in (fcntl.F_GETLK, fcntl.F_OFD_GETLK):
            if fcntl.fcntl(file, query, lock(fcntl.F_WRLCK, start))[0] != fcntl.F_UNLCK:
                found.add(f"{kind} on {path}")
    if attempt(fcntl.flock, file, fcntl.LOCK_EX | fcntl.LOCK_NB) != "worked":
        found.add(f"flock on {path}")
if " 7002 7002" in open("/proc/locks").read():
    found.add("/proc/locks")

for file in files.values():
    # The kernel ignores the upper half of the command, so the filter must too.
    libc.fcntl(file, ctypes.c_long(2**32 + fcntl.F_SETLK), lock(fcntl.F_RDLCK, 7001))
    attempt(fcntl.fcntl, file, fcntl.F_SETLKW, lock(fcntl.F_RDLCK, 7001))
    attempt(fcntl.fcntl, file, fcntl.F_OFD_SETLK, lock(fcntl.F_RDLCK, 7002))
if os.get_blocking(0):
    os.set_blocking(0, False)
else:
    found.add("flags of standard input")
open("data").read()
attempt(os.utime, "/dev/full")
attempt(os.utime, os.open("/dev/full", os.O_WRONLY))
libc.utimensat(-100, b"/dev/full", struct.pack("4q", 0, 2**30 - 1, 0, 2**30 - 1), 0)  # UTIME_NOW

libc.mmap.restype = ctypes.c_void_p
word = ctypes.c_void_p(libc.mmap(None, 4, mmap.PROT_READ, mmap.MAP_PRIVATE, os.open("data", 0), 0))
futex = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(b"futex")
if libc.syscall(futex, word, 1, 99, None, None, 0) > 0:  # FUTEX_WAKE
    found.add("futex")

def wait(operation):
    while True:
        libc.syscall(futex, word, operation, ctypes.c_int.from_address(word.value), None, None, -1)

for operation in (0, 9, 9 | 256):  # FUTEX_WAIT, and FUTEX_WAIT_BITSET with either clock
    threading.Thread(target=wait, args=[operation], daemon=True).start()
time.sleep(0.1)

before = times()
attempt(fcntl.fcntl, files["."], fcntl.F_NOTIFY, fcntl.DN_ACCESS)
if (watch := libc.inotify_init()) >= 0:
    libc.inotify_add_watch(watch, b"data", 1)

def report(*_):
    if watch >= 0 and select.select([watch], [], [], 0)[0]:
        found.add("inotify")
    if times() != before:
        found.add("file times")
    print("found", sorted(found), flush=True)

signal.signal(signal.SIGUSR1, report)
print("ready", flush=True)
time.sleep(600)
"""


async def _next_line(process):
    output = ""
    while not output.endswith("\n"):
        assert not process.ended.is_set(), output + process.take_output()
        await trio.sleep(0.02)
        output += process.take_output()
    return output.strip()


async def test_a_seat_finds_no_lock_watch_futex_or_time_of_its_partner(tmp_path):
    bot = make_bot(tmp_path, _SEAT, files={"data": "shared"})
    async with sandboxed(tmp_path) as arena:
        program = await arena.builder.program(bot)
        seats = []
        for _ in range(2):
            with arena.server.invite(GrpcSeat(arena.server.clock)) as invitation:
                seats.append(await arena._starter.start_bot(program.launch, invitation.socket, "", tcp=False))
                assert await _next_line(seats[-1]) == "ready"
        found = []
        for seat in seats:
            psutil.Process(seat.pid).children(recursive=True)[-1].send_signal(signal.SIGUSR1)
            found.append(await _next_line(seat))
            seat.kill()
    assert found == ["found []"] * 2


@pytest.mark.parametrize("stage", ["play", "build"])
async def test_it_cannot_watch_files_or_ask_what_is_in_the_page_cache(tmp_path, stage):
    code = textwrap.dedent("""
        import ctypes, fcntl, mmap
        libc = ctypes.CDLL(None, use_errno=True)
        def call(function, *arguments):
            return errno.errorcode[ctypes.get_errno()] if function(*arguments) < 0 else "worked"
        write("/tmp/own", 1)
        own, shared = os.open("/tmp/own", os.O_RDONLY), os.open(sys.executable, os.O_RDONLY)
        print(call(libc.inotify_init1, 0), call(libc.fanotify_init, 0x200, 0))
        print(call(libc.mincore, None, 0, None), call(libc.syscall, 451, own, None, None, 0))
        print(attempt(fcntl.fcntl, own, fcntl.F_SETLEASE, fcntl.F_RDLCK))
        print(attempt(fcntl.fcntl, os.open("/usr", os.O_RDONLY), fcntl.F_NOTIFY, fcntl.DN_ACCESS))
        print(attempt(os.preadv, shared, [bytearray(1)], 0, os.RWF_NOWAIT))
        print(attempt(os.posix_fadvise, -1, 0, 0, os.POSIX_FADV_DONTNEED))  # only a real call gives EBADF
    """)
    if stage == "play":
        said = await printed(tmp_path, code)
    else:
        build = f"sys.stdout = open('said', 'w')\n{code}\nsys.stdout.close()"
        said = await printed(tmp_path, "print(open('said').read())", build)
    assert said == [*["ENOSYS"] * 4, "EINVAL", "EINVAL", "ENOTSUP", "worked"]


async def test_sqlite_multiprocessing_and_file_copies_work_and_a_build_has_real_locks(tmp_path):
    build = """
        import fcntl, sqlite3
        with sqlite3.connect("book.db") as book:
            book.execute("create table moves as select 'draw'")
        fcntl.flock(held := open("book.db"), fcntl.LOCK_EX)
        assert attempt(fcntl.flock, open("book.db"), fcntl.LOCK_EX | fcntl.LOCK_NB) == "EAGAIN"
    """
    play = """
        import multiprocessing, pathlib, shutil, sqlite3, subprocess
        print(*sqlite3.connect("book.db").execute("select * from moves").fetchone())
        for mode in ("delete", "wal"):
            shutil.copy2("book.db", path := f"/tmp/{mode}.db")
            with sqlite3.connect(path) as writer:
                print(*writer.execute(f"pragma journal_mode = {mode}").fetchone())
                writer.execute("insert into moves values ('take')")
            print(*sqlite3.connect(path).execute("select count(*) from moves").fetchone())
        pathlib.Path("/tmp/a").touch()
        subprocess.run(["touch", "/tmp/b"], check=True)
        print(os.path.exists("/tmp/a") and os.path.exists("/tmp/b"))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(sum(pool.map(abs, range(-9, 0))))
        began = time.monotonic()
        print(multiprocessing.Semaphore(0).acquire(timeout=0.3), time.monotonic() - began >= 0.29)
    """
    said = await printed(tmp_path, play, build)
    assert said == ["draw", "delete", "2", "wal", "2", "True", "45", "False", "True"]
