"""Decide which of a bot's files are left out of its copy, and write the warning about them."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import Final

import pathspec

from handfoot_bot.internal import Manifest
from handfoot_harness.bots.sources.git_ignores import IsIgnored
from handfoot_harness.errors import UsageError
from handfoot_harness.machine import system

# No bot reads these, so they are left out without a warning.
_TOOL_FILES: Final = (
    *(".git", ".venv", "__pycache__/", "__MACOSX/", ".DS_Store"),
    *(".mypy_cache/", ".pytest_cache/", ".ruff_cache/", ".hypothesis/"),
)
_DEPENDENCY_FOLDERS: Final = ("vendor", "node_modules", "wheels")
"""A league builds with no network, so it needs these although Git usually ignores them."""
_SECRETS_FILE: Final = re.compile(r"\.envrc|\.env(\.(?!example$|sample$|template$).*)?", re.IGNORECASE)
_MAX_LISTED: Final = 8


class Omission(Enum):
    """Lists the reasons for leaving out a file that the user is warned about."""

    SECRETS = "may hold secrets"
    IGNORED = "ignored by Git"
    OUTSIDE_LINK = "a link that leads out of the bot's folder"
    CACHE = "a cache"
    ENVIRONMENT = "a virtual environment"
    RUN = "a run's folder"
    LEAGUE = "a league's folder"
    BROKEN_LINK = "a broken link"
    SPECIAL_FILE = "a pipe, socket or device"


class CopyFilter:
    """Applies the default rules and `exclude` to one bot, and remembers what the defaults left out.

    `is_ignored` is given for a copy that goes to a league. Such a copy leaves out what Git ignores, and what
    lies behind a link that leads out of the bot's folder.
    """

    def __init__(self, folder: Path, manifest: Manifest, is_ignored: IsIgnored | None = None) -> None:
        wanted = [pattern[1:] for pattern in manifest.exclude if pattern.startswith("!")]
        try:
            self._excluded = pathspec.GitIgnoreSpec.from_lines([*_TOOL_FILES, *manifest.exclude])
            self._wanted = pathspec.GitIgnoreSpec.from_lines(wanted)
            # `!*/` could keep a league by accident, so anything but an ignored file must be named in full.
            self._named = pathspec.GitIgnoreSpec.from_lines(each for each in wanted if "*" not in each)
        except (ValueError, re.error) as error:
            raise UsageError(f"{folder}: exclude needs .gitignore patterns ({str(error)[:200]}).") from None
        self._root, self._is_ignored = folder.resolve(), is_ignored
        self._dependencies = {*_DEPENDENCY_FOLDERS, *manifest.prebuild_files}
        self._programs = {word.removeprefix("./") for word in (*manifest.run, *manifest.build)}
        self._omitted: defaultdict[Omission, list[str]] = defaultdict(list)

    def keeps(self, path: Path, name: str) -> bool:
        """Return whether `path`, which is called `name` inside the bot, belongs in the copy."""
        name += "/" * path.is_dir()
        if self._excluded.match_file(name):
            return False
        if reason := self._reason_to_omit(path, name):
            self._omitted[reason].append(name)
        return reason is None

    def _reason_to_omit(self, path: Path, name: str) -> Omission | None:
        if not (path.is_dir() or path.is_file()):
            return Omission.SPECIAL_FILE if path.exists() else Omission.BROKEN_LINK
        is_dependency = name.partition("/")[0] in self._dependencies
        if _SECRETS_FILE.fullmatch(path.name) and path.is_file() and not is_dependency:
            # A pattern for the folder that it lies in is not enough.
            is_named = self._named.match_file(name) and not self._named.match_file(name + "-")
            return None if is_named else Omission.SECRETS
        if self._named.match_file(name):
            return None
        if self._is_ignored and system.is_link(path) and not path.resolve().is_relative_to(self._root):
            return Omission.OUTSIDE_LINK
        if path.is_dir():
            return _reason_to_omit_folder(path)
        is_needed = is_dependency or name in self._programs or self._wanted.match_file(name)
        return Omission.IGNORED if self._is_ignored and not is_needed and self._is_ignored(name) else None

    def warnings(self) -> list[str]:
        """Return a sentence about what was left out without the user asking for it, if anything was."""
        if not self._omitted:
            return []
        shown = {why: _group_by_folder(self._omitted[why]) for why in Omission if why in self._omitted}
        groups = "; ".join(f"{list_names(names)} ({why.value})" for why, names in shown.items())
        can_be_kept = [why for why in shown if why not in (Omission.BROKEN_LINK, Omission.SPECIAL_FILE)]
        advice = ""
        if can_be_kept:
            why = min(can_be_kept, key=lambda each: each is Omission.SECRETS)
            pattern = "!" + self._omitted[why][0][:100]
            advice = f" If the bot needs one, add a pattern such as {pattern!r} to exclude in bot.toml."
        return [f"its copy leaves out {groups}.{advice}"]


def _group_by_folder(names: list[str]) -> list[str]:
    """Shorten a long list of paths, so that one folder's files do not hide the others."""
    if len(names) <= _MAX_LISTED:
        return names
    counts = Counter(name.partition("/")[0] for name in names)
    tops = ((name, name.partition("/")[0]) for name in names)
    return list(dict.fromkeys(name if counts[top] == 1 else f"{top}/…" for name, top in tops))


def list_names(names: Sequence[str]) -> str:
    """Return the first few file names, quoted so that they are safe to print."""
    listed = ", ".join(repr(name[:100]) for name in names[:_MAX_LISTED])
    return listed + (f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else "")


def _reason_to_omit_folder(path: Path) -> Omission | None:
    inside = set(os.listdir(path))
    if "pyvenv.cfg" in inside:
        return Omission.ENVIRONMENT
    if "league.toml" in inside:
        return Omission.LEAGUE
    if "run.lock" in inside or {"games.db", "bots"} <= inside:
        return Omission.RUN
    return Omission.CACHE if "CACHEDIR.TAG" in inside or path.name == ".cache" else None
