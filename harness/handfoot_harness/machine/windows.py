"""The services of Windows. Import them from `system`. `posix.py` says what each is for."""

import sys

assert sys.platform == "win32"

import ctypes
import errno
import io
import msvcrt
import os
import re
import signal
import stat
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, suppress
from ctypes import byref
from ctypes.wintypes import BOOL, DWORD, HANDLE, WCHAR, WORD
from pathlib import Path
from typing import IO, Any, Final

from handfoot_harness.machine.file_names import is_windows_name

UNIX_FAMILY: Final[int] = 0
HAS_SYMLINKS: Final[bool] = False
HAS_CC: Final[bool] = False
VENV_PYTHON: Final = Path("Scripts", "python.exe")

_KERNEL: Final = ctypes.WinDLL("kernel32", use_last_error=True)


def call(function: str, *arguments: object) -> None:
    """Call a function of kernel32 that returns FALSE when it fails, and raise `OSError` then."""
    if not getattr(_KERNEL, function)(*arguments):
        raise ctypes.WinError(ctypes.get_last_error())


def handle_of(descriptor: int) -> HANDLE:
    return HANDLE(msvcrt.get_osfhandle(descriptor))


# ---- This process ----

_ESCAPE_SEQUENCES: Final = 0x4  # ENABLE_VIRTUAL_TERMINAL_PROCESSING


def prepare_streams() -> None:
    """Let consoles take escape sequences, and write the same bytes to files and pipes as on Linux."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if is_terminal(stream):
            stream.reconfigure(errors="replace")
            with suppress(OSError):  # the legacy console has none
                _set_console_mode(stream, _console_mode(stream) | _ESCAPE_SEQUENCES)
        else:
            output = io.BufferedWriter(open_output(stream.fileno()))
            at_once = stream.line_buffering or stream.write_through
            setattr(sys, name, io.TextIOWrapper(output, "utf-8", "replace", "\n", line_buffering=at_once))


def stop_signals() -> list[signal.Signals]:
    return [signal.SIGBREAK]


def use_precise_timers() -> None:
    """Ask for timers of 1 ms. With the usual 16 ms, the referee would always seem to be held up."""
    ctypes.WinDLL("winmm").timeBeginPeriod(1)


def raise_open_file_limit() -> None:
    """Do nothing, because the limit is fixed."""


def open_file_limit() -> int:
    return 8192  # the C library's limit, which sockets do not count toward


def real_time() -> float:
    return time.perf_counter()  # before Python 3.13, `monotonic` has steps of 16 ms


# ---- Programs ----

_PROGRAM_SUFFIXES: Final = (".exe", ".com", ".cmd", ".bat")
_CRASHES: Final = {
    0xC0000005: "access violation",
    0xC00000FD: "stack overflow",
    0xC0000135: "a DLL is missing",
    0xC0000409: "aborted",
}


def find_program(name: str, path: str | None = None) -> str | None:
    """Find a program with or without its suffix. `shutil.which` would look in the current folder first."""
    folders = [""] if os.path.isabs(name) else (path or os.environ.get("PATH", "")).split(os.pathsep)
    suffixes = ("",) if name.lower().endswith(_PROGRAM_SUFFIXES) else _PROGRAM_SUFFIXES
    files = (os.path.join(folder.strip('"'), name + suffix) for folder in folders for suffix in suffixes)
    return next((file for file in files if os.path.isabs(file) and os.path.isfile(file)), None)


def why_script_cannot_run(script: Path, interpreter: str) -> str | None:
    return f"Windows cannot run the script {script.name} by itself. Name its interpreter before it"


def write_pip_script(path: Path) -> None:
    Path(f"{path}.cmd").write_text(
        "@echo off\n"
        '"%~dp0python" -c "import pip" 2>nul || "%~dp0python" -m ensurepip >nul\n'
        '"%~dp0python" -m pip %*\n'
    )


def quote(word: str) -> str:
    """Quote a word for both cmd and PowerShell. Only PowerShell can take `$`, `%` and the like as text."""
    if re.fullmatch(r"[\w+=:./\\-][\w@+=:./\\-]*", word):
        return word
    if re.search(r"""[$`%"“”„]|\\$""", word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


def describe_exit(status: int) -> str:
    if status < 0x80000000:
        return f"exited with status {status}"
    return f"ended with code 0x{status:X}" + (f" ({_CRASHES[status]})" if status in _CRASHES else "")


def peak_memory(pid: int) -> int:
    import psutil

    return int(psutil.Process(pid).memory_info().peak_wset)


# ---- Files ----


def is_file_name(name: str) -> bool:
    return is_windows_name(name)


def is_link(path: Path) -> bool:
    """Return whether the path is a symbolic link or a junction."""
    return path.lstat().st_reparse_tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)


def is_ours(path: Path) -> bool:
    return True  # new files take their permissions from their folder, whoever makes them


def remove_lock_file(file: IO[str]) -> None:
    """Close a lock file, and remove it unless another process has opened it."""
    file.close()
    with suppress(PermissionError):
        os.unlink(file.name)


class _Output(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:  # this is how Windows reports that the reader has gone
                raise BrokenPipeError from None
            raise


def open_output(descriptor: int) -> io.RawIOBase:
    """Return a file that takes UTF-8. `open` gives a console one that works under any code page."""
    if os.isatty(descriptor):
        return open(descriptor, "wb", buffering=0, closefd=False)
    return _Output(descriptor, "w", closefd=False)


# ---- Pipes ----

# Nothing can wait for an anonymous pipe without reading it. So pipes are large, and are polled.
_PIPE_BYTES: Final = 2**20
_POLL_SECONDS: Final = 0.1


def make_pipe() -> tuple[int, int]:
    ends = HANDLE(), HANDLE()
    call("CreatePipe", *map(byref, ends), None, _PIPE_BYTES)
    reading, writing = (msvcrt.open_osfhandle(end.value or 0, os.O_NOINHERIT) for end in ends)
    return reading, writing


def read_pipe(pipe: int, size: int) -> bytes | None:
    ready = DWORD()
    try:
        call("PeekNamedPipe", handle_of(pipe), None, 0, None, byref(ready), None)
    except BrokenPipeError:
        return b""
    return os.read(pipe, min(size, ready.value)) if ready.value else None


async def wait_for_pipe(pipe: int) -> None:
    import trio

    await trio.sleep(_POLL_SECONDS)


def wait_for_pipe_in_thread(pipe: int) -> None:
    time.sleep(_POLL_SECONDS)


# ---- The terminal ----

_KEY_EVENT: Final = 1
_CTRL_C_AND_SELECTION: Final = 0x1 | 0x40 | 0x80  # ENABLE_PROCESSED_INPUT, _QUICK_EDIT_MODE, _EXTENDED_FLAGS
_SEQUENCES: Final = dict(zip(range(0x21, 0x29), ("5~", "6~", "F", "H", "D", "A", "C", "B"), strict=True))
"""By virtual key code: Page Up, Page Down, End, Home and the arrows."""


class _InputRecord(ctypes.Structure):
    """An INPUT_RECORD, with the fields that it has for a key."""

    _fields_ = (
        ("kind", WORD),
        ("is_down", BOOL),
        ("repeats", WORD),
        ("key", WORD),
        ("scan_code", WORD),
        ("character", WCHAR),
        ("modifiers", DWORD),
    )


def _console_mode(stream: IO[str]) -> int:
    mode = DWORD()
    call("GetConsoleMode", handle_of(stream.fileno()), byref(mode))
    return mode.value


def _set_console_mode(stream: IO[str], mode: int) -> None:
    call("SetConsoleMode", handle_of(stream.fileno()), mode)


def is_terminal(stream: IO[str]) -> bool:
    """Return whether the stream is a console. `isatty` also says so of NUL."""
    try:
        _console_mode(stream)
    except OSError:
        return False
    return True


class Keyboard:
    def __init__(self) -> None:
        self._mode = _console_mode(sys.stdin)

    def take_over(self) -> None:
        _set_console_mode(sys.stdin, self._mode & _CTRL_C_AND_SELECTION)

    def give_back(self) -> None:
        with suppress(OSError):
            _set_console_mode(sys.stdin, self._mode)

    async def read(self) -> str | None:
        import trio

        console, event = handle_of(sys.stdin.fileno()), _InputRecord()
        await trio.lowlevel.WaitForSingleObject(console.value or 0)
        call("ReadConsoleInputW", console, byref(event), 1, byref(DWORD()))
        if event.kind != _KEY_EVENT or not event.is_down:
            return ""
        typed = f"\x1b[{_SEQUENCES[event.key]}" if event.key in _SEQUENCES else event.character.strip("\0")
        return str(typed * event.repeats)


async def watch_window(
    redraw: Callable[[], Awaitable[None]], while_stopped: Callable[[], AbstractContextManager[None]]
) -> None:
    import trio

    size = os.get_terminal_size()
    while True:
        await trio.sleep(_POLL_SECONDS)
        if size != (size := os.get_terminal_size()):
            await redraw()
