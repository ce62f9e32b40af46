"""Define the system calls that a sandboxed process may not make, and compile them with libseccomp."""

import ctypes
import errno
import signal
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

_ALLOW, _FAIL_WITH, _NOTIFY = 0x7FFF0000, 0x00050000, 0x7FC00000
_NOT_EQUAL, _EQUAL, _GREATER, _MASKED_EQUAL = 1, 4, 6, 7
_UNKNOWN_CALL = -1
_CLONE_NEWUSER, _MAP_SHARED_ANONYMOUS, _F_SETSIG, _PR_SET_PDEATHSIG, _AF_NETLINK = 0x10000000, 0x21, 10, 1, 16

# These calls fail as if they did not exist, so that libraries fall back on what older kernels have.
_MISSING: Final = (
    # Memory that belongs to no process, and so cannot be counted.
    "memfd_create memfd_secret shmget msgget semget mq_open",
    # Ways to wake from suspension, or to take over the sandbox's first process.
    "timer_create ptrace process_vm_readv process_vm_writev pidfd_getfd",
    # Parts of the kernel that no bot needs. A filter cannot read the flags of clone3.
    "io_uring_setup bpf perf_event_open userfaultfd add_key keyctl request_key syslog unshare setns clone3",
)
# These calls succeed but do nothing, so that a bot stays in one process group and on the cores it is given.
_IGNORED: Final = ("setsid", "setpgid", "sched_setaffinity")
_SIGNAL_ARGUMENT: Final = {
    "kill": 1,
    "tkill": 1,
    "tgkill": 2,
    "rt_sigqueueinfo": 1,
    "rt_tgsigqueueinfo": 2,
    "pidfd_send_signal": 1,
}

# Every sandbox shows the same system files, and the seats of one bot share its files too. The kernel keeps
# locks, watches and cached pages for each file, so one sandbox could leave a message there for another.
_FILE_WATCHES: Final = ("inotify_init", "inotify_init1", "fanotify_init")
_PAGE_CACHE_QUERIES: Final = ("mincore", "cachestat", "move_pages")
_REFUSED_FCNTL: Final = {
    "F_SETLEASE": 1024,
    "F_NOTIFY": 1026,
    "F_SET_RW_HINT": 1036,
    "F_SETDELEG": 1040,
}
_LOCKING_FCNTL: Final = {
    "F_SETLK": 6,
    "F_SETLKW": 7,
    "F_SETLK64": 13,
    "F_SETLKW64": 14,
    "F_OFD_SETLK": 37,
    "F_OFD_SETLKW": 38,
}
_RWF_NOWAIT, _RWF_DONTCACHE, _MADV_PAGEOUT = 0x08, 0x80, 21
_FUTEX_WAIT, _FUTEX_WAIT_BITSET, _FUTEX_WAIT_REQUEUE_PI = 0, 9, 11
_FUTEX_COMMAND = 0xFFFFFEFF  # with the flag for a private futex, but without the choice of clock
# Older releases of libseccomp do not know these names. The numbers are the same on x86, ARM and RISC-V.
_RECENT_CALLS: Final = {"futex_waitv": 449, "cachestat": 451, "futex_wait": 455}


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


_Rule = tuple[str, int, list[_Comparison]]
"""A call's name, the error that it gets, and when. With an error of 0, it succeeds and does nothing."""


def _has(argument: int, value: int, mask: int = 0xFFFFFFFF) -> _Comparison:
    """Compare an argument with a value, under a mask, as the kernel ignores the upper half of an int."""
    return _Comparison(argument, _MASKED_EQUAL, mask, value)


def _containment_rules() -> Iterator[_Rule]:
    """Stop a sandbox from escaping its limits or its suspension."""
    for name in " ".join(_MISSING).split():
        yield name, errno.ENOSYS, []
    for name in _IGNORED:
        yield name, 0, []
    for name, argument in _SIGNAL_ARGUMENT.items():
        yield name, errno.EPERM, [_has(argument, signal.SIGCONT)]
    yield "fcntl", errno.EPERM, [_has(1, _F_SETSIG), _has(2, signal.SIGCONT)]
    yield "prctl", errno.EPERM, [_has(0, _PR_SET_PDEATHSIG), _has(1, signal.SIGCONT)]
    yield "clone", errno.EPERM, [_has(0, signal.SIGCONT, mask=0xFF)]
    yield "clone", errno.EPERM, [_has(0, _CLONE_NEWUSER, mask=_CLONE_NEWUSER)]
    yield "mmap", errno.EPERM, [_has(3, _MAP_SHARED_ANONYMOUS, mask=_MAP_SHARED_ANONYMOUS)]
    # Some later families, such as a virtual machine's link to its host, ignore network namespaces.
    yield "socket", errno.EAFNOSUPPORT, [_Comparison(0, _GREATER, _AF_NETLINK, 0)]


def _observation_rules() -> Iterator[_Rule]:
    """Stop a sandbox from seeing which shared files another one opens or reads."""
    for name in (*_FILE_WATCHES, *_PAGE_CACHE_QUERIES):
        yield name, errno.ENOSYS, []
    for name in ("fcntl", "fcntl64"):
        for command in _REFUSED_FCNTL.values():
            yield name, errno.EINVAL, [_has(1, command)]
    for flag in (_RWF_NOWAIT, _RWF_DONTCACHE):
        yield "preadv2", errno.EOPNOTSUPP, [_has(5, flag, mask=flag)]
    # These drop pages from the cache, after which the time of a read would show who else has read them.
    yield "fadvise64", 0, []
    yield "madvise", 0, [_has(2, _MADV_PAGEOUT)]
    yield "process_madvise", errno.ENOSYS, []
    # The usual ways to wait on a shared futex go to `futex_waits`. These are the others.
    for name in ("futex_waitv", "futex_wait", "futex_time64"):
        yield name, errno.ENOSYS, []
    yield "futex", errno.ENOSYS, [_has(1, _FUTEX_WAIT_REQUEUE_PI, mask=_FUTEX_COMMAND)]


def _marking_rules() -> Iterator[_Rule]:
    """Stop a bot from marking shared files. A build knows no cards, and its tools need these calls.

    A filter cannot tell a shared file from a private one. The calls seem to succeed, because programs such
    as SQLite stop if they fail. F_GETLK is allowed: it finds no lock, since no bot can take one.
    """
    yield "flock", 0, []
    for name in ("fcntl", "fcntl64"):
        for command in _LOCKING_FCNTL.values():
            yield name, 0, [_has(1, command)]
    # Whoever may write to /dev/null may also set its times. `Path.touch` takes success to mean that the
    # file exists, so its form of the call (a path and no times) must fail. It then creates the file.
    no_path, path = _Comparison(1, _EQUAL, 0, 0), _Comparison(1, _NOT_EQUAL, 0, 0)
    no_times, times = _Comparison(2, _EQUAL, 0, 0), _Comparison(2, _NOT_EQUAL, 0, 0)
    yield "utimensat", errno.EPERM, [path, no_times]
    yield "utimensat", 0, [path, times]
    yield "utimensat", 0, [no_path]
    for name in ("utime", "utimes", "futimesat"):
        yield name, 0, []


def write_filter(path: Path, *, for_build: bool) -> None:
    """Write a filter for bubblewrap to load. Raises `OSError` if libseccomp is missing or refuses a rule."""
    rules = [*_containment_rules(), *_observation_rules(), *(() if for_build else _marking_rules())]
    _compile(path, ((name, _FAIL_WITH | error, comparisons) for name, error, comparisons in rules))


def write_futex_filter(path: Path) -> None:
    """Write the filter that hands waits on shared futexes to the sandbox's first process."""
    waits = (_FUTEX_WAIT, _FUTEX_WAIT_BITSET)
    _compile(path, (("futex", _NOTIFY, [_has(1, wait, mask=_FUTEX_COMMAND)]) for wait in waits))


def call_number(name: str) -> int:
    """Return a system call's number on this machine."""
    number: int = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(name.encode())
    return _RECENT_CALLS.get(name, number) if number == _UNKNOWN_CALL else number


def _compile(path: Path, actions: Iterable[tuple[str, int, list[_Comparison]]]) -> None:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(ctypes.c_uint32(_ALLOW)))
    try:
        for name, action, comparisons in actions:
            array = (_Comparison * len(comparisons))(*comparisons)
            if library.seccomp_rule_add_array(context, action, call_number(name), len(array), array):
                raise OSError(f"libseccomp is too old to know {name}")
        with path.open("wb") as file:
            if failure := library.seccomp_export_bpf(context, file.fileno()):
                raise OSError(f"libseccomp could not write its filter (error {-failure})")
    finally:
        library.seccomp_release(context)
