"""Prepare the folder in which a bot is built or run, and the command that starts a program there."""

import os
import shutil
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from handfoot_bot.internal import VALUES_FILE, Manifest
from handfoot_harness.bots.builds import python_env
from handfoot_harness.bots.processes.process import Launch
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.machine import system

_MAX_SCRIPT_BYTES: Final = 2**20
# A script, a Linux program, a Windows program, and the two kinds of macOS program.
_PROGRAM_STARTS: Final = (b"#!", b"\x7fELF", b"MZ\x90\0", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def prepare_folder(bot: BotCopy, manifest: Manifest, folder: Path) -> None:
    """Copy a bot's files to `folder`, and fix what Windows and zip files do to scripts: CRLF, no run bit."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(bot.folder, folder, symlinks=True)
    (folder / VALUES_FILE).unlink(missing_ok=True)  # bots with other values share this folder
    # The hash ignores run bits, so they must not decide what can be run.
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink() and _is_program(path):
            path.chmod(0o755)
    for word in (*manifest.run, *manifest.build):
        path = Path(os.path.realpath(folder / word))
        if not (os.path.isfile(path) and path.is_relative_to(folder.resolve())):
            continue
        path.chmod(0o755)
        if path.stat().st_size <= _MAX_SCRIPT_BYTES:
            content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
            if (content.startswith(b"#!") or path.suffix == ".sh") and b"\0" not in content:
                path.write_bytes(content.replace(b"\r\n", b"\n"))


def copy_build(build: Path, folder: Path) -> Path:
    """Copy a finished build out of the cache, so that what the bot writes is gone after this run.

    Its Python environment is linked instead, because it can be gigabytes and has its own path in its scripts.
    Return the folder in which that environment is found.
    """
    environment = python_env.environment(build)

    def not_copied(parent: str, names: list[str]) -> list[str]:
        paths = (Path(parent, name) for name in names)
        return [path.name for path in paths if path == environment or _is_pipe_or_socket(path)]

    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(build, folder, symlinks=True, ignore=not_copied)
    if not (environment and system.HAS_SYMLINKS):
        return build
    (folder / environment.name).symlink_to(environment)
    return folder


def make_launch(command: Sequence[str], folder: Path, path: str, python_in: Path | None = None) -> Launch:
    """Return how to start `command` in `folder`. A program of the bot's own wins over one on `path`.

    `python_in` is the folder that has the bot's Python environment, if that is not `folder`.
    """
    python_in = python_in or folder
    python = python_env.interpreter(python_in)
    words = list(command)
    if words and words[0] in ("python", "python3"):
        words[0] = python
    environment = {name: value for name, value in os.environ.items() if not is_hidden_from_bots(name, value)}
    environment["PATH"] = os.pathsep.join([*python_env.program_folders(python_in), path])
    environment["PYTHONUNBUFFERED"] = "1"  # so that what a bot prints lands under the game that it came from
    environment["PWD"] = str(folder)
    if own_python := python_env.environment(python_in):
        environment["VIRTUAL_ENV"] = str(own_python)  # uv and Poetry install there, whatever the PATH is
    if words and not os.path.dirname(words[0]) and os.path.isfile(own := folder / words[0]):
        # A stray data file called `node` or `make` must not hide the real program.
        is_inside = own.resolve().is_relative_to(folder.resolve())  # a sandboxed build may leave any link
        if (is_inside and _is_program(own)) or not system.find_program(words[0], environment["PATH"]):
            words[0] = f"./{words[0]}"
    return Launch(tuple(words), folder, environment)


def is_hidden_from_bots(name: str, value: str) -> bool:
    """Return whether a variable of the harness's environment must not reach a bot."""
    # sudo and some job runners leave the whole command line, with its seed, in a variable.
    return (name.startswith("HANDFOOT_") and name != "HANDFOOT_NO_EVALUATOR") or "--seed" in value


def _is_program(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith(_PROGRAM_STARTS)


def _is_pipe_or_socket(path: Path) -> bool:
    return stat.S_IFMT(path.lstat().st_mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
