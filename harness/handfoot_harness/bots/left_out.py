"""Decide which of a bot's files are left out of its copy, and write the warning about them."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import Final

import pathspec

from handfoot_harness.errors import UsageError

# No bot reads these, so they are left out without a warning.
_TOOL_FILES: Final = (
    *(".git", ".venv", "__pycache__/", "__MACOSX/", ".DS_Store"),
    *(".mypy_cache/", ".pytest_cache/", ".ruff_cache/", ".hypothesis/"),
)
_MAX_LISTED: Final = 3


class Omission(Enum):
    """Lists the reasons for leaving out a file that the user is warned about."""

    CACHE = "a cache"
    ENVIRONMENT = "a virtual environment"
    RUN = "a run's folder"
    LEAGUE = "a league's folder"
    BROKEN_LINK = "a broken link"
    SPECIAL_FILE = "a pipe, socket or device"


class CopyFilter:
    """Applies the default rules and `exclude` to one bot, and remembers what the defaults left out."""

    def __init__(self, exclude: Sequence[str]) -> None:
        try:
            self._patterns = pathspec.GitIgnoreSpec.from_lines([*_TOOL_FILES, *exclude])
            self._kept = pathspec.GitIgnoreSpec.from_lines(
                pattern[1:] for pattern in exclude if _names_one_folder(pattern)
            )
        except (ValueError, re.error) as error:
            raise UsageError(f"exclude needs .gitignore patterns ({str(error)[:200]})") from None
        self._omitted: defaultdict[Omission, list[str]] = defaultdict(list)

    def keeps(self, path: Path, name: str) -> bool:
        """Return whether `path`, which is called `name` inside the bot, belongs in the copy."""
        name += "/" * path.is_dir()
        if self._patterns.match_file(name):
            return False
        reason = _reason_to_omit(path)
        if reason is None or (path.is_dir() and self._kept.match_file(name)):
            return True
        self._omitted[reason].append(name)
        return False

    def warnings(self) -> list[str]:
        """Return a sentence about what was left out without the user asking for it, if anything was."""
        if not self._omitted:
            return []
        groups = "; ".join(f"{list_names(names)} ({why.value})" for why, names in self._omitted.items())
        folders = [name for names in self._omitted.values() for name in names if name.endswith("/")]
        advice = ""
        if folders:
            pattern = "!" + folders[0][:100]
            advice = f" If the bot needs a folder, add a pattern such as {pattern!r} to exclude in bot.toml."
        return [f"its copy leaves out {groups}.{advice}"]


def list_names(names: Sequence[str]) -> str:
    """Return the first few file names, quoted so that they are safe to print."""
    listed = ", ".join(repr(name[:100]) for name in names[:_MAX_LISTED])
    return listed + (f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else "")


def _names_one_folder(pattern: str) -> bool:
    """Return whether a pattern keeps one folder by name. `!*/` could keep a league by accident."""
    return pattern.startswith("!") and "*" not in pattern


def _reason_to_omit(path: Path) -> Omission | None:
    if not path.is_dir():
        if path.is_file():
            return None
        return Omission.SPECIAL_FILE if path.exists() else Omission.BROKEN_LINK
    inside = set(os.listdir(path))
    if "pyvenv.cfg" in inside:
        return Omission.ENVIRONMENT
    if "league.toml" in inside:
        return Omission.LEAGUE
    if "run.lock" in inside or {"games.db", "bots"} <= inside:
        return Omission.RUN
    return Omission.CACHE if "CACHEDIR.TAG" in inside or path.name == ".cache" else None
