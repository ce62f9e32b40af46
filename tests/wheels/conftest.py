"""`.ci/wheels` builds and installs what these tests need, and runs them."""

import subprocess
from pathlib import Path

import pytest

from tests.commands import Handfoot

PROGRAMS = Path(__file__).parents[2] / ".venv-wine" / "venv" / "Scripts"


class WindowsHandfoot(Handfoot):
    command = ("wine", PROGRAMS / "handfoot.exe")

    def start(self, *arguments, env=None, **options):
        cache = {"HANDFOOT_CACHE": f"Z:{self.folder}/windows-cache"}
        return super().start(*arguments, env=cache | (env or {}), **options)

    def python(self, code, *arguments):
        """Run a script with Windows' Python, and return what it prints."""
        command = [
            "wine",
            PROGRAMS / "python.exe",
            "-Xutf8",
            self.write("script.py", code),
            *map(str, arguments),
        ]
        done = subprocess.run(
            command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def windows(tmp_path):
    """The command on Windows, in the same folder as `handfoot`."""
    with WindowsHandfoot(tmp_path) as command:
        yield command
