"""Compile a bot's dependencies once, and reuse the result in later sandboxed builds.

A manifest's `prebuild` command runs in a sandbox that has only the `prebuild_files`. What it leaves in
~/.cache is stored under the hash of those inputs, and each build starts with a private copy of it. A build
cannot change what is stored. So a bot only ever gets what its own files would have produced.
"""

import hashlib
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import trio

from handfoot_bot.internal import Manifest
from handfoot_harness.bots.builds import build_cache
from handfoot_harness.bots.builds.working_folder import make_launch
from handfoot_harness.bots.sandbox.evaluator import without_evaluator
from handfoot_harness.bots.sandbox.launcher import SandboxLauncher

_KEEP_CACHE: Final = (
    "/bin/sh",
    "-ec",
    "find . -mindepth 1 -delete; cp -RP --preserve=timestamps -t . ~/.cache/*",
)
"""Only a build's own folder leaves the sandbox, so this replaces its contents with ~/.cache."""
_SPARE_ENTRIES: Final = 2
"""The number of entries that are kept although no build refers to them, as after a compile error."""


@dataclass(frozen=True, slots=True)
class Prebuild:
    cache: Path | None = None
    """What the prebuild left in ~/.cache. It is None if there is no prebuild, or if it failed."""
    log: str = ""


class PrebuildCache:
    """This cache keeps the results of prebuilds, in a folder next to the cache of builds."""

    def __init__(self, launcher: SandboxLauncher, builds: Path) -> None:
        self._launcher, self._builds = launcher, builds
        self._folder = builds.with_name(builds.name + build_cache.PREBUILDS_SUFFIX)

    @asynccontextmanager
    async def use(self, manifest: Manifest, build: Path) -> AsyncIterator[Prebuild]:
        """Yield the prebuild for the bot whose files are in the folder `build`. Run it first if needed."""
        if not manifest.prebuild:
            yield Prebuild()
            return
        key = await trio.to_thread.run_sync(_key, manifest, build, self._launcher.path)
        reference = build.with_suffix(build_cache.PREBUILD_REFERENCE)
        reference.write_text(key)  # first, so that no process removes the entry during the build
        try:
            yield await self._run_once(manifest, build, self._folder / key)
        except BaseException:
            reference.unlink(missing_ok=True)
            raise

    def remove_unused(self) -> None:
        """Remove entries that no build refers to."""
        used = self._referenced()
        unused = [log for log in self._folder.glob("*.log") if log.stem not in used]
        for log in sorted(unused, key=os.path.getmtime)[:-_SPARE_ENTRIES]:
            if lock := build_cache.try_to_lock_entry(entry := log.with_suffix("")):
                with lock:
                    if entry.name not in self._referenced():  # a build may have begun meanwhile
                        build_cache.remove_entry(entry, lock)

    def _referenced(self) -> set[str]:
        keys = set()
        for path in self._builds.glob(f"*{build_cache.PREBUILD_REFERENCE}"):
            with suppress(FileNotFoundError):
                keys.add(path.read_text())
        return keys

    async def _run_once(self, manifest: Manifest, source: Path, entry: Path) -> Prebuild:
        finished = entry.with_suffix(".log")
        with await build_cache.lock_entry(entry) as lock:
            if build_cache.mark_used(entry):
                return Prebuild(entry, "Reusing the dependencies that an earlier prebuild compiled.\n")
            finished.unlink(missing_ok=True)
            await trio.to_thread.run_sync(_copy_inputs, manifest, source, entry)
            steps = [
                without_evaluator(make_launch(each, entry, self._launcher.path))  # all bots share a prebuild
                for each in (manifest.prebuild, _KEEP_CACHE)
            ]
            log, failure = await self._launcher.build(steps)
            if failure:
                await trio.to_thread.run_sync(build_cache.remove_entry, entry, lock)
                return Prebuild(None, f"{log}The prebuild {failure.how}, so the build runs without it.\n")
            finished.touch()
        return Prebuild(entry, log)


def _inputs(manifest: Manifest, folder: Path) -> Iterator[Path]:
    """Yield the prebuild's files and folders, each folder before its contents. Links are not followed."""

    def walk(path: Path) -> Iterator[Path]:
        yield path
        if path.is_dir() and not path.is_symlink():
            for child in sorted(path.iterdir()):
                yield from walk(child)

    for path in sorted(folder.iterdir()):
        if path.name in manifest.prebuild_files:
            yield from walk(path)


def _key(manifest: Manifest, folder: Path, search_path: str) -> str:
    """Hash everything that the prebuild can see of the bot, and the age of its toolchain."""
    programs = filter(
        None, (shutil.which(name, path=search_path) for name in manifest.needs if "/" not in name)
    )
    toolchain = [(program, os.path.getmtime(program)) for program in programs]
    digest = hashlib.sha256(repr((manifest.prebuild, toolchain)).encode())
    for path in _inputs(manifest, folder):
        content = ""
        if path.is_symlink():
            content = os.readlink(path)
        elif path.is_file():
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        digest.update(repr((str(path.relative_to(folder)), path.lstat().st_mode, content)).encode())
    return digest.hexdigest()


def _copy_inputs(manifest: Manifest, source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    for path in _inputs(manifest, source):
        copy = target / path.relative_to(source)
        if path.is_dir() and not path.is_symlink():
            copy.mkdir()
        else:
            shutil.copy(path, copy, follow_symlinks=False)
