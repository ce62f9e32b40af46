"""`handfoot new --engine`, and the places where its bots need the native core."""

import shutil
import subprocess

import pytest

from handfoot_harness.bots.sources.manifest import read_manifest
from handfoot_harness.errors import UsageError
from handfoot_harness.starters.language import Language
from handfoot_harness.starters.writing import write_starter
from tests.commands import require
from tests.executors.dask_cluster import DaskCluster
from tests.starters.toolchains import require_toolchain

VENDOR = {Language.GO: ["go", "mod", "vendor"], Language.RUST: ["cargo", "vendor", "--quiet"]}
EVERY_HOUSE_RULE = """
preset = "family"
thresholds = [15, 200]
rounds = 2
wilds = "half"
red_three_points = 0
black_three_points = 100
clean_bonus = 700
dirty_bonus = 100
"""


def standing(results, name):
    row = next(row for row in results["standings"] if row["name"] == name)
    assert not any(row["faults"].values())
    return row


@pytest.mark.parametrize("language", [Language.GO, Language.RUST])
def test_a_compiled_starter_has_the_cores_sources_and_needs_a_c_compiler(tmp_path, language):
    strategy = write_starter(tmp_path, language, engine=True)
    sources = {path.name for path in (tmp_path / "engine").iterdir()}
    assert {"handfoot.h", "rollouts.c"} <= sources
    assert not any(name.startswith("evaluator") for name in sources)
    assert "rollouts" in strategy.read_text() and "engine/handfoot.h" in (tmp_path / "README.md").read_text()
    assert "cc" in read_manifest(tmp_path).needs


def test_a_language_without_an_engine_starter_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(UsageError, match="python, go and rust, but not in java"):
        write_starter(tmp_path / "ada", Language.JAVA, engine=True)
    assert not (tmp_path / "ada").exists()


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("language", [Language.PYTHON, Language.GO, Language.RUST])
def test_it_builds_in_the_sandbox_and_beats_greedy(handfoot, language, share_builds):
    share_builds(language)
    require(shutil.which("bwrap"), "bubblewrap")
    require_toolchain(language)
    handfoot("new", "ada", "--language", language, "--engine")
    if language in VENDOR:
        subprocess.run(VENDOR[language], cwd=handfoot.folder / "ada", check=True)
    handfoot("check", "ada", "--sandbox")
    flags = ("--sandbox", "--games", 6, "--seed", "engine", "--time", 600, "--jobs", 1)
    ada = standing(handfoot.json("match", "ada", "greedy", *flags), "ada")
    assert ada["wins"] > ada["losses"] and ada["margin"] > 1000
    handfoot.write("house.toml", EVERY_HOUSE_RULE)
    flags = ("--sandbox", "--games", 4, "--seed", "engine", "--time", 600, "--rules", "house.toml")
    quicker = "ada:samples=20"
    assert standing(handfoot.json("match", quicker, "greedy", *flags), quicker)["margin"] > 0


@pytest.mark.slow
def test_a_bot_with_its_own_requirements_has_the_core_in_the_sandbox(handfoot):
    require(shutil.which("bwrap"), "bubblewrap")
    handfoot("new", "ada", "--engine")
    handfoot.write("ada/requirements.txt", "handfoot\n")
    results = handfoot.json("match", "ada", "greedy", "--sandbox", "--games", 2, *handfoot.quick)
    assert standing(results, "ada")["games"] == 2


@pytest.mark.slow
def test_a_bot_has_the_core_on_a_dask_worker(handfoot, tmp_path):
    handfoot("new", "ada", "--engine")
    with DaskCluster(tmp_path) as cluster:
        cluster.add_worker()
        results = handfoot.json(
            "match", "ada", "greedy", "--cluster", cluster.address, "--games", 2, *handfoot.quick
        )
    assert standing(results, "ada")["games"] == 2
