"""Unpacking a bot from a zip or tar archive that anyone may have made."""

import lzma
import os
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Final

from handfoot_harness.bots.manifest import find_manifest
from handfoot_harness.errors import UsageError

SUFFIXES: Final = (".zip", ".tar.gz", ".tgz", ".tar")
_DEEPEST: Final = 64


@dataclass(frozen=True, slots=True)
class ArchiveLimits:
    packed: int = 4 * 2**30
    unpacked: int = 8 * 2**30
    files: int = 200_000


@dataclass(frozen=True, slots=True)
class _Entry:
    name: str
    mode: int
    size: int
    open: Callable[[], IO[bytes] | None]
    link: str = ""
    """Where a symbolic link leads, or for a regular file the earlier entry that it repeats."""


def unpack(archive: Path, target: Path, limits: ArchiveLimits, shown_as: object = None) -> Path:
    """Unpack into the empty folder `target`. Returns the folder with bot.toml, however it was wrapped."""
    try:
        if archive.stat().st_size > limits.packed:
            raise UsageError(f"it is larger than the limit of {limits.packed / 2**20:g} MiB")
        _write(
            _zip_entries(archive) if zipfile.is_zipfile(archive) else _tar_entries(archive), target, limits
        )
    except UsageError as error:
        raise UsageError(f"{shown_as or archive} is refused: {error}.") from None
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise UsageError(f"{shown_as or archive} is refused: it has two entries for one path.") from None
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        RuntimeError,
        ValueError,
    ):
        raise UsageError(
            f"{shown_as or archive} is not a whole zip or tar archive, or has a password. Pack the bot again."
        ) from None
    folder = target
    while not find_manifest(folder):
        inside = [path for path in folder.iterdir() if not path.name.startswith(".")]
        if len(inside) != 1 or not inside[0].is_dir() or inside[0].is_symlink():
            break
        folder = inside[0]
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
                name = str(path.relative_to(folder))[:100]
                raise UsageError(
                    f"{shown_as or archive} is refused: the link {name!r} leads outside the bot."
                )
    return folder


def _write(entries: Iterator[_Entry], target: Path, limits: ArchiveLimits) -> None:
    links: list[tuple[Path, str]] = []
    total = 0
    for count, entry in enumerate(entries, 1):
        path = target.joinpath(*_parts(entry.name))
        repeated = target.joinpath(*_parts(entry.link)) if entry.link and stat.S_ISREG(entry.mode) else None
        total += repeated.stat().st_size if repeated and repeated.is_file() else entry.size
        if count > limits.files:
            raise UsageError(f"it has more than the limit of {limits.files:,} files")
        if total > limits.unpacked:
            raise UsageError(f"it unpacks to more than the limit of {limits.unpacked / 2**20:g} MiB")
        if stat.S_ISDIR(entry.mode) or "__MACOSX" in path.parts or path.name.startswith("._"):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if stat.S_ISLNK(entry.mode):
            links.append((path, entry.link))
        elif not stat.S_ISREG(entry.mode):
            raise UsageError(f"{entry.name[:100]!r} is a device or a pipe")
        elif repeated and not repeated.is_file():
            raise UsageError(f"the link {entry.name[:100]!r} leads to no file in the archive")
        else:
            with (
                path.open("xb") as file,
                (repeated.open("rb") if repeated else entry.open()) or file as content,
            ):
                shutil.copyfileobj(content, file)
            path.chmod(0o755 if entry.mode & 0o100 else 0o644)
    # Last, when every folder on the way to them exists, so that nothing is ever written through one.
    for path, link in links:
        if os.path.isabs(link):
            raise UsageError(f"the link {path.name[:100]!r} leads outside the bot")
        path.symlink_to(link)


def _parts(name: str) -> list[str]:
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if re.match(r"[/\\]|[A-Za-z]:", name) or ".." in parts:
        raise UsageError(f"the path {name[:100]!r} leads outside the bot")
    if len(parts) > _DEEPEST or len(name) > 1024 or any(len(os.fsencode(part)) > 255 for part in parts):
        raise UsageError(
            f"the path {name[:100]!r} is past the limit of {_DEEPEST} folders or 1,024 characters"
        )
    return parts


def _zip_entries(archive: Path) -> Iterator[_Entry]:
    with zipfile.ZipFile(archive) as packed:
        for info in packed.infolist():
            mode = info.external_attr >> 16
            if info.filename.endswith(("/", "\\")):
                mode = stat.S_IFDIR
            elif not stat.S_IFMT(mode):
                mode |= stat.S_IFREG
            link = ""
            if stat.S_ISLNK(mode):
                with packed.open(info) as content:
                    link = os.fsdecode(content.read(1024))
            yield _Entry(info.filename, mode, info.file_size, partial(packed.open, info), link)


def _tar_entries(archive: Path) -> Iterator[_Entry]:
    with tarfile.open(archive) as packed:
        for info in packed:
            kind = stat.S_IFDIR if info.isdir() else stat.S_IFLNK if info.issym() else stat.S_IFCHR
            if info.isreg() or info.islnk():
                kind = stat.S_IFREG
            link = info.linkname if info.issym() or info.islnk() else ""
            yield _Entry(
                info.name, kind | info.mode & 0o777, info.size, partial(packed.extractfile, info), link
            )
