"""Builds ./bot. handfoot runs this in a fresh copy of the folder after every change.

This is in Python because handfoot brings that to every system, and Windows has no `sh`.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

YEAR_2000 = 946_684_800
PROGRAM = "bot.exe" if sys.platform == "win32" else "bot"


def set_times(folder: str, seconds: float, skipping: tuple[str, ...] = ()) -> None:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in skipping]
        for path in (Path(parent, name) for name in folders + files):
            if not path.is_symlink():
                os.utime(path, (seconds, seconds))


if "--dependencies" in sys.argv:
    # This is the prebuild of bot.toml, which has no sources. An empty program compiles the same crates.
    Path("src").mkdir()
    for name in ("build.rs", "src/main.rs"):
        Path(name).write_text("fn main() {}\n")

options = []
if (
    Path("vendor").is_dir()
    and subprocess.run(["cargo", "fetch", "--offline"], capture_output=True).returncode
):
    # As in a league: Cargo's own cache lacks the crates, and vendor/ has them.
    options += ["--offline", "--config", 'source.crates-io.replace-with="vendored-sources"']
    options += ["--config", 'source.vendored-sources.directory="vendor"']
    set_times("vendor", YEAR_2000)  # Cargo would compile a crate again if it were newer than the last build

# All copies share one target folder, so that the dependencies are compiled only once.
target = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "handfoot-cargo-target")
target.mkdir(parents=True, exist_ok=True)
lock = sqlite3.connect(target / "build-lock", timeout=3600)  # SQLite can lock a file on every system
lock.execute("BEGIN EXCLUSIVE")
# Cargo tells versions apart by file times, and would take another copy's binary for this one's.
set_times(".", time.time(), skipping=("vendor", "target"))
if status := subprocess.call(["cargo", "build", "--release", "--target-dir", target, *options]):
    sys.exit(status)
shutil.copy(target / "release" / PROGRAM, PROGRAM)
