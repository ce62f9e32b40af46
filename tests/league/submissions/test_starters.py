"""A bot from `handfoot new` reaches the ladder by the steps in its README, with no network in its build."""

import os
import re
import subprocess
import sys

import pytest

from handfoot_harness.starters.language import Language
from tests.league.leagues import ServedLeague
from tests.starters.toolchains import require_toolchain


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("language", list(Language))
def test_a_new_bot_is_submitted_by_the_steps_in_its_readme(handfoot, language, share_builds):
    require_toolchain(language)
    club = ServedLeague(handfoot, build_seconds=3000, check_time=3400)
    share_builds(language, club.league)
    club.serve()
    handfoot("new", "ada", "--language", language)
    folder = handfoot.folder / "ada"
    if language is Language.PYTHON:
        (folder / "requirements.txt").write_text("markupsafe\n")
        (folder / "main.py").write_text("import markupsafe\n" + (folder / "main.py").read_text())
    section = (folder / "README.md").read_text().split("## Submit it to a league")[1]
    steps = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
    steps = re.sub(
        r"handfoot check .*\n", "", steps
    )  # the starters' own tests try that; it would build twice
    steps = steps.replace("ADDRESS", club.address).replace("TOKEN", club.invite("ada"))

    path = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    done = subprocess.run(
        ["sh", "-ec", steps], cwd=folder, env=os.environ | path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert not club.until_rated("ada").faults
