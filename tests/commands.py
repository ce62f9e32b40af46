"""Running the `handfoot` command as a user does."""

import json
import os
import subprocess
import sys
import textwrap
import time

import pytest

COMMAND = [sys.executable, "-m", "handfoot_harness"]
QUICK_RULES = "players = 2\ndecks = 2\nrounds = 1\n"


class Handfoot:
    command = COMMAND

    def __init__(self, folder):
        self.folder = folder
        self._started = []

    def __call__(self, *arguments, status=0, input=None, env=None):
        """Run it to its end. `status=None` accepts any exit status."""
        process = self.start(
            *arguments, env=env, stdin=subprocess.DEVNULL if input is None else subprocess.PIPE
        )
        stdout, stderr = process.communicate(input)
        assert status in (None, process.returncode), f"exit {process.returncode}\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def start(self, *arguments, env=None, **options):
        """Whatever is still running when the test ends is killed."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [*self.command, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            text=True,
            **pipes | options,
        )
        self._started.append(process)
        return process

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout, parse_constant=pytest.fail)

    def records(self, run):
        return [json.loads(line) for line in self("export", run).stdout.splitlines()]

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return name

    @property
    def quick(self):
        """Flags for the cheapest games: two processes, one round, and more time than a busy machine needs."""
        return "--rules", self.write("quick.toml", QUICK_RULES), "--jobs", "1", "--time", "600"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            with process:
                process.kill()


def wait_until(condition, seconds=120):
    """Returns the first true value of `condition()`. A long wait asks less often, to leave the cores free."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < seconds, "the condition never held"
        time.sleep(min(max(waited / 100, 0.02), 1))
    return value


def require(found, what):
    """Skip on a user's machine that lacks a tool, but never in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
