"""PATH@REVISION, with real repositories."""

import hashlib
import os
import subprocess
from pathlib import Path

import pytest

from handfoot_harness.bots.sources.bot_argument import copy_bot, copy_bots
from handfoot_harness.errors import UsageError
from handfoot_harness.tournament.trust import reason_to_distrust
from tests.repositories import Repository

MANIFEST = 'run = ["sh", "main.sh"]\n[params]\ndepth = { default = 1, min = 1, max = 9 }\n'


@pytest.fixture
def repository(tmp_path, monkeypatch):
    made = Repository(tmp_path / "my repo")
    monkeypatch.chdir(made.folder)
    made.commit({"a.py": "one", "bot/bot.toml": MANIFEST, "bot/main.sh": "one", "notes.txt": ""})
    made.git("tag", "v1")
    made.commit({"a.py": "two", "bot/main.sh": "two"})
    made.write({"a.py": "three", "bot/main.sh": "three", "bot/new.txt": ""})
    return made


@pytest.fixture
def files(tmp_path):
    def read(written, **options):
        folder = copy_bot(written, tmp_path / "copies", **options).folder
        return {str(one.relative_to(folder)): one.read_text() for one in folder.rglob("*") if one.is_file()}

    return read


def test_a_file_or_folder_is_read_from_its_commit_and_nothing_in_the_repository_changes(repository, files):
    def everything():
        return {one: one.stat().st_mtime_ns for one in repository.folder.rglob("*")}

    before = everything()
    for revision, text in {
        "HEAD": "two",
        "HEAD~1": "one",
        "v1": "one",
        "HEAD@{1}": "one",
        "@": "two",
    }.items():
        assert files(f"a.py@{revision}")["a.py"] == text
    for path in ("bot", "bot/", "bot/bot.toml", repository.folder / "bot"):
        assert files(f"{path}@v1") == {"bot.toml": MANIFEST, "main.sh": "one"}
    assert files("old=bot/@v1:depth=2")["handfoot-params.json"] == '{"depth": 2}\n'
    assert everything() == before


def test_a_run_names_it_after_its_tag_or_commit_and_a_league_gets_its_plain_name(repository, tmp_path):
    head = repository.commit({})
    now, committed, tagged, named = copy_bots(["a.py", "a.py@HEAD", "bot@v1", "x=a.py@v1"], tmp_path / "s")
    assert [committed.name, tagged.name, named.name] == [f"a-{head[:7]}", "bot-v1", "x"]
    assert (now.commit, committed.commit, committed.hash) == (None, head, now.hash)
    assert copy_bot("bot@v1", tmp_path / "s", for_league=True).name == "bot"


def test_a_path_that_exists_wins_and_a_deleted_one_is_found(repository, files):
    repository.commit({"me@home/b.py": "old", "c.py@v1/bot.toml": MANIFEST})
    repository.write({"me@home/b.py": "new"})
    repository.git("rm", "-rq", "bot")
    assert files("c.py@v1") == {"bot.toml": MANIFEST}
    assert (files("me@home/b.py")["b.py"], files("me@home/b.py@HEAD")["b.py"]) == ("new", "old")
    assert files("bot@v1")["main.sh"] == "one"


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("a.py@v9", "has no revision 'v9'"),
        ("a.py@", "has no revision ''"),
        ("a.py@--all", "has no revision '--all'"),
        ("a.py@^HEAD", "has no revision"),
        ("a.py@v1..HEAD", "has no revision"),
        ("a.py@HEAD:a.py", "has no revision"),
        ("bot/new.txt@HEAD", "bot/new.txt is not in the revision 'HEAD'"),
        ("*.py@HEAD", "is not in the revision"),
        ("notes.txt@HEAD", "^notes.txt@HEAD is not a bot"),
        (".@HEAD", r"^\.@HEAD has no bot.toml"),
        ("../elsewhere.py@HEAD", "cannot be read as PATH@REVISION"),
    ],
)
def test_what_cannot_be_found_is_named(repository, files, written, message):
    with pytest.raises(UsageError, match=message):
        files(written)


def test_a_shallow_clone_is_told_to_fetch_more(repository, files):
    repository.git("clone", "-q", "--depth", "1", repository.folder.as_uri(), "../clone")
    with pytest.raises(UsageError, match="--unshallow"):
        files("../clone/a.py@HEAD~1")


def test_links_and_submodules_lead_to_files_of_the_same_revision(repository, files, tmp_path):
    library = Repository(tmp_path / "library")
    library.commit({"code": "old"})
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.folder, "bot/sub")
    Path("bot/shared").symlink_to("../shared")
    Path("best").symlink_to("bot")
    repository.commit({"shared/data": "old"})
    repository.write({"shared/data": "new", "bot/sub/code": "new"})
    Path("best").unlink()
    Path("best").symlink_to("shared")
    assert files("best@HEAD").items() >= {"shared/data": "old", "sub/code": "old"}.items()

    repository.git("submodule", "deinit", "-f", "bot/sub")
    with pytest.raises(UsageError, match="submodule 'bot/sub'"):
        files("bot@HEAD")


def test_a_file_in_git_lfs_is_its_content_and_never_its_pointer(repository, files):
    digest = hashlib.sha256(b"weights").hexdigest()
    repository.commit({"bot/w": f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 7\n"})
    with pytest.raises(UsageError, match="git lfs fetch"):
        files("bot@HEAD")
    repository.write({f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": "weights"})
    assert files("bot@HEAD")["w"] == "weights"


def test_no_filter_of_the_repository_runs_and_no_committed_file_is_left_out(repository, files):
    repository.commit({".gitattributes": "*.sh filter=mark export-ignore", "bot/.gitignore": "*.txt"})
    repository.git("add", "-f", "bot/new.txt")
    repository.commit({})
    repository.git("config", "filter.mark.smudge", "echo filtered")
    assert files("bot@HEAD", for_league=True).items() >= {"main.sh": "three", "new.txt": ""}.items()


def test_it_works_in_a_git_hook(repository, files, monkeypatch):
    monkeypatch.setenv("GIT_DIR", ".git")
    assert files("bot@v1")["main.sh"] == "one"


def test_an_archive_needs_the_sandbox_in_a_revision_too(repository):
    subprocess.run(["tar", "czf", "theirs.tar.gz", "bot"], check=True)
    repository.commit({})
    os.remove("theirs.tar.gz")
    assert "is an archive" in reason_to_distrust("x=theirs.tar.gz@HEAD:depth=2")
    assert reason_to_distrust("bot@HEAD") is None
