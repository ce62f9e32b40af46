"""How long the command and the bot kit take to start, beside importing gRPC.

Usage: python -m benchmarks.startup

Each is the median of 21 fresh processes, taken in turns.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.rows import Row

GRPC = 'python -c "import grpc"'
COMMANDS = {
    GRPC: [sys.executable, "-c", "import grpc"],
    "handfoot --help": [str(Path(sys.executable).with_name("handfoot")), "--help"],
    "import handfoot_bot": [sys.executable, "-c", "import handfoot_bot"],
    "the whole kit, as run() loads it": [sys.executable, "-c", "import handfoot_bot._client"],
}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def rows() -> Iterator[Row]:
    turns = [[seconds(command) for command in COMMANDS.values()] for _ in range(21)]
    medians = dict(zip(COMMANDS, map(statistics.median, zip(*turns, strict=True)), strict=True))
    for what, median in medians.items():
        yield Row(what, 1000 * median, "ms")
        if what != GRPC:
            yield Row("  / importing gRPC", median / medians[GRPC], "times")


if __name__ == "__main__":
    print(*rows(), sep="\n")
