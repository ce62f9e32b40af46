"""Find the Python program that a bot's path or a sample's name stands for."""

import errno
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ._param_values import VALUES_SYNTAX, read_stored_values
from ._params import Param, ParamValue, read_declarations
from ._text import normalize_key, parse_toml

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
    if path.name.lower() == "bot.toml":
        path = path.parent
    folder = path if path.is_dir() else path.parent
    manifest = next((each for each in sorted(folder.iterdir()) if each.name.lower() == "bot.toml"), None)
    if path.is_dir():
        return _read_manifest(manifest) if manifest else BotSource(folder, folder / "main.py")
    if path.name.lower().endswith((".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz")):
        raise ValueError(f"{path} is an archive. Unpack it, and load the folder.")
    try:
        if manifest and (source := _read_manifest(manifest)).file == path:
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


def _read_manifest(path: Path) -> BotSource:
    """Read only what loading needs. The commands check the rest."""
    folder = path.parent
    values = {normalize_key(key): value for key, value in parse_toml(path.read_bytes(), path).items()}
    try:
        params = read_declarations(values.get("params", {}), settings=("run", "build"))
        words = split_command(values.get("run", []))
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} cannot be read: {error}") from None
    return replace(_find_program(folder, words, values), params=params, values=read_stored_values(folder))


def split_command(command: str | Sequence[str]) -> tuple[str, ...]:
    """Return the words of a command in a bot.toml. Raise `ValueError` if its quotes do not match."""
    words = shlex.split(command) if isinstance(command, str) else list(command)
    return (words[0].strip(), *words[1:]) if words else ()


def _find_program(folder: Path, words: Sequence[str], values: Mapping[str, Any]) -> BotSource:
    """Find the Python file that the words of a `run` command start."""
    has_build = bool(values.get("build")) or (folder / "requirements.txt").is_file()
    is_python = bool(words) and Path(words[0]).name.startswith("python")
    for index, word in enumerate(words):
        rest = tuple(words[index + 1 :])
        if is_python and word == "-m" and rest:
            place = folder.joinpath(*rest[0].split("."))
            file = place / "__main__.py" if place.is_dir() else place.with_suffix(".py")
            return BotSource(folder, file, rest[1:], module=rest[0], has_build=has_build)
        if word.lower().endswith(".py"):
            is_alone = "-P" in words[:index]  # as in a run's copy of a single file
            return BotSource(folder, folder / word, rest, is_single_file=is_alone, has_build=has_build)
    if is_python:
        raise ValueError(
            f"{folder} cannot be loaded, because `{shlex.join(words)}` names no .py file or module."
        )
    if (folder / "main.py").is_file():  # a script of the bot's own starts it
        return BotSource(folder, folder / "main.py", has_build=has_build)
    raise ValueError(
        f"{folder} cannot be loaded, because it is not a Python bot: it runs `{shlex.join(words)}`. "
        "Play it with `handfoot match` or `handfoot_harness.play_match`."
    )
