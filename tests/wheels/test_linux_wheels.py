"""The cores in the wheels of `make wheels` give the same numbers as the one that was built here."""

import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from handfoot.native._library import LIBRARY, SOURCES
from handfoot.native.evaluator._networks import PLAYER_WEIGHTS

ROOT = Path(__file__).parents[2]
PROGRAM = Path(__file__).with_name("same_numbers.c")
ZIG = [ROOT / ".venv-wheels/bin/python", "-m", "ziglang", "cc", "-target"]
RUNNERS = {"x86_64": [], "aarch64": ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]}


def numbers(compiler, library, folder, runner=()):
    variables = {"HANDFOOT_WEIGHTS": PLAYER_WEIGHTS, "ZIG_GLOBAL_CACHE_DIR": ROOT / ".venv-wheels/zig-cache"}
    run = {"env": os.environ | variables, "cwd": folder, "check": True}
    linking = [f"-L{library.parent}", "-lhandfoot", f"-Wl,-rpath,{library.parent}"]
    subprocess.run([*compiler, f"-I{SOURCES}", PROGRAM, "-o", "numbers", *linking], **run)
    return subprocess.run(
        [*runner, "./numbers"], stdout=subprocess.PIPE, text=True, **run
    ).stdout.splitlines()


@pytest.mark.parametrize("processor", RUNNERS)
def test_the_core_gives_the_same_numbers_to_the_last_bit(processor, tmp_path):
    (wheel,) = ROOT.glob(f"dist/*manylinux*{processor}.whl")
    with zipfile.ZipFile(wheel) as packed:
        library = Path(packed.extract(f"handfoot/native/{LIBRARY.name}", tmp_path))
    expected = numbers(["cc"], LIBRARY, tmp_path)
    assert len(expected) > 200  # the weights decide how long its games are
    assert numbers([*ZIG, f"{processor}-linux-gnu.2.17"], library, tmp_path, RUNNERS[processor]) == expected
