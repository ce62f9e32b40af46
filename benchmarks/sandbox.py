"""What the sandbox costs, and what it saves a bot whose opponent burns CPU. Run it on a quiet machine.

python -m benchmarks.sandbox [--games 40]
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.clocks import in_words, match

# Its work is a fixed amount of CPU time, so an answer takes longer only if it has to wait for a core.
THINKER = """
import time
from handfoot_bot import Bot, run

class Thinker(Bot):
    def act(self, view):
        until = time.thread_time() + 0.02
        while time.thread_time() < until:
            pass
        return "draw" if "draw" in view.legal else view.legal[-1]

run(Thinker)
"""
BURNER = """
import os, time
for _ in range(4):
    if not os.fork():
        until = time.monotonic() + 60
        os.setsid()  # Linux may share out the cores by session
        while time.monotonic() < until:
            pass
        os._exit(0)

from handfoot_bot import Bot, run

class Burner(Bot):
    def act(self, view):
        time.sleep(0.02)  # its children burn in its own turns too, while other tables play
        return view.legal[0]

run(Burner)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    games = parser.parse_args().games
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "thinker.py").write_text(THINKER)
        (folder / "burner.py").write_text(BURNER)
        (folder / "short.toml").write_text("players = 2\ndecks = 2\nrounds = 1\n")
        for label, flags in (("Without the sandbox", ()), ("In the sandbox", ("--sandbox",))):
            print(label)
            began = time.monotonic()
            match(folder, "greedy", "random", "--games", games, "--jobs", 1, *flags)
            print(f"  {games} games of greedy and random: {time.monotonic() - began:.1f} s")
            for jobs in (1, 2):
                short = ("--rules", "short.toml", "--games", 2 * jobs, "--time", 600, "--jobs", jobs)
                report = match(folder, "thinker.py", "burner.py", *short, *flags)
                [clocks] = [each for each in report["clocks"] if each["name"] == "thinker"]
                print(f"  20 ms of work against a burner, --jobs {jobs}: {in_words(clocks)}")


if __name__ == "__main__":
    main()
