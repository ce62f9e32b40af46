"""From a BOT as written on the command line to a named, hashed copy."""

import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from handfoot_harness.bots import archives
from handfoot_harness.bots.copies import BotCopy, copy_files, keep
from handfoot_harness.bots.manifest import FILE_NAME, read_manifest
from handfoot_harness.bots.names import RESERVED, check_name, name_from, unique_names
from handfoot_harness.bots.samples import BOT_PROTO, PROTO_IN_A_BOT, sample_folders
from handfoot_harness.errors import UsageError
from handfoot_harness.textfiles import nearest


def copy_bots(written: Sequence[str], store: Path) -> list[BotCopy]:
    """Copy each bot to `store/<hash>`, and give them unique names."""
    copies = [copy_bot(bot, store) for bot in written]
    names = unique_names(copy.name for copy in copies)
    return [replace(copy, name=name) for copy, name in zip(copies, names, strict=True)]


def split_name(written: str) -> tuple[str, str]:
    """The two sides of NAME=BOT. The name is empty if none is given."""
    if "=" not in written or os.path.exists(written):
        return "", written
    name, _, source = written.partition("=")
    return check_name(name), source


def copy_bot(written: str, store: Path, limits: archives.ArchiveLimits | None = None) -> BotCopy:
    given, source = split_name(written)
    store.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=store, prefix=".copying-") as scratch:
        staged = Path(scratch, "bot").resolve()
        staged.mkdir()
        try:
            name = _stage(source, staged, limits or archives.ArchiveLimits())
        except OSError as error:
            where = f" ({error.filename})" if error.filename and scratch not in str(error.filename) else ""
            raise UsageError(f"{source} cannot be copied{where}: {error.strerror or error}.") from None
        name = given or check_name(name_from(name))
        digest = keep(staged, store)
    return BotCopy(name, digest, store.resolve() / digest)


def _stage(source: str, staged: Path, limits: archives.ArchiveLimits) -> str:
    """Put the bot's files in `staged`, and return what it calls itself."""
    path = Path(os.path.expanduser(source))
    if not source or not os.path.exists(path):
        path = _sample(source)
        if read_manifest(path).language != "Python":
            (staged / PROTO_IN_A_BOT).parent.mkdir(parents=True)
            shutil.copyfile(BOT_PROTO, staged / PROTO_IN_A_BOT)
    if path.name.lower() == FILE_NAME:
        path = path.parent
    if path.is_dir():
        manifest = read_manifest(path)
        copy_files(path, manifest, staged)
        return manifest.name or Path(os.path.abspath(path)).name
    if path.suffix.lower() == ".py":
        # -P keeps its folder off the import path, so that a bot called random.py does not hide Python's.
        file = f"{name_from(path.stem)}.py"
        shutil.copyfile(path, staged / file)
        (staged / FILE_NAME).write_text(f"run = {json.dumps(['python', '-P', file])}\n")
        return path.stem
    for suffix in archives.SUFFIXES:
        if path.name.lower().endswith(suffix):
            unpacked = staged.with_name("unpacked")
            unpacked.mkdir()
            folder = archives.unpack(path, unpacked, limits)
            manifest = read_manifest(folder, shown_as=path)
            copy_files(folder, manifest, staged)
            return manifest.name or (path.name[: -len(suffix)] if folder == unpacked else folder.name)
    raise UsageError(
        f"{source} is not a bot. Name a folder with a {FILE_NAME}, a .zip, a .tar.gz or a .py file."
    )


def _sample(name: str) -> Path:
    samples = sample_folders()
    if name in samples:
        return samples[name]
    if name.lower() in RESERVED:
        raise UsageError(
            f"{name!r} is a seat of `handfoot play`, not a bot. Try: handfoot play {name} greedy"
        )
    guess = nearest(name, samples)
    cure = f"Did you mean {guess!r}?" if guess else "Check the path; `handfoot bots` lists the samples."
    raise UsageError(f"There is no file, folder or sample bot called {name[:200]!r}. {cure}")
