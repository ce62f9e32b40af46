"""Time a starter's first build in the sandbox, and a second build after a change to its strategy.

    python -m benchmarks.rebuilds [go] [rust]

Each starter is first vendored, which needs the network. The times include copying the files.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.referee.arena import ArenaOptions, open_arena
from handfoot_harness.starters.language import STARTERS, Language
from handfoot_harness.starters.writing import write_starter


async def build(folder: Path, scratch: Path) -> None:
    (scratch / "copies").mkdir(exist_ok=True)
    bot = copy_bot(str(folder), scratch / "copies")
    options = ArenaOptions(cache=scratch / "cache", sandbox=SandboxLimits(build_seconds=3600))
    async with open_arena(options) as arena:
        await arena.try_start(bot)


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("languages", nargs="*", type=Language, default=[Language.GO, Language.RUST])
    for language in parser.parse_args().languages:
        with tempfile.TemporaryDirectory(prefix="handfoot-bench-") as temporary:
            strategy = write_starter(folder := Path(temporary, "ada"), language)
            subprocess.run(STARTERS[language].vendor, cwd=folder, check=True, capture_output=True)
            for what in ("first build", "after a change"):
                began, cpu_before = time.monotonic(), cpu_seconds()
                run_trio(build, folder, Path(temporary))
                seconds, cpu = time.monotonic() - began, cpu_seconds() - cpu_before
                print(f"{language}, {what}: {seconds:.1f} s, and {cpu:.1f} s of CPU time", flush=True)
                strategy.write_text(strategy.read_text() + "// changed\n")


if __name__ == "__main__":
    main()
