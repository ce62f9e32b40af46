import os
import subprocess
import sys
from pathlib import Path

import pathspec
import pytest

from handfoot_harness.bots.sources.manifest import read_manifest
from handfoot_harness.bots.sources.samples import BOT_PROTO, PROTO_IN_A_BOT
from handfoot_harness.errors import UsageError
from handfoot_harness.starters.language import Language
from handfoot_harness.starters.writing import write_starter


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("language", Language)
def test_a_starter_comes_with_the_protocol_a_readme_and_a_gitignore(tmp_path, language):
    folder = tmp_path / "bots" / "ada"
    strategy = write_starter(folder, language)

    assert (folder / PROTO_IN_A_BOT).read_bytes() == BOT_PROTO.read_bytes()
    assert len(strategy.read_text().splitlines()) < 120
    readme = (folder / "README.md").read_text()
    assert readme.startswith("# ada\n")
    assert f"`{strategy.relative_to(folder)}`" in readme
    ignored = pathspec.GitIgnoreSpec.from_lines((folder / ".gitignore").read_text().splitlines())
    assert list(ignored.match_files([*files_in(folder), "runs/1/games.db"])) == ["runs/1/games.db"]


@pytest.mark.parametrize(
    ("folder", "name"),
    [("ada", "ada"), ('my "b\\öt"', "my--b--t-"), ("Human", "Human-bot"), ("x" * 60, "x" * 40)],
)
def test_the_bot_is_named_after_its_folder(tmp_path, folder, name):
    write_starter(tmp_path / folder, Language.GO)
    manifest = read_manifest(tmp_path / folder)
    assert (manifest.name, manifest.description) == (name, "")


def test_a_fresh_repository_can_take_a_starter(tmp_path, monkeypatch):
    (tmp_path / "ada" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "ada")
    write_starter(Path())
    assert read_manifest(Path()).name == "ada"


@pytest.mark.parametrize("file", ["main.py", ".gitignore", "notes.txt"])
def test_a_folder_in_use_is_left_as_it_is(tmp_path, file):
    (tmp_path / file).write_text("mine")
    with pytest.raises(UsageError, match=f"already holds '{file}'"):
        write_starter(tmp_path)
    assert os.listdir(tmp_path) == [file]
    assert (tmp_path / file).read_text() == "mine"


@pytest.mark.parametrize(("path", "cause"), [("file", "is not a folder"), ("file/ada", "cannot be written")])
def test_a_file_in_the_way_is_left_as_it_is(tmp_path, path, cause):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(UsageError, match=cause):
        write_starter(tmp_path / path)
    assert (tmp_path / "file").read_text() == "mine"


def test_a_starter_that_cannot_be_finished_leaves_nothing(tmp_path):
    # There is room in the path for bot.toml, but not for the files in proto/ and src/.
    length = os.pathconf(tmp_path, "PC_PATH_MAX") - len(str(tmp_path)) - 20
    folder = tmp_path / (("d" * 199 + "/") * 30)[:length]
    with pytest.raises(UsageError, match="too long"):
        write_starter(folder, Language.JAVA)
    assert os.listdir(tmp_path) == []


def test_the_python_starters_unit_test_passes_until_the_strategy_changes(tmp_path):
    def unittest():
        command = [sys.executable, "-B", "-m", "unittest"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr

    strategy = write_starter(tmp_path)
    assert unittest().endswith("\nOK\n")
    strategy.write_text(strategy.read_text().replace("Kind.TAKE, ", ""))
    assert unittest().endswith("\nFAILED (failures=1)\n")
