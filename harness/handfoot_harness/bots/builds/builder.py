"""Turn a bot's copy into a program that can be started. A build runs once for each content hash."""

import hashlib
import importlib.metadata
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Final

import trio

from handfoot_bot.internal import VALUES_FILE, VALUES_VARIABLE, Manifest, read_stored_values, variable_text
from handfoot_harness.bots.builds import build_cache, python_env
from handfoot_harness.bots.builds.build_cache import cache_folder
from handfoot_harness.bots.builds.prebuilds import PrebuildCache
from handfoot_harness.bots.builds.toolchains import missing_program
from handfoot_harness.bots.builds.working_folder import copy_build, make_launch, prepare_folder
from handfoot_harness.bots.processes.output import last_lines
from handfoot_harness.bots.processes.process import Launch, Process
from handfoot_harness.bots.processes.supervisor_client import SupervisorClient
from handfoot_harness.bots.sandbox.build_output import make_readable
from handfoot_harness.bots.sandbox.evaluator import with_evaluator, without_evaluator
from handfoot_harness.bots.sandbox.launcher import SandboxLauncher
from handfoot_harness.bots.sources.copies import BotCopy, content_hash
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.machine import system
from handfoot_harness.messages import log

BUILD_SECONDS: Final = 1800


@dataclass(frozen=True, slots=True)
class Program:
    """Says how to start a bot that is ready to run."""

    launch: Launch
    manifest: Manifest
    build_log: str = ""


class Builder:
    """Builds bots and caches the results."""

    def __init__(
        self,
        supervisor_client: SupervisorClient,
        cache: Path,
        launcher: SandboxLauncher | None = None,
    ) -> None:
        self._supervisor, self._launcher = supervisor_client, launcher
        # Each kind has its own cache, so that a sandbox never runs a build that had more permissions.
        kind = "builds"
        if launcher:
            kind = "sandbox-builds-online" if launcher.sandbox.build_network else "sandbox-builds"
        self._builds = cache / kind
        self._prebuilds = PrebuildCache(launcher, self._builds) if launcher else None
        self._path = launcher.path if launcher else os.environ.get("PATH", os.defpath)
        self._programs: dict[str, Program] = {}
        self._build_hashes: dict[str, str] = {}
        self._entries: dict[str, Path] = {}
        # A league has a cache of its own, and removes a build when its bot leaves the ladder.
        self._needs_pruning = cache == cache_folder()
        self._locks: defaultdict[str, trio.Lock] = defaultdict(trio.Lock)

    async def program(self, bot: BotCopy) -> Program:
        """Return the bot's program, and build it if needed. Raise `BrokenBotError` if that fails.

        Bots that differ only in the values of their parameters share one build.
        """
        values = read_stored_values(bot.folder)
        if bot.hash not in self._build_hashes:
            without_values = partial(content_hash, bot.folder, without=VALUES_FILE)
            self._build_hashes[bot.hash] = (
                await trio.to_thread.run_sync(without_values) if values else bot.hash
            )
        program = await self._shared_program(
            replace(bot, hash=self._build_hashes[bot.hash]) if values else bot
        )
        launch = with_evaluator(program.launch) if bot.evaluator else without_evaluator(program.launch)
        program = replace(program, launch=launch)
        if text := variable_text(values, program.manifest.params):
            environment = {**program.launch.environment, VALUES_VARIABLE: text}
            return replace(program, launch=replace(program.launch, environment=environment))
        return program

    async def run_alone(self, launch: Launch) -> Process:
        """Start a bot's program without a referee, in the sandbox if there is one."""
        return await (
            self._launcher.start_alone(launch) if self._launcher else self._supervisor.spawn(launch)
        )

    async def _shared_program(self, bot: BotCopy) -> Program:
        async with self._locks[bot.hash]:
            if (entry := self._entries.get(bot.hash)) and not build_cache.mark_used(entry):
                self._programs.pop(bot.hash, None)
            if bot.hash not in self._programs:
                self._programs[bot.hash] = await self._prepare(bot)
        return self._programs[bot.hash]

    async def forget(self, hash: str) -> None:
        """Remove a bot's build and working folder. No other process may be using the cache."""
        hash = self._build_hashes.pop(hash, hash)
        if hash in self._build_hashes.values():
            return  # a bot with other values still uses it

        def remove() -> None:
            for made in sorted(self._builds.glob(f"{hash[:32]}*"), key=Path.is_dir):  # its log goes first
                shutil.rmtree(made, ignore_errors=True) if made.is_dir() else made.unlink()
            shutil.rmtree(self._supervisor.scratch / "bots" / hash[:16], ignore_errors=True)
            if self._prebuilds:
                self._prebuilds.remove_unused()

        async with self._locks[hash]:
            self._programs.pop(hash, None)
            self._entries.pop(hash, None)
            await trio.to_thread.run_sync(remove)

    async def _prepare(self, bot: BotCopy) -> Program:
        manifest = bot.manifest
        log = ""
        # A bot may write beside its files, so it runs neither in the run's copy nor in the cache.
        folder, python_in = self._supervisor.scratch / "bots" / bot.hash[:16], None
        if manifest.build or python_env.find_requirements(bot.folder):
            entry = self._builds / _build_key(bot)
            log = await self._build_once(bot, manifest, entry)
            self._entries[bot.hash] = entry
            if self._launcher:
                folder = entry  # the sandbox shows it read-only
            else:
                python_in = await trio.to_thread.run_sync(copy_build, entry, folder)
        else:
            await trio.to_thread.run_sync(prepare_folder, bot, manifest, folder)
            if self._launcher:
                await trio.to_thread.run_sync(make_readable, folder)
        if self._needs_pruning:
            self._needs_pruning = False
            await trio.to_thread.run_sync(build_cache.prune, self._builds.parent)
        launch = make_launch(manifest.run, folder, self._path, python_in)
        if missing := missing_program(launch.command[:1], launch.environment["PATH"]):
            raise BrokenBotError(f"{bot.name} cannot start: {missing}\n  command: {launch}")
        return Program(launch, manifest, log)

    async def _build_once(self, bot: BotCopy, manifest: Manifest, folder: Path) -> str:
        """Build the bot in `folder` unless that has been done, and return the build's log.

        The build runs in its final place, because virtual environments cannot be moved. The log file is
        written last, and marks the build as finished.
        """
        finished = folder.with_suffix(".log")
        with await build_cache.lock_entry(folder):
            if not build_cache.mark_used(folder):
                finished.unlink(missing_ok=True)
                log = await self._build(bot, manifest, folder)
                finished.write_text(log, encoding="utf-8")
        return finished.read_text(encoding="utf-8")

    async def _build(self, bot: BotCopy, manifest: Manifest, folder: Path) -> str:
        await trio.to_thread.run_sync(prepare_folder, bot, manifest, folder)
        setup = await trio.to_thread.run_sync(python_env.create_environment, folder)
        build = make_launch(manifest.build, folder, self._path)
        programs = [
            name for name in (*manifest.needs, *build.command[:1]) if name not in python_env.PIP_NAMES
        ]
        if missing := missing_program(programs, build.environment["PATH"]):
            raise BrokenBotError(f"{bot.name} cannot be built: {missing}")
        log.info(f"Building {bot.name}, once for this version.")
        steps = [make_launch(command, folder, self._path) for command in setup]
        steps += [build] if manifest.build else []
        if not bot.evaluator:
            steps = [*map(without_evaluator, steps)]
        if self._launcher and self._prebuilds:
            async with self._prebuilds.use(manifest, folder) as prebuild:
                return prebuild.log + await _run_in_sandbox(self._launcher, bot, steps, prebuild.cache)
        return "".join([await self._run(bot, step) for step in steps])

    async def _run(self, bot: BotCopy, launch: Launch) -> str:
        process = await self._supervisor.spawn(launch)
        try:
            with trio.move_on_after(BUILD_SECONDS):
                await process.ended.wait()
        finally:
            process.kill()
        output = process.take_output()
        if process.status != 0:
            ending = process.ending or f"took more than {BUILD_SECONDS} s"
            raise BrokenBotError(
                failure_message(f"{bot.name} cannot be built: the build {ending}.", launch, output)
            )
        return f"$ {launch}\n{output}"


async def _run_in_sandbox(
    launcher: SandboxLauncher, bot: BotCopy, steps: Sequence[Launch], cache: Path | None
) -> str:
    log, failure = await launcher.build(steps, cache=cache)
    if failure:
        await trio.to_thread.run_sync(shutil.rmtree, steps[0].folder, True)
        headline = f"{bot.name} cannot be built: the build {failure.how}."
        raise BrokenBotError(f"{failure_message(headline, failure.step, log)}{failure.advice}")
    return log


def failure_message(headline: str, launch: Launch, output: str) -> str:
    """Return the error message for a bot that cannot be built or started."""
    lines = [f"  | {line}" for line in last_lines(output, 30).splitlines()]
    log = ["  the end of its log:", *lines] if lines else ["  its log is empty"]
    return "\n".join([headline, f"  command: {launch}", *log])


def _build_key(bot: BotCopy) -> str:
    """Return a build's name in the cache. Its Python environment ties it to this interpreter and kit."""
    python = repr((sys.executable, sys.version, python_env.kit_paths()))
    if not system.HAS_SYMLINKS:  # it then has a copy of the kit, which an upgrade would leave behind
        python += importlib.metadata.version("handfoot")
    return f"{bot.hash[:32]}-{hashlib.sha256(python.encode()).hexdigest()[:12]}"
