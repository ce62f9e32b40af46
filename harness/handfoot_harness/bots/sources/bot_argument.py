"""Turn a BOT argument from the command line into a named, hashed copy of that bot."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from handfoot_bot.internal import (
    MANIFEST_FILE,
    VALUES_SYNTAX,
    Manifest,
    Param,
    ParamError,
    ParamValue,
    check_values,
    find_any_case,
    read_stored_values,
    split_values,
    store_values,
)
from handfoot_files.spelling import nearest
from handfoot_harness.bots.builds.python_env import REQUIREMENTS
from handfoot_harness.bots.sources import archives
from handfoot_harness.bots.sources.copies import BotCopy, OutsideLinkError, copy_files, keep
from handfoot_harness.bots.sources.git_ignores import ignored_by_git, ignored_by_own_files
from handfoot_harness.bots.sources.git_revisions import (
    Revision,
    find_revision,
    split_revision,
    write_revision,
)
from handfoot_harness.bots.sources.manifest import find_misnamed, read_manifest
from handfoot_harness.bots.sources.names import RESERVED, check_name, name_from, unique_names, with_suffix
from handfoot_harness.bots.sources.samples import BOT_PROTO, PROTO_IN_A_BOT, sample_folders
from handfoot_harness.bots.sources.single_file import copy_single_file
from handfoot_harness.errors import UsageError
from handfoot_harness.machine.faults import is_machine_fault
from handfoot_harness.machine.scratch import scratch_folder
from handfoot_harness.messages import log


class UnusableBotError(UsageError):
    """A file or folder exists, but it is damaged or is not a bot."""


class CannotStoreError(UsageError):
    """A bot cannot be copied because of this machine, such as a full disk. The bot is not at fault."""


def copy_bots(written: Sequence[str], store: Path) -> list[BotCopy]:
    """Copy each bot to `store/<hash>`, and give them unique names."""
    return list(copy_bots_by_place(written, store, skip_broken=False).values())


def copy_bots_by_place(written: Sequence[str], store: Path, *, skip_broken: bool) -> dict[int, BotCopy]:
    """Copy bots, and key them by index in `written`. `skip_broken` drops unusable ones with a warning."""
    copies: dict[str, BotCopy] = {}
    for bot in dict.fromkeys(written):
        try:
            copies[bot] = copy_bot(bot, store, name_revision=True)
        except UnusableBotError as error:
            if not skip_broken:
                raise
            log.warning(f"Leaving out {bot}. {error}")
    kept = {place: copies[bot] for place, bot in enumerate(written) if bot in copies}
    names = unique_names(copy.name for copy in kept.values())
    return {place: replace(kept[place], name=name) for place, name in zip(kept, names, strict=True)}


def split_name(written: str) -> tuple[str, str]:
    """Split NAME=BOT into its two parts. The name is empty if none is given."""
    bot = split_params(written)[0]
    if "=" not in bot or os.path.exists(bot):
        return "", written
    name, _, source = written.partition("=")
    return check_name(name), source


def split_params(written: str) -> tuple[str, dict[str, ParamValue]]:
    """Split BOT:name=value into the BOT and its values. A path that exists, after any NAME=, is not split."""
    name, _, source = written.partition("=")
    if ":" not in name and os.path.exists(os.path.expanduser(source)):
        return written, {}
    try:
        return split_values(written)
    except ParamError as error:
        raise UsageError(str(error)) from None


def copy_bot(
    written: str,
    store: Path,
    limits: archives.ArchiveLimits | None = None,
    *,
    for_league: bool = False,
    name_revision: bool = False,
) -> BotCopy:
    """Copy a bot to `store/<hash>`. Warnings about files that were left out go to the `handfoot` logger.

    A copy `for_league` is sent to other people, so it also leaves out files that may be private.
    With `name_revision`, the name of a PATH@REVISION ends in its tag or commit, as in `my_bot-3f2a1c9`.
    """
    written, values = split_params(written)
    given, source = split_name(written)
    path, (written_path, wanted) = Path(os.path.expanduser(source)), split_revision(source)
    revision = None if wanted is None else find_revision(written_path, wanted)
    limits = limits or archives.ArchiveLimits()
    if is_sample := not (revision or (source and os.path.exists(path))):
        path = _sample(source)
    store.mkdir(parents=True, exist_ok=True)
    with scratch_folder(store) as scratch:
        staged = Path(scratch, "bot").resolve()
        staged.mkdir()
        try:
            if revision:
                name, manifest, warnings = _stage_revision(revision, source, staged, limits, for_league)
                name = with_suffix(name, revision.label) if name_revision else name
            else:
                name, manifest, warnings = _stage(path, staged, limits, for_league)
            if is_sample and manifest.language != "Python":
                (staged / PROTO_IN_A_BOT).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(BOT_PROTO, staged / PROTO_IN_A_BOT)
            name = given or check_name(name_from(name))
        except OSError as error:
            where = (
                f" ({error.filename})" if error.filename and str(scratch) not in str(error.filename) else ""
            )
            message = f"{source} cannot be copied{where}: {error.strerror or error}."
            is_unreadable = isinstance(error, PermissionError) and bool(where)
            if is_machine_fault(error) and not is_unreadable:
                raise CannotStoreError(message) from error
            raise UnusableBotError(message) from None
        except UsageError as error:
            raise UnusableBotError(str(error)) from None
        if not find_any_case(staged, REQUIREMENTS) and (misnamed := find_misnamed(staged, REQUIREMENTS)):
            warnings.append(f"the packages in {misnamed!r} are not installed. Rename it to {REQUIREMENTS}.")
        _set_values(staged, name, values, manifest.params)
        digest = keep(staged, store)
    warnings = [f"Warning: {name}: {warning}" for warning in warnings]
    for warning in warnings:
        log.warning(warning)
    folder, commit = store.resolve() / digest, revision.commit if revision else None
    return BotCopy(name, digest, folder, tuple(warnings), known_manifest=manifest, commit=commit)


def may_use_kit(folder: Path) -> bool:
    """Return whether the bot has Python files, and so may declare parameters with `param`."""
    return any(folder.rglob("*.py"))


def _set_values(
    staged: Path, name: str, values: dict[str, ParamValue], declared: Mapping[str, Param]
) -> None:
    """Store values in the copy, and check and convert them as far as that needs none of the bot's code."""
    try:
        if values:
            store_values(staged, values)
        if stored := read_stored_values(staged):
            if may_use_kit(staged):
                stored = {key: value for key, value in stored.items() if key in declared}
            store_values(staged, check_values(stored, declared))
    except ParamError as error:
        raise UsageError(f"{name}: {error}") from None


def _stage_revision(
    revision: Revision, source: str, staged: Path, limits: archives.ArchiveLimits, for_league: bool
) -> tuple[str, Manifest, list[str]]:
    """Do what `_stage` does, with the files of a revision. Errors call them `source`."""
    try:
        path = write_revision(revision, staged.with_name("revision"), limits)
    except UsageError as error:
        raise UsageError(f"{source} cannot be copied: {error}") from None
    try:
        return _stage(path, staged, limits, for_league, is_committed=True)
    except UsageError as error:
        raise UsageError(str(error).replace(str(path), source)) from None


def _stage(
    path: Path, staged: Path, limits: archives.ArchiveLimits, for_league: bool, *, is_committed: bool = False
) -> tuple[str, Manifest, list[str]]:
    """Put the bot's files in `staged`. Return its own name, its settings, and warnings for the user."""
    if path.name.lower() == MANIFEST_FILE:
        path = path.parent
    if path.is_dir():
        manifest = read_manifest(path)
        is_ignored = None if not for_league else (lambda _: False) if is_committed else ignored_by_git(path)
        warnings = copy_files(path, manifest, staged, is_ignored=is_ignored)
        return manifest.name or Path(os.path.abspath(path)).name, manifest, warnings
    if path.suffix.lower() == ".py":
        return path.stem, *copy_single_file(path, staged)
    for suffix in archives.SUFFIXES:
        if path.name.lower().endswith(suffix):
            top = staged.with_name("unpacked")
            top.mkdir()
            bot = archives.unpack(path, top, limits)
            manifest = read_manifest(bot.folder, shown_as=path)
            is_ignored = ignored_by_own_files(bot.folder) if for_league else None
            try:
                warnings = copy_files(bot.folder, manifest, staged, bot.outside_links, is_ignored)
            except OutsideLinkError as error:
                raise UsageError(f"{path} is refused: {error}.") from None
            name = manifest.name or (path.name[: -len(suffix)] if bot.folder == top else bot.folder.name)
            return name, manifest, [*bot.warnings, *warnings]
    raise UsageError(
        f"{path} is not a bot. Name a folder with a {MANIFEST_FILE}, a .zip, a .tar.gz or a .py file."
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
    advice = f"Did you mean {guess!r}?" if guess else "Check the path; `handfoot bots` lists the samples."
    if ":" in name:
        advice = VALUES_SYNTAX
    raise UsageError(f"There is no file, folder or sample bot called {name[:200]!r}. {advice}")
