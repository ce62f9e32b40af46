"""Copy a bot that is one Python file. The files beside it may be private, so they are never copied."""

import ast
import json
import os
import shutil
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from handfoot_bot.internal import MANIFEST_FILE, Manifest
from handfoot_harness.bots.sources.left_out import list_names
from handfoot_harness.bots.sources.names import name_from

_MAX_PARSED_BYTES: Final = 2**20


def copy_single_file(path: Path, target: Path) -> tuple[Manifest, list[str]]:
    """Copy the file and write a bot.toml for it. Return that, and a warning if it uses files beside it."""
    file = f"{name_from(path.stem)}.py"
    shutil.copyfile(path, target / file)
    # -P keeps its folder off the import path, so that a bot called random.py does not hide Python's.
    manifest = Manifest(run=("python", "-P", file))
    (target / MANIFEST_FILE).write_bytes(f"run = {json.dumps(manifest.run)}\n".encode())
    used = sorted(set(_neighbours_used(target / file, path.parent)) - {path.name})
    if not used:
        return manifest, []
    return manifest, [
        f"it refers to {list_names(used)}, but a single .py file is copied without the files beside it. "
        f"Put the files that it needs in a folder, add a {MANIFEST_FILE} with the line "
        f"run = {json.dumps(['python', path.name])}, and name that folder as the bot."
    ]


def _neighbours_used(script: Path, folder: Path) -> Iterator[str]:
    """Yield the modules in `folder` that the script imports, and the files there that its strings name."""
    if script.stat().st_size > _MAX_PARSED_BYTES:
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(script.read_bytes())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Python reports this when the bot starts.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _module_files(alias.name, folder)
        elif isinstance(node, ast.ImportFrom):
            for module in [node.module] if node.module else [alias.name for alias in node.names]:
                yield from _module_files(module, folder)
        elif isinstance(node, ast.Constant) and _names_a_file(node.value, folder):
            yield str(node.value)


def _names_a_file(value: object, folder: Path) -> bool:
    return (
        isinstance(value, str)
        and not os.path.isabs(value)
        and ".." not in value
        and os.path.isfile(folder / value)
    )


def _module_files(module: str, folder: Path) -> Iterator[str]:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names or top in ("handfoot", "handfoot_bot", "handfoot_rl"):
        return
    if os.path.isfile(folder / f"{top}.py"):
        yield f"{top}.py"
    elif os.path.isdir(folder / top) and any((folder / top).glob("*.py")):
        yield f"{top}/"
