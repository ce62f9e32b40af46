"""An environment of its own for a Python bot with a requirements.txt."""

import importlib.util
import sys
from pathlib import Path
from typing import Final

REQUIREMENTS: Final = "requirements.txt"
_FOLDER: Final = ".venv"
_KIT_MODULES: Final = (
    "handfoot",
    "handfoot_bot",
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
    """Link the harness's own kit into the environment. That needs no network, and the bot's packages win."""
    kit = bot / _FOLDER / "kit"
    for name, path in kit_paths().items():
        link = kit.joinpath(*name.split(".")[:-1], path.name)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    (bot / _FOLDER / "lib" / version / "site-packages" / "handfoot-kit.pth").write_text("../../../kit\n")
