"""Collect what this process writes to its standard output and error, for bots that play inside it."""

import os
import sys
import threading
from collections.abc import Callable
from typing import Final

from handfoot_harness.machine import system

_CHUNK: Final = 2**16
_MAX_CHUNKS_IN_A_PIPE: Final = 16


class OutputCapture:
    """Redirects both descriptors into a pipe for good, and passes all that arrives to `on_output`.

    That catches C code and child processes as well as `print`.
    """

    def __init__(self) -> None:
        self.on_output: Callable[[bytes], None] = lambda _: None
        """It may be called on another thread."""
        self._lock = threading.Lock()
        self._reading, writing = system.make_pipe()  # `writing` stays open, so that a bot cannot end the pipe
        for descriptor in (sys.stdout.fileno(), sys.stderr.fileno()):
            os.dup2(writing, descriptor)
        threading.Thread(target=self._keep_reading, name="output", daemon=True).start()

    def collect(self) -> None:
        """Pass on all that has been written so far."""
        with self._lock:
            for _ in range(_MAX_CHUNKS_IN_A_PIPE):
                if not (data := system.read_pipe(self._reading, _CHUNK)):
                    break
                self.on_output(data)

    def _keep_reading(self) -> None:
        """Empty the pipe during a long call, so that the bot's writes do not block."""
        while True:
            system.wait_for_pipe_in_thread(self._reading)
            self.collect()
