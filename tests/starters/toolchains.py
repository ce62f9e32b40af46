"""The programs that each starter's tests need."""

import os
import shutil

import pytest

from handfoot_harness.starters.language import Language

PROGRAMS = {
    Language.PYTHON: (),
    Language.GO: ("go",),
    Language.NODE: ("node", "npm"),
    Language.RUST: ("cargo", "cc"),
    Language.JAVA: ("java", "javac", "mvn"),
}


def require(*programs: str) -> None:
    """Skip on a user's machine, but never in CI."""
    if missing := [program for program in programs if not shutil.which(program)]:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"not installed: {', '.join(missing)}")
