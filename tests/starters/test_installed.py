"""An author's way from `handfoot new` to a league, with handfoot installed from its wheel."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.bots.sources.copies import content_hash
from handfoot_harness.starters.language import STARTERS, Language
from tests.commands import require
from tests.starters.toolchains import require_toolchain

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A virtual environment. When the tests end, the package in it must be as it was."""
    venv = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin" / "pip", "install", "--quiet", CHECKOUT], check=True)
    (package,) = venv.glob("lib/*/site-packages/handfoot_harness")
    before = content_hash(package)
    yield venv
    assert content_hash(package) == before


@pytest.fixture
def shell(installed, tmp_path):
    """Runs lines as an author would type them, outside the checkout, and returns what they print."""

    def run(lines):
        environment = os.environ | {"PATH": f"{installed / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(
            ["sh", "-ec", lines], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{lines}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    return run


@pytest.fixture(params=list(Language))
def language(request, share_builds):
    require_toolchain(request.param)
    share_builds(request.param)
    return request.param


def test_a_new_bot_passes_check_and_plays_the_sample_that_it_came_from(shell, language, tmp_path):
    shell(f"handfoot new ada --language {language}")
    written = content_hash(tmp_path / "ada")
    shell("handfoot check ada")
    flags = "--rules duel --games 2 --time 600 --jobs 1 --json"
    results = json.loads(shell(f"handfoot match ada {STARTERS[language].sample} {flags}"))

    assert results["games"] == 2
    assert not any(count for row in results["standings"] for count in row["faults"].values())
    assert content_hash(tmp_path / "ada") == written


@pytest.mark.parametrize("language", [Language.PYTHON, Language.NODE], indirect=True)
def test_the_steps_in_its_readme_make_it_fit_for_a_league(shell, language, tmp_path):
    """The compiled starters take minutes, so their steps are tried only with a real league."""
    require(shutil.which("bwrap"), "bubblewrap")
    bot = tmp_path / "my bot"
    shell(f"handfoot new 'my bot' --language {language}")
    if language is Language.PYTHON:
        (bot / "requirements.txt").write_text("markupsafe\n")  # small, and with compiled code
        (bot / "main.py").write_text("import markupsafe._speedups\n" + (bot / "main.py").read_text())

    section = (bot / "README.md").read_text().split("## Submit it to a league")[1]
    steps, _, _ = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL)).partition("handfoot submit")
    assert "handfoot check . --sandbox" in steps
    shell(f"cd 'my bot'\n{steps}")

    copy = copy_bot(str(bot), tmp_path / "store").folder
    sizes = [path.stat().st_size for path in copy.rglob("*") if path.is_file()]
    packed = os.path.getsize(shutil.make_archive(str(tmp_path / "packed"), "gztar", copy))
    print(f"{len(sizes)} files, {sum(sizes) / 2**20:.1f} MiB, {packed / 2**20:.1f} MiB packed")
    assert len(sizes) < 20_000
    assert sum(sizes) < 512 * 2**20
    assert packed < 64 * 2**20
