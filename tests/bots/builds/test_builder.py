"""Which program starts, where it runs, and what the cache of builds keeps."""

import importlib.util
import os
import shutil
import time

import pytest
import trio

from handfoot_harness.bots.builds.builder import Builder
from handfoot_harness.bots.processes.supervisor_client import open_supervisor
from handfoot_harness.bots.sources.bot_argument import copy_bot
from tests.bots.builds.test_python_env import write_wheel


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDFOOT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def written(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return copy_bot(str(folder), folder.parent / "copies")


async def output_of(bot, cache):
    async with open_supervisor() as supervisor_client:
        launch = (await Builder(supervisor_client, cache).program(bot)).launch
        ended = await trio.run_process(
            launch.command, cwd=launch.folder, env=launch.environment, capture_stdout=True
        )
    return ended.stdout.decode()


@pytest.mark.parametrize(("content", "output"), [("#!/bin/sh\necho own", "own\n"), ("notes", "system\n")])
async def test_the_bots_own_program_wins_over_the_path_but_a_data_file_does_not(
    tmp_path, cache, content, output
):
    bot = written(tmp_path / "ada", {"bot.toml": "run = 'echo system'", "echo": content})
    assert await output_of(bot, cache) == output


async def test_what_a_built_bot_writes_is_gone_in_the_next_run(tmp_path, cache, caplog):
    caplog.set_level("INFO", "handfoot")
    manifest = (
        "build = ['sh', '-c', 'echo built >memory']\nrun = ['sh', '-c', 'cat memory; echo ran >>memory']"
    )
    bot = written(tmp_path / "ada", {"bot.toml": manifest})
    assert [await output_of(bot, cache) for _ in range(2)] == ["built\n", "built\n"]
    assert len(caplog.messages) == 1


@pytest.mark.slow
@pytest.mark.parametrize("pip", ["pip", "python -m pip", "sh -c 'pip3 $0 $@'"])
async def test_a_build_installs_packages_for_its_own_bot_alone(tmp_path, cache, pip):
    (tmp_path / "ada").mkdir()
    write_wheel(tmp_path / "ada/wheels", "openings", "print('from the wheel')")
    build = f"{pip} install --no-index --find-links wheels openings"
    manifest = f'build = "{build}"\nrun = ["python", "-c", "import openings, handfoot_bot, trio"]'
    assert await output_of(written(tmp_path / "ada", {"bot.toml": manifest}), cache) == "from the wheel\n"
    importlib.invalidate_caches()
    assert importlib.util.find_spec("openings") is None


@pytest.mark.slow
async def test_requirements_and_wheels_are_found_in_any_letter_case(tmp_path, cache):
    (tmp_path / "ada").mkdir()
    write_wheel(tmp_path / "ada/Wheels", "openings", "print('from the wheel')")
    files = {"bot.toml": "run = ['python', '-c', 'import openings']", "Requirements.TXT": "openings\n"}
    assert await output_of(written(tmp_path / "ada", files), cache) == "from the wheel\n"


async def test_builds_that_were_not_used_for_a_month_are_removed(tmp_path, cache, caplog):
    manifest = "build = 'true'\nrun = 'echo {}'"
    old, used, recent = (written(tmp_path / name, {"bot.toml": manifest.format(name)}) for name in "abc")
    for bot in (old, used, recent):
        await output_of(bot, cache)
    for bot, days in ((old, 31), (used, 31), (recent, 29)):
        for path in cache.glob(f"builds/{bot.hash[:32]}*"):
            os.utime(path, (time.time() - days * 86400,) * 2)
    caplog.set_level("INFO", "handfoot")
    assert (await output_of(used, cache), caplog.messages) == ("b\n", [])
    assert {path.name[:32] for path in cache.glob("builds/*")} == {used.hash[:32], recent.hash[:32]}


async def test_a_build_that_disappears_during_a_run_is_made_again(tmp_path, cache):
    bot = written(tmp_path / "ada", {"bot.toml": "build = 'true'\nrun = 'python'"})
    async with open_supervisor() as supervisor_client:
        builder = Builder(supervisor_client, cache)
        await builder.program(bot)
        shutil.rmtree(cache)
        assert os.path.exists((await builder.program(bot)).launch.command[0])
