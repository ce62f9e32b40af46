"""The system calls that a confined process may not make, compiled by the system's libseccomp."""

import ctypes
import errno
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Final

_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_GREATER, _MASKED_EQUAL = 6, 7
_CLONE_NEWUSER, _MAP_SHARED_ANONYMOUS, _F_SETSIG, _PR_SET_PDEATHSIG, _AF_NETLINK = 0x10000000, 0x21, 10, 1, 16

# They seem not to exist, so that libraries fall back on what older kernels have.
_MISSING: Final = (
    # Memory that belongs to no process, and so cannot be counted.
    "memfd_create memfd_secret shmget msgget semget mq_open",
    # Ways to wake from suspension, or to take over the sandbox's first process.
    "timer_create ptrace process_vm_readv process_vm_writev pidfd_getfd",
    # Parts of the kernel that no bot needs. The flags of clone3 are out of a filter's sight.
    "io_uring_setup bpf perf_event_open userfaultfd add_key keyctl request_key syslog unshare setns clone3",
)
# They seem to work. One process group can be suspended in one step, and a bot stays on the cores it is given.
_IGNORED: Final = ("setsid", "setpgid", "sched_setaffinity")
_SIGNAL_ARGUMENT: Final = {
    "kill": 1,
    "tkill": 1,
    "tgkill": 2,
    "rt_sigqueueinfo": 1,
    "rt_tgsigqueueinfo": 2,
    "pidfd_send_signal": 1,
}


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


def _has(argument: int, value: int, mask: int = 0xFFFFFFFF) -> _Comparison:
    """Always masked, as the kernel ignores the upper half of an int."""
    return _Comparison(argument, _MASKED_EQUAL, mask, value)


def _rules() -> Iterator[tuple[str, int, list[_Comparison]]]:
    """Each call's name, the error that it gets, and when."""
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


def write_filter(path: Path) -> None:
    """In the form that bubblewrap loads. Raises `OSError` if libseccomp is missing or refuses a rule."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(ctypes.c_uint32(_ALLOW)))
    try:
        for name, error, comparisons in _rules():
            number = library.seccomp_syscall_resolve_name(name.encode())
            array = (_Comparison * len(comparisons))(*comparisons)
            if library.seccomp_rule_add_array(context, _FAIL_WITH | error, number, len(array), array):
                raise OSError(f"libseccomp is too old to know {name}")
        with path.open("wb") as file:
            if failure := library.seccomp_export_bpf(context, file.fileno()):
                raise OSError(f"libseccomp could not write its filter (error {-failure})")
    finally:
        library.seccomp_release(context)
