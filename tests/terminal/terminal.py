"""The `handfoot` command in a real terminal of 80×24."""

import shlex
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress

from tests.commands import COMMAND, require, wait_until


class Terminal:
    def __init__(self, socket):
        self._socket = socket

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    def press(self, *keys):
        self.tmux("send-keys", "--", *keys)

    def wait_for(self, text):
        """Returns the screen, once it shows `text`."""
        screen = ""

        def shows():
            nonlocal screen
            screen = self.tmux("capture-pane", "-p")
            return text in screen

        try:
            wait_until(shows)
        except AssertionError:
            raise AssertionError(f"{text!r} never came:\n{screen}") from None
        return screen


@contextmanager
def open_terminal(folder, *arguments):
    """After the command, it prints `exit N`, and `restored` if the terminal's modes are as they were."""
    require(shutil.which("tmux"), "tmux")
    script = (
        f"trap : INT; before=$(stty -g); {shlex.join([*COMMAND, *map(str, arguments)])}; status=$?; "
        '[ "$before" = "$(stty -g)" ] && status="$status restored"; echo "exit $status"; read _'
    )
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        terminal = Terminal(f"{short}/tmux")
        terminal.tmux("new", "-d", "-x", "80", "-y", "24", "-c", str(folder), "sh", "-c", script)
        try:
            yield terminal
        finally:
            with suppress(subprocess.CalledProcessError):
                terminal.tmux("kill-server")
