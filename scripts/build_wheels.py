"""Write a wheel for each system to a folder, by default `dist/`. Zig compiles the native core for all."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from build_native import ZIG_TARGETS

ROOT = Path(__file__).resolve().parents[1]


def build_wheel(folder: Path, platform: str) -> None:
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"HANDFOOT_WHEEL_PLATFORM": platform}, check=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "dist"
    folder.mkdir(parents=True, exist_ok=True)  # or the builds would race to make it
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(partial(build_wheel, folder), ZIG_TARGETS))
