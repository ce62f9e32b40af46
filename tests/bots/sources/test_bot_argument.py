"""From a BOT on the command line to a named, hashed copy."""

import os
import random
import shutil

import pytest

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.bots.sources.names import unique_names
from handfoot_harness.errors import UsageError


@pytest.fixture
def bot(tmp_path):
    files = {"bot.toml": "run = 'python main.py'\nexclude = ['*.ckpt', '!best.ckpt']", "main.py": "pass\n"}
    files |= {"data/best.ckpt": "1", "data/old.ckpt": "2", ".git/HEAD": "", "__pycache__/main.pyc": ""}
    files |= {"env/pyvenv.cfg": "", "target/CACHEDIR.TAG": "", "runs/1/run.lock": "", "club/league.toml": ""}
    for name, text in files.items():
        (tmp_path / "ada" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "ada" / name).write_text(text)
    return tmp_path / "ada"


@pytest.fixture
def copy(tmp_path):
    return lambda written: copy_bot(str(written), tmp_path / "copies")


def files_of(copied):
    return {str(path.relative_to(copied.folder)) for path in copied.folder.rglob("*") if not path.is_dir()}


def test_a_copy_leaves_out_caches_environments_runs_leagues_and_what_is_excluded(bot, copy):
    assert files_of(copy(bot)) == {"bot.toml", "main.py", "data/best.ckpt"}


def test_the_hash_follows_contents_and_paths_but_not_times_or_run_bits(bot, copy):
    first = copy(bot)
    os.utime(bot / "main.py", (0, 0))
    (bot / "main.py").chmod(0o755)
    (bot / "data/old.ckpt").write_text("3")
    assert copy(bot).hash == first.hash
    (bot / "main.py").write_text("pass \n")
    edited = copy(bot)
    (bot / "main.py").rename(bot / "other.py")
    assert len({first.hash, edited.hash, copy(bot).hash}) == 3
    assert (first.folder / "main.py").read_text() == "pass\n"


def test_what_an_outside_link_leads_to_is_copied_and_a_pipe_is_not_waited_for(bot, copy, tmp_path):
    (tmp_path / "shared.py").write_text("before")
    (bot / "shared.py").symlink_to(tmp_path / "shared.py")
    os.mkfifo(bot / "pipe")
    copied = copy(bot)
    (tmp_path / "shared.py").write_text("after")
    assert (copied.folder / "shared.py").read_text() == "before"
    assert "pipe" not in files_of(copied)


def test_a_loop_of_links_is_refused(bot, copy, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/again").symlink_to(tmp_path / "outside")
    (bot / "library").symlink_to(tmp_path / "outside")
    with pytest.raises(UsageError, match="loop of links"):
        copy(bot)


def test_a_bot_may_hold_the_folder_that_it_is_copied_to(bot):
    assert files_of(copy_bot(str(bot), bot / "out/bots")) == {"bot.toml", "main.py", "data/best.ckpt"}


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_of_a_folder_is_the_same_bot(bot, copy, tmp_path, kind):
    packed, plain = copy(shutil.make_archive(tmp_path / "v2", kind, tmp_path, "ada")), copy(bot)
    assert (packed.name, packed.hash) == ("ada", plain.hash)


@pytest.mark.parametrize("kind", ["zip", "gztar", "tar"])
def test_a_damaged_archive_is_never_a_traceback(bot, copy, tmp_path, kind):
    path = tmp_path / shutil.make_archive(tmp_path / "v2", kind, bot)
    whole, rng, refused = path.read_bytes(), random.Random(1), 0
    in_use = [index for index, byte in enumerate(whole) if byte]
    for _ in range(60):
        data = bytearray(whole[: rng.choice([None, None, rng.randrange(len(whole))])])
        at = rng.choice(in_use)
        data[at : at + 1] = rng.randbytes(1)
        path.write_bytes(data)
        try:
            copy(path)
        except UsageError:
            refused += 1
    assert refused > 15


def test_a_path_wins_over_a_sample_and_a_given_name_over_both(bot, copy, monkeypatch):
    monkeypatch.chdir(bot.parent)
    sample = copy("greedy")
    bot.rename("greedy")
    assert copy("greedy").hash != sample.hash
    assert (copy("old=greedy").name, copy("old=greedy").hash) == ("old", copy("greedy").hash)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("gredy", "Did you mean 'greedy'?"),
        ("human", "a seat of `handfoot play`"),
        ("Attach=greedy", "reserved"),
        ("a" * 41 + "=greedy", "cannot be a name"),
        *((f"{name}=greedy", "cannot be a name") for name in ("[red]x", "<script>", "../x", "")),
        ("ada/data", "has no bot.toml"),
        ("ada/data/best.ckpt", "is not a bot"),
        ("", "no file, folder or sample"),
    ],
)
def test_what_is_not_a_bot_is_refused_with_the_cause(bot, copy, monkeypatch, written, words):
    monkeypatch.chdir(bot.parent)
    with pytest.raises(UsageError) as raised:
        copy(written)
    assert words in str(raised.value)


def test_repeated_names_get_numbers_that_no_other_bot_has():
    assert unique_names(["a", "A", "a-2", "a"]) == ["a", "A-3", "a-2", "a-4"]
    assert unique_names(["x" * 40] * 2) == ["x" * 40, "x" * 38 + "-2"]
