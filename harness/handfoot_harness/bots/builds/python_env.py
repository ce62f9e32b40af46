"""Create a Python environment for each bot that is built, so that no build installs into handfoot's own.

A bot with a requirements.txt gets those packages and the kit. Any other bot with a `build` gets an empty
environment that also sees handfoot's packages.
"""

import functools
import importlib.metadata
import importlib.util
import os
import shutil
import site
import sys
import sysconfig
import venv
from pathlib import Path
from typing import Final

from handfoot_bot.internal import find_any_case
from handfoot_harness.machine import system

REQUIREMENTS: Final = "requirements.txt"
PIP_NAMES: Final = ("pip", "pip3", f"pip3.{sys.version_info.minor}")
_FOLDER: Final = ".venv"
_OVERLAY_FOLDER: Final = ".handfoot-venv"
"""Not `.venv`, which the build may want to make for itself."""
_KIT_MODULES: Final = (
    "handfoot",
    "handfoot_bot",
    "handfoot_files",
    "handfoot_protocol",
    "handfoot_rl",
    "hpack",
    "grpc",  # the kit does not use it, but a bot may
    "google.protobuf",
    "google._upb",
    "typing_extensions",
)
_MANIFEST_LIBRARIES: Final = ("msgspec", "tomli")
"""`load` reads a bot.toml with these."""


def find_requirements(bot: Path) -> Path | None:
    found = find_any_case(bot, REQUIREMENTS)
    return found if found and found.is_file() else None


def environment(bot: Path) -> Path | None:
    """Return the virtual environment of the bot in this folder, if it has one."""
    if find_requirements(bot):
        return bot / _FOLDER
    return bot / _OVERLAY_FOLDER if (bot / _OVERLAY_FOLDER / "pyvenv.cfg").is_file() else None


def interpreter(bot: Path) -> str:
    """Return what `python` means for the bot in this folder."""
    own = environment(bot)
    return str(own / system.VENV_PYTHON) if own else sys.executable


def program_folders(bot: Path) -> list[str]:
    """Return the folders that go at the front of the bot's PATH."""
    pythons = [interpreter(bot)] if find_requirements(bot) else [interpreter(bot), sys.executable]
    return list(dict.fromkeys(map(os.path.dirname, pythons)))


def create_environment(bot: Path) -> list[tuple[str, ...]]:
    """Start the environment for a build in this folder, and return the commands that complete it."""
    requirements = find_requirements(bot)
    if requirements is None:
        _create_overlay(bot / _OVERLAY_FOLDER)
        return []
    _add_kit(bot)
    wheels = find_any_case(bot, "wheels")
    offline: tuple[str, ...] = ()
    if wheels and wheels.is_dir():
        # The wheels are for a league's Linux, so other systems may have to download their own.
        offline = ("--find-links", wheels.name, *["--no-index"] * (sys.platform == "linux"))
    install = ("-m", "pip", "install", "--disable-pip-version-check", *offline, "-r", requirements.name)
    return [(sys.executable, "-m", "venv", _FOLDER), (interpreter(bot), *install)]


def _create_overlay(folder: Path) -> None:
    """Create an environment that imports handfoot's packages, pip included, but installs into itself."""
    _remove(folder)
    venv.create(folder, symlinks=system.HAS_SYMLINKS)
    inherited = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    lines = [f"import site; site.addsitedir({path!a})\n" for path in inherited]
    (_site_packages(folder) / "handfoot-packages.pth").write_text("".join(lines))
    for name in PIP_NAMES:
        system.write_pip_script((folder / system.VENV_PYTHON).with_name(name))


def _remove(path: Path) -> None:
    """Remove what the bot brought under an environment's name. It could hold links to write through."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _site_packages(folder: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))


def kit_paths() -> dict[str, Path]:
    """Return the paths of the bot kit and of the packages that it imports, by module name."""
    paths = {}
    for name in (*_KIT_MODULES, *_manifest_modules()):
        if spec := importlib.util.find_spec(name):
            paths[name] = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).resolve()
    return paths


@functools.cache
def _manifest_modules() -> list[str]:
    """Return those libraries' modules. One that mypyc compiled has a second module beside its package."""
    files = (file for name in _MANIFEST_LIBRARIES for file in importlib.metadata.files(name) or ())
    return [
        *_MANIFEST_LIBRARIES,
        *(file.name.partition(".")[0] for file in files if file.match("*__mypyc.*")),
    ]


def _add_kit(bot: Path) -> None:
    """Link the harness's own kit into the environment. That needs no network, and the bot's packages win.

    It is done first: pip must see the kit, and a package could plant links to write through.
    """
    _remove(bot / _FOLDER)
    kit = bot / _FOLDER / "kit"
    for name, path in kit_paths().items():
        link = kit.joinpath(*name.split(".")[:-1], path.name)
        link.parent.mkdir(parents=True, exist_ok=True)
        if system.HAS_SYMLINKS:
            link.symlink_to(path)
        else:
            (shutil.copytree if path.is_dir() else shutil.copyfile)(path, link)

    # With this record, pip takes `handfoot` in a requirements.txt as met, and fetches nothing of that name.
    version = importlib.metadata.version("handfoot")
    record = kit / f"handfoot-{version}.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: handfoot\nVersion: {version}\n")

    packages = _site_packages(bot / _FOLDER)
    packages.mkdir(parents=True, exist_ok=True)
    (packages / "handfoot-kit.pth").write_text(os.path.relpath(kit, packages) + "\n")
