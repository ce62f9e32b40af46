"""`handfoot new --engine`, and the places where its bots need the native core."""

import shutil
import subprocess

import pytest

from handfoot_harness.bots.sandbox.evaluator import PLAYER_WEIGHTS, find_weights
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
    assert {"handfoot.h", "rollouts.c", "expert.c"} <= sources
    assert find_weights(tmp_path) is None  # a league would refuse the bot
    assert "rollouts" in strategy.read_text() and "engine/handfoot.h" in (tmp_path / "README.md").read_text()
    assert "cc" in read_manifest(tmp_path).needs


def test_a_language_without_an_engine_starter_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(UsageError, match="python, go and rust, but not in java"):
        write_starter(tmp_path / "ada", Language.JAVA, engine=True)
    assert not (tmp_path / "ada").exists()


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("language", [Language.PYTHON, Language.GO, Language.RUST])
def test_it_plays_as_expert_does_and_beats_greedy_without_the_evaluator(
    handfoot, language, share_builds, monkeypatch
):
    share_builds(language)
    require(shutil.which("bwrap"), "bubblewrap")
    require_toolchain(language)
    handfoot("new", "ada", "--language", language, "--engine")
    if language in VENDOR:
        subprocess.run(VENDOR[language], cwd=handfoot.folder / "ada", check=True)
    handfoot.write("house.toml", EVERY_HOUSE_RULE)

    def play(bot, rival, rules, games):
        flags = ("--sandbox", "--games", games, "--seed", "engine", "--time", 600, "--rules", rules)
        return standing(handfoot.json("match", f"mine={bot}", rival, *flags, "--no-adjust-luck"), "mine")

    for rules in ("partners", "house.toml"):
        assert play("ada", "expert", rules, 2)["margin"] == 0  # the two games of a deal are the same
    assert play("ada:candidates=2,samples=20", "greedy", "duel", 2)["margin"] > 1000

    monkeypatch.setenv("HANDFOOT_NO_EVALUATOR", "1")
    handfoot("check", "ada:samples=20", "--sandbox")
    assert play("ada:samples=20", "expert", "duel", 2)["margin"] != 0
    assert play("ada:samples=20", "greedy", "house.toml", 4)["margin"] > 0


@pytest.mark.slow
def test_a_starters_core_refuses_weights_that_were_not_trained_for_it(tmp_path):
    require(shutil.which("cc"), "a C compiler")
    write_starter(tmp_path, Language.GO, engine=True)
    (tmp_path / "load.c").write_text(
        '#include "engine/handfoot.h"\n'
        "int main(int count, char **words) {\n"
        "    hf_evaluator *loaded;\n"
        "    hf_status status = hf_evaluator_load(words[1], &loaded);\n"
        "    return status == HF_OK ? 0 : status == HF_WRONG_WEIGHTS ? 1 : 2;\n"
        "}\n"
    )
    subprocess.run("cc -std=c11 load.c engine/*.c -lm -o load", shell=True, cwd=tmp_path, check=True)
    (other := tmp_path / "other").write_bytes(PLAYER_WEIGHTS.read_bytes()[::-1])
    assert [subprocess.call([tmp_path / "load", file]) for file in (PLAYER_WEIGHTS, other)] == [0, 1]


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
