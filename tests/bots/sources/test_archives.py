"""Archives as people pack them."""

import io
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.errors import UsageError


@pytest.fixture
def larch(tmp_path):
    (tmp_path / "larch").mkdir()
    (tmp_path / "larch/bot.toml").write_text("run = 'python main.py'")
    (tmp_path / "larch/main.py").write_text("pass\n")
    return tmp_path / "larch"


@pytest.fixture
def copy(tmp_path):
    return lambda path: copy_bot(str(path), tmp_path / "copies")


def tar(folder, name, *members):
    subprocess.run(["tar", "-caf", name, *members], cwd=folder, check=True)
    return folder / name


def test_a_tar_whose_last_file_is_a_zip_is_read_as_a_tar(larch, copy):
    with zipfile.ZipFile(larch / "weights.npz", "w") as weights:
        weights.writestr("w.npy", "1")
    packed = tar(larch, "../larch.tar", "bot.toml", "main.py", "weights.npz")
    assert zipfile.is_zipfile(packed)
    assert copy(packed).hash == copy(larch).hash


@pytest.mark.parametrize("environment", [".venv", "env"])
def test_links_in_an_environment_that_is_left_out_do_not_matter(larch, copy, environment):
    (larch / environment / "bin").mkdir(parents=True)
    (larch / environment / "pyvenv.cfg").touch()
    (larch / environment / "bin/python3").symlink_to("/usr/bin/python3")
    (larch / environment / "bin/python").symlink_to("python3")
    assert copy(tar(larch.parent, "larch.tar.gz", "larch")).hash == copy(larch).hash


@pytest.mark.parametrize("name", ["data", "bot.toml"])
@pytest.mark.parametrize("absolute", [True, False])
def test_a_link_to_outside_that_the_copy_would_hold_is_refused(larch, copy, name, absolute):
    (private := larch.parent / "private").write_text("run = 'true'")
    (larch / name).unlink(missing_ok=True)
    (larch / name).symlink_to(private if absolute else "../private")
    with pytest.raises(UsageError, match=f"larch.tgz is refused: the link '{name}' leads outside"):
        copy(tar(larch.parent, "larch.tgz", "larch", "private"))


def test_the_bot_is_found_beside_other_files_which_are_named_in_a_warning(larch, copy, tmp_path):
    with zipfile.ZipFile(tmp_path / "homework.zip", "w") as packed:
        for name in ("README.txt", "Thumbs.db", "__MACOSX/larch/._bot.toml"):
            packed.writestr(name, "")
        for path in larch.iterdir():
            packed.write(path, f"larch/{path.name}")
    copied = copy(tmp_path / "homework.zip")
    assert (copied.name, copied.hash) == ("larch", copy(larch).hash)
    assert "leaves out 'README.txt' (outside 'larch'" in copied.warnings[0]


def test_an_archive_with_two_bots_names_both(larch, copy):
    shutil.copytree(larch, larch.with_name("oak"))
    with pytest.raises(UsageError, match="several bots: 'larch', 'oak'"):
        copy(tar(larch.parent, "both.tar", "larch", "oak"))


def test_utf8_names_in_a_zip_that_does_not_flag_them_arrive_intact(larch, copy, tmp_path):
    (larch / "donnXXes").write_text("1")
    packed = tmp_path / shutil.make_archive(tmp_path / "larch", "zip", larch)
    packed.write_bytes(packed.read_bytes().replace(b"donnXXes", "données".encode()))
    assert (copy(packed).folder / "données").read_text() == "1"


def test_a_tar_that_is_cut_off_between_two_files_is_refused(larch, copy):
    packed = tar(larch, "../larch.tar", "bot.toml", "main.py")
    whole = packed.read_bytes()
    with tarfile.open(fileobj=io.BytesIO(whole)) as archive:
        packed.write_bytes(whole[: archive.getmember("main.py").offset])
    with pytest.raises(UsageError, match="not a whole zip or tar"):
        copy(packed)
