"""Start processes on Windows, each in a job object that also holds all its children.

Windows kills a job's processes when the last handle to it is closed, which happens however the referee ends.
So the job does the supervisor's work. `subprocess` is of no use here: it cannot start a process inside a job,
and one that is moved there afterwards is left behind if the referee is killed in between.
"""

import sys

assert sys.platform == "win32"

import ctypes
import os
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from ctypes import byref, c_size_t, c_uint64, c_void_p, sizeof
from ctypes.wintypes import DWORD, HANDLE
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots.processes.process import Launch, Process
from handfoot_harness.machine.scratch import SCRATCH_VARIABLE, scratch_folder
from handfoot_harness.machine.windows import call, find_program, handle_of, make_pipe

_PROCESS_IDS, _EXTENDED_LIMITS = 3, 9  # kinds of information about a job
_KILL_ON_CLOSE, _NO_CRASH_DIALOG = 0x2000, 0x400
_HANDLE_LIST, _JOB_LIST = 0x20002, 0x2000D  # attributes of a new process
_UNICODE_ENVIRONMENT, _HAS_ATTRIBUTES = 0x400, 0x80000
_MAX_LISTED_PROCESSES: Final = 1024
_EXIT_SECONDS: Final = 10

_create_job: Final = ctypes.WinDLL("kernel32", use_last_error=True).CreateJobObjectW
_create_job.restype = HANDLE


class _ExtendedLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (("times", c_uint64 * 2), ("flags", DWORD), ("others", c_uint64 * 15))


class _ProcessIds(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    _fields_ = (("assigned", DWORD), ("listed", DWORD), ("ids", c_size_t * _MAX_LISTED_PROCESSES))


class _StartupInfo(ctypes.Structure):
    """STARTUPINFOEXW."""

    _fields_ = (
        ("size", DWORD),
        ("names", c_void_p * 3),
        ("window", DWORD * 7),
        ("flags", DWORD),
        ("reserved", c_void_p * 2),
        ("streams", HANDLE * 3),
        ("attributes", c_void_p),
    )


class _ProcessInformation(ctypes.Structure):
    _fields_ = (("process", HANDLE), ("thread", HANDLE), ("pid", DWORD), ("thread_id", DWORD))


class _Job:
    """A job object, for one program and all that it starts."""

    def __init__(self) -> None:
        self._handle = HANDLE(_create_job(None, None))
        limits = _ExtendedLimits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
        call("SetInformationJobObject", self._handle, _EXTENDED_LIMITS, byref(limits), sizeof(limits))

    def start(self, launch: Launch, output: int) -> tuple[HANDLE, int]:
        """Start a program that writes to the descriptor `output`, and return its handle and its id."""
        program = _program_of(launch)
        # With UTF-8, a Python bot reads its files and writes its log as it does on Linux.
        variables = sorted({"PYTHONUTF8": "1", **launch.environment}.items())
        started = _ProcessInformation()
        with open(os.devnull, "rb") as nothing, self._startup_info(nothing.fileno(), output) as info:
            call(
                "CreateProcessW",
                program,
                ctypes.create_unicode_buffer(subprocess.list2cmdline([program, *launch.command[1:]])),
                *(None, None, True),
                # A console of its own keeps Ctrl-C from it, so that no bot seems to crash.
                subprocess.CREATE_NO_WINDOW | _UNICODE_ENVIRONMENT | _HAS_ATTRIBUTES,
                ctypes.create_unicode_buffer("".join(f"{name}={value}\0" for name, value in variables)),
                str(launch.folder),
                byref(info),
                byref(started),
            )
        call("CloseHandle", HANDLE(started.thread))
        return HANDLE(started.process), started.pid

    @contextmanager
    def _startup_info(self, stdin: int, output: int) -> Iterator[_StartupInfo]:
        """Yield the settings that put a process in this job, and let it inherit only these two files."""
        handles = (HANDLE * 2)(handle_of(stdin), handle_of(output))
        for descriptor in (stdin, output):
            os.set_inheritable(descriptor, True)
        attributes = ctypes.create_string_buffer(256)
        call("InitializeProcThreadAttributeList", attributes, 2, 0, byref(c_size_t(sizeof(attributes))))
        for kind, value in ((_HANDLE_LIST, handles), (_JOB_LIST, self._handle)):
            size = c_size_t(sizeof(value))
            call("UpdateProcThreadAttribute", attributes, 0, c_size_t(kind), byref(value), size, None, None)
        try:
            yield _StartupInfo(
                size=sizeof(_StartupInfo),
                flags=subprocess.STARTF_USESTDHANDLES,
                streams=(handles[0], handles[1], handles[1]),
                attributes=ctypes.addressof(attributes),
            )
        finally:
            ctypes.windll.kernel32.DeleteProcThreadAttributeList(attributes)

    def members(self) -> list[int]:
        """Return the ids of the job's processes."""
        found = _ProcessIds()
        if not self._handle:
            return []
        with suppress(OSError):  # there are more than the list holds
            call("QueryInformationJobObject", self._handle, _PROCESS_IDS, byref(found), sizeof(found), None)
        return list(found.ids[: found.listed])

    def kill(self) -> None:
        if self._handle:
            call("TerminateJobObject", self._handle, 1)

    async def close(self) -> None:
        """Kill the processes, and wait until they have let go of their files."""
        self.kill()
        with trio.move_on_after(_EXIT_SECONDS, shield=True):
            while self.members():
                await trio.sleep(0.002)
        call("CloseHandle", self._handle)
        self._handle = HANDLE()  # its number may be given to another job


def _program_of(launch: Launch) -> str:
    """Return the file to run. Windows itself would search the referee's folder and PATH, not the bot's."""
    word = launch.command[0]
    own = os.path.normpath(launch.folder / word)
    return find_program(own if os.path.dirname(word) else word, launch.environment.get("PATH")) or own


class SupervisorClient:
    """Starts each program in a job, and tells its `Process` when it has ended."""

    def __init__(self, scratch: Path, nursery: trio.Nursery) -> None:
        self.scratch = scratch
        """A private folder, which is removed in the end."""
        self._nursery = nursery

    async def spawn(self, launch: Launch) -> Process:
        """Start a program. If it cannot be run, the process ends at once, and its `ending` says why."""
        job, (reading, writing) = _Job(), make_pipe()
        process = Process(launch, reading, kill=job.kill, members=lambda _: job.members())
        self._nursery.start_soon(process.read_output)
        try:
            handle, process.pid = job.start(launch, writing)
        except OSError as error:
            process.could_not_run(str(error.strerror).rstrip("."))
            await job.close()
        else:
            self._nursery.start_soon(_wait_for_exit, job, handle, process)
        finally:
            os.close(writing)
        return process


async def _wait_for_exit(job: _Job, handle: HANDLE, process: Process) -> None:
    """Report the program's end, and then end its children."""
    try:
        await trio.lowlevel.WaitForSingleObject(handle.value or 0)
        status = DWORD()
        call("GetExitCodeProcess", handle, byref(status))
        process.exited(status.value, _cpu_seconds(handle), 0)
    finally:
        call("CloseHandle", handle)
        await job.close()


def _cpu_seconds(process: HANDLE) -> float:
    _created, _ended, kernel, user = times = [c_uint64() for _ in range(4)]
    call("GetProcessTimes", process, *map(byref, times))
    return (kernel.value + user.value) / 1e7


@asynccontextmanager
async def open_supervisor(niceness: int = 0) -> AsyncIterator[SupervisorClient]:
    """Yield a way to start programs. When the block ends, so have they and their children.

    Only a league has a use for `niceness`, and it does not run here.
    """
    parent = os.environ.get(SCRATCH_VARIABLE)
    with scratch_folder(Path(parent) if parent else None) as scratch:
        async with trio.open_nursery() as nursery:
            yield SupervisorClient(scratch.resolve(), nursery)
            nursery.cancel_scope.cancel()
