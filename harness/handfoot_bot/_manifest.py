"""Find, read and check a bot's bot.toml. `load` and the commands share this reader."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Final

from handfoot_files import InputError
from handfoot_files.settings import Switch, Text, Texts, check_fields
from handfoot_files.toml import read_toml

from ._params import Param, ParamError, read_declarations

MANIFEST_FILE: Final = "bot.toml"
_MAX_WILDCARDS: Final = 5
"""The limit for one pattern of `exclude`. Matching a name takes time of its length to this power."""
_COMMANDS: Final = ("run", "build", "prebuild")


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifest:
    """Holds the settings of a bot.toml."""

    run: Texts = ()
    name: Text = ""
    build: Texts = ()
    prebuild: Texts = ()
    """A command that compiles the dependencies, so that sandboxed builds can reuse them."""
    prebuild_files: Texts = ()
    """The files and folders at the top of the bot that `prebuild` needs."""
    exclude: Texts = ()
    needs: Texts = ()
    """Programs that must be on the PATH."""
    tcp: Switch = False
    """For a gRPC library that cannot reach a Unix socket."""
    language: Text = ""
    description: Text = ""
    params: Mapping[str, Param] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (self.run and self.run[0]):
            raise InputError('run must say how to start the bot, as in run = ["python", "main.py"].')
        if any(len(re.findall(r"\*+", pattern)) > _MAX_WILDCARDS for pattern in self.exclude):
            raise InputError(f"a pattern in exclude has more than {_MAX_WILDCARDS} wildcards. Simplify it.")
        if any("/" in name for name in self.prebuild_files):
            raise InputError("prebuild_files can name only files and folders at the top of the bot.")


_KEYS: Final = tuple(each.name for each in fields(Manifest))


def find_any_case(folder: Path, name: str) -> Path | None:
    """Find the lower-case `name` in any letter case, as systems that ignore case may have saved it."""
    if (folder / name).exists():
        return folder / name
    return next((path for path in sorted(folder.iterdir()) if path.name.lower() == name), None)


def read_manifest_file(path: Path, shown_as: object = None) -> Manifest:
    """Read a bot.toml, or raise `InputError`. Messages call the file `shown_as`, if that is given."""
    written = read_toml(path, _KEYS, shown_as)
    try:
        return _parse(written)
    except (InputError, ParamError) as error:
        raise InputError(f"{shown_as or path}: {error}") from None


def _parse(written: dict[str, Any]) -> Manifest:
    # First, because a setting that seems to be missing may be below [params].
    params = read_declarations(written.get("params", {}), settings=_KEYS)
    values = check_fields(written, Manifest)
    for key in _COMMANDS:
        words = _split(key, written[key]) if isinstance(written.get(key), str) else values.get(key)
        values[key] = (words[0].strip(), *words[1:]) if words else ()
    values["prebuild_files"] = tuple(name.strip("/") for name in values.get("prebuild_files", ()))
    return Manifest(**values, params=params)


def _split(key: str, command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise InputError(f"{key} cannot be split into words ({error}). Write it as a list.") from None
