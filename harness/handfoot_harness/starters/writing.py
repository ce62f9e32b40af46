"""This module writes a starter into a folder that the user chose."""

import contextlib
import os
import platform
import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

import jinja2

from handfoot_bot.internal import MANIFEST_FILE
from handfoot_harness.bots.sources.copies import copy_files
from handfoot_harness.bots.sources.manifest import read_manifest
from handfoot_harness.bots.sources.names import RESERVED, name_from
from handfoot_harness.bots.sources.samples import BOT_PROTO, PROTO_IN_A_BOT, SAMPLES
from handfoot_harness.errors import UsageError
from handfoot_harness.machine.scratch import scratch_folder
from handfoot_harness.starters.engine import with_engine
from handfoot_harness.starters.language import STARTERS, Language


def write_starter(folder: Path, language: Language = Language.PYTHON, *, engine: bool = False) -> Path:
    """Write a bot named after `folder`, and return the file that holds its strategy.

    The folder must be new, or hold only hidden entries such as .git. Nothing is ever overwritten.
    With `engine`, the bot searches with the native core.
    """
    name = name_from(Path(os.path.abspath(folder)).name)
    if name.lower() in RESERVED:
        name += "-bot"
    files = _sample_files(language, name) | _rendered_files(language, name, engine)
    if engine:
        files = with_engine(files, language)
    try:
        _check_folder_is_free(folder, files)
        _write_all_or_none(folder, files)
    except OSError as error:
        raise UsageError(f"{folder} cannot be written: {error.strerror}. Choose another folder.") from None
    return folder / STARTERS[language].strategy


def _sample_files(language: Language, name: str) -> dict[Path, bytes]:
    sample = SAMPLES / STARTERS[language].sample
    with scratch_folder() as scratch:
        copy = scratch.resolve()
        copy_files(sample, read_manifest(sample), copy)
        files = {path.relative_to(copy): path.read_bytes() for path in copy.rglob("*") if path.is_file()}
    # The sample's name and description would be wrong for the author's bot.
    settings = re.sub(rb"(?m)^(name|description) = .*\n", b"", files[Path(MANIFEST_FILE)])
    files[Path(MANIFEST_FILE)] = f'name = "{name}"\n'.encode() + settings
    files[PROTO_IN_A_BOT] = BOT_PROTO.read_bytes()
    return files


def _rendered_files(language: Language, name: str, engine: bool) -> dict[Path, bytes]:
    templates = {"README.md": f"{language}/README.md.j2", ".gitignore": "gitignore.j2"}
    if language is Language.PYTHON and not engine:
        templates["test_main.py"] = "python/test_main.py.j2"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    values = {
        "name": name,
        "language": language,
        "engine": engine,
        "starter": STARTERS[language],
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "machine": platform.machine() if sys.platform == "linux" else "x86_64",
    }
    return {
        Path(file): environment.get_template(template).render(values).encode()
        for file, template in templates.items()
    }


def _check_folder_is_free(folder: Path, files: Collection[Path]) -> None:
    if not os.path.lexists(folder):
        return
    if not folder.is_dir():
        raise UsageError(f"{folder} exists and is not a folder. Choose another name.")
    for entry in sorted(os.listdir(folder)):
        if not entry.startswith(".") or Path(entry) in files:
            raise UsageError(
                f"{folder} already holds {entry!r}, so nothing was written. Choose a new or empty folder."
            )


def _write_all_or_none(folder: Path, files: Mapping[Path, bytes]) -> None:
    """Write all the files, or none if one fails. A folder with half a starter would block the next try."""
    with contextlib.ExitStack() as undo:
        for name, content in files.items():
            path = folder / name
            for parent in reversed(path.parents):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            with path.open("xb") as file:
                undo.callback(path.unlink)
                file.write(content)
        undo.pop_all()
