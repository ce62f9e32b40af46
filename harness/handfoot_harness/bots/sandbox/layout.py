"""Build the bubblewrap command that creates one sandbox, and the environment variables inside it."""

import os
import secrets
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

from handfoot_harness.bots.sandbox import syscalls
from handfoot_harness.bots.sandbox.evaluator import WEIGHTS
from handfoot_harness.bots.sandbox.limits import MIB, SandboxLimits
from handfoot_harness.bots.sandbox.runtimes import Runtimes

BOT: Final = Path("/bot")
SOURCE: Final = Path("/run/source")
INITIAL_CACHE: Final = Path("/run/cache")
SOCKET: Final = Path("/run/referee")
PROGRESS: Final = Path("/run/progress")
RELAY_PORT: Final = 50051

_SPARE_USERS: Final = range(0x7000_0000, 0x7FFE_0000)  # above every range that systemd hands out
_THREAD_COUNTS: Final = (
    "GOMAXPROCS",
    "OMP_NUM_THREADS",
    "CARGO_BUILD_JOBS",
    "RAYON_NUM_THREADS",
    "TOKIO_WORKER_THREADS",
)
_NETWORK_FILES: Final = (
    *("resolv.conf", "hosts", "nsswitch.conf"),
    *("ssl/certs", "ssl/cert.pem", "pki/tls/certs", "pki/ca-trust", "pki/java", "ca-certificates"),
)
_CERTIFICATE_VARIABLES: Final = ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "CARGO_HTTP_CAINFO")
_NETWORK_VARIABLES: Final = (
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
    *("PIP_INDEX_URL", "GOPROXY", "GOSUMDB", "NPM_CONFIG_REGISTRY"),
    *_CERTIFICATE_VARIABLES,
)
# If the machine runs out of memory, the kernel should kill bots first. bubblewrap reads descriptors.
_PRELUDE: Final = 'echo 1000 >/proc/self/oom_score_adj; exec "$@" 3<"$0" 4<<END\n{}\nEND'


@dataclass(frozen=True, slots=True, kw_only=True)
class SandboxSpec:
    """Describes one sandbox, for a bot or for a build."""

    folder: Path
    is_build: bool = False
    waits_after_success: bool = False
    """If its command succeeds, it creates the folder `mark` and waits to be killed."""
    socket: Path | None = None
    progress: Path | None = None
    """A named pipe, to which a build writes one byte as it begins each step."""
    initial_cache: Path | None = None
    """A folder that a build can read at `INITIAL_CACHE`."""
    relay: bool = False
    hides_evaluator: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def init(self) -> str:
        """Return the path of the first process's script. It is unique, so it identifies this sandbox."""
        return f"/run/init-{self.id}.py"

    @property
    def mark(self) -> str:
        return f"/tmp/done-{self.id}"


@dataclass(frozen=True, slots=True)
class Layout:
    """Holds what all sandboxes on this machine have in common, and builds their commands."""

    sandbox: SandboxLimits
    bubblewrap: str
    bot_filter: Path
    build_filter: Path
    futex_filter: Path
    runtimes: Runtimes
    changes_user: bool

    def memory_mib(self, spec: SandboxSpec) -> int:
        return self.sandbox.build_memory_mib if spec.is_build else self.sandbox.memory_mib

    def command(self, spec: SandboxSpec, command: Sequence[str]) -> tuple[str, ...]:
        """Return the command line that runs `command` in a new sandbox."""
        user = secrets.choice(_SPARE_USERS) if self.changes_user else os.getuid()
        account = f"bot:x:{user}:{user if self.changes_user else os.getgid()}::/tmp:/bin/sh"
        # Runtimes reserve far more than they use, so this only stops a burst between the monitor's checks.
        data_bytes = (2 * self.memory_mib(spec) + 512) * MIB
        syscall_filter = self.build_filter if spec.is_build else self.bot_filter
        words = (
            *("/bin/sh", "-c", _PRELUDE.format(account), syscall_filter, self.bubblewrap),
            *self._isolation(spec),
            *self._files(spec),
            *("--remount-ro", "/", "--chdir", BOT, "--"),
            *(sys.executable, "-I", "-S", spec.init, user, self.sandbox.processes, data_bytes),
            syscalls.call_number("seccomp"),
            *(RELAY_PORT if spec.relay else "", SOCKET, spec.mark if spec.waits_after_success else ""),
            *command,
        )
        return tuple(map(str, words))

    def environment(self, spec: SandboxSpec) -> dict[str, str]:
        """Return a sandbox's variables. They tell runtimes how many cores and how much memory to use."""
        cores, memory = self.sandbox.cores, self.memory_mib(spec)
        environment = {
            **self.runtimes.environment,
            **dict.fromkeys(_THREAD_COUNTS, str(cores)),
            "HOME": "/tmp",
            "TMPDIR": "/tmp",
            "USER": "bot",
            "LANG": "C.UTF-8",
            "PYTHONUNBUFFERED": "1",
            "JAVA_TOOL_OPTIONS": (
                f"-XX:ActiveProcessorCount={cores} -XX:MaxRAM={memory}m -XX:MaxRAMPercentage=70"
            ),
            "NODE_OPTIONS": f"--max-old-space-size={memory * 7 // 10}",
        }
        if self.has_network(spec):
            environment |= {
                name: text for name, text in os.environ.items() if name.upper() in _NETWORK_VARIABLES
            }
        elif spec.is_build:  # so that they fail at once, instead of trying again for minutes
            environment |= {"PIP_RETRIES": "0", "NPM_CONFIG_FETCH_RETRIES": "0", "CARGO_NET_RETRY": "0"}
        return environment

    def has_network(self, spec: SandboxSpec) -> bool:
        return spec.is_build and self.sandbox.build_network

    def _isolation(self, spec: SandboxSpec) -> Iterator[object]:
        yield from ("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try")
        yield from ("--hostname", "localhost", "--as-pid-1", "--new-session", "--die-with-parent")
        yield from ("--seccomp", 3, "--cap-drop", "ALL")
        if not self.has_network(spec):
            yield "--unshare-net"
        if self.changes_user:  # for the first process alone: the command loses them with its user
            yield from ("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_KILL")
        else:
            yield "--unshare-user"

    def _files(self, spec: SandboxSpec) -> Iterator[object]:
        sandbox = self.sandbox
        yield from _tmpfs("/tmp", sandbox.build_size_mib if spec.is_build else sandbox.scratch_mib)
        yield from ("--proc", "/proc", "--remount-ro", "/proc", *_devices())
        yield from ("--dir", "/etc", "--perms", "0644", "--file", 4, "/etc/passwd")
        yield from self._runtime_files(spec)
        if self.has_network(spec):
            certificates = filter(
                os.path.isabs, (os.environ.get(name, "") for name in _CERTIFICATE_VARIABLES)
            )
            yield from _bind_read_only(*(Path("/etc", name) for name in _NETWORK_FILES))
            yield from _bind_read_only(
                *(Path(path) for path in certificates if not path.startswith(("/etc/ssl/certs/", "/usr/")))
            )
        from handfoot_harness.bots.sandbox import futex_waits, init_main  # only Linux can import these

        yield from ("--dir", "/run", "--ro-bind", init_main.__file__, spec.init)
        yield from ("--ro-bind", futex_waits.__file__, "/run/futex_waits.py")
        yield from ("--ro-bind", self.futex_filter, futex_waits.FILTER)
        if spec.is_build:
            yield from ("--ro-bind", spec.folder, SOURCE, *_tmpfs(BOT, sandbox.build_size_mib))
        else:
            yield from ("--ro-bind", spec.folder, BOT)
        if spec.initial_cache:
            yield from ("--ro-bind", spec.initial_cache, INITIAL_CACHE)
        if spec.progress:
            yield from ("--ro-bind", spec.progress, PROGRESS)
        if spec.socket:
            yield from ("--ro-bind", spec.socket, SOCKET)

    def _runtime_files(self, spec: SandboxSpec) -> Iterator[object]:
        yield from _bind_read_only(*self.runtimes.shown)
        for link, target in self.runtimes.links.items():
            yield from ("--dir", link.parent, "--symlink", target, link)
        for file in WEIGHTS if spec.hides_evaluator else ():
            for place in self._places_inside(file):
                yield from ("--ro-bind", "/dev/null", place)
        hidden = {folder.resolve() for folder in self.sandbox.hidden if os.path.isdir(folder)}
        for folder in sorted(folder for folder in hidden if hidden.isdisjoint(folder.parents)):
            for place in self._places_inside(folder):
                yield from ("--tmpfs", place, "--remount-ro", place)

    def _places_inside(self, path: Path) -> Iterator[Path]:
        """Yield each place at which a sandbox shows a real path. A link may show it in a second place."""
        for runtime in self.runtimes.shown:
            if path.is_relative_to(real := runtime.resolve()):
                yield runtime / path.relative_to(real)


def _bind_read_only(*paths: Path) -> Iterator[object]:
    for path in paths:
        # Without --dir, bubblewrap may create parent folders that only their owner can read.
        yield from ("--dir", path.parent, "--ro-bind-try", path, path)


def _tmpfs(place: object, mib: int) -> tuple[object, ...]:
    return ("--perms", "1777", "--size", mib * MIB, "--tmpfs", place)


def _devices() -> Iterator[object]:
    """Yield the arguments for a minimal /dev. Bubblewrap's own /dev can be written to without limit."""
    yield from ("--dir", "/dev")
    for name in ("null", "full", "random", "urandom"):
        yield from ("--dev-bind", f"/dev/{name}", f"/dev/{name}")
    # This reads as zeros too, but cannot be mapped as shared memory, which would go uncounted.
    yield from ("--dev-bind", "/dev/full", "/dev/zero")
    yield from ("--symlink", "/tmp", "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd")
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        yield from ("--symlink", f"/proc/self/fd/{number}", f"/dev/{name}")


def can_change_user() -> bool:
    """Return whether each sandbox can get a user of its own.

    Only root can do that. It needs to, because the kernel does not limit the number of root's processes.
    """
    if os.geteuid() != 0:
        return False
    try:
        lines = Path("/proc/self/uid_map").read_text().splitlines()
    except FileNotFoundError:
        return True
    ranges = [[*map(int, line.split())] for line in lines]
    return any(
        first <= _SPARE_USERS.start and _SPARE_USERS.stop <= first + count for first, _, count in ranges
    )
