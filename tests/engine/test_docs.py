"""The examples in the engine's pages run as they stand."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import handfoot

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return found


@pytest.mark.parametrize("page", ["engine.md", "records.md"])
def test_the_python_examples_run_and_print_the_errors_that_they_show(page, capsys):
    for example in examples(page, "python"):
        exec(example, {"__name__": "example"})
        printed = capsys.readouterr().out.splitlines()
        assert set(re.findall(r"print\(error\)  # (.*)", example)) <= set(printed)


@pytest.mark.skipif(not shutil.which("node") and os.environ.get("CI") != "true", reason="needs Node")
def test_the_shuffle_in_another_language_gives_the_same_deck_and_seed():
    [example] = examples("records.md", "js")
    printed = subprocess.run(["node", "-e", example], capture_output=True, text=True, check=True).stdout
    deck, seed = handfoot.shuffled_deck(handfoot.PARTNERS, "example"), handfoot.seat_seed("example", 0)
    assert printed.split() == [deck, str(seed)]
