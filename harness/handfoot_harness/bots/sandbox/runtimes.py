"""Find the files that a sandbox may read: the system's programs, Python, the bot kit and toolchains."""

import glob
import os
import re
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from handfoot_harness.bots.builds import python_env

_SYSTEM: Final = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_SYSTEM_PATH: Final = ("/usr/local/bin", "/usr/bin", "/bin")
_SETTINGS: Final = (
    "alternatives",
    "ld.so.*",
    "localtime",
    "os-release",
    "python3*",
    "java*",
    "crypto-policies",
)
_MAVEN_SETTINGS: Final = ("/etc/maven/m2.conf", "/etc/maven/logging", "/etc/m2.conf")
_PYTHON_PARTS: Final = ("bin", "lib", "lib64", "include", "pyvenv.cfg")


@dataclass(frozen=True, slots=True)
class _Toolchain:
    """Says how to find a language's installation: run `program` with `arguments`, and read its output."""

    program: str
    parts: tuple[str, ...]
    """The parts of its home folder to show. The whole folder could be a user's home."""
    arguments: tuple[str, ...]
    home_pattern: str
    """Finds the home folder in the output. The program on the PATH may be a version manager's stub."""


_TOOLCHAINS: Final = (
    _Toolchain("go", ("bin", "pkg", "src", "lib", "go.env", "VERSION"), ("env", "GOROOT"), r"^(/.+)$"),
    _Toolchain("rustc", ("bin", "lib", "libexec"), ("--print", "sysroot"), r"^(/.+)$"),
    _Toolchain("node", ("bin", "lib", "include"), ("-p", "process.execPath"), r"^(/.+)/bin/node$"),
    _Toolchain(
        "java", ("bin", "lib", "conf", "release"), ("-XshowSettings", "-version"), r"java\.home = (/.+)$"
    ),
    _Toolchain("mvn", ("bin", "boot", "lib", "conf"), ("--version",), r"Maven home: (/.+)$"),
)


@dataclass(frozen=True, slots=True)
class Runtimes:
    """Lists the folders, links and variables that let a sandbox run this machine's languages."""

    shown: tuple[Path, ...]
    """The paths to show read-only. None is inside another."""
    links: dict[Path, Path]
    environment: dict[str, str]
    """The variables to set, including the PATH."""


def find_runtimes(more: Iterable[Path]) -> Runtimes:
    """Find the runtimes, with the folders in `more`. This may run toolchains to ask where they are."""
    more = [Path(os.path.abspath(folder)) for folder in more]
    wanted = [*map(Path, (*_SYSTEM, *_MAVEN_SETTINGS)), *more, *_python_files()]
    wanted += [Path(found) for pattern in _SETTINGS for found in glob.glob(f"/etc/{pattern}")]
    path = [str(folder / "bin") for folder in more]
    for toolchain in _TOOLCHAINS:
        if home := _home(toolchain):
            wanted += [home / part for part in toolchain.parts]
            path.append(str(home / "bin"))

    shown = _outermost({form for each in wanted if each.exists() for form in (each, each.resolve())})
    links = {
        link: link.resolve()
        for link in _link_chain(Path(sys.executable))
        if not any(link.is_relative_to(folder) for folder in shown)
    }
    environment = {"PATH": os.pathsep.join(dict.fromkeys([*path, *_SYSTEM_PATH])), **_python_environment()}
    return Runtimes(tuple(shown), links, environment)


def _python_files() -> Iterator[Path]:
    for prefix in {sys.prefix, sys.base_prefix, sys.base_exec_prefix}:
        yield from (Path(prefix, part) for part in _PYTHON_PARTS)
    yield Path(sys.executable).resolve()
    yield from python_env.kit_paths().values()
    if site.ENABLE_USER_SITE:
        yield Path(site.getusersitepackages())


def _python_environment() -> dict[str, str]:
    """Return the variables that Python needs to find the kit where the harness found it."""
    environment = {"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}
    kit = python_env.kit_paths().values()
    entries = [Path(entry).resolve() for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    if needed := [str(entry) for entry in entries if any(path.is_relative_to(entry) for path in kit)]:
        environment["PYTHONPATH"] = os.pathsep.join(needed)
    return environment


def _home(toolchain: _Toolchain) -> Path | None:
    """Return the folder in which a toolchain is installed, or None if it is missing or part of the system."""
    found = shutil.which(toolchain.program)
    if not found:
        return None
    real = Path(found).resolve()
    is_stub = real.name == "rustup" or not real.is_relative_to("/usr")
    if not is_stub:
        return None if os.path.dirname(found) in _SYSTEM_PATH else real.parent.parent
    try:
        result = subprocess.run(
            [found, *toolchain.arguments], cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found_home = re.search(toolchain.home_pattern, os.fsdecode(result.stdout + result.stderr), re.MULTILINE)
    return Path(found_home[1]) if found_home else None


def _outermost(paths: set[Path]) -> list[Path]:
    return sorted(path for path in paths if paths.isdisjoint(path.parents))


def _link_chain(link: Path) -> Iterator[Path]:
    while link.is_symlink():
        yield link
        link = Path(os.path.normpath(link.parent.resolve() / os.readlink(link)))
    yield link
