"""A Python bot with a requirements.txt."""

import importlib.util
import os
import zipfile

import pytest

from handfoot import DUEL
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.model.games import GameSpec
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import open_arena
from handfoot_harness.starters.writing import write_starter

pytestmark = pytest.mark.slow


def write_bot(folder, requirements, first_lines=""):
    strategy = write_starter(folder)
    strategy.write_text(first_lines + strategy.read_text())
    (folder / "requirements.txt").write_text(requirements)


def write_wheel(folder, name, source):
    folder.mkdir()
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        info = f"{name}-1.0.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


async def output_of_a_game(folder):
    async with open_arena() as arena:
        bot = copy_bot(str(folder), folder.parent / "store")
        await arena.try_start(bot)
        (played,) = await arena.play([bot], [GameSpec.from_seed("seed", DUEL)], TimeControl(600))
    assert played.record.forfeit is None
    return played.usage[0].output


async def test_a_bot_gets_its_packages_and_the_kit_but_nothing_else_of_the_harness(tmp_path):
    look = "import importlib.util, six\nprint(six.__version__, importlib.util.find_spec('trio'))\n"
    write_bot(tmp_path / "my bot", "six==1.16.0\n", look)
    assert await output_of_a_game(tmp_path / "my bot") == "1.16.0 None\n"


async def test_load_reads_a_manifest_in_a_bots_own_environment(tmp_path):
    write_bot(
        tmp_path / "ada", "handfoot\n", "import handfoot_bot\nprint(handfoot_bot.load('bo').__name__)\n"
    )
    (tmp_path / "ada/bo").mkdir()
    (tmp_path / "ada/bo/bot.toml").write_text('run = "python bo.py"', encoding="utf-16")
    (tmp_path / "ada/bo/bo.py").write_text(
        "from handfoot_bot import *\nrun(type('Bo', (Bot,), {'act': print}))"
    )
    assert await output_of_a_game(tmp_path / "ada") == "Bo\n"


async def test_packages_come_from_the_wheels_folder_and_handfoot_counts_as_installed(tmp_path):
    write_bot(tmp_path / "ada", "handfoot>=1\nopenings\n", "import openings\n")
    write_wheel(tmp_path / "ada" / "wheels", "openings", "print('from the wheel')")
    assert await output_of_a_game(tmp_path / "ada") == "from the wheel\n"
    assert importlib.util.find_spec("openings") is None
    assert ".venv" not in os.listdir(tmp_path / "ada")


async def test_a_package_that_the_wheels_folder_lacks_is_named_and_not_fetched(tmp_path, monkeypatch):
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    write_bot(tmp_path / "ada", "six\n")
    write_wheel(tmp_path / "ada" / "wheels", "openings", "")
    async with open_arena() as arena:
        with pytest.raises(BrokenBotError, match="No matching distribution found for six"):
            await arena.try_start(copy_bot(str(tmp_path / "ada"), tmp_path / "store"))
