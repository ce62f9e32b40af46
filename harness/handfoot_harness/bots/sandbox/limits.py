"""Define and check the limits of a sandbox."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final, Self

from handfoot_harness.errors import HandfootError, UsageError
from handfoot_harness.printing import quantity

MIB: Final = 2**20
_RANGES: Final = {
    "memory_mib": (64, 2**24),
    "processes": (16, 2**16),
    "cores": (1, 2**12),
    "scratch_mib": (1, 2**24),
    "build_seconds": (1, 86_400),
    "build_memory_mib": (64, 2**24),
    "build_size_mib": (1, 2**24),
}


class SandboxError(HandfootError):
    """This machine has no working sandbox. The message says how to get one."""

    exit_code = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class SandboxLimits:
    """Holds the limits for each bot and each build. They include all the processes that it starts."""

    memory_mib: int = 1024
    processes: int = 128
    """Threads count too."""
    cores: int = 1
    scratch_mib: int = 64
    build_seconds: int = 900
    build_memory_mib: int = 4096
    build_size_mib: int = 2048
    """For the bot's folder during its build, and again for the build's scratch folder."""
    build_network: bool = False
    hidden: tuple[Path, ...] = ()
    """Folders that are hidden even if they are inside a runtime's folder."""
    runtimes: tuple[Path, ...] = ()
    """More folders to show read-only, such as another language's. Each one's bin/ joins the PATH."""

    def __post_init__(self) -> None:
        for name, (minimum, maximum) in _RANGES.items():
            value = getattr(self, name)
            if type(value) is not int or not minimum <= value <= maximum:
                raise UsageError(
                    f"The sandbox's {name} must be a whole number from {minimum} to {maximum:,}; "
                    f"got {value!r}."
                )

    def __str__(self) -> str:
        return (
            f"Each bot has {self.memory_mib} MiB of memory, {self.processes} processes and threads, "
            f"{quantity(self.cores, 'core')} in its own turns, {self.scratch_mib} MiB of scratch "
            f"and no network. A build has {self.build_seconds} s, {self.build_memory_mib} MiB of memory, "
            f"{self.build_size_mib} MiB of files and {'the' if self.build_network else 'no'} network."
        )

    def hiding(self, folder: Path) -> Self:
        """Return these limits with one more hidden folder."""
        return replace(self, hidden=(*self.hidden, folder.absolute()))

    def to_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in (*_RANGES, "build_network")}
        return plain | {"hidden": [*map(str, self.hidden)], "runtimes": [*map(str, self.runtimes)]}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        folders: dict[str, Any] = {name: tuple(map(Path, fields[name])) for name in ("hidden", "runtimes")}
        return cls(**fields | folders)


def choose_sandbox(sandbox: bool | SandboxLimits, build_network: bool) -> SandboxLimits | None:
    """Return the limits that the flags --sandbox and --build-network ask for, or None for no sandbox."""
    if build_network and sandbox is not True:
        raise UsageError(
            "--build-network works only with --sandbox. Outside a sandbox, builds always have the network."
        )
    return SandboxLimits(build_network=build_network) if sandbox is True else sandbox or None
