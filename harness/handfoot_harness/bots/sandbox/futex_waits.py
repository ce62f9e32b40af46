"""Carry out a sandbox's waits on shared futexes, so that no other sandbox can wake or count them.

The kernel identifies a shared futex by its file, and all sandboxes can map the same files. The waits cannot
simply be refused, because `pthread_join` and `multiprocessing` use them. So seccomp passes each wait to the
sandbox's first process, which polls the futex's value. The wait never reaches the kernel's queue. Private
futexes, which threads use for their locks, are not affected.

This runs beside `init_main`, on the standard library alone.
"""

import ctypes
import errno
import fcntl
import os
import select
import struct
import time

FILTER = "/run/futex-filter"

_SET_MODE_FILTER, _NEW_LISTENER, _INSTRUCTION_BYTES = 1, 8, 8
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_NOTIFICATION, _RESPONSE, _TIMESPEC = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI"), struct.Struct("ll")
_FUTEX_WAIT, _FUTEX_CLOCK_REALTIME = 0, 0x100
_PR_SET_PDEATHSIG = 1
_SHORTEST_POLL, _LONGEST_POLL = 0.0001, 0.01
# A wake that leaves the value unchanged cannot be seen. Callers must expect false wakes, so give them one.
_FALSE_WAKE_SECONDS = 0.1


class _Wait:
    """Represents one thread that is waiting on a shared futex."""

    def __init__(self, notification: bytes) -> None:
        fields = _NOTIFICATION.unpack(notification)
        self.id, self.thread = fields[:2]
        self._address, operation, expected, timeout = fields[6:10]
        self._expected = struct.pack("I", expected & 0xFFFFFFFF)
        self.began = time.monotonic()
        self._deadline = self._read_deadline(operation, timeout) if timeout else float("inf")

    def result(self, now: float) -> int | None:
        """Return the error that ends the wait (0 for a wake), or None while it goes on."""
        if self._read(self._address, 4) not in (self._expected, None):
            return errno.EAGAIN
        if now >= self._deadline:
            return errno.ETIMEDOUT
        return 0 if now >= self.began + _FALSE_WAKE_SECONDS else None

    def _read_deadline(self, operation: int, address: int) -> float:
        if not (data := self._read(address, _TIMESPEC.size)):
            return self.began + _FALSE_WAKE_SECONDS
        whole, nanoseconds = _TIMESPEC.unpack(data)
        seconds: float = whole + nanoseconds / 1e9
        if operation & 0xFF == _FUTEX_WAIT:  # only this one is relative
            return self.began + seconds
        return seconds - time.time() + self.began if operation & _FUTEX_CLOCK_REALTIME else seconds

    def _read(self, address: int, size: int) -> bytes | None:
        try:
            with open(f"/proc/{self.thread}/mem", "rb", buffering=0) as memory:
                data = os.pread(memory.fileno(), size, address)
        except (OSError, OverflowError):
            return None
        return data if len(data) == size else None


def intercept(seccomp_call: int) -> int | None:
    """Install the filter for this process and its future children, and return its listening descriptor.

    Returns None where a parent may not read its children's memory, or a container has a listener already.
    """
    try:
        with open("/proc/sys/kernel/yama/ptrace_scope", "rb") as scope:
            if int(scope.read()) > 1:
                return None
    except FileNotFoundError:
        pass
    with open(FILTER, "rb") as file:
        code = ctypes.create_string_buffer(data := file.read())
    program = struct.pack("HP", len(data) // _INSTRUCTION_BYTES, ctypes.addressof(code))
    numbers = map(ctypes.c_long, (seccomp_call, _SET_MODE_FILTER, _NEW_LISTENER))
    listener: int = ctypes.CDLL(None, use_errno=True).syscall(*numbers, program)
    if listener < 0 and (error := ctypes.get_errno()) != errno.EBUSY:
        raise OSError(error, f"seccomp cannot notify: {os.strerror(error)}")
    return listener if listener >= 0 else None


def serve(listener: int, command: int, user: int) -> None:
    """Answer waits, and reap other processes, until the command has ended. The caller reaps that one."""
    signal = __import__("_signal")  # `signal` itself is slow to import
    signalled, signalling = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(signalling, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    if user != os.getuid():  # only the command's user may read its memory
        libc = ctypes.CDLL(None)
        for change in (libc.setfsgid, libc.setfsuid):
            change(user)
            libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # each change cancels --die-with-parent

    waits: dict[int, _Wait] = {}
    while True:
        while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if ended.si_pid == command:
                return
            os.waitpid(ended.si_pid, 0)
        ready = select.select([listener, signalled], [], [], _poll_seconds(waits))[0]
        if signalled in ready:
            os.read(signalled, 4096)
        if listener in ready and (notification := _ioctl(listener, _RECEIVE, bytes(_NOTIFICATION.size))):
            wait = _Wait(notification)
            waits[wait.thread] = wait
        for wait in list(waits.values()):
            if (error := wait.result(time.monotonic())) is not None:
                _ioctl(listener, _SEND, _RESPONSE.pack(wait.id, 0, -error, 0))
                del waits[wait.thread]


def _poll_seconds(waits: dict[int, _Wait]) -> float | None:
    """Poll less often as the newest wait grows older, since most waits are short or last for ever."""
    if not waits:
        return None
    age = time.monotonic() - max(wait.began for wait in waits.values())
    return min(max(age / 2, _SHORTEST_POLL), _LONGEST_POLL)


def _ioctl(listener: int, request: int, data: bytes) -> bytes | None:
    """Return the kernel's reply, or None if a signal has interrupted the wait, which then starts again."""
    while True:
        try:
            return fcntl.ioctl(listener, request, data)
        except InterruptedError:
            continue
        except FileNotFoundError:
            return None
