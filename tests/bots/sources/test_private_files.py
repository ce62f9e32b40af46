"""What may be private stays on the author's machine, and the author is told."""

import shutil
import subprocess
import tarfile

import pytest

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.errors import UsageError
from handfoot_harness.league.client.archive import pack_bot

PUBLIC = {"bot.toml", "main.py", ".gitignore", "vendor/lib.key", "data/.gitignore", "data/public.key"}
PRIVATE = {".env", "data/.env.local", "api.key", "data/diary.txt"}


@pytest.fixture
def bot(tmp_path):
    texts = {
        "bot.toml": "run = 'true'",
        ".gitignore": "*.key\n/vendor/",
        "data/.gitignore": "diary*\n!public.key",
    }
    for name in PUBLIC | PRIVATE:
        (tmp_path / "ada" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "ada" / name).write_text(texts.get(name, ""))
    return tmp_path / "ada"


def sent(bot):
    with pack_bot(str(bot)) as archive, tarfile.open(archive.file) as packed:
        return {each.name for each in packed if not each.isdir()}


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("form", ["folder", "repository", "ignored as a whole", "zip"])
def test_a_submission_leaves_out_secrets_and_ignored_files_but_not_dependencies(bot, caplog, form):
    if form == "zip":
        bot = shutil.make_archive(bot, "zip", bot)
    elif form != "folder":
        git(bot.parent, "init")
        (bot.parent / ".gitignore").write_text("ada/" if form == "ignored as a whole" else "")
    assert sent(bot) == PUBLIC
    assert (
        "'.env', 'data/.env.local' (may hold secrets); 'api.key', 'data/diary.txt' (ignored by" in caplog.text
    )


def test_the_repositorys_rules_apply_and_a_committed_file_is_sent(bot):
    git(bot.parent, "init")
    git(bot, "add", "--force", "api.key")
    (bot.parent / ".git/info/exclude").write_text("main.py")
    assert sent(bot) == PUBLIC - {"main.py"} | {"api.key"}


def test_what_lies_behind_an_outside_link_is_sent_only_if_it_is_named(bot, tmp_path, caplog):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/letter").touch()
    (bot / "home").symlink_to(tmp_path / "home")
    (bot / "letter").symlink_to("home/letter")
    assert sent(bot) == PUBLIC
    assert "'home/', 'letter' (a link that leads out" in caplog.text
    (bot / "bot.toml").write_text("run = 'true'\nexclude = ['!/letter']")
    assert sent(bot) == PUBLIC | {"letter"}


@pytest.mark.parametrize(
    ("pattern", "added"),
    [
        ("!*.key", {"api.key"}),
        ("!data/", {"data/diary.txt"}),
        ("!.env", {".env"}),
        ("!*", {"api.key", "data/diary.txt"}),
    ],
)
def test_a_pattern_brings_back_ignored_files_but_secrets_must_be_named(bot, pattern, added):
    (bot / "bot.toml").write_text(f"run = 'true'\nexclude = ['{pattern}']")
    assert sent(bot) == PUBLIC | added


def test_a_program_that_the_bot_runs_is_sent_although_it_is_ignored(bot):
    (bot / "bot.toml").write_text("run = './api.key'")
    assert sent(bot) == PUBLIC | {"api.key"}


def test_a_runs_copy_has_the_ignored_files_but_no_secrets(bot, tmp_path):
    folder = copy_bot(str(bot), tmp_path / "copies").folder
    assert {name for name in PRIVATE if (folder / name).exists()} == {"api.key", "data/diary.txt"}


def test_a_link_to_a_file_that_is_left_out_is_refused_with_both_names(bot, tmp_path):
    (bot / "bot.toml").write_text("run = 'true'\nexclude = ['data/']")
    (bot / "best").symlink_to("data/public.key")
    with pytest.raises(UsageError, match=r"link 'best' leads to 'data/public\.key', which is left out"):
        copy_bot(str(bot), tmp_path / "copies")
