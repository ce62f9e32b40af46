"""Write and run bots that attempt an operation in a sandbox, and print whether it was allowed."""

import tempfile
import textwrap
from pathlib import Path

from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.referee.arena import ArenaOptions, open_arena

_PRELUDE = """
import errno, os, sys, time

def attempt(action, *arguments):
    try:
        action(*arguments)
    except OSError as error:
        return errno.errorcode[error.errno]
    return "worked"

def write(path, mib=0):
    with open(path, "wb") as file:
        for _ in range(mib):
            file.write(bytes(2**20))

def connect(address):
    import socket
    socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET).connect(address)
"""


def make_bot(folder, play="", build=None, manifest="", files=None):
    """`play` and `build` are Python."""
    source = Path(tempfile.mkdtemp(dir=folder))
    manifest += '\nname = "trial"\nrun = ["python", "main.py"]\n'
    manifest += "" if build is None else 'build = ["python", "build.py"]\n'
    scripts = {"main.py": play, "build.py": build or ""}
    texts = {name: _PRELUDE + textwrap.dedent(code) for name, code in scripts.items()}
    for name, text in (texts | {"bot.toml": manifest} | (files or {})).items():
        (source / name).write_text(text)
    return copy_bot(str(source), folder / "store")


def sandboxed(folder, **limits):
    return open_arena(
        ArenaOptions(sandbox=SandboxLimits(**limits), cache=folder / "cache", start_seconds=120)
    )


async def run_to_its_end(arena, bot):
    """For a bot that never connects. Returns its process and its output."""
    player = await arena.start(bot)
    await player.process.ended.wait()
    return player.process, player.process.take_output()


async def printed(folder, play="", build=None, **limits):
    """The words that a bot prints."""
    async with sandboxed(folder, **limits) as arena:
        process, output = await run_to_its_end(arena, make_bot(folder, play, build))
    assert process.status == 0, f"it {process.ending}\n{output}"
    return output.split()
