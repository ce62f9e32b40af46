"""Find the wheels of handfoot that the organiser has put in a league's folder, for members to install."""

from dataclasses import dataclass
from pathlib import Path
from typing import Final

from handfoot_harness.league.folder import League

_SYSTEMS: Final = {"win": "Windows", "macosx": "macOS", "linux": "Linux"}
_PROCESSORS: Final = {"amd64": "Intel or AMD", "x86_64": "Intel or AMD", "arm64": "ARM", "aarch64": "ARM"}
_MAC_PROCESSORS: Final = {"x86_64": "Intel", "arm64": "Apple silicon"}


@dataclass(frozen=True, slots=True)
class Wheel:
    path: Path
    system: str
    processor: str


def find_wheels(league: League) -> list[Wheel]:
    """Return the wheels in the folder and in its wheels/. Each platform gets its newest file."""
    paths = [*league.folder.glob("handfoot-*.whl"), *league.folder.glob("wheels/handfoot-*.whl")]
    wheels = {}
    for path in sorted(filter(Path.is_file, paths), key=lambda path: path.stat().st_mtime):
        platform = path.stem.rpartition("-")[2]
        for tag, system in _SYSTEMS.items():
            if tag in platform:
                names = _MAC_PROCESSORS if system == "macOS" else _PROCESSORS
                processor = next((name for end, name in names.items() if platform.endswith(end)), platform)
                wheels[system, processor] = Wheel(path, system, processor)
    return [wheels[key] for key in sorted(wheels)]
