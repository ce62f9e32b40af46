"""What a bot refers to arrives in its copy, or the user is told."""

import pytest

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.errors import UsageError
from tests.faults.unruly import stored, unruly


def copied(tmp_path, files, bot="ada"):
    for name, text in files.items():
        (tmp_path / "ada" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "ada" / name).write_text(text)
    return copy_bot(str(tmp_path / bot), tmp_path / "copies")


def test_data_that_only_resembles_a_run_or_a_cache_arrives_and_so_does_an_empty_folder(tmp_path):
    (tmp_path / "ada/logs").mkdir(parents=True)
    files = {"bot.toml": "run = 'true'", "openings/games.db": "", ".model_cache/weights": ""}
    copy = copied(tmp_path, files | {".git/HEAD": "", ".mypy_cache/CACHEDIR.TAG": ""})
    assert all((copy.folder / name).exists() for name in (*files, "logs"))
    assert copy.warnings == ()


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("data/run.lock", "a run's folder"),
        ("data/league.toml", "a league's folder"),
        ("data/CACHEDIR.TAG", "a cache"),
        (".cache/weights", "a cache"),
        ("data/pyvenv.cfg", "a virtual environment"),
    ],
)
def test_a_folder_that_is_left_out_is_named_and_the_advice_brings_it_back(tmp_path, caplog, file, reason):
    folder = file.split("/")[0]
    copy = copied(tmp_path, {"bot.toml": "run = 'true'\nexclude = ['!*/']", file: ""})
    assert not (copy.folder / folder).exists()
    assert f"'{folder}/' ({reason})" in caplog.text and f"'!{folder}/'" in caplog.text
    copy = copied(tmp_path, {"bot.toml": f"run = 'true'\nexclude = ['!{folder}/']"})
    assert (copy.folder / file).exists() and not copy.warnings


def test_a_single_file_is_told_how_to_bring_its_neighbours_which_are_not_copied(tmp_path):
    files = {"my_bot.py": "import random, helper\nopen('weights.npz')", "helper.py": "", "weights.npz": ""}
    copy = copied(tmp_path, files | {"random.py": "", "diary.txt": ""}, bot="ada/my_bot.py")
    assert {path.name for path in copy.folder.iterdir()} == {"bot.toml", "my_bot.py"}
    assert "refers to 'helper.py', 'weights.npz', but" in copy.warnings[0]
    assert 'run = ["python", "my_bot.py"]' in copy.warnings[0]


def test_misnamed_files_are_pointed_out(tmp_path):
    with pytest.raises(UsageError, match=r"it has 'bot.toml.txt'\. Rename"):
        copied(tmp_path, {"bot.toml.txt": ""})
    copy = copied(tmp_path, {"Bot.TOML": "run = 'true'", "requirements.txt.txt": "six"})
    assert "'requirements.txt.txt' are not installed" in copy.warnings[0]


@pytest.mark.slow
def test_skip_broken_drops_a_torn_zip_and_a_folder_without_a_manifest(handfoot):
    handfoot.write("torn.zip", "PK\x03\x04")
    handfoot.write("bare/main.py", "")
    bots = ["torn.zip", unruly(handfoot.folder, "Fair"), "bare", unruly(handfoot.folder, "Passive")]
    flags = [*handfoot.quick, "--games", 2, "--out", "run"]
    handfoot("tournament", *bots, *flags, status=2)
    assert (
        "gauntlet needs it"
        in handfoot("tournament", *bots, *flags, "--skip-broken", "--gauntlet", status=1).stderr
    )
    ended = handfoot("tournament", *bots, *flags, "--trust-bots", "--skip-broken", "--anchor", "torn=1000")
    assert "Without torn as the anchor" in ended.stderr
    assert "Leaving out torn.zip" in ended.stderr and "bare has no bot.toml" in ended.stderr
    assert {record.seats for record in stored(handfoot.folder / "run")} == {
        ("Fair", "Passive"),
        ("Passive", "Fair"),
    }
