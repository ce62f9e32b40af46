"""Find the Python program that a bot's path or a sample's name stands for."""

import errno
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ._manifest import MANIFEST_FILE, find_any_case, read_manifest_file
from ._param_values import VALUES_SYNTAX, read_stored_values
from ._params import Param, ParamValue

_PACKAGES = Path(__file__).resolve().parent.parent
# A wheel carries the samples inside the harness. An editable install finds them in the checkout.
_SAMPLE_FOLDERS = (_PACKAGES / "handfoot_harness" / "_data" / "sample_bots", _PACKAGES.parent / "sample_bots")


@dataclass(frozen=True, slots=True)
class BotSource:
    """This says where a Python bot's program is, and how it is started."""

    folder: Path
    """The bot's working folder."""
    file: Path
    arguments: tuple[str, ...] = ()
    module: str = ""
    """The module's name, for a bot that is started with `python -m`."""
    is_single_file: bool = False
    """A match copies such a file without its neighbours."""
    has_build: bool = False
    params: Mapping[str, Param] = field(default_factory=dict)
    """The parameters that its bot.toml declares."""
    values: Mapping[str, ParamValue] = field(default_factory=dict)
    """The values that are stored with it."""


def find_source(bot: str | os.PathLike[str]) -> BotSource:
    """Find a .py file, a bot's folder or a sample. As in the commands, a path wins over a sample's name."""
    if not isinstance(bot, str | os.PathLike):
        raise TypeError(f"give the path of a bot's file or folder, or a sample's name, not {bot!r}")
    path = Path(bot).expanduser()
    if not path.exists():
        path = _sample(os.fspath(bot))
    path = path.resolve()
    if path.name.lower() == MANIFEST_FILE:
        path = path.parent
    folder = path if path.is_dir() else path.parent
    manifest = find_any_case(folder, MANIFEST_FILE)
    if path.is_dir():
        return _with_manifest(manifest) if manifest else BotSource(folder, folder / "main.py")
    if path.name.lower().endswith((".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz")):
        raise ValueError(f"{path} is an archive. Unpack it, and load the folder.")
    try:
        if manifest and (source := _with_manifest(manifest)).file == path:
            return source
    except ValueError:
        pass  # the bot.toml is for some other program
    return BotSource(folder, path, is_single_file=True)


def _sample(name: str) -> Path:
    samples = {path.parent.name: path.parent for top in _SAMPLE_FOLDERS for path in top.glob("*/bot.toml")}
    if name not in samples:
        if ":" in name:
            raise FileNotFoundError(errno.ENOENT, f"{VALUES_SYNTAX} There is no such bot", name)
        raise FileNotFoundError(errno.ENOENT, "There is no such file, folder or sample bot", name)
    return samples[name]


def _with_manifest(path: Path) -> BotSource:
    manifest, folder = read_manifest_file(path), path.parent
    has_build = bool(manifest.build) or (folder / "requirements.txt").is_file()
    program = _find_program(folder, manifest.run)
    return replace(program, has_build=has_build, params=manifest.params, values=read_stored_values(folder))


def _find_program(folder: Path, words: Sequence[str]) -> BotSource:
    """Find the Python file that the words of a `run` command start."""
    is_python = Path(words[0]).name.startswith("python")
    for index, word in enumerate(words):
        rest = tuple(words[index + 1 :])
        if is_python and word == "-m" and rest:
            place = folder.joinpath(*rest[0].split("."))
            file = place / "__main__.py" if place.is_dir() else place.with_suffix(".py")
            return BotSource(folder, file, rest[1:], module=rest[0])
        if word.lower().endswith(".py"):
            is_alone = "-P" in words[:index]  # as in a run's copy of a single file
            return BotSource(folder, folder / word, rest, is_single_file=is_alone)
    if is_python:
        raise ValueError(
            f"{folder} cannot be loaded, because `{shlex.join(words)}` names no .py file or module."
        )
    if (folder / "main.py").is_file():  # a script of the bot's own starts it
        return BotSource(folder, folder / "main.py")
    raise ValueError(
        f"{folder} cannot be loaded, because it is not a Python bot: it runs `{shlex.join(words)}`. "
        "Play it with `handfoot match` or `handfoot_harness.play_match`."
    )
