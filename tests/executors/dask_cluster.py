"""A real Dask scheduler and its workers, as separate processes on loopback."""

import json
import os
import subprocess
import sys

from tests.commands import wait_until

_DASK = [sys.executable, "-m", "dask"]
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class DaskCluster:
    def __init__(self, folder):
        self.folder = folder
        self._started = []

    def __enter__(self):
        address_file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", *_LOOPBACK, "--port", "0", "--scheduler-file", address_file)
        self.address = wait_until(lambda: _address_in(address_file))
        return self

    def add_worker(self, env=None):
        """With a home and a cache of its own, as on another machine."""
        home = self.folder / f"worker-{len(self._started)}"
        home.mkdir()
        own = {"HANDFOOT_CACHE": str(home / "cache")} | (env or {})
        worker = self._start(
            "worker", self.address, *_LOOPBACK, "--nthreads", "1", "--no-nanny", cwd=home, env=own
        )
        worker.cache = home / "cache"
        return worker

    def _start(self, *arguments, cwd=None, env=None):
        with open(self.folder / f"dask-{len(self._started)}.log", "w") as log:
            process = subprocess.Popen(
                [*_DASK, *map(str, arguments)],
                cwd=cwd or self.folder,
                env=os.environ | (env or {}),
                stdout=log,
                stderr=log,
            )
        self._started.append(process)
        return process

    def __exit__(self, *_):
        for process in self._started:
            with process:
                process.kill()


def _address_in(path):
    try:
        return json.loads(path.read_text())["address"]
    except (OSError, ValueError):
        return None
