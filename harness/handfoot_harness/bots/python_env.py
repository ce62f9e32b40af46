"""An environment of its own for a Python bot with a requirements.txt."""

import importlib.metadata
import importlib.util
import os
import sys
import sysconfig
from pathlib import Path
from typing import Final

REQUIREMENTS: Final = "requirements.txt"
_FOLDER: Final = ".venv"
_KIT_MODULES: Final = (
    "handfoot",
    "handfoot_bot",
    "handfoot_protocol",
    "handfoot_rl",
    "grpc",
    "google.protobuf",
    "google._upb",
    "typing_extensions",
)


def interpreter(bot: Path) -> str:
    """What `python` means for the bot in this folder."""
    return str(bot / _FOLDER / "bin" / "python") if (bot / REQUIREMENTS).is_file() else sys.executable


def setup_commands(bot: Path) -> list[tuple[str, ...]]:
    if not (bot / REQUIREMENTS).is_file():
        return []
    offline = ("--no-index", "--find-links", "wheels") if (bot / "wheels").is_dir() else ()
    install = ("-m", "pip", "install", "--disable-pip-version-check", *offline, "-r", REQUIREMENTS)
    return [(sys.executable, "-m", "venv", _FOLDER), (interpreter(bot), *install)]


def kit_paths() -> dict[str, Path]:
    """The kit and what it imports, by module name."""
    paths = {}
    for name in _KIT_MODULES:
        if spec := importlib.util.find_spec(name):
            paths[name] = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).resolve()
    return paths


def add_kit(bot: Path) -> None:
    """Link the harness's own kit into the environment. That needs no network, and the bot's packages win.

    It precedes `setup_commands`: pip must see the kit, and a package could plant links to write through.
    """
    kit = bot / _FOLDER / "kit"
    for name, path in kit_paths().items():
        link = kit.joinpath(*name.split(".")[:-1], path.name)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)

    # With this record, pip takes `handfoot` in a requirements.txt as met, and fetches nothing of that name.
    version = importlib.metadata.version("handfoot")
    record = kit / f"handfoot-{version}.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: handfoot\nVersion: {version}\n")

    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(bot / _FOLDER)}))
    packages.mkdir(parents=True, exist_ok=True)
    (packages / "handfoot-kit.pth").write_text(os.path.relpath(kit, packages) + "\n")
