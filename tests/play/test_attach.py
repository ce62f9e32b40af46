"""A bot that the user starts by hand, as in a debugger."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.commands import QUICK_RULES

STOPS_ONCE = """
    import os, signal
    from handfoot_bot import Bot, run

    class Stops(Bot):
        stopped = False

        def act(self, view):
            if not self.stopped:
                self.stopped = True
                os.kill(os.getpid(), signal.SIGSTOP)
            return view.legal[0]

    run(Stops)
"""
# Every timer in the command runs out as soon as a file called `later` exists.
AN_HOUR_LATER = """
    import os
    from trio._core._run import SystemClock

    now = SystemClock.current_time
    SystemClock.current_time = lambda self: now(self) + 3600 * os.path.exists("later")
"""


@pytest.mark.slow
def test_an_attached_bot_may_stay_at_a_breakpoint_for_an_hour(handfoot):
    rules = handfoot.write("quick.toml", QUICK_RULES)
    handfoot.write("site/sitecustomize.py", AN_HOUR_LATER)
    flags = ("--rules", rules, "--seed", "1", "--time", 3)
    game = handfoot.start("play", "attach", "greedy", *flags, env={"PYTHONPATH": "site"})
    line = next(line for line in game.stderr if "HANDFOOT_TOKEN" in line)
    environment = os.environ | dict(word.split("=") for word in line.split())
    command = [sys.executable, handfoot.write("stops.py", STOPS_ONCE)]
    with subprocess.Popen(command, cwd=handfoot.folder, env=environment) as bot:
        try:
            assert os.WIFSTOPPED(os.waitpid(bot.pid, os.WUNTRACED)[1])
            (handfoot.folder / "later").touch()
            time.sleep(3.5)  # longer than a timed seat has
            bot.send_signal(signal.SIGCONT)
            shown = game.communicate()[0]
        finally:
            bot.kill()
    assert "Game over" in shown and "forfeit" not in shown
