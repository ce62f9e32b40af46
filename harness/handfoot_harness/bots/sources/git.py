"""Run Git on a user's repository, without running any program that the repository names."""

import os
import subprocess
from pathlib import Path
from typing import Final

from handfoot_harness.errors import UsageError

_HOOK_VARIABLES: Final = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
"""Git sets these for a hook. They would override the repository that a path is in."""


def start_git(folder: Path, *arguments: str) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    # A partial clone would fetch what it lacks, with programs that the repository's settings can name.
    environment["GIT_ALLOW_PROTOCOL"] = "none"
    command, pipe = ["git", "-c", "core.fsmonitor=false", *arguments], subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe)


def run_git(folder: Path, *arguments: str) -> bytes:
    """Return what Git prints, or raise `UsageError` with its complaint."""
    with start_git(folder, *arguments) as process:
        output, complaint = process.communicate()
    if process.returncode:
        raise UsageError(f"Git says: {os.fsdecode(complaint).strip().removeprefix('fatal: ')[:500]}")
    return output


def git_line(folder: Path, *arguments: str) -> str:
    return os.fsdecode(run_git(folder, *arguments)).removesuffix("\n")
