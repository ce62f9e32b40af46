"""Copy and hash a bot's files, so that later changes to the originals do not affect a run."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Final

from handfoot_bot.internal import MANIFEST_FILE, VALUES_FILE, Manifest, ParamValue
from handfoot_harness.bots.sources.git_ignores import IsIgnored
from handfoot_harness.bots.sources.left_out import CopyFilter
from handfoot_harness.bots.sources.manifest import read_manifest
from handfoot_harness.errors import UsageError

_MAX_DEPTH: Final = 64


@dataclass(frozen=True)
class BotCopy:
    """Points to a copy of a bot's files that never changes."""

    name: str
    hash: str
    folder: Path
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """What the user should know about files that were left out."""
    evaluator: bool = field(default=True, compare=False, kw_only=True)
    """Whether the bot and its build may use the evaluator."""
    known_manifest: Manifest | None = field(default=None, compare=False, repr=False, kw_only=True)
    """Its settings, if they were read when the bot was copied."""
    commit: str | None = field(default=None, compare=False, kw_only=True)
    """The Git commit that it was copied from, if it was written as PATH@REVISION."""

    @cached_property
    def manifest(self) -> Manifest:
        """The settings in its bot.toml, which is read only once."""
        return self.known_manifest or read_manifest(self.folder, shown_as=self.name)


@dataclass(frozen=True, kw_only=True)
class WorkingCopy(BotCopy):
    """Points to a bot's working folder, for play in process. That folder does not store the bot's values."""

    values: Mapping[str, ParamValue] = field(compare=False)


class OutsideLinkError(UsageError):
    """An archive has a link to something outside the bot."""

    def __init__(self, name: str) -> None:
        super().__init__(f"the link {name[:100]!r} leads outside the bot")


def copy_files(
    source: Path,
    manifest: Manifest,
    target: Path,
    outside_links: Collection[Path] = (),
    is_ignored: IsIgnored | None = None,
) -> list[str]:
    """Copy a bot's files to `target`, and return warnings about what `CopyFilter` left out.

    Links that stay inside the bot remain links. What others lead to is copied in their place.
    The bot is refused if the copy would include one of `outside_links`, which come from an archive.
    """
    copy_filter = CopyFilter(source, manifest, is_ignored)
    links: dict[str, Path] = {}
    root = source.resolve()

    def copy(folder: Path, prefix: str, above: tuple[Path, ...]) -> None:
        real = folder.resolve()
        if real in above or len(above) > _MAX_DEPTH:
            raise UsageError(
                f"{folder} is a loop of links, or over {_MAX_DEPTH} folders deep. Add it to exclude."
            )
        for entry in sorted(folder.iterdir()):
            name = prefix + entry.name
            is_settings = name.lower() == MANIFEST_FILE or name == VALUES_FILE
            to = target / name
            is_inside_link = entry.is_symlink() and entry.exists() and entry.resolve().is_relative_to(root)
            if not (is_settings or copy_filter.keeps(entry, name)):
                continue
            if entry in outside_links:
                raise OutsideLinkError(name)
            to.parent.mkdir(parents=True, exist_ok=True)
            if is_inside_link and not is_settings:
                to.symlink_to(os.path.relpath(entry.resolve(), (root / name).parent))
                links[name] = entry.resolve().relative_to(root)
            elif entry.is_dir():
                if not target.is_relative_to(entry.resolve()):
                    to.mkdir(exist_ok=True)
                    copy(entry, name + "/", (*above, real))
            elif entry.is_file():
                shutil.copyfile(entry, to)
                to.chmod(0o755 if entry.stat().st_mode & 0o100 else 0o644)

    copy(source, "", ())
    for name, leads_to in links.items():
        if not (target / leads_to).exists():
            raise UsageError(
                f"The link {name[:100]!r} leads to {str(leads_to)[:100]!r}, which is left out of the copy. "
                "If the bot needs it, put it in the link's place. If not, add the link to exclude."
            )
    return copy_filter.warnings()


def content_hash(folder: Path, *, without: str = "") -> str:
    """Return the SHA-256 of the files' paths and contents. Times, modes and empty folders do not count."""
    digest = hashlib.sha256()
    for name in sorted(set(_files(folder)) - {without}):
        path = folder / name
        if path.is_symlink():
            content = b"link" + hashlib.sha256(os.fsencode(os.readlink(path).replace(os.sep, "/"))).digest()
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
    """Move a finished copy to `store/<hash>` in one atomic step, and return the hash."""
    digest = content_hash(staged)
    if (store / digest).exists():
        shutil.rmtree(staged)
    else:
        staged.rename(store / digest)
    return digest
