"""`match --require`, as CI uses it."""

import re
import shlex
from pathlib import Path

import pytest

from handfoot_harness import HandfootError, play_match
from tests.commands import QUICK_RULES
from tests.repositories import Repository

CRASHER = """
    from handfoot_bot import Bot, run

    class Crasher(Bot):
        def act(self, view):
            raise RuntimeError("no idea")

    run(Crasher)
"""


@pytest.mark.slow
def test_only_a_bot_that_is_shown_to_be_ahead_is_better(handfoot):
    gate = (*handfoot.quick, "--seed", "s", "--require", "better")
    worse = handfoot.json("match", "random", "greedy", *gate, status=1)
    assert (worse["passed"], worse["finished"]) == (False, True)
    assert worse["verdict"].startswith("Failed: greedy is ahead of random")

    short = handfoot("match", "greedy", "random", *gate, "--games", 2, "--out", "run", status=1)
    assert "--require better" in short.stderr
    assert "Passed: greedy is ahead of random" in handfoot("resume", "run", "--games", 500).stdout


def test_the_first_forfeit_ends_it_and_neither_resume_nor_a_closed_pipe_makes_it_pass(handfoot):
    gate = ("match", handfoot.write("new.py", CRASHER), "random", *handfoot.quick, "--require", "not-worse")
    failed = handfoot.json(*gate, "--out", "run", status=1)
    assert (failed["games"], failed["verdict"]) == (1, "Failed: new forfeited a game.")
    assert "no idea" in failed["forfeits"][0]["output"]
    assert handfoot.json("resume", "run", "--games", 100, status=1)["games"] == 1

    piped = handfoot.start("resume", "run")
    piped.stdout.close()
    assert piped.wait() == 1


def test_python_gets_the_result_and_wrong_requirements_are_refused(tmp_path):
    (rules := tmp_path / "quick.toml").write_text(QUICK_RULES)
    flags = {"rules": rules, "jobs": 1, "time": 600, "out": tmp_path / "run"}
    for wrong in ({"require": "best"}, {"require": "better", "sprt": (0, 20)}):
        with pytest.raises(HandfootError, match="--require"):
            play_match("greedy", "greedy", **wrong, **flags)
    assert play_match("greedy", "greedy", require="not-worse", within=5000, **flags).passed is True


@pytest.mark.slow
def test_the_recipe_in_a_starters_readme_passes_a_harmless_change_and_fails_a_crash(handfoot):
    handfoot("new", ".")
    (recipe,) = re.findall(
        r"(?m)^handfoot (.*--require .*?) *(?:#.*)?$", Path(handfoot.folder, "README.md").read_text()
    )
    command = (*shlex.split(recipe), *handfoot.quick, "--within", 3000)
    repository, code = Repository(handfoot.folder), (handfoot.folder / "main.py").read_text()
    old = repository.commit({})
    repository.git("update-ref", "refs/remotes/origin/main", old)

    repository.commit({"main.py": f"# A comment.\n{code}"})
    passed = handfoot.json(*command)
    assert (passed["passed"], passed["commits"]) == (True, {"old": old})
    handfoot.write("main.py", CRASHER)
    failed = handfoot(*command, status=1).stdout
    assert "Failed: new forfeited a game." in failed
    assert "is ahead" not in failed
