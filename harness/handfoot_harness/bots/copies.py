"""Copying and hashing a bot's files, so that nothing that happens to the originals changes a run."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import pathspec

from handfoot_harness.bots.manifest import FILE_NAME, Manifest
from handfoot_harness.errors import UsageError

_LEFT_OUT: Final = (
    ".git",
    ".venv",
    "__pycache__/",
    "__MACOSX/",
    ".DS_Store",
    ".cache/",
    ".*_cache/",
    ".hypothesis/",
)
# A folder with one of these is a cache, a virtual environment, a run or a league.
_MARKS: Final = frozenset({"CACHEDIR.TAG", "pyvenv.cfg", "games.db", "run.lock", "league.toml"})
_DEEPEST: Final = 64


@dataclass(frozen=True, slots=True)
class BotCopy:
    """A bot's files, in a folder that nobody changes."""

    name: str
    hash: str
    folder: Path


def copy_files(source: Path, manifest: Manifest, target: Path) -> None:
    """Links that stay inside the bot remain links. What others lead to is copied in their place."""
    try:
        left_out = pathspec.GitIgnoreSpec.from_lines([*_LEFT_OUT, *manifest.exclude])
    except (ValueError, re.error) as error:
        raise UsageError(f"{source}: exclude needs .gitignore patterns ({str(error)[:200]}).") from None
    root = source.resolve()

    def copy(folder: Path, prefix: str, above: tuple[Path, ...]) -> None:
        real = folder.resolve()
        if real in above or len(above) > _DEEPEST:
            raise UsageError(
                f"{folder} is a loop of links, or over {_DEEPEST} folders deep. Add it to exclude."
            )
        for entry in sorted(folder.iterdir()):
            name = prefix + entry.name
            is_manifest = name.lower() == FILE_NAME
            if not is_manifest and left_out.match_file(name + "/" * entry.is_dir()):
                continue
            to = target / name
            to.parent.mkdir(parents=True, exist_ok=True)
            if (
                entry.is_symlink()
                and entry.exists()
                and entry.resolve().is_relative_to(root)
                and not is_manifest
            ):
                to.symlink_to(os.path.relpath(entry.resolve(), (root / name).parent))
            elif entry.is_dir():
                if _MARKS.isdisjoint(os.listdir(entry)) and not target.is_relative_to(entry.resolve()):
                    copy(entry, name + "/", (*above, real))
            elif entry.is_file():
                shutil.copyfile(entry, to)
                to.chmod(0o755 if entry.stat().st_mode & 0o100 else 0o644)

    copy(source, "", ())


def content_hash(folder: Path) -> str:
    """SHA-256 over the files' paths and contents. Times, run bits and empty folders do not count."""
    digest = hashlib.sha256()
    for name in sorted(_files(folder)):
        path = folder / name
        if path.is_symlink():
            content = b"link" + hashlib.sha256(os.fsencode(os.readlink(path))).digest()
        else:
            with path.open("rb") as file:
                content = b"file" + hashlib.file_digest(file, "sha256").digest()
        digest.update(os.fsencode(name) + b"\0" + content)
    return digest.hexdigest()


def _files(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        for name in (*files, *links):
            yield Path(parent, name).relative_to(folder).as_posix()


def keep(staged: Path, store: Path) -> str:
    """Move a finished copy to `store/<hash>`, in one step. Returns the hash."""
    digest = content_hash(staged)
    if (store / digest).exists():
        shutil.rmtree(staged)
    else:
        staged.rename(store / digest)
    return digest
