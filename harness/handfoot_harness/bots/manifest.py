"""Find, read and check a bot's bot.toml."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Final

from handfoot_bot.internal import Param, ParamError, read_declarations, split_command
from handfoot_harness.errors import UsageError
from handfoot_harness.textfiles import read_toml

FILE_NAME: Final = "bot.toml"
MAX_WILDCARDS: Final = 5
"""The limit for one pattern of `exclude`. Matching a name takes time of its length to this power."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifest:
    """Holds the settings of a bot.toml."""

    run: tuple[str, ...]
    name: str = ""
    build: tuple[str, ...] = ()
    prebuild: tuple[str, ...] = ()
    """A command that compiles the dependencies, so that sandboxed builds can reuse them."""
    prebuild_files: tuple[str, ...] = ()
    """The files and folders at the top of the bot that `prebuild` needs."""
    exclude: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """Programs that must be on the PATH."""
    tcp: bool = False
    """For a gRPC library that cannot reach a Unix socket."""
    language: str = ""
    description: str = ""
    params: Mapping[str, Param] = field(default_factory=dict)


_KEYS: Final = tuple(each.name for each in fields(Manifest))


def find_any_case(folder: Path, name: str) -> Path | None:
    """Find the lower-case `name` in any letter case, as systems that ignore case may have saved it."""
    if (folder / name).exists():
        return folder / name
    return next((path for path in sorted(folder.iterdir()) if path.name.lower() == name), None)


def find_misnamed(folder: Path, name: str) -> str | None:
    """Find a file that was probably meant to be `name`, such as one to which Notepad added `.txt`."""
    stem, suffix = name.split(".")
    likely = {
        f"{name}.txt",
        f"{name}.rtf",
        f"{stem}.txt",
        f"{stem}s.{suffix}",
        f"{stem.rstrip('s')}.{suffix}",
    }
    return next((path.name for path in sorted(folder.iterdir()) if path.name.lower().strip() in likely), None)


def find_manifest(folder: Path) -> Path | None:
    return find_any_case(folder, FILE_NAME)


def read_manifest(folder: Path, shown_as: object = None) -> Manifest:
    """Read the bot.toml in a folder. Error messages call the folder `shown_as`, if that is given."""
    shown = shown_as or folder
    path = find_manifest(folder)
    if path is None:
        if misnamed := find_misnamed(folder, FILE_NAME):
            raise UsageError(f"{shown} has no {FILE_NAME}, but it has {misnamed!r}. Rename that file.")
        raise UsageError(
            f'{shown} has no {FILE_NAME}. Add one with a line such as run = ["python", "main.py"], '
            "or start from `handfoot new`."
        )
    name = f"{shown_as}/{path.name}" if shown_as else str(path)
    return _parse(read_toml(path, _KEYS, name), name)


def _parse(values: dict[str, Any], path: str) -> Manifest:
    def text(key: str) -> str:
        if not isinstance(value := values.get(key, ""), str):
            raise UsageError(f'{path}: {key} must be text in quotes, as in {key} = "ada".')
        return value.strip()

    def texts(key: str, example: str) -> tuple[str, ...]:
        value = values.get(key, [])
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(
            isinstance(item, str) and "\0" not in item for item in items
        ):
            raise UsageError(f"{path}: {key} must be a list of texts in quotes, as in {key} = {example}.")
        return tuple(items)

    def command(key: str, example: str) -> tuple[str, ...]:
        words = texts(key, example)
        try:
            return split_command(words[0] if isinstance(values.get(key), str) else words)
        except ValueError as error:
            raise UsageError(
                f"{path}: {key} cannot be split into words ({error}). Write it as a list."
            ) from None

    try:  # first, because a setting that seems to be missing may be below [params]
        params = read_declarations(values.get("params", {}), settings=_KEYS)
    except ParamError as error:
        raise UsageError(f"{path}: {error}") from None
    run = command("run", '["python", "main.py"]')
    if not run or not run[0]:
        raise UsageError(f'{path}: run must say how to start the bot, as in run = ["python", "main.py"].')
    if not isinstance(tcp := values.get("tcp", False), bool):
        raise UsageError(f"{path}: tcp must be true or false, without quotes.")
    exclude = texts("exclude", '["checkpoints/"]')
    if any(len(re.findall(r"\*+", pattern)) > MAX_WILDCARDS for pattern in exclude):
        raise UsageError(
            f"{path}: a pattern in exclude has more than {MAX_WILDCARDS} wildcards. Simplify it."
        )
    prebuild_files = tuple(name.strip("/") for name in texts("prebuild_files", '["go.mod", "vendor"]'))
    if any("/" in name for name in prebuild_files):
        raise UsageError(f"{path}: prebuild_files can name only files and folders at the top of the bot.")
    return Manifest(
        params=params,
        run=run,
        name=text("name"),
        build=command("build", '["go", "build", "-o", "bot", "."]'),
        prebuild=command("prebuild", '["go", "build", "./..."]'),
        prebuild_files=prebuild_files,
        exclude=exclude,
        needs=texts("needs", '["go"]'),
        tcp=tcp,
        language=text("language"),
        description=text("description"),
    )
