import shutil
import sys

import pytest

from handfoot_harness.bots.builds.builder import Builder
from handfoot_harness.bots.processes.supervisor_client import open_supervisor
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.errors import BrokenBotError


@pytest.mark.parametrize(
    ("sample", "installed", "cure"),
    [
        ("greedy-go", [], "Install Go, from"),
        ("greedy-node", ["node"], "Install Node.js with npm"),
        ("greedy-rust", [], "Install Rust with Cargo"),
        ("greedy-rust", ["cargo"], "Install a C compiler"),
        ("greedy-java", ["java"], "Install a JDK"),
        ("greedy-java", ["java", "javac"], "Install Apache Maven"),
    ],
)
async def test_a_missing_toolchain_says_what_to_install(tmp_path, monkeypatch, sample, installed, cure):
    programs = tmp_path / "bin"
    programs.mkdir()
    for program in installed:
        (programs / program).symlink_to(shutil.which(program) or shutil.which("false"))
    (programs / "python").symlink_to(sys.executable)
    # Builds also look beside the interpreter, which may be in /usr/bin.
    monkeypatch.setattr(
        "handfoot_harness.bots.builds.python_env.interpreter", lambda _: str(programs / "python")
    )
    monkeypatch.setenv("PATH", str(programs))

    async with open_supervisor() as supervisor_client:
        builder = Builder(supervisor_client, tmp_path / "cache")
        with pytest.raises(BrokenBotError, match=cure):
            await builder.program(copy_bot(sample, tmp_path / "store"))
