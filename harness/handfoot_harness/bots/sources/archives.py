"""Unpack a bot from a zip or tar archive. The archive is not trusted."""

import contextlib
import gzip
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

from handfoot_bot.internal import MANIFEST_FILE
from handfoot_harness.bots.sources.copies import OutsideLinkError
from handfoot_harness.bots.sources.left_out import list_names
from handfoot_harness.errors import UsageError
from handfoot_harness.machine import system

SUFFIXES: Final = (".zip", ".tar.gz", ".tgz", ".tar", ".tar.xz", ".tar.bz2")
_MAX_DEPTH: Final = 64
_UTF8_FLAG: Final = 0x800
_ZIP_METHODS: Final = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_FILE_MANAGER_FILES: Final = ("thumbs.db", "desktop.ini")


@dataclass(frozen=True, slots=True)
class ArchiveLimits:
    """Limits an archive's size in bytes, before and after unpacking, and its number of files."""

    packed: int = 4 * 2**30
    unpacked: int = 8 * 2**30
    files: int = 200_000


@dataclass(frozen=True, slots=True)
class Entry:
    """Describes one file, folder or link of an archive, in the same way for zip and tar."""

    name: str
    mode: int
    size: int
    open: Callable[[], IO[bytes] | None]
    link: str = ""
    """Where a symbolic link leads, or for a regular file the earlier entry that it repeats."""


@dataclass(frozen=True, slots=True)
class UnpackedBot:
    """Says where the bot is in an unpacked archive, and what the user should know about it."""

    folder: Path
    """The folder with bot.toml, however it was wrapped."""
    outside_links: frozenset[Path]
    """Empty files that stand for links to something outside `folder`, as in a virtual environment."""
    warnings: tuple[str, ...]


def unpack(archive: Path, target: Path, limits: ArchiveLimits) -> UnpackedBot:
    """Unpack into the empty folder `target`, and find the bot in it."""
    try:
        if archive.stat().st_size > limits.packed:
            raise UsageError(f"it is larger than the limit of {limits.packed / 2**20:g} MiB")
        # A zip is recognised by its end, so a tar whose last file is a zip (.npz, .jar) looks like one too.
        write_entries(
            _tar_entries(archive) if tarfile.is_tarfile(archive) else _zip_entries(archive), target, limits
        )
        folder = _find_bot(target)
        return UnpackedBot(folder, _replace_outside_links(folder), _warn_of_files_outside(folder, target))
    except UsageError as error:
        raise UsageError(f"{archive} is refused: {error}.") from None
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise UsageError(f"{archive} is refused: it has two entries for one path.") from None
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        gzip.BadGzipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        RuntimeError,
        ValueError,
    ):
        raise UsageError(
            f"{archive} is not a whole zip or tar archive, or has a password. Pack the bot again."
        ) from None


def _find_bot(top: Path) -> Path:
    """Return the folder of the bot.toml that is nearest the top. No link is followed."""
    level, last_only_folder = [top], top
    while level:
        inside = [path for folder in level for path in sorted(folder.iterdir())]
        found = list(dict.fromkeys(path.parent for path in inside if path.name.lower() == MANIFEST_FILE))
        if len(found) > 1:
            names = list_names([str(folder.relative_to(top)) for folder in found])
            raise UsageError(f"it holds several bots: {names}. Pack each one by itself")
        if found:
            return found[0]
        visible = [path for path in inside if not path.name.startswith(".")]
        level = [
            path
            for path in visible
            if not path.is_symlink() and path.is_dir() and not os.path.lexists(path / "pyvenv.cfg")
        ]
        if len(visible) == 1 and level and level[0].parent == last_only_folder:
            last_only_folder = level[0]
    return last_only_folder


def _replace_outside_links(folder: Path) -> frozenset[Path]:
    """Replace each link that leaves `folder` by an empty file, so that nothing can be read through it."""
    root = folder.resolve()
    paths = (Path(parent, name) for parent, folders, files in os.walk(folder) for name in (*folders, *files))
    outside = frozenset(
        path
        for path in paths
        if path.is_symlink()
        and (os.path.isabs(os.readlink(path)) or not Path(os.path.realpath(path)).is_relative_to(root))
    )
    for path in outside:
        if path.parent == folder and path.name.lower() == MANIFEST_FILE:
            raise OutsideLinkError(path.name)
        path.unlink()
        path.touch()
    return outside


def _warn_of_files_outside(folder: Path, top: Path) -> tuple[str, ...]:
    inner = folder.relative_to(top)
    others = [
        str(path.relative_to(top))
        for above in inner.parents
        for path in sorted((top / above).iterdir())
        if not (
            folder.is_relative_to(path)
            or path.name.startswith(".")
            or path.name.lower() in _FILE_MANAGER_FILES
        )
    ]
    if not others:
        return ()
    return (
        f"its copy leaves out {list_names(others)} (outside {str(inner)[:100]!r}, which has the bot.toml).",
    )


def write_entries(entries: Iterator[Entry], target: Path, limits: ArchiveLimits) -> None:
    """Create the entries under `target`, and refuse the archive as soon as it passes a limit."""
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
        if "__MACOSX" in path.parts or path.name.startswith("._"):
            continue
        if stat.S_ISDIR(entry.mode):
            path.mkdir(parents=True, exist_ok=True)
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
        path.symlink_to(link)


def _parts(name: str) -> list[str]:
    """Split an entry's path into names. Refuse a path that is too long or leads outside the archive."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if re.match(r"[/\\]|[A-Za-z]:", name) or ".." in parts:
        raise UsageError(f"the path {name[:100]!r} leads outside the bot")
    if not all(map(system.is_file_name, parts)):
        raise UsageError(f"no file on this system can have the path {name[:100]!r}")
    if len(parts) > _MAX_DEPTH or len(name) > 1024 or any(len(os.fsencode(part)) > 255 for part in parts):
        raise UsageError(
            f"the path {name[:100]!r} is past the limit of {_MAX_DEPTH} folders or 1,024 characters"
        )
    return parts


def _zip_entries(archive: Path) -> Iterator[Entry]:
    with zipfile.ZipFile(archive) as packed:
        for info in packed.infolist():
            mode = info.external_attr >> 16
            if info.filename.endswith(("/", "\\")):
                mode = stat.S_IFDIR
            elif not stat.S_IFMT(mode):
                mode |= stat.S_IFREG
            if info.compress_type not in _ZIP_METHODS:
                raise UsageError(
                    "it uses a compression method that cannot be read, such as Deflate64, or has a password. "
                    "Pack the bot again as a .tar.gz, or as a zip with ordinary Deflate"
                )
            link = ""
            if stat.S_ISLNK(mode):
                with packed.open(info) as content:
                    link = os.fsdecode(content.read(1024))
            yield Entry(_zip_name(info), mode, info.file_size, partial(packed.open, info), link)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Return an entry's name. `zip` and the macOS Finder write UTF-8 without setting the flag for it."""
    if not info.flag_bits & _UTF8_FLAG:
        with contextlib.suppress(UnicodeError):
            return info.filename.encode("cp437").decode("utf-8")
    return info.filename


def _tar_entries(archive: Path) -> Iterator[Entry]:
    with tarfile.open(archive) as packed:
        for info in packed:
            kind = stat.S_IFDIR if info.isdir() else stat.S_IFLNK if info.issym() else stat.S_IFCHR
            if info.isreg() or info.islnk():
                kind = stat.S_IFREG
            link = info.linkname if info.issym() or info.islnk() else ""
            yield Entry(
                info.name, kind | info.mode & 0o777, info.size, partial(packed.extractfile, info), link
            )
        # tarfile takes a file that was cut off between two entries for a whole one.
        if packed.fileobj.tell() < packed.offset + tarfile.BLOCKSIZE:
            raise EOFError
        packed.fileobj.read(2**20)  # gzip verifies its checksum only at the end
