"""Read the bot.toml in a bot's folder, or explain why there is none."""

from pathlib import Path

from handfoot_bot.internal import MANIFEST_FILE, Manifest, find_any_case, read_manifest_file
from handfoot_harness.errors import UsageError, as_usage_error


def find_misnamed(folder: Path, name: str) -> str | None:
    """Find a file that was probably meant to be `name`, such as one to which Notepad added `.txt`."""
    stem, suffix = name.split(".")
    likely = {
        f"{name}.txt",
        f"{name}.rtf",
        f"{stem}.txt",
        f"{stem}s.{suffix}",
        f"{stem.rstrip('s')}.{suffix}",
    }
    return next((path.name for path in sorted(folder.iterdir()) if path.name.lower().strip() in likely), None)


def read_manifest(folder: Path, shown_as: object = None) -> Manifest:
    """Read the bot.toml in a folder. Error messages call the folder `shown_as`, if that is given."""
    shown = shown_as or folder
    path = find_any_case(folder, MANIFEST_FILE)
    if path is None:
        if misnamed := find_misnamed(folder, MANIFEST_FILE):
            raise UsageError(f"{shown} has no {MANIFEST_FILE}, but it has {misnamed!r}. Rename that file.")
        raise UsageError(
            f'{shown} has no {MANIFEST_FILE}. Add one with a line such as run = ["python", "main.py"], '
            "or start from `handfoot new`."
        )
    with as_usage_error():
        return read_manifest_file(path, f"{shown_as}/{path.name}" if shown_as else path)
