"""The services of Linux and macOS. Import them from `system`."""

import sys

assert sys.platform != "win32"

import codecs
import io
import os
import resource
import select
import shlex
import shutil
import signal
import socket
import termios
import time
import tty
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO, Final

UNIX_FAMILY: Final[int] = socket.AF_UNIX
"""The address family of Unix sockets, or 0 where Python has none."""
HAS_SYMLINKS: Final[bool] = True
"""Whether any user may make a symbolic link."""
HAS_CC: Final[bool] = True
"""Whether the C compiler is called `cc`."""
VENV_PYTHON: Final = Path("bin", "python")
"""The interpreter's place in a virtual environment."""

# ---- This process ----


def prepare_streams() -> None:
    """Set up the standard streams of a command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def stop_signals() -> list[signal.Signals]:
    """Return the signals that should end a command as Ctrl-C does."""
    is_under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    return [signal.SIGTERM] if is_under_nohup else [signal.SIGTERM, signal.SIGHUP]


def use_precise_timers() -> None:
    """Make short sleeps end on time. They do here already."""


def raise_open_file_limit() -> None:
    """Raise the limit on open files, which is often as low as 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 8192 if hard == resource.RLIM_INFINITY else min(hard, 8192)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def open_file_limit() -> int:
    """Return how many files this process may have open."""
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if soft == resource.RLIM_INFINITY else soft


def real_time() -> float:
    """Return the seconds on a precise clock. On Linux it also runs while the machine is suspended."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()


# ---- Programs ----


def find_program(name: str, path: str | None = None) -> str | None:
    """Return the file that runs as `name` with this PATH, or None."""
    return shutil.which(name, path=path)


def why_script_cannot_run(script: Path, interpreter: str) -> str | None:
    """Explain any problem with a script whose #! line names this interpreter."""
    if os.path.exists(interpreter):
        return None
    return f"its first line names {interpreter}, which does not exist"


def write_pip_script(path: Path) -> None:
    """Write a command that runs pip with the interpreter beside it, and installs pip first if need be."""
    path.write_text(
        "#!/bin/sh\n"
        'python="$(dirname "$0")/python"\n'
        '"$python" -c "import pip" 2>/dev/null || "$python" -m ensurepip >/dev/null\n'
        'exec "$python" -m pip "$@"\n'
    )
    path.chmod(0o755)


def quote(word: str) -> str:
    """Return a word as the user must type it in a command."""
    return shlex.quote(word)


def describe_exit(status: int) -> str:
    """Say how a process ended, in words that follow "it". A negative status stands for a signal."""
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"


def peak_memory(pid: int) -> int:
    """Return a process's peak resident bytes on Linux. macOS gives only the current size."""
    if sys.platform == "linux":
        with open(f"/proc/{pid}/status", "rb") as file:
            peak = file.read().partition(b"VmHWM:")[2].split(maxsplit=1)
        return int(peak[0]) * 1024 if peak else 0
    import psutil

    return psutil.Process(pid).memory_info().rss


# ---- Files ----


def is_file_name(name: str) -> bool:
    """Return whether a file can have this name."""
    return "\0" not in name


def is_link(path: Path) -> bool:
    return path.is_symlink()


def is_ours(path: Path) -> bool:
    """Return whether the files that this process makes have the same owner as this one."""
    return path.stat().st_uid == os.geteuid()


def remove_lock_file(file: IO[str]) -> None:
    """Remove and close a file whose lock is held, without letting another process lock it in between."""
    with file:
        os.unlink(file.name)


def open_output(descriptor: int) -> io.RawIOBase:
    """Return an unbuffered file that writes to a standard stream, and leaves it open."""
    return io.FileIO(descriptor, "w", closefd=False)


# ---- Pipes ----


def make_pipe() -> tuple[int, int]:
    """Return a pipe's end for `read_pipe`, and its end for writing."""
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    return reading, writing


def read_pipe(pipe: int, size: int) -> bytes | None:
    """Read without waiting. Return b"" at the end, and None if nothing is ready yet."""
    try:
        return os.read(pipe, size)
    except BlockingIOError:
        return None


async def wait_for_pipe(pipe: int) -> None:
    """Wait until it is worth reading the pipe again."""
    import trio

    await trio.lowlevel.wait_readable(pipe)


def wait_for_pipe_in_thread(pipe: int) -> None:
    select.select([pipe], [], [])


# ---- The terminal ----


def is_terminal(stream: IO[str]) -> bool:
    return stream.isatty()


class Keyboard:
    """Reads keys from the terminal as they are pressed. Special keys arrive as escape sequences."""

    def __init__(self) -> None:
        self._mode = termios.tcgetattr(sys.stdin)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def take_over(self) -> None:
        tty.setcbreak(sys.stdin, termios.TCSANOW)

    def give_back(self) -> None:
        with suppress(termios.error):  # the window may have been closed
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, self._mode)

    async def read(self) -> str | None:
        """Wait for typed text. Return None once the terminal is gone."""
        await wait_for_pipe(sys.stdin.fileno())
        data = os.read(sys.stdin.fileno(), 4096)
        return self._decoder.decode(data) if data else None


async def watch_window(
    redraw: Callable[[], Awaitable[None]], while_stopped: Callable[[], AbstractContextManager[None]]
) -> None:
    """Call `redraw` whenever the window changes its size, and after Ctrl-Z has stopped this process."""
    import trio

    with trio.open_signal_receiver(signal.SIGWINCH, signal.SIGTSTP) as signals:
        async for number in signals:
            if number == signal.SIGTSTP:
                with while_stopped():
                    os.kill(os.getpid(), signal.SIGSTOP)
            await redraw()
