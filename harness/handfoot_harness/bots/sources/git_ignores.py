"""Find out which of a bot's files Git ignores."""

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import pathspec

from handfoot_harness.bots.sources.git import run_git
from handfoot_harness.errors import UsageError

IsIgnored = Callable[[str], bool]
"""Says whether the file with this path inside the bot is ignored."""


def ignored_by_git(folder: Path) -> IsIgnored:
    """Apply the folder's own .gitignore files and, inside a repository, every other rule that Git has."""
    by_own_files = ignored_by_own_files(folder)
    tracked = _list_files(folder, "--cached")
    # Where the bot as a whole is ignored, as in a run's folder, the repository says nothing about its files.
    is_all_ignored = _git(folder, "check-ignore", ".")
    ignored = set() if is_all_ignored else _list_files(folder, "--others", "--ignored", "--exclude-standard")
    return lambda name: name in ignored or (name not in tracked and by_own_files(name))


def ignored_by_own_files(folder: Path) -> IsIgnored:
    """Apply the .gitignore files in the folder, which need not be in a repository."""

    @functools.cache
    def rules(inner: PurePosixPath) -> pathspec.GitIgnoreSpec:
        file = folder / inner / ".gitignore"
        text = file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
        try:
            return pathspec.GitIgnoreSpec.from_lines(text.splitlines())
        except (ValueError, re.error) as error:
            raise UsageError(f"{inner / '.gitignore'} has a wrong pattern ({str(error)[:200]}).") from None

    def is_ignored(name: str) -> bool:
        path = PurePosixPath(name)
        verdicts = (rules(inner).check_file(str(path.relative_to(inner))).include for inner in path.parents)
        return next((verdict for verdict in verdicts if verdict is not None), False)  # the nearest file wins

    return is_ignored


def _list_files(folder: Path, *flags: str) -> set[str]:
    return set(_git(folder, "ls-files", "-z", *flags).split("\0"))


def _git(folder: Path, *arguments: str) -> str:
    """Return what Git prints. That is nothing outside a repository, or if Git is not installed."""
    try:
        return os.fsdecode(run_git(folder, *arguments))
    except (FileNotFoundError, UsageError):
        return ""
