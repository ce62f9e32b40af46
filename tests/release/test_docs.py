"""The manual is true: its commands exist, its links lead somewhere, and its examples run.

On a page, `sh` and `python` blocks run in order, in one folder. A block whose first line is a comment with a
file's name is saved as that file. What cannot run unattended is written in a `console` block, after a `$`.
"""

import importlib
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from handfoot_harness.cli.app import app

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def calls_of_handfoot(page):
    code = [
        line for kind, text in blocks(page) if kind in ("sh", "console", "ini") for line in text.splitlines()
    ]
    for line in [*code, *re.findall(r"`(handfoot [^`]*)`", prose(page))]:
        for call in re.findall(r"(?:^|\$ +|\$\(|\| |&& |bin/)handfoot ([^|#>)&]*)", line):
            yield call.split()


@each_page
def test_every_command_and_flag_that_a_page_names_exists(page):
    for words in calls_of_handfoot(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands") and words and re.fullmatch("[a-z]+", words[0]):
            command = command.commands[words.pop(0)]
        flags = {flag for parameter in command.params for flag in parameter.opts} | {"--help"}
        if not hasattr(command, "commands"):
            assert set(re.findall(r"--[a-z-]+", shlex.join(words))) <= flags, words


def test_every_command_is_in_the_table_of_commands():
    table = (CHECKOUT / "docs/commands.md").read_text()
    assert [name for name in typer.main.get_command(app).commands if f"`{name}" not in table] == []


@pytest.mark.parametrize(
    "page",
    [*PAGES, CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("benchmarks/*.md"))],
    ids=lambda page: str(page.relative_to(CHECKOUT)),
)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                target
            )


def test_every_page_that_the_source_names_exists():
    sources = [path for folder in ("engine", "harness") for path in (CHECKOUT / folder).rglob("*.py")]
    named = {name for path in sources for name in re.findall(r"docs/[\w-]+\.md", path.read_text())}
    assert named and [name for name in named if not (CHECKOUT / name).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_index_of_the_manual_lists_every_page():
    index = CHECKOUT / "docs/README.md"
    others = [page.name for page in PAGES[1:] if page != index]
    assert [name for name in others if f"({name})" not in index.read_text()] == []


@pytest.mark.parametrize("package", ["handfoot", "handfoot_bot", "handfoot_harness", "handfoot_rl"])
def test_the_public_names_are_those_listed(package):
    (row,) = re.findall(rf"^\| `{package}` \|(.*)", (CHECKOUT / "docs/commands.md").read_text(), re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", row)) == set(importlib.import_module(package).__all__)


def runnable(page):
    return [(kind, text) for kind, text in blocks(page) if kind in ("sh", "python") or saved_as(text)]


def saved_as(text):
    named = re.match(r"# ([\w/-]+\.\w+)\n", text)
    return named and named[1]


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for folder in ("examples", "sample_bots"):  # as in a checkout
        (tmp_path / folder).symlink_to(CHECKOUT / folder)
    for kind, text in runnable(page):
        if name := saved_as(text):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            continue
        command = [sys.executable, "-c"] if kind == "python" else ["bash", "-euo", "pipefail", "-c"]
        done = subprocess.run(
            [*command, text],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{text}\n{done.stdout[-2000:]}\n{done.stderr}"
